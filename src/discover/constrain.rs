//! The constraint that keeps a function's failing calls out of its relations.

use std::time::Duration;

use super::crashes::{Culprit, no_error};
use crate::engine::{Finding, Session};
use crate::explain::{Zone, zone};
use crate::lang::ast::UnaryOp;
use crate::lang::{Value, parse};
use crate::spec::{Constraint, ConstraintKind};
use crate::target::{FailureKind, Halt};

const MOST_CONDITIONS: usize = 2;
const LEARNING_TIME: Duration = Duration::from_secs(2);
/// Of the inputs that a learnt condition leaves out, this share must crash.
const LEAST_PRECISION: f64 = 0.95;

/// A condition hides less than `rejects`, which would also pass over that error once it comes from other inputs.
pub fn constraint_for(
    session: &mut Session<'_>,
    culprit: &Culprit<'_>,
    known: &[Constraint],
) -> Result<Option<Constraint>, Halt> {
    let (error, function) = (&culprit.failure.name, &session.spec.functions[culprit.function]);
    let conditions = known
        .iter()
        .filter(|known| known.function == function.name && known.kind == ConstraintKind::Requires);
    // A condition on an object would need calls, which `requires` cannot make.
    let can_have_condition = function.makers().is_empty() && conditions.count() < MOST_CONDITIONS;
    let zone = if can_have_condition && !culprit.failure.is_deliberate {
        crash_zone(session, culprit)?
    } else {
        None
    };
    let advice = "If that is a bug, mend it and remove this.";
    let (kind, text, reason) = match zone.and_then(|zone| parse(&zone.condition).ok()) {
        Some(condition) => {
            let reason = format!("Where {condition}, it crashes with {error}. {advice}");
            (ConstraintKind::Requires, condition.unary(UnaryOp::Not).to_string(), reason)
        }
        None if culprit.failure.kind != FailureKind::Raised => return Ok(None),
        None if culprit.failure.is_deliberate => {
            (ConstraintKind::Rejects, error.clone(), format!("It raises {error} itself on some inputs."))
        }
        None => (
            ConstraintKind::Rejects,
            error.clone(),
            format!("It crashes with {error} on some inputs. {advice}"),
        ),
    };
    Ok(Some(Constraint { function: function.name.clone(), kind, text, reason }))
}

/// Where the function crashes as it does in this call.
fn crash_zone(session: &mut Session<'_>, culprit: &Culprit<'_>) -> Result<Option<Zone>, Halt> {
    let Some(relation) = no_error(session.spec, culprit.function) else { return Ok(None) };
    let judge = session.judge(&relation, session.draws("crashes"));
    let is_quick = |failure: &Finding| failure.flaw.is_error() && failure.flaw.fatal_kind().is_none();
    let args = culprit.args.iter().map(Value::to_recipes).collect();
    let Some(failure) = session.first_finding(&judge, vec![args])?.filter(is_quick) else { return Ok(None) };
    let is_exact =
        |zone: &Zone| zone.condition != Zone::EVERYWHERE && zone.sought.precision() >= LEAST_PRECISION;
    Ok(zone(session, &relation, &failure, LEARNING_TIME)?.filter(is_exact))
}
