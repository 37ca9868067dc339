//! From each function's findings to the report: one entry for each cause, cut to a readable number, and named.

use std::collections::HashSet;

use super::candidate::{Candidate, Origin};
use super::essence::are_same;
use super::explore::Run;
use super::findings::Findings;
use super::options::Options;
use super::result::{Discovery, Found, Source, Suspicion};
use super::rule::Tier;
use super::weigh::policy::MOST_SHOWN;
use crate::lang::FunctionId;
use crate::sorting::Sorting;
use crate::spec::{Bearer, Partner, Spec};

struct Entry {
    function: FunctionId,
    candidate: Candidate,
    groups: u64,
    suspicion: Option<Suspicion>,
    is_spare: bool,
}

pub fn add(discovery: &mut Discovery, all: Vec<Findings>, spec: &Spec, run: &Run<'_>) {
    let mut entries = Vec::new();
    for findings in all {
        let Findings { function, held, composed, doubts, .. } = findings;
        discovery.calls += findings.calls;
        discovery.unshown += findings.unshown;
        discovery.functions.extend(findings.exploration);
        findings.notes.into_iter().for_each(|note| discovery.note(&spec.functions[function].name, note));
        for (tree, fate) in findings.fates {
            let guard = tree.when.map(|guard| format!(" when {guard}")).unwrap_or_default();
            discovery.fates.push((format!("{}{guard}", tree.holds), fate.to_string()));
        }
        let entry =
            |(candidate, groups)| Entry { function, candidate, groups, suspicion: None, is_spare: false };
        let (shown, spare) = shown_and_spare(held, run.options);
        entries.extend(
            doubts
                .into_iter()
                .map(|(doubt, suspicion)| Entry { suspicion: Some(suspicion), ..entry((doubt, 0)) }),
        );
        entries.extend(shown.into_iter().chain(composed).map(entry));
        entries.extend(spare.into_iter().map(|spare| Entry { is_spare: true, ..entry(spare) }));
    }
    discovery.known += entries.extract_if(.., |entry| run.memory.knows(&entry.candidate.tree)).count();
    for Entry { function, candidate, groups, suspicion, is_spare } in without_repeats(entries, spec) {
        let function = spec.functions[function].name.clone();
        let has_prefix = spec.functions.len() > 1 && !matches!(candidate.origin, Origin::Composition);
        let name = discovery.free_name(
            spec,
            &if has_prefix { format!("{function}_{}", candidate.name) } else { candidate.name },
        );
        let list = match &suspicion {
            Some(suspicion) if suspicion.is_question => &mut discovery.questions,
            _ if is_spare => &mut discovery.spare,
            _ => &mut discovery.relations,
        };
        list.push(Found {
            function,
            origin: match candidate.origin {
                Origin::Operator(_) | Origin::Composition => Source::Operator,
                _ => Source::Law,
            },
            operator: candidate.operator,
            text: candidate.tree.text(&name),
            groups,
            suspicion,
            kills: None,
        });
    }
}

type Held = Vec<(Candidate, u64)>;

fn shown_and_spare(mut held: Held, options: &Options) -> (Held, Held) {
    held.order_by_key(|(candidate, _)| candidate.tier);
    let mut spare = Vec::new();
    for (candidate, groups) in if options.sets_spares_apart { std::mem::take(&mut held) } else { Vec::new() }
    {
        let is_implied = candidate.is_implied(held.iter().map(|(shown, _)| shown));
        let is_spare = candidate.tier == Tier::Weak || held.len() >= MOST_SHOWN || is_implied;
        (if is_spare { &mut spare } else { &mut held }).push((candidate, groups));
    }
    while held.len() > MOST_SHOWN && !options.all {
        // Guards are what piecewise code has to show, so the best two keep their places.
        let guarded = held.iter().position(|(candidate, _)| candidate.tier == Tier::Guarded);
        let spared = guarded.map_or(0..0, |first| first..first + 2);
        held.remove((0..held.len()).rfind(|at| !spared.contains(at)).unwrap_or(0));
    }
    (held, spare)
}

/// Without those that an entry of another function accounts for. Of two, the likelier bug stays.
fn without_repeats(mut entries: Vec<Entry>, spec: &Spec) -> Vec<Entry> {
    let law_of = |entry: &Entry| {
        if let Origin::Law(place) = entry.candidate.origin { Some(spec.law(place)) } else { None }
    };
    // If decoding undoes encoding, the other way round holds only for canonical inputs.
    let sound = entries.iter().filter(|entry| {
        entry.suspicion.is_none() && law_of(entry).is_some_and(|law| law.is_exact_round_trip())
    });
    let mut undone: Vec<[FunctionId; 2]> =
        sound.filter_map(|entry| Some([entry.candidate.partner?, entry.function])).collect();
    undone.extend(
        spec.relations
            .iter()
            .filter_map(|relation| <[FunctionId; 2]>::try_from(&relation.functions[..]).ok()),
    );
    let mut order: Vec<usize> = (0..entries.len()).collect();
    let rank = |at: usize| {
        entries[at].suspicion.as_ref().map_or((true, 0.0), |doubt| (doubt.is_question, -doubt.likelihood))
    };
    order.order_by(|&a, &b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
    let (mut pairs, mut classes, mut is_kept) = (HashSet::new(), HashSet::new(), vec![false; entries.len()]);
    for at in order {
        let (entry, law) = (&entries[at], law_of(&entries[at]));
        is_kept[at] = match (&entry.suspicion, entry.candidate.partner, law) {
            // A pair of functions is met from both sides, and one entry is enough.
            (Some(_), Some(partner), _) => {
                let is_round_trip = law.is_some_and(|law| law.partner == Some(Partner::Undoes));
                !(is_round_trip && undone.contains(&[entry.function, partner]))
                    && pairs.insert((partner.min(entry.function), partner.max(entry.function)))
            }
            (None, Some(_), _) => !entries[..at]
                .iter()
                .any(|other| are_same(&other.candidate.tree.holds, &entry.candidate.tree.holds)),
            // Each method that leaves an object in a bad state shows the same fault of its class.
            (Some(doubt), None, Some(law)) if !doubt.is_question && law.of != Bearer::Functions => {
                let location = &spec.functions[entry.function].location;
                classes.insert((&location.container, location.symbol.split('.').next(), &law.name))
            }
            _ => true,
        };
    }
    let mut is_kept = is_kept.into_iter();
    entries.retain(|_| is_kept.next() == Some(true));
    entries
}
