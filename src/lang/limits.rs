//! Limits that turn runaway input into a quick refusal. `docs/language.md` states them.

use super::{Fallible, Fault};

/// Brackets inside brackets, in an expression or a value.
pub const NESTING: usize = 100;
/// Operators applied on top of each other, as in a long sum.
pub const HEIGHT: usize = 500;
pub const INTEGER_BITS: u64 = 1 << 20;
/// Items in one value, counting nested ones and characters.
pub const ITEMS: usize = 5_000_000;
/// Items that one evaluation may build or visit.
const STEPS: usize = 50_000_000;

pub fn check_items(count: usize) -> Fallible<()> {
    if count > ITEMS {
        return Err(Fault::limit(format!("the value is too large: the limit is {ITEMS} items")));
    }
    Ok(())
}

pub fn check_bits(bits: u64) -> Fallible<()> {
    if bits > INTEGER_BITS {
        return Err(Fault::limit(format!("the integer is too large: the limit is {INTEGER_BITS} bits")));
    }
    Ok(())
}

/// The work done so far by one evaluation.
#[derive(Default)]
pub struct Steps(usize);

impl Steps {
    pub fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.0 = self.0.saturating_add(steps);
        if self.0 > STEPS {
            return Err(Fault::limit(format!(
                "the expression does too much work: the limit is {STEPS} steps"
            )));
        }
        Ok(())
    }
}
