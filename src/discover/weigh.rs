//! From evidence to a decision about a relation that holds only in part. Nothing here calls the code.

use super::candidate::{Nature, Sign};

/// Past this share of groups, a relation that fails in the rest is worth a question.
const NEARLY_ALWAYS: f64 = 0.9;

/// What one survey showed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Survey {
    pub failing: f64,
    /// The share that fails once the follow-up is changed by as much in an arbitrary way.
    pub control: f64,
    /// It mostly holds as `0 == 0 * y`.
    pub is_flat: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub nature: Nature,
    pub sign: Option<Sign>,
    /// With special values, and with ordinary ones only. `None` if too few groups were judged.
    pub mixed: Option<Survey>,
    pub plain: Option<Survey>,
    /// Where it fails, another rule mostly holds.
    pub is_piecewise: bool,
    /// An operator made its follow-up. Otherwise it is a law tried on the off chance, or a fitted formula.
    pub has_operator: bool,
    /// Nobody has said that the inputs are valid.
    pub has_guessed_inputs: bool,
    /// So many functions are explored that some will have a near miss by chance.
    pub is_one_of_many: bool,
    /// Its results are whole, and where it fails it is off by what rounding them would lose.
    pub is_rounded: bool,
    /// Some failure has an input that is neither degenerate nor unlike the author's examples.
    pub has_ordinary_failure: bool,
    /// The line between failing and holding is at a sign, a tie, a residue or one value. `None` if it is not known.
    pub is_slip: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// How likely it is to be a bug, for ranking; and why.
    Suspect(f64, String),
    Question(String),
    Dropped(&'static str),
}

/// The most groups that may fail where no name speaks for a relation, and how many times as many its control must.
pub fn allowance(nature: Nature) -> Option<(f64, f64)> {
    match nature {
        Nature::Structural => Some((0.55, 2.0)),
        Nature::Spelling => Some((0.92, 1.0)),
        Nature::Contract => Some((1.0, 0.0)),
        Nature::Law => Some((0.6, 1.6)),
        Nature::Tendency => None,
    }
}

