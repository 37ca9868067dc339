//! Every operator and law of the catalog, as discovery writes it out, on code that it fits. Discovery drops what does
//! not hold, so one that can never be evaluated would otherwise go unnoticed.

use std::path::Path;
use std::time::{Duration, Instant};

use super::baseline::{self, Baseline};
use super::bench::Bench;
use super::laws::{Idea, Proposer};
use super::operators::follow_ups;
use super::profile::Profile;
use crate::domain::Hints;
use crate::engine::{Label, Session};
use crate::groups::{Evaluation, Group};
use crate::lang::FunctionId;
use crate::lang::rewrite::fill;
use crate::spec::{Law, OwnOperator, Relation, RelationText, Spec};
use crate::target::Cancel;

const GROUPS: usize = 100;

fn with_each_function(mut visit: impl FnMut(&mut Bench<'_, '_>, &Baseline, &Profile)) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/subjects/laws/lawful.mumt.toml");
    let spec = Spec::load(&path).unwrap();
    let mut session =
        Session::start(&spec, FunctionId::all(&spec.functions), (1, 1), &Cancel::default()).unwrap();
    let profile = Profile::of(&session, None, None);
    for function in FunctionId::all(&spec.functions) {
        let mut bench = Bench::new(&mut session, function, Instant::now() + Duration::from_secs(3600), false);
        let groups = baseline::sample(&mut bench).unwrap();
        let baseline = Baseline::new(&mut bench, groups).unwrap().unwrap();
        visit(&mut bench, &baseline, &profile);
    }
}

fn labels(bench: &mut Bench<'_, '_>, text: &RelationText) -> Vec<Label> {
    let Ok(relation) = Relation::compile(text.clone(), &bench.spec.functions) else { return Vec::new() };
    let judge = bench.session.judge(&relation, bench.session.draws("laws"));
    bench.session.label(&judge, &mut judge.plan.sample(GROUPS)).unwrap()
}

#[test]
fn every_law_holds_for_code_that_keeps_it() {
    let mut unproven: Vec<&str> = Law::built_in().iter().map(|law| law.name.as_str()).collect();
    with_each_function(|bench, baseline, profile| {
        let (spec, place, calling) = (bench.spec, bench.place, bench.session.calling(bench.place));
        for Idea { candidate, telling, .. } in (Proposer { spec, place, calling, baseline, profile }).ideas()
        {
            let text = candidate.text;
            let both =
                fill("a and b", &[("a", &text.holds.content), ("b", telling.as_deref().unwrap_or("True"))]);
            if unproven.contains(&text.name.as_str())
                && labels(bench, &text).iter().all(|label| matches!(label, Label::Pass | Label::Silent))
                && labels(bench, &RelationText { holds: both.into(), ..text.clone() }).contains(&Label::Pass)
            {
                unproven.retain(|name| *name != text.name);
            }
        }
    });
    assert_eq!(unproven, [""; 0]);
}

#[test]
fn every_operator_makes_follow_ups_of_each_kind_of_value_that_it_names() {
    let mut unproven: Vec<_> = OwnOperator::built_in().iter().map(|it| (it.name.as_str(), it.on)).collect();
    with_each_function(|bench, baseline, _| {
        for follow_up in follow_ups(bench.function, &baseline.slots, &[], &Hints::default()) {
            let on = follow_up.same.as_ref().map_or(crate::spec::Subject::Any, |(on, _)| *on);
            let Some(at) = unproven.iter().position(|it| *it == (&follow_up.identity.key, on)) else {
                continue;
            };
            let probe =
                bench.probe(&[&follow_up.new, &follow_up.old], &follow_up.vars, follow_up.when.as_ref());
            let probe = probe.unwrap_or_else(|| panic!("{:?}", bench.broken));
            let judge = bench.session.judge(&probe, bench.session.draws("operators"));
            let mut groups = judge.plan.sample(GROUPS);
            let evaluations = bench.run(&judge, &mut groups).unwrap();
            let fault = evaluations.iter().find(|it| matches!(it, Some(Evaluation::Fault(_))));
            assert!(fault.is_none(), "{}: {fault:?}", follow_up.new);
            if groups.iter().any(|group: &Group| group.calls.records.len() == 2) {
                unproven.remove(at);
            }
        }
    });
    assert_eq!(unproven, []);
}
