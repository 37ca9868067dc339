//! From each function's findings to the report: one entry for each cause, ranked, cut to a readable number, and named.

use super::Options;
use super::candidate::{Candidate, Tier};
use super::explore::{Findings, MOST_SHOWN};
use super::memory::Memory;
use super::result::{Discovery, Found};
use crate::spec::{Bearer, Law, RelationText, Spec};

pub fn add(
    discovery: &mut Discovery,
    findings: Findings,
    (spec, options, memory): (&Spec, &Options, &Memory),
) {
    let Findings {
        function,
        mut held,
        composed,
        suspects,
        notes,
        labels,
        exploration,
        calls,
        unshown,
        fates,
    } = findings;
    let function = &spec.functions[function].name;
    discovery.calls += calls;
    discovery.unshown += unshown;
    discovery.fates.extend(fates.into_iter().filter(|_| options.explains));
    discovery.functions.push(exploration);
    discovery.notes.extend(notes.into_iter().map(|note| (function.clone(), note)));
    held.sort_by_key(|(candidate, _)| candidate.tier);
    let mut spare = Vec::new();
    for (candidate, groups) in if options.sets_spares_apart { std::mem::take(&mut held) } else { Vec::new() }
    {
        let is_spare = candidate.tier == Tier::Weak
            || held.len() >= MOST_SHOWN
            || candidate.is_implied(&held.iter().map(|(it, _)| it).collect::<Vec<_>>());
        (if is_spare { &mut spare } else { &mut held }).push((candidate, groups));
    }
    let shown = suspects.len() + held.len() + composed.len();
    while held.len() > MOST_SHOWN && !options.all {
        // Guards are what piecewise code has to show, so the best two keep their places.
        let spared =
            held.iter().position(|(it, _)| it.tier == Tier::Guarded).map_or(0..0, |first| first..first + 2);
        let last = (0..held.len()).rfind(|at| !spared.contains(at)).unwrap_or(0);
        held.remove(last);
    }
    let suspects = suspects.into_iter().map(|(it, suspicion)| (it, 0, Some(suspicion)));
    let holding = held.into_iter().chain(composed).chain(spare).map(|(it, groups)| (it, groups, None));
    for (turn, (candidate, groups, suspicion)) in suspects.chain(holding).enumerate() {
        if memory.knows(&candidate.text) {
            discovery.known += 1;
            continue;
        }
        let prefix = if spec.functions.len() > 1 && candidate.operator != "compose" {
            format!("{function}_")
        } else {
            String::new()
        };
        let name = discovery.free_name(spec, &(prefix + &name_of(&candidate, &labels)));
        let text = RelationText { name, ..candidate.text };
        let list = if suspicion.as_ref().is_some_and(|it| it.is_question) {
            &mut discovery.questions
        } else if turn >= shown {
            &mut discovery.spare
        } else {
            &mut discovery.relations
        };
        list.push(Found {
            partner: candidate.partner.map(|at| spec.functions[at].name.clone()),
            function: function.clone(),
            operator: candidate.operator,
            text,
            groups,
            suspicion,
            kills: None,
        });
    }
}

pub fn across_functions(discovery: &mut Discovery, spec: &Spec) {
    // If decoding undoes encoding, the other way round holds only for canonical inputs.
    let is_trip = |it: &Found| it.operator == "round_trip";
    let sound = discovery.relations.iter().filter(|it| {
        is_trip(it)
            && it.suspicion.is_none()
            && it.text.name.ends_with("round_trip")
            && !it.text.name.ends_with("lossy_round_trip")
    });
    let mut undone: Vec<(String, String)> =
        sound.filter_map(|it| Some((it.partner.clone()?, it.function.clone()))).collect();
    undone.extend(spec.relations.iter().filter_map(|relation| match relation.functions[..] {
        [a, b] => Some((spec.functions[a].name.clone(), spec.functions[b].name.clone())),
        _ => None,
    }));
    // Each method that leaves an object in a bad state shows the same fault of its class.
    let mut broken = std::collections::HashSet::new();
    let is_protocol =
        |it: &Found| Law::built_in().iter().any(|law| law.name == it.operator && law.of != Bearer::Functions);
    let class_of = |it: &Found| {
        let location = &spec.functions.iter().find(|function| function.name == it.function)?.location;
        Some((&location.container, location.symbol.split('.').next()))
    };
    discovery.relations.retain(|it| {
        it.suspicion.is_none() || !is_protocol(it) || broken.insert((class_of(it), it.operator.clone()))
    });
    // A pair of functions is met from both sides, and one entry is enough.
    let mut pairs = std::collections::HashSet::new();
    let likelihood = |it: &Found| it.suspicion.as_ref().map_or(-1.0, |it| it.likelihood);
    for list in [&mut discovery.relations, &mut discovery.questions] {
        list.sort_by(|a, b| likelihood(b).total_cmp(&likelihood(a)));
        list.retain(|it| {
            let Some(partner) =
                it.partner.clone().filter(|_| it.suspicion.is_some() || it.operator == "two_routes")
            else {
                return true;
            };
            let is_canonical_only = is_trip(it) && undone.contains(&(it.function.clone(), partner.clone()));
            let pair = (
                partner.clone().min(it.function.clone()),
                partner.max(it.function.clone()),
                it.suspicion.is_some(),
            );
            !is_canonical_only && pairs.insert(pair)
        });
    }
}

fn name_of(candidate: &Candidate, (slots, views): &(Vec<String>, Vec<String>)) -> String {
    if candidate.slots.is_empty() {
        return candidate.text.name.clone();
    }
    let verb = match (candidate.operator.as_str(), candidate.rule.as_str(), candidate.slots.len()) {
        ("negate", "equal", 1) => "even",
        ("negate", "same", 1) => "odd",
        ("period", "scaled", _) => "half_period",
        ("replace", ..) => "ignores",
        ("increment", "greater" | "at_least", _) => "rises_with",
        ("increment", "less" | "at_most", _) => "falls_with",
        (operator, ..) => operator,
    };
    let named = if verb == "ignores" { &candidate.slots[..1] } else { &candidate.slots };
    let labels: Vec<&str> = named.iter().map(|&at| slots[at].as_str()).collect();
    let subject = match labels.len() {
        1 if slots.iter().all(|label| *label == slots[0]) && !verb.ends_with("with") => String::new(),
        count if count > 2 && count == slots.len() => "all".into(),
        _ => labels.join("_"),
    };
    let effect = match candidate.rule.as_str() {
        _ if verb.ends_with("with") => "",
        "greater" | "at_least" => "increases",
        "less" | "at_most" => "decreases",
        "at_least_scaled" | "at_least_same" => "lower_bound",
        "at_most_scaled" | "at_most_same" => "upper_bound",
        "unequal" => "changes",
        _ => "",
    };
    [verb, &subject, effect, &views[candidate.view]]
        .into_iter()
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}
