//! The sources of candidates: operators with rules, laws, the catalog, fitted identities, and compositions.
//! Whatever its origin, a candidate comes in through [`Pool::admit`].

mod compose;
pub mod fit;
mod fitted;
mod identities;
mod laws;
mod listing;
mod names;
mod namesake;
pub mod naming;
pub mod operators;
mod pairs;
mod polynomial;
mod pool;
mod screen;
mod sequence;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;

pub use compose::compositions;
pub use pool::Pool;

use super::baseline::Baseline;
use super::bench::Bench;
use super::profile::Profile;
use crate::target::Halt;

/// With fewer calls to spare, laws are not tried.
const LEAST_CALLS_FOR_LAWS: usize = 200;

/// The candidates of one function, and what was not tried for lack of time or calls.
pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    profile: &Profile,
) -> Result<(Pool, IndexSet<String>), Halt> {
    let mut pool = Pool::default();
    if bench.function.is_service() {
        let listed = listing::candidates(bench, baseline)?;
        pool.admit(bench, listed)?;
    }
    let (from_operators, mut untried) = pairs::candidates(bench, baseline)?;
    pool.admit(bench, from_operators)?;
    if bench.options.operators.is_some() {
        return Ok((pool, untried));
    }
    if bench.affordable() < LEAST_CALLS_FOR_LAWS {
        untried.insert("round trips".into());
    } else {
        let calling = bench.session.calling(bench.id);
        let history = sequence::history(bench, calling.is_constructor)?;
        let mut ideas =
            laws::Proposer { spec: bench.spec, id: bench.id, calling, baseline, profile, history }
                .candidates();
        ideas.extend(namesake::candidates(bench.function));
        ideas.extend(fitted::candidates(bench, baseline, profile)?);
        ideas.iter_mut().for_each(|idea| idea.noise = baseline.views.first().and_then(|whole| whole.noise()));
        pool.admit(bench, ideas)?;
    }
    if bench.affordable() < identities::LEAST_CALLS {
        untried.insert("identities".into());
    }
    let identities = identities::candidates(bench, baseline, &pool.candidates)?;
    pool.admit(bench, identities)?;
    Ok((pool, untried))
}
