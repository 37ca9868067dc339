//! The engine on closures, so that no test starts a process.

mod ledger;
mod search;
mod verdicts;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::engine::{Judge, Session};
use crate::lang::Value;
use crate::spec::Spec;
use crate::target::{Cancel, Closure, Lab};

/// What a closure gives: a result, or the name and the message of an error.
pub type Answer = Result<Value, (&'static str, String)>;

/// A spec whose only function, `f`, is a closure.
pub struct Subject {
    spec: Spec,
    code: Closure,
}

impl Subject {
    /// `rest` is the spec after `[functions.f]`.
    pub fn new(rest: &str, code: impl Fn(&[Value]) -> Answer + Send + Sync + 'static) -> Self {
        let source = format!("[functions.f]\ntimeout = 60\n{rest}");
        let spec = Spec::parse_with(Path::new("a.mumt.toml"), source, vec!["f".into()]).unwrap();
        Self { spec, code: Arc::new(code) }
    }

    /// A session with this many threads, and the judge of the spec's first relation.
    pub fn start(&self, jobs: usize) -> (Session<'_>, Judge<'_>) {
        let closures = Arc::new(HashMap::from([("f".into(), self.code.clone())]));
        let lab = Lab::with_closures(&self.spec, Cancel::default(), closures);
        let relation = &self.spec.relations[0];
        let mut session = Session::with_lab(&self.spec, relation.functions.clone(), (1, jobs), lab).unwrap();
        let judge = session.judge(relation, session.draws("test"));
        (session, judge)
    }
}
