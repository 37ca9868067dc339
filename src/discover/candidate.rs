//! A relation that may hold, and where it came from.

use serde::{Deserialize, Serialize};

use super::oddity::Oddity;
use super::rule::{Rule, Tier};
use crate::lang::{Expr, FunctionId};
use crate::spec::{Form, Function, Operator, RelationTree};

#[derive(Clone, Debug)]
pub struct Candidate {
    pub tree: RelationTree,
    pub origin: Origin,
    /// What reports call it, and its operator or law. Nothing is decided by them.
    pub name: String,
    pub operator: String,
    pub tier: Tier,
    pub nature: Nature,
    pub intent: Option<Intent>,
    /// The other function that it calls.
    pub partner: Option<FunctionId>,
    /// How often it held in screening, where that was not a matter of course. `None` until it is screened.
    pub share: Option<f64>,
    /// What must be true of some groups in which it holds, or it held for no good reason.
    pub telling: Option<Expr>,
    /// Where it failed in screening, another rule for the same follow-up mostly held.
    pub is_piecewise: bool,
    /// The `abs_tol` that it may be given, if what it compares is noisy.
    pub noise: Option<f64>,
    /// How often it would fail by chance, where that is known without a control.
    pub chance: Option<f64>,
}

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "most candidates come from an operator")]
pub enum Origin {
    /// An operator made a follow-up, and a rule was fitted to the outputs.
    Operator(Derivation),
    /// By its place among the spec's laws and the built-in ones.
    Law(usize),
    /// A relation of the catalog's entry that has the function's name, by its place there.
    Namesake(usize),
    Fitted(Fitted),
    /// One of the catalog's relations for a service's lists.
    Listing,
    Composition,
    /// A call gave no answer.
    Oddity(Oddity),
}

#[derive(Clone, Debug)]
pub struct Derivation {
    pub operator: Operator,
    /// The slots that the operator changes, and the view that the rule compares.
    pub slots: Vec<usize>,
    pub view: usize,
    pub rule: Rule,
    pub follow_up: Expr,
}

/// The relations whose parts are chosen by what calls return.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fitted {
    Ordered,
    Diagonal,
    Triangle,
    /// It ties the output to the input, where relations between outputs alone would let a multiple of it pass.
    Anchor,
    OnlyFields,
}

/// What it would mean if the relation held only in part.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Nature {
    /// A symmetry or a round trip. Code is seldom meant to keep one in part.
    Structural,
    /// A negative number prints as the positive one with a prefix. That hardly ever holds by chance.
    Spelling,
    /// What the operation is for, as that pages join up. Any failure is telling.
    Contract,
    /// A law of arithmetic, which piecewise code may keep in one piece only.
    Arithmetic,
    /// It may well hold mostly, with nothing wrong.
    Tendency,
}

/// A reason to think that the author meant a relation to hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    /// The share of groups in which it must hold for the reason to be believed.
    pub least: f64,
    pub reason: String,
}

impl Candidate {
    pub fn new(name: &str, origin: Origin, tree: RelationTree, (tier, nature): (Tier, Nature)) -> Self {
        Self {
            tree,
            origin,
            name: name.into(),
            operator: name.into(),
            tier,
            nature,
            intent: None,
            partner: None,
            share: None,
            telling: None,
            is_piecewise: false,
            noise: None,
            chance: None,
        }
    }

    /// The plainest relation that shows an oddity.
    pub fn of_oddity(oddity: Oddity, function: &Function) -> Self {
        let (name, formula) = match oddity {
            Oddity::Crash | Oddity::Refusal => ("no_error", "result is not None"),
            Oddity::Nothing => ("has_result", "result is not None"),
            Oddity::NotANumber => ("no_nan", "not isnan(result)"),
        };
        let tree = RelationTree::new(Expr::template(formula, &[("result", &function.source_call())]));
        Self::new(name, Origin::Oddity(oddity), tree, (Tier::Symmetry, Nature::Structural))
    }

    pub fn derivation(&self) -> Option<&Derivation> {
        if let Origin::Operator(derivation) = &self.origin { Some(derivation) } else { None }
    }

    pub fn form(&self) -> Option<Form> {
        Some(self.derivation()?.operator.form)
    }

    pub fn rule(&self) -> Option<Rule> {
        Some(self.derivation()?.rule)
    }

    pub fn is_exact(&self) -> bool {
        self.tier <= Tier::Independence
    }

    pub fn is_crash(&self) -> bool {
        matches!(self.origin, Origin::Oddity(Oddity::Crash))
    }

    /// Whether both come from one operator or one law.
    pub fn has_source_of(&self, other: &Self) -> bool {
        match (&self.origin, &other.origin) {
            (Origin::Operator(a), Origin::Operator(b)) => a.operator.form == b.operator.form,
            (Origin::Law(a), Origin::Law(b)) | (Origin::Namesake(a), Origin::Namesake(b)) => a == b,
            (Origin::Fitted(a), Origin::Fitted(b)) => a == b,
            (Origin::Oddity(a), Origin::Oddity(b)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        }
    }
}
