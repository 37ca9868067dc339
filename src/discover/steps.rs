//! The steps of a function: neighbouring inputs with different results, which random inputs hardly ever straddle.

use super::bench::Bench;
use crate::domain::simplify::replaced;
use crate::engine::answer;
use crate::lang::Value;
use crate::sorting::Sorting;
use crate::target::Halt;

const MOST_PARAMS: usize = 3;
/// Enough to take a range of 64-bit integers down to two neighbours.
const HALVINGS: usize = 64;

impl Bench<'_, '_> {
    /// The inputs on both sides of one step along each numeric parameter.
    pub fn steps(&mut self) -> Result<Vec<Vec<Value>>, Halt> {
        if let Some(known) = &self.steps {
            return Ok(known.clone());
        }
        let rows: Vec<Vec<Value>> = self
            .reach
            .calls
            .iter()
            .filter(|(_, outcome)| answer(outcome).is_some())
            .map(|(row, _)| row.clone())
            .take(40)
            .collect();
        let mut steps = Vec::new();
        let is_number =
            |at: &usize| rows.first().is_some_and(|row| matches!(row[*at], Value::Int(_) | Value::Float(_)));
        for at in (0..self.function.params().len())
            .filter(is_number)
            .take(MOST_PARAMS)
            .filter(|_| !self.function.is_stateful())
        {
            let mut values: Vec<f64> = rows.iter().filter_map(|row| row[at].as_f64()).collect();
            values.order_by(f64::total_cmp);
            let Some(mut lo) = values.first().copied().filter(|_| self.affordable() >= 10 * HALVINGS) else {
                continue;
            };
            let is_whole = !rows[0][at].is_float();
            let row = |x: f64| replaced(&rows[0], at, Value::Float(x));
            let start = self.result(row(lo))?;
            // The two ends may agree, as they do for a test of being within a range.
            let mut other = None;
            while let Some(x) = values.pop().filter(|_| other.is_none()) {
                other = (self.result(row(x))? != start).then_some(x);
            }
            let Some(mut hi) = other else { continue };
            for _ in 0..HALVINGS {
                let middle = if is_whole { (lo / 2.0 + hi / 2.0).floor() } else { lo / 2.0 + hi / 2.0 };
                if middle <= lo || middle >= hi {
                    break;
                }
                *(if self.result(row(middle))? == start { &mut lo } else { &mut hi }) = middle;
            }
            steps.extend([row(lo), row(hi)]);
        }
        Ok(self.steps.insert(steps).clone())
    }

    fn result(&mut self, mut row: Vec<Value>) -> Result<Option<Value>, Halt> {
        if self.function.validate(&mut row).is_err() {
            return Ok(None);
        }
        Ok(self.session.labs()[0].call(self.id, &[&row])?.first().and_then(answer).cloned())
    }
}
