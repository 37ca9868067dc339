//! What the second look must excuse, and what it must not.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Experience, Opinion, SecondLook};
use crate::groups::{Draws, Evaluation, Group, Plan};
use crate::lang::Value;
use crate::spec::Spec;
use crate::target::{Cancel, Closure, Lab};

/// The code of `f`, a relation, and an `x` at which it is false in floats.
type Case = (fn(f64) -> f64, &'static str, f64);

const PERIOD: &str = "f(x + 2 * pi) ~= f(x)";
const RISES: &str = "f(x + 1) > f(x)";

#[track_caller]
fn check(expected: Option<Opinion>, cases: &[Case]) {
    for &(code, holds, x) in cases {
        let source = format!(
            "functions.f.params = ['x: float(-1e20, 1e20)']
            relations.r = {{ holds = '{holds}', vars = ['x: float({:?}, {:?})'] }}",
            -2.0 * x.abs() - 100.0,
            2.0 * x.abs() + 100.0
        );
        let spec = Spec::parse_with(Path::new("a.mumt.toml"), source, vec!["f".into()]).unwrap();
        let closure: Closure = Arc::new(move |args| Ok(Value::Float(code(args[0].as_f64().unwrap()))));
        let closures = Arc::new(HashMap::from([("f".into(), closure)]));
        let mut lab = Lab::with_closures(&spec, Cancel::default(), closures);
        let (relation, draws) = (&spec.relations[0], Draws { stream: 1, plain: false, patient: false });
        let plan = Plan::new(relation, &spec.functions, spec.hints(relation), draws);

        let mut groups = vec![Group::new(vec![Value::Float(x)])];
        let first_look = plan.evaluate(&mut lab, &mut groups).unwrap();
        assert!(matches!(first_look[..], [Evaluation::False]), "{holds} does not fail at {x}");
        let second_look = SecondLook { plan: &plan, experience: &Experience::default() };
        assert_eq!(second_look.opinions(&mut lab, groups).unwrap(), [expected], "{holds} at {x}");
    }
}

fn single_sine(x: f64) -> f64 {
    f64::from(f64::from(x as f32).sin() as f32)
}

#[test]
fn the_rounding_of_arguments_results_and_the_relations_own_arithmetic_is_excused() {
    check(
        Some(Opinion::Rounding { informative: true }),
        &[
            // Near a zero of the sine, and near a pole of the tangent.
            (f64::sin, PERIOD, 103_993.0),
            (f64::tan, "f(x + pi) ~= f(x)", 52_174.0),
            (f64::ln, "f(exp(x)) ~= x", 1e-10),
            (|x| x / 10.0, "f(3 * x) >= 3 * f(x)", 1.0),
            (f64::sin, "f(x) ** 2 + f(x + pi / 2) ** 2 - 1 ~= 0", 100.0),
            (single_sine, PERIOD, 40.0),
        ],
    );
}

#[test]
fn a_group_that_is_lost_in_rounding_is_excused_but_says_nothing() {
    check(
        Some(Opinion::Rounding { informative: false }),
        &[
            (f64::sin, PERIOD, 1e15),
            // The sum rounds up to 1, across a step.
            (f64::floor, "f(x + 1) ~= f(x) + 1", -1e-20),
            // Both sides have rounded to 1.
            (f64::tanh, RISES, 30.0),
        ],
    );
}

#[test]
fn a_fault_is_not_excused_however_small() {
    check(
        None,
        &[
            (|x| x.sin() * if x > 5.0 { 1.0 + 1e-7 } else { 1.0 }, PERIOD, 1.0),
            (|x| x.sin() + 1e-8 * x, PERIOD, 1.0),
            (|x| x.sin() + 1e-8 * x, PERIOD, 103_993.0),
            (|x| single_sine(x) * if x > 42.0 { 1.001 } else { 1.0 }, PERIOD, 40.0),
            (|x| x - if x > 1.5 { 1.0 + 1e-10 } else { 0.0 }, "f(x + 1) >= f(x)", 1.0),
            (f64::floor, "f(x + 1) ~= f(x)", 0.5),
        ],
    );
}

#[test]
fn a_wrong_branch_at_an_exact_argument_and_a_nan_are_not_excused() {
    check(
        None,
        &[(|x| if x == 0.0 { 5.0 } else { x.sin() }, PERIOD, 0.0), (f64::sqrt, "f(4 * x) ~= 2 * f(x)", -1.0)],
    );
}

#[test]
fn a_tie_at_a_cap_or_of_a_constant_is_not_excused() {
    check(None, &[(|x| (0.5 * x).min(10.0), RISES, 30.0), (|_| 7.5, RISES, 30.0)]);
}

#[test]
fn equality_stays_exact_but_rounding_is_named_as_its_cause() {
    check(Some(Opinion::Inexact), &[(|x| x / 10.0, "f(3 * x) == 3 * f(x)", 1.0)]);
    check(None, &[(|x| x / 10.0 + 1e-6, "f(3 * x) == 3 * f(x)", 1.0)]);
}

#[test]
fn noise_is_not_taken_for_sensitivity() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    check(
        Some(Opinion::Flaky),
        &[(|x| x.sin() + 1e-6 * f64::from(CALLS.fetch_add(1, Relaxed)), PERIOD, 1.0)],
    );
}
