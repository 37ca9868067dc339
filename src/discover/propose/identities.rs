//! Sparse polynomial identities among up to three calls and the inputs: `f(x + 1) ~= x * f(x)`.

use super::naming::name_of;
use super::polynomial::Table;
use crate::discover::baseline::Baseline;
use crate::discover::bench::Bench;
use crate::discover::candidate::{Candidate, Derivation, Nature, Origin};
use crate::discover::rule::{Rule, Tier};
use crate::discover::slots::{Slot, VALUE, call};
use crate::discover::views::{Shape, View};
use crate::discover::weigh::policy::NEARLY_ALWAYS;
use crate::groups::Group;
use crate::lang::Expr;
use crate::lang::rewrite::unused_name;
use crate::spec::{Declaration, Form, Operator, RelationTree, Subject};
use crate::target::Halt;

const DRAWN: usize = 150;
/// With fewer calls to spare, identities are not looked for.
pub const LEAST_CALLS: usize = 20 * DRAWN;
const MOST_INPUTS: usize = 3;

/// The new value of `x` in each call, the last of which is the source; and the operator whose rules make it needless.
const PATTERNS: &[(Form, Subject, &[&str], Option<Form>)] = &[
    (Form::Increment, Subject::Number, &["x + 1", "x"], Some(Form::Increment)),
    (Form::Double, Subject::Number, &["2 * x", "x"], Some(Form::Double)),
    (Form::Negate, Subject::Number, &["-x", "x"], Some(Form::Negate)),
    (Form::Sum, Subject::Number, &["x + y", "x", "y"], None),
    (Form::Product, Subject::Number, &["x * y", "x", "y"], None),
    (Form::Triple, Subject::Number, &["3 * x", "x"], Some(Form::Double)),
    (Form::Recurrence, Subject::Number, &["x + 2", "x + 1", "x"], Some(Form::Increment)),
    (Form::Concatenate, Subject::List, &["x + y", "x", "y"], None),
    (Form::Concatenate, Subject::Text, &["x + y", "x", "y"], None),
];

/// `simpler` are the candidates from the two-call rules.
pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    simpler: &[Candidate],
) -> Result<Vec<Candidate>, Halt> {
    let (function, mut found) = (bench.function, Vec::<Candidate>::new());
    let is_quantity =
        |(_, slot): &(usize, &Slot)| slot.is_param() && slot.options().is_empty() && slot.optional.is_empty();
    for (at, slot) in baseline.slots.iter().enumerate().filter(is_quantity).take(MOST_INPUTS) {
        let wanted = if function.params().len() == 1 && slot.label == "x" { "y" } else { &slot.label };
        let other = Declaration {
            name: unused_name(wanted, |name| function.has_param(name)),
            expr: slot.declared.clone(),
        };
        for &(form, _, formulas, rival) in
            PATTERNS.iter().filter(|(_, subject, ..)| *subject == slot.subject())
        {
            let is_open = |&(number, view): &(usize, &View)| {
                let settles = |known: &Candidate| {
                    known.derivation().is_some_and(|own| {
                        Some(own.operator.form) == rival && own.slots == [at] && own.view == number
                    }) && known.is_exact()
                        && known.share >= Some(NEARLY_ALWAYS)
                };
                view.shape == Shape::Number && !simpler.iter().chain(&found).any(settles)
            };
            let views: Vec<_> = baseline.views.iter().enumerate().filter(is_open).take(3).collect();
            if views.is_empty() || bench.affordable() < LEAST_CALLS {
                continue;
            }
            let holes = [("x", &Expr::name(VALUE)), ("y", &Expr::name(&other.name))];
            let calls: Vec<Expr> = formulas
                .iter()
                .map(|formula| call(function, &[(slot, Expr::template(formula, &holes))]))
                .collect();
            let vars = Vec::from_iter(calls[0].uses(&other.name).then(|| other.clone()));
            let tree = RelationTree { vars, ..RelationTree::of_calls(calls.clone()) };
            let Some(probe) = bench.compile(&tree) else { continue };
            let groups = bench.observe(&probe, DRAWN)?;
            for (number, view) in views {
                let Some(holds) = identity(form, view, &calls, (&probe.variable_names(), &groups)) else {
                    continue;
                };
                let (operator, follow_up) = (Operator::of_form(form), calls[0].clone());
                let derivation = Derivation {
                    operator: operator.clone(),
                    slots: vec![at],
                    view: number,
                    rule: Rule::Polynomial,
                    follow_up,
                };
                // Any straight stretch keeps a recurrence, and it ends wherever the slope changes.
                let standing = (
                    Tier::Identity,
                    if form == Form::Recurrence { Nature::Tendency } else { Nature::Arithmetic },
                );
                let (name, tree) = (name_of(&derivation, baseline), RelationTree { holds, ..tree.clone() });
                let candidate = Candidate::new(&operator.name, Origin::Operator(derivation), tree, standing);
                found.push(Candidate { name, share: Some(1.0), noise: view.noise(), ..candidate });
            }
        }
    }
    Ok(found)
}

/// `names` are the variables of `groups`, each of which has made `calls`.
fn identity(form: Form, view: &View, calls: &[Expr], (names, groups): (&[String], &[Group])) -> Option<Expr> {
    let is_input = |&at: &usize| groups.iter().all(|group| group.vars[at].is_number());
    let inputs: Vec<usize> = (0..names.len()).filter(is_input).take(MOST_INPUTS).collect();
    let point = |group: &Group| {
        let outputs = group.calls.records.iter().map(|record| view.of_output(record.value()?)?.as_f64());
        let point: Vec<f64> =
            outputs.chain(inputs.iter().map(|&at| group.vars[at].as_f64())).collect::<Option<_>>()?;
        let is_whole = point.len() == calls.len() + inputs.len();
        (is_whole && point.iter().all(|x| (1e-40..1e40).contains(&x.abs()))).then_some(point)
    };
    let symbols =
        calls.iter().map(|call| view.of_call(call)).chain(inputs.iter().map(|&at| Expr::name(&names[at])));
    let table = Table::new(symbols.collect(), calls.len(), groups.iter().filter_map(point).collect());
    // The two-call rules have a straight line, and any identity would be a multiple of it.
    if form == Form::Negate && table.is_straight() {
        return None;
    }
    let equation = table.equation()?;
    let has_floats = inputs.iter().any(|&at| groups.iter().any(|group| group.vars[at].is_float()))
        || equation.has_part(&|part| part.constant().is_some_and(|constant| constant.is_float()));
    Some(if has_floats || !view.is_exact { equation.loosened() } else { equation })
}
