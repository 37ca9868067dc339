//! Functions that take a whole batch: each parameter as a column in, one result for each row out.

use super::{Cancel, Halt, Outcome, Target, until_fatal};
use crate::lang::{FunctionId, Value};

/// Outcomes as from [`Target::call`], in batches of up to `size` rows.
pub fn call(
    target: &mut dyn Target,
    function: FunctionId,
    rows: &[&[Value]],
    size: usize,
    cancel: &Cancel,
) -> Result<Vec<Outcome>, Halt> {
    until_fatal(rows, |rest| call_together(target, function, &rest[..size.min(rest.len())], cancel))
}

/// A batch that fails is halved until the guilty row is alone.
fn call_together(
    target: &mut dyn Target,
    function: FunctionId,
    rows: &[&[Value]],
    cancel: &Cancel,
) -> Result<Vec<Outcome>, Halt> {
    let columns: Vec<Value> = (0..rows[0].len())
        .map(|at| Value::list(rows.iter().map(|row| row.get(at).cloned().unwrap_or_default())))
        .collect();
    let outcome = target.call(function, &[&columns], cancel)?.pop().ok_or(Halt::Cancelled)?;
    if let Some(results) = outcome.value() {
        let Some(items) = results.as_list().filter(|items| items.len() == rows.len()) else {
            let message = format!(
                "a function with `batch` must return a list with a result for each row, not {}",
                results.abridged(60)
            );
            return Ok(vec![Outcome::raised("wrong result", message); rows.len()]);
        };
        return Ok(items.iter().cloned().map(Outcome::Value).collect());
    }
    if rows.len() == 1 {
        return Ok(vec![outcome]);
    }
    call(target, function, rows, rows.len().div_ceil(2), cancel)
}
