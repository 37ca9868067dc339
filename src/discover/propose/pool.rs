//! The one door for candidates.

use super::screen::screen;
use crate::discover::bench::Bench;
use crate::discover::candidate::Candidate;
use crate::discover::constants::unhidden;
use crate::discover::essence::are_same;
use crate::target::Halt;

/// Screened candidates, no two of which say the same.
#[derive(Default)]
pub struct Pool {
    pub candidates: Vec<Candidate>,
}

impl Pool {
    /// Screens those that were proposed without a look at the calls. One that is known already only adds its intent.
    pub fn admit(&mut self, bench: &mut Bench<'_, '_>, candidates: Vec<Candidate>) -> Result<(), Halt> {
        for mut candidate in candidates {
            candidate.tree.holds = unhidden(&candidate.tree.holds, &bench.spec.functions);
            if candidate.share.is_none() {
                let Some(share) = screen(bench, &candidate)? else { continue };
                candidate.share = Some(share);
            }
            match self.candidates.iter_mut().find(|known| are_same(&known.tree.holds, &candidate.tree.holds))
            {
                Some(known) => known.intent = candidate.intent.or(known.intent.take()),
                None => self.candidates.push(candidate),
            }
        }
        Ok(())
    }
}
