//! Every operator and law of the catalog, as discovery writes it out, on code that it fits. Discovery drops what does
//! not hold, so one that can never be evaluated would otherwise go unnoticed.

use std::path::Path;
use std::time::Duration;

use super::laws::Proposer;
use super::operators::follow_ups;
use crate::discover::baseline::{self, Baseline};
use crate::discover::bench::Bench;
use crate::discover::candidate::Candidate;
use crate::discover::options::Options;
use crate::discover::profile::Profile;
use crate::discover::schedule::Schedule;
use crate::domain::Hints;
use crate::engine::{Label, Session};
use crate::groups::Evaluation;
use crate::lang::{Expr, FunctionId};
use crate::spec::{Law, Operator, RelationTree, Spec};
use crate::target::Cancel;

const GROUPS: usize = 100;

fn with_each_function(mut visit: impl FnMut(&mut Bench<'_, '_>, &Baseline, &Profile)) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/subjects/laws/lawful.mumt.toml");
    let (spec, options) = (Spec::load(&path).unwrap(), Options::default());
    let mut session =
        Session::start(&spec, FunctionId::all(&spec.functions), (1, 1), &Cancel::default()).unwrap();
    let profile = Profile::of(&session, None, None);
    for function in FunctionId::all(&spec.functions) {
        let schedule = Schedule::new(&options.clock, Duration::from_secs(3600));
        let mut bench = Bench::new(&mut session, function, &options, schedule);
        let groups = baseline::sample(&mut bench).unwrap();
        let baseline = Baseline::new(&mut bench, groups).unwrap().unwrap();
        visit(&mut bench, &baseline, &profile);
    }
}

fn labels(bench: &mut Bench<'_, '_>, tree: &RelationTree) -> Vec<Label> {
    let Some(relation) = bench.compile(tree) else { return Vec::new() };
    let judge = bench.judge(&relation, "laws");
    bench.session.label(&judge, &mut judge.plan.sample(GROUPS)).unwrap()
}

#[test]
fn every_law_holds_for_code_that_keeps_it() {
    let mut unproven: Vec<&str> = Law::built_in().iter().map(|law| law.name.as_str()).collect();
    with_each_function(|bench, baseline, profile| {
        let (spec, id, calling) = (bench.spec, bench.id, bench.session.calling(bench.id));
        for Candidate { tree, telling, name, .. } in
            (Proposer { spec, id, calling, baseline, profile, history: None }).candidates()
        {
            let holds = Expr::all([tree.holds.clone()].into_iter().chain(telling)).unwrap();
            if unproven.contains(&name.as_str())
                && labels(bench, &tree).iter().all(|label| matches!(label, Label::Pass | Label::Silent))
                && labels(bench, &RelationTree { holds, ..tree }).contains(&Label::Pass)
            {
                unproven.retain(|law| *law != name);
            }
        }
    });
    assert_eq!(unproven, [""; 0]);
}

#[test]
fn every_operator_makes_follow_ups_of_each_kind_of_value_that_it_names() {
    let mut unproven: Vec<_> =
        Operator::built_in().iter().map(|operator| (operator.form, operator.on)).collect();
    with_each_function(|bench, baseline, _| {
        for follow_up in follow_ups(bench.function, &baseline.slots, &[], &Hints::default()) {
            let kind = (follow_up.operator.form, follow_up.operator.on);
            let Some(at) = unproven.iter().position(|wanted| *wanted == kind) else { continue };
            let probe = bench.compile(&follow_up.probe()).unwrap_or_else(|| panic!("{:?}", bench.broken));
            let judge = bench.judge(&probe, "operators");
            let mut groups = judge.plan.sample(GROUPS);
            let evaluations = bench.run(&judge, &mut groups).unwrap();
            let fault =
                evaluations.iter().find(|evaluation| matches!(evaluation, Some(Evaluation::Fault(_))));
            assert!(fault.is_none(), "{}: {fault:?}", follow_up.new);
            if groups.iter().any(|group| group.calls.records.len() == 2) {
                unproven.remove(at);
            }
        }
    });
    assert_eq!(unproven, []);
}
