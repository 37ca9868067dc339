//! What the diamond found, as plain data for the reports.

use super::exact::Truth;
use crate::lang::Value;

pub struct Analysis {
    pub text: String,
    pub at: Vec<(String, f64)>,
    /// Children before their parent; the whole expression is the last.
    pub nodes: Vec<NodeReport>,
    pub is_accurate: bool,
    pub culprit: Option<(usize, Cause)>,
    pub notes: Vec<String>,
}

pub struct NodeReport {
    pub text: String,
    pub level: usize,
    pub children: Vec<usize>,
    pub value: f64,
    pub truth: Truth,
    /// `None` if its true value is not known.
    pub ulps: Option<f64>,
    /// Groups of relations that were judged at it.
    pub groups: u64,
    pub breaches: Vec<Breach>,
}

/// A relation that failed at a node.
#[derive(Clone)]
pub struct Breach {
    pub relation: String,
    pub inputs: Vec<(String, Value)>,
    /// Not at the node's own arguments, but at ones made from them.
    pub is_follow_up: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Defect,
    Cancellation,
    Sensitive,
    Overflow,
    Underflow,
    Domain,
}

impl Cause {
    /// Its name, and what it means.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Defect => ("defect", "the function itself is wrong here"),
            Self::Cancellation => ("cancellation", "nearly equal numbers cancel, and leave their rounding"),
            Self::Sensitive => ("sensitive", "it amplifies the rounding of its argument"),
            Self::Overflow => ("overflow", "its true value is too large for a float"),
            Self::Underflow => ("underflow", "its true value is too small for a float"),
            Self::Domain => ("domain", "its argument is outside its domain"),
        }
    }
}

impl Analysis {
    pub fn root(&self) -> &NodeReport {
        &self.nodes[self.nodes.len() - 1]
    }

    pub fn is_finding(&self) -> bool {
        !self.is_accurate || self.culprit.is_some() || self.nodes.iter().any(|node| !node.breaches.is_empty())
    }
}

impl NodeReport {
    /// Correct decimal digits, of the 16 that a float has.
    pub fn digits(&self) -> Option<u32> {
        self.ulps.map(|ulps| (15.95 - ulps.max(1.0).log10()).round().max(0.0) as u32)
    }
}
