//! Relations that feed a result back in, or need three calls: round trips, idempotence, the triangle inequality.

use super::baseline::Baseline;
use super::bench::Bench;
use super::candidate::{Candidate, Nature, Tier};
use super::constants::commonest;
use super::slots::{Slot, call};
use super::views::Shape;
use crate::engine::Label;
use crate::lang::Value;
use crate::lang::rewrite::unused_name;
use crate::spec::Function;
use crate::target::Halt;

const SCREENED: usize = 100;
const MOST_PARTNERS: usize = 12;

pub fn candidates(
    bench: &mut Bench<'_, '_>,
    baseline: &Baseline,
    only: Option<&[String]>,
) -> Result<Vec<Candidate>, Halt> {
    let (function, whole) = (bench.function, &baseline.views[0]);
    let source = call(function, &[]);
    let mut ideas = Vec::new();
    let params: Vec<&Slot> = baseline.slots.iter().filter(|slot| slot.is_param()).collect();
    let equals = |slots: &[&Slot]| {
        let inputs = baseline
            .groups
            .iter()
            .flat_map(|group| slots.iter().map(|slot| group.calls.records[0].args[slot.param].clone()));
        if Value::leaves(&inputs.collect::<Vec<_>>()).iter().any(|leaf| leaf.is_float()) {
            "~="
        } else {
            "=="
        }
    };
    let takes_outputs = |slot: &&&Slot| {
        slot.options().is_empty()
            && baseline.outputs().filter(|it| slot.domain.contains(it)).count() * 4 >= baseline.groups.len()
    };
    if let Some(&first) = params.first().filter(takes_outputs) {
        let again = call(function, &[(first, &|_| source.clone())]);
        let nature = match whole.shape {
            Shape::Number | Shape::Bool if params.len() > 1 => Nature::Tendency,
            Shape::Number | Shape::Bool => Nature::Law,
            _ => Nature::Structural,
        };
        ideas.push(Candidate::new(
            "idempotent",
            format!("{again} {} {source}", whole.equals()),
            Tier::Identity,
            nature,
        ));
        ideas.push(Candidate::new(
            "involution",
            format!("{again} {} {}", equals(&[first]), first.label),
            Tier::Symmetry,
            Nature::Tendency,
        ));
    }
    let partners = bench.spec.functions.iter().filter(|it| {
        it.name != function.name
            && only.is_none_or(|only| only.contains(&it.name))
            && it.params.as_ref().is_none_or(|params| !params.is_empty())
    });
    for partner in partners.take(MOST_PARTNERS) {
        for (undoing, back) in round_trips(function, partner, baseline) {
            let names: Vec<&str> = back.iter().map(|&at| params[at].label.as_str()).collect();
            let original =
                if let [one] = names[..] { one.to_string() } else { format!("[{}]", names.join(", ")) };
            let equals = equals(&back.iter().map(|&at| params[at]).collect::<Vec<_>>());
            ideas.push(Candidate::new(
                "round_trip",
                format!("{undoing} {equals} {original}"),
                Tier::Symmetry,
                Nature::Structural,
            ));
        }
        if let ([only], [_, _]) = (&params[..], partner.params()) {
            let [forward, backward] = [[&source, &only.label], [&only.label, &source]]
                .map(|[a, b]| format!("{}({a}, {b})", partner.name));
            // A comparison that says the same both ways round says nothing of the function.
            if let Some(verdict) = usual_result(bench, &forward)?
                && usual_result(bench, &backward)?.is_some_and(|other| other != verdict)
            {
                let ordered = Candidate::new(
                    "ordered",
                    format!("{forward} == {verdict}"),
                    Tier::Identity,
                    Nature::Structural,
                );
                ideas.push(Candidate { chance: Some(0.6), ..ordered });
            }
        }
    }
    if let [a, b, ..] = params[..]
        && a.subject() == b.subject()
    {
        let with = |x: &str, y: &str| call(function, &[(a, &|_| x.into()), (b, &|_| y.into())]);
        let (x, y, twice) = (&a.label, &b.label, with(&a.label, &a.label));
        let constant = usual_result(bench, &twice)?;
        for value in constant.iter().chain([x]) {
            ideas.push(Candidate::new(
                "diagonal",
                format!("{twice} {} {value}", whole.equals()),
                Tier::Identity,
                Nature::Law,
            ));
        }
        if constant.as_deref() == Some("0") && baseline.outputs().all(|it| it.as_f64() >= Some(0.0)) {
            let z = unused_name("via", |name| params.iter().any(|slot| slot.label == name));
            let holds = format!("{} <= {} + {}", with(x, y), with(x, &z), with(&z, y));
            let mut candidate =
                Candidate::new("triangle_inequality", holds, Tier::Identity, Nature::Tendency);
            candidate.text.vars = vec![format!("{z}: {}", b.declared).into()];
            ideas.push(candidate);
        }
    }
    let mut found = Vec::new();
    for idea in ideas {
        let Some(relation) = bench.compile(&idea.text) else { continue };
        let judge = bench.session.judge(&relation, bench.session.draws("sources"));
        let mut groups = judge.plan.sample(SCREENED.min(bench.affordable() / 60));
        bench.run(&judge, &mut groups)?;
        let labels = bench.session.label(&judge, &mut groups)?;
        let count = |wanted: Label| labels.iter().filter(|label| **label == wanted).count() as f64;
        let share = count(Label::Pass) / (labels.len() as f64 - count(Label::Silent));
        if count(Label::Pass) >= 3.0 && share >= 0.4 {
            found.push(Candidate { share, noise: whole.noise(), ..idea });
        }
    }
    Ok(found)
}

/// Calls of `partner` that might undo `function`, each with the parameters that it would give back.
fn round_trips(function: &Function, partner: &Function, baseline: &Baseline) -> Vec<(String, Vec<usize>)> {
    let (own, theirs) =
        (function.param_names().unwrap_or_default(), partner.param_names().unwrap_or(vec![String::new()]));
    let source = call(function, &[]);
    let mut trips = Vec::new();
    // Parameters of the same name, such as a key or a base, are passed to both.
    let back: Vec<usize> = (0..own.len()).filter(|&at| at == 0 || !theirs[1..].contains(&own[at])).collect();
    if !theirs[1..].contains(&own[0]) {
        trips.push((
            format!(
                "{}({})",
                partner.name,
                [std::slice::from_ref(&source), &theirs[1..]].concat().join(", ")
            ),
            back,
        ));
    }
    if theirs.len() > 1
        && baseline.outputs().all(|it| it.as_list().is_some_and(|items| items.len() == theirs.len()))
    {
        trips.push((format!("{}(*{source})", partner.name), (0..own.len()).collect()));
    }
    trips
}

/// What the last call in `text` gives for most inputs, if anything.
fn usual_result(bench: &mut Bench<'_, '_>, text: &str) -> Result<Option<String>, Halt> {
    let Some(probe) = bench.probe(&[text], &[], None) else { return Ok(None) };
    let groups = bench.observe(&probe, 40.min(bench.affordable() / 60))?;
    let results: Vec<Value> =
        groups.iter().filter_map(|group| group.calls.records.last()?.value().cloned()).collect();
    let least = (results.len() / 2 + 1).max(3);
    Ok(commonest(results, least, 1).into_iter().next())
}
