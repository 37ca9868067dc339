//! The groups that a check would use, for export.

use super::checker::patient_judge;
use super::result::Case;
use crate::domain::Drawer;
use crate::engine::{Session, Verdict};
use crate::groups::{Evaluation, Group};
use crate::spec::Relation;
use crate::target::{Halt, Outcome};

const CHUNK: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Cases {
    /// No call is made.
    Drawn,
    Judged,
}

/// Gives `each` the first `count` groups.
pub fn cases(
    session: &mut Session<'_>,
    relation: &Relation,
    count: u64,
    kind: Cases,
    mut each: impl FnMut(Case),
) -> Result<(), Halt> {
    let judge = patient_judge(session, relation);
    let (mut drawer, mut attempt, mut given) = (Drawer::new(&judge.plan.hints), 0, 0);
    let (mut groups, is_judged) = (Vec::new(), kind == Cases::Judged);
    // Constraints may discard nearly every attempt, so each group that is given earns only so many more.
    let may_go_on = |attempt: u64, given: u64| attempt < 50_000 + 2000 * given;
    while given < count && may_go_on(attempt, given) {
        let mut group = Group::default();
        if judge.plan.draw(attempt, &mut drawer, &mut group.vars).is_ok()
            && !matches!(group.evaluate(relation, judge.plan.functions), Some(Evaluation::Discarded(_)))
        {
            groups.push(group);
        }
        attempt += 1;
        let batch = (count - given).min(if is_judged { CHUNK as u64 } else { 1 });
        if (groups.len() as u64) < batch && may_go_on(attempt, given) {
            continue;
        }
        while !groups.is_empty() {
            let verdicts = if is_judged {
                judge.judge(&mut session.labs()[0], &mut groups, |_| false)?.into_iter().map(Some).collect()
            } else {
                vec![None]
            };
            for (group, verdict) in groups.drain(..verdicts.len()).zip(verdicts) {
                let has_failed = matches!(verdict, Some(Verdict::Fail(_)));
                let verdict = match verdict {
                    Some(
                        Verdict::Discard(_) | Verdict::Elsewhere | Verdict::Rounding { informative: false },
                    ) => continue,
                    Some(Verdict::Pass { .. }) => Some("holds"),
                    Some(Verdict::Rounding { .. }) => Some("rounding"),
                    Some(Verdict::Fail(flaw)) => Some(flaw.status().name()),
                    None => None,
                };
                let calls = group.calls.records.iter().filter(|record| record.is_telling()).map(|record| {
                    let result = record.outcome.as_ref().map(Outcome::result);
                    let result = result.map(|result| result.cloned().map_err(ToString::to_string));
                    (judge.plan.functions[record.function].name.clone(), record.args.clone(), result)
                });
                each(Case {
                    calls: calls.collect(),
                    vars: relation.variable_names().into_iter().zip(group.vars).collect(),
                    verdict,
                    has_failed,
                });
                given += 1;
            }
        }
    }
    Ok(())
}