pub fn weigh(evidence: &Evidence) -> Decision {
    let Some(mixed) = evidence.mixed else { return Decision::Dropped("too few groups could be judged") };
    let holding = 1.0 - mixed.failing;
    let is_doubtful = evidence.has_guessed_inputs && !evidence.has_ordinary_failure;
    let on_odd_inputs = || Decision::Question("it fails only on inputs that may not be valid".into());
    match &evidence.sign {
        Some(sign) if holding >= sign.least && is_doubtful => return on_odd_inputs(),
        Some(sign) if holding >= sign.least => return Decision::Suspect(2.0 + holding, sign.reason.clone()),
        _ => {}
    }
    let Some((most, margin)) = allowance(evidence.nature) else {
        return Decision::Dropped("it may well hold only in part");
    };
    let is_law = evidence.nature == Nature::Law;
    // Special values make relations hold by coincidence, so plain inputs must tell the same story.
    let surveys = [Some(mixed), evidence.plain.filter(|_| evidence.nature != Nature::Spelling)];
    if surveys.iter().flatten().any(|it| it.failing > most) {
        return Decision::Dropped("it fails too often to have been meant");
    }
    // A rare failure stands out against a control that seldom fails, too.
    let least_control = (10.0 * mixed.failing).clamp(0.05, 0.25);
    if surveys.iter().flatten().any(|it| it.control < margin * it.failing) || mixed.control < least_control {
        return Decision::Dropped("an arbitrary change passes about as often");
    }
    let question = |reason: &str| match holding >= NEARLY_ALWAYS {
        true => Decision::Question(reason.into()),
        false => Decision::Dropped("it holds in one piece of a function that has several"),
    };
    if is_law && (evidence.is_piecewise || surveys.iter().flatten().any(|it| it.is_flat)) {
        return Decision::Dropped("another rule takes over where it fails");
    }
    if is_law && !evidence.has_operator && holding < NEARLY_ALWAYS {
        return Decision::Dropped("among the many formulas that are tried, some hold this often by chance");
    }
    if is_law && evidence.is_rounded && holding < NEARLY_ALWAYS {
        return Decision::Dropped("it fails only by the rounding of whole results");
    }
    if evidence.is_piecewise && evidence.has_guessed_inputs {
        return question("another rule takes over where it fails");
    }
    if is_law && mixed.failing > 0.01 && evidence.is_slip == Some(false) {
        return question("it ends at a threshold, which may be meant");
    }
    let plain_failing = evidence.plain.map_or(mixed.failing, |it| it.failing);
    match evidence.nature {
        _ if is_doubtful && holding >= NEARLY_ALWAYS => on_odd_inputs(),
        _ if is_doubtful => Decision::Dropped("it fails only on inputs that may not be valid"),
        Nature::Spelling if evidence.has_guessed_inputs && plain_failing == 0.0 => {
            question("it fails only at special values")
        }
        Nature::Spelling => Decision::Suspect(1.0 + holding, "a sign is usually only put in front".into()),
        Nature::Contract => Decision::Suspect(3.0, "this is what the operation is for".into()),
        Nature::Law if evidence.has_guessed_inputs => question("no name says that it was meant"),
        _ if evidence.has_guessed_inputs
            && (!evidence.has_operator
                || (evidence.is_one_of_many
                    && (plain_failing.max(mixed.failing) > 0.05 || mixed.control < 0.5))) =>
        {
            Decision::Question("no name says that it was meant".into())
        }
        _ => Decision::Suspect(
            holding,
            format!("an arbitrary change of the same size fails in {:.0}% of groups", 100.0 * mixed.control),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evidence(nature: Nature, failing: f64, control: f64) -> Evidence {
        let survey = Some(Survey { failing, control, is_flat: false });
        Evidence {
            nature,
            mixed: survey,
            plain: survey,
            has_ordinary_failure: true,
            has_operator: true,
            ..Evidence::default()
        }
    }

    fn kind(evidence: &Evidence) -> &'static str {
        match weigh(evidence) {
            Decision::Suspect(..) => "suspect",
            Decision::Question(_) => "question",
            Decision::Dropped(_) => "dropped",
        }
    }

    #[test]
    fn a_symmetry_is_a_suspect_only_far_above_its_control() {
        assert_eq!(kind(&evidence(Nature::Structural, 0.2, 0.9)), "suspect");
        assert_eq!(kind(&evidence(Nature::Structural, 0.2, 0.3)), "dropped");
        assert_eq!(kind(&evidence(Nature::Structural, 0.004, 0.1)), "suspect");
        assert_eq!(kind(&evidence(Nature::Structural, 0.7, 1.0)), "dropped");
    }

    #[test]
    fn guessed_inputs_need_a_name_or_a_symmetry_that_nearly_always_holds() {
        let guessed = |failing| Evidence {
            has_guessed_inputs: true,
            is_one_of_many: true,
            ..evidence(Nature::Structural, failing, 0.9)
        };
        let sign = Some(Sign { least: 0.7, reason: "its name".into() });
        assert_eq!(kind(&guessed(0.2)), "question");
        assert_eq!(kind(&guessed(0.01)), "suspect");
        assert_eq!(kind(&Evidence { is_one_of_many: false, ..guessed(0.2) }), "suspect");
        assert_eq!(kind(&Evidence { sign: sign.clone(), ..guessed(0.2) }), "suspect");
        assert_eq!(kind(&Evidence { sign, has_ordinary_failure: false, ..guessed(0.2) }), "question");
    }

    #[test]
    fn a_law_that_ends_at_a_threshold_is_never_a_suspect() {
        let ending =
            |failing, is_slip| Evidence { is_slip: Some(is_slip), ..evidence(Nature::Law, failing, 1.0) };
        assert_eq!(kind(&ending(0.05, true)), "suspect");
        assert_eq!(kind(&ending(0.05, false)), "question");
        assert_eq!(kind(&ending(0.4, false)), "dropped");
    }
}
