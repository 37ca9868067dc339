//! Outcomes of calls already made, so that a slow one is made once.

use std::collections::HashMap;

use super::outcome::Outcome;
use crate::lang::{FunctionId, Value};

#[derive(Default)]
pub struct CallCache(HashMap<FunctionId, HashMap<Vec<Value>, Outcome>>);

impl CallCache {
    pub fn get(&self, function: FunctionId, args: &[Value]) -> Option<&Outcome> {
        self.0.get(&function)?.get(args)
    }

    pub fn insert(&mut self, function: FunctionId, args: &[Value], outcome: Outcome) {
        self.0.entry(function).or_default().insert(args.to_vec(), outcome);
    }
}
