//! Is a relation that holds only in part a bug, worth a question, or the code's own business?

use super::evidence::{Boundary, Inputs, Partial, Survey, Surveys};
use super::policy::*;
use super::ruling::{Fate, Measure, Reason, Ruling};
use crate::discover::candidate::Nature;
use crate::discover::rule::Rule;

pub fn weigh(evidence: &Partial) -> Ruling {
    let Partial { nature, intent, .. } = evidence;
    let is_bare_arithmetic = *nature == Nature::Arithmetic && intent.is_none();
    // One fault breaks many relations, so the weakest kind of evidence is heard only if there is no other.
    let room = match evidence.shows_all {
        true => 4 * MOST_SUSPECTS,
        false if is_bare_arithmetic => 1,
        false => MOST_SUSPECTS,
    };
    let is_hopeless = intent.is_none()
        && (*nature == Nature::Tendency
            || evidence.is_ruled_out
            || (is_bare_arithmetic && evidence.is_piecewise));
    let fate = match &evidence.surveys {
        _ if evidence.has_known_cause => Fate::Dropped(Reason::KnownCause),
        _ if is_hopeless || evidence.suspects >= room => Fate::Partial(Reason::NotMeant),
        None => {
            return Ruling::Needs(Measure::Surveys {
                most_failing: allowance(*nature).map_or(-1.0, |(most, _)| most),
            });
        }
        Some(surveys @ Surveys { mixed: Some(mixed), failures: 1.., .. }) => {
            match surveyed(evidence, surveys, mixed) {
                Fate::Suspect(..) if is_bare_arithmetic && mixed.failing > RARE / 2.0 => {
                    match evidence.boundary {
                        None => return Ruling::Needs(Measure::Boundary),
                        Some(boundary) if is_slip(boundary, mixed.failing) => {
                            surveyed(evidence, surveys, mixed)
                        }
                        Some(_) => question_if_rare(Reason::Threshold, mixed),
                    }
                }
                fate => fate,
            }
        }
        Some(_) => Fate::Partial(Reason::TooFewGroups),
    };
    Ruling::Ends(fate)
}

/// Code is meant to change its rule at a threshold, and seldom at a sign, a tie, a residue or one value.
fn is_slip(boundary: Boundary, failing: f64) -> bool {
    match boundary {
        Boundary::Unknown => failing <= RARE,
        Boundary::Accidental(accuracy) => failing <= RARE || accuracy > SHARP,
        Boundary::Threshold => false,
    }
}

fn question_if_rare(reason: Reason, mixed: &Survey) -> Fate {
    if 1.0 - mixed.failing >= NEARLY_ALWAYS {
        Fate::Question(reason)
    } else {
        Fate::Partial(Reason::OnePiece)
    }
}

fn surveyed(evidence: &Partial, surveys: &Surveys, mixed: &Survey) -> Fate {
    let (nature, holding, is_guessed) = (evidence.nature, 1.0 - mixed.failing, evidence.inputs.are_guessed());
    let is_doubtful = is_guessed && !surveys.has_ordinary_failure;
    match evidence.intent.as_ref().filter(|intent| holding >= intent.least) {
        Some(_) if is_doubtful => return Fate::Question(Reason::DoubtfulInputs),
        Some(intent) => return Fate::Suspect(Reason::Meant(intent.reason.clone()), 2.0 + holding),
        None => {}
    }
    let Some((most, margin)) = allowance(nature) else { return Fate::Partial(Reason::NotMeant) };
    // Special values make relations hold by coincidence, so plain inputs must tell the same story.
    let both = [Some(*mixed), surveys.plain.filter(|_| nature != Nature::Spelling)];
    let in_any = |test: &dyn Fn(&Survey) -> bool| both.iter().flatten().any(test);
    // A rare failure stands out against a control that seldom fails, too.
    let least_control = (10.0 * mixed.failing).clamp(0.05, 0.25);
    let has_operator = evidence.rule.is_some_and(|rule| !matches!(rule, Rule::Polynomial | Rule::SameItems));
    let plain_failing = surveys.plain.map_or(mixed.failing, |plain| plain.failing);
    let is_lost_in_scan = evidence.inputs == Inputs::GuessedInScan
        && (plain_failing.max(mixed.failing) > IN_A_SCAN.0 || mixed.control < IN_A_SCAN.1);
    match nature {
        _ if in_any(&|survey| survey.failing > most) => Fate::Partial(Reason::FailsTooOften),
        _ if in_any(&|survey| survey.control < margin * survey.failing) || mixed.control < least_control => {
            Fate::Partial(Reason::ControlPasses)
        }
        Nature::Arithmetic if evidence.is_piecewise || in_any(&|survey| survey.is_flat) => {
            Fate::Partial(Reason::Piecewise)
        }
        Nature::Arithmetic if holding < NEARLY_ALWAYS && !has_operator => Fate::Partial(Reason::Chance),
        Nature::Arithmetic
            if holding < NEARLY_ALWAYS && surveys.widest_gap.is_some_and(|gap| gap <= MOST_ROUNDED) =>
        {
            Fate::Partial(Reason::Rounded)
        }
        _ if is_guessed && evidence.is_piecewise => question_if_rare(Reason::Piecewise, mixed),
        _ if is_doubtful && holding >= NEARLY_ALWAYS => Fate::Question(Reason::DoubtfulInputs),
        _ if is_doubtful => Fate::Partial(Reason::DoubtfulInputs),
        Nature::Spelling if is_guessed && plain_failing == 0.0 => {
            question_if_rare(Reason::SpecialValues, mixed)
        }
        Nature::Spelling => Fate::Suspect(Reason::Spelling, 1.0 + holding),
        Nature::Contract => Fate::Suspect(Reason::Contract, 3.0),
        Nature::Arithmetic if is_guessed => question_if_rare(Reason::Unnamed, mixed),
        _ if is_guessed && (!has_operator || is_lost_in_scan) => Fate::Question(Reason::Unnamed),
        _ => Fate::Suspect(Reason::ControlFails(mixed.control), holding),
    }
}
