//! The ledger comes to one tally, however the verdicts are cut into pieces and whichever piece arrives first.

use crate::engine::ledger::{Ledger, Piece};
use crate::engine::{Ending, Finding, Flaw, Tally, Verdict};
use crate::groups::{Allowance, Group, Reason};
use crate::lang::Value;
use crate::target::FailureKind;

/// A letter for each attempt's verdict. Capitals are failures.
fn verdict(letter: char) -> Verdict {
    let failed_call =
        |kind| Flaw::CallFailed { function: Default::default(), kind, name: String::new() }.into();
    match letter {
        'p' => Verdict::Pass { trivial: false, empty: false },
        'r' => Verdict::Rounding { informative: true },
        // Rounding with a bound too wide to tell anything.
        'w' => Verdict::Rounding { informative: false },
        'g' => Verdict::Discard(Reason::Guard),
        'u' => Verdict::Discard(Reason::Unread),
        'x' => Verdict::Discard(Reason::Exhausted),
        'V' => Flaw::Violated.into(),
        'E' => failed_call(FailureKind::Raised),
        'T' => failed_call(FailureKind::TimedOut),
        'B' => failed_call(FailureKind::Blocked),
        other => panic!("`{other}` is no verdict"),
    }
}

/// Each failure's group holds the number of its attempt.
fn piece(first_attempt: usize, letters: &[char]) -> Piece {
    let verdicts: Vec<Verdict> = letters.iter().copied().map(verdict).collect();
    let finding = |(at, verdict): (usize, &Verdict)| {
        let group = Group::new(vec![Value::from(first_attempt + at)]);
        Some((at, Finding { flaw: verdict.flaw()?.clone(), group }))
    };
    Piece {
        findings: verdicts.iter().enumerate().filter_map(finding).collect(),
        verdicts,
        ..Piece::default()
    }
}

/// Two time-outs spend its allowance.
fn ledger(goal: u64) -> Ledger {
    Ledger {
        tally: Tally::default(),
        goal,
        whole: goal,
        shard: None,
        expects_waste: false,
        allowance: Allowance::new(1.0, 0.5),
        is_noisy: false,
        calls_a_service: false,
        early: Default::default(),
    }
}

fn summary(tally: &Tally) -> String {
    let attempt_of = |label: &str, finding: &Option<Finding>| {
        finding.as_ref().map(|finding| format!(", {label} at {}", finding.group.vars[0])).unwrap_or_default()
    };
    let ending = tally.ending.map_or("Open".into(), |ending| format!("{ending:?}"));
    let (finding, error) = (attempt_of("finding", &tally.finding), attempt_of("error", &tally.error));
    format!("{ending}: {} groups in {} attempts{finding}{error}", tally.groups, tally.attempts)
}

#[track_caller]
fn check(new_ledger: impl Fn() -> Ledger, cases: &[(&str, &str)]) {
    for (attempts, expected) in cases {
        let letters: Vec<char> = attempts.chars().collect();
        for size in 1..=letters.len() {
            let forward: Vec<(usize, &[char])> = (0..).step_by(size).zip(letters.chunks(size)).collect();
            let backward = forward.iter().rev().copied().collect();
            for arrivals in [forward, backward] {
                let mut ledger = new_ledger();
                arrivals.iter().for_each(|&(first, letters)| ledger.add(first as u64, piece(first, letters)));
                assert_eq!(summary(&ledger.tally), *expected, "{attempts} as {arrivals:?}");
            }
        }
    }
}

#[test]
fn only_judged_groups_count_toward_the_goal() {
    check(
        || ledger(3),
        &[
            ("pp", "Open: 2 groups in 2 attempts"),
            ("pppp", "Complete: 3 groups in 3 attempts"),
            ("gpgwprp", "Complete: 3 groups in 6 attempts"),
            // Drawing more would not make the unread state readable.
            ("puup", "Complete: 1 groups in 3 attempts"),
            ("pxpp", "Complete: 1 groups in 1 attempts"),
        ],
    );
}

#[test]
fn the_first_violation_ends_the_search_and_outranks_an_error() {
    check(
        || ledger(5),
        &[
            ("pgVpV", "Complete: 2 groups in 3 attempts, finding at 2"),
            ("pEpEpp", "Complete: 5 groups in 5 attempts, finding at 1"),
            ("EEpVV", "Complete: 4 groups in 4 attempts, finding at 3, error at 0"),
            ("pppppV", "Complete: 5 groups in 5 attempts"),
        ],
    );
}

#[test]
fn fatal_calls_end_the_search_once_their_allowance_is_spent() {
    check(
        || ledger(9),
        &[
            ("pTpp", "Open: 4 groups in 4 attempts, finding at 1"),
            ("pTpTV", "TooManyDeaths: 4 groups in 4 attempts, finding at 1"),
            ("EpBp", "TooManyDeaths: 3 groups in 3 attempts, finding at 2"),
        ],
    );
}

#[test]
fn a_relation_with_a_pass_rate_goes_on_after_a_violation() {
    check(
        || Ledger { is_noisy: true, ..ledger(4) },
        &[
            ("pVVpV", "Complete: 4 groups in 4 attempts, finding at 1"),
            ("VEVp", "Complete: 4 groups in 4 attempts, finding at 0, error at 1"),
            ("EVpp", "Complete: 4 groups in 4 attempts, finding at 1, error at 0"),
        ],
    );
}

#[test]
fn a_search_that_judges_nothing_gives_up_sooner_if_its_attempts_make_calls() {
    for (letter, attempts) in [('g', 50_001), ('w', 1001)] {
        let mut ledger = ledger(10);
        ledger.add(0, piece(0, &vec![letter; 60_000]));
        assert_eq!((ledger.tally.ending, ledger.tally.attempts), (Some(Ending::Starved), attempts));
    }
}
