//! The lowest failing attempt wins, whatever the threads do and however the attempts are dealt to shards.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};

use super::{Answer, Subject};
use crate::domain::Drawer;
use crate::engine::{Budget, Ending, Progress, Shard, Tally};
use crate::lang::Value;

/// A third of the attempts are discarded before any call, so attempts and groups have different numbers.
const SPEC: &str = "params = ['n: int(0, 10 ** 9)']\n[relations.r]\nholds = 'f(n)'\nwhen = 'n % 3 > 0'";
const GROUPS: u64 = 600;

fn is_faulty(n: i64) -> bool {
    n % 41 == 17
}

fn argument(args: &[Value]) -> i64 {
    args[0].as_i64().unwrap()
}

fn faulty(args: &[Value]) -> Answer {
    Ok(Value::Bool(!is_faulty(argument(args))))
}

fn search(subject: &Subject, jobs: usize, shard: Option<Shard>) -> Tally {
    let (mut session, judge) = subject.start(jobs);
    session.search(&judge, Budget { groups: GROUPS, time: None }, shard, &Progress::default()).unwrap()
}

fn failing_input(tally: &Tally) -> Option<i64> {
    tally.finding.as_ref().map(|finding| argument(&finding.group.vars))
}

/// The inputs that pass the guard, in the order of their attempts, found with no search.
fn inputs_in_order() -> Vec<i64> {
    let subject = Subject::new(SPEC, faulty);
    let plan = subject.start(1).1.plan;
    let (mut drawer, mut vars) = (Drawer::new(&plan.hints), Vec::new());
    let draw = |attempt| plan.draw(attempt, &mut drawer, &mut vars).map(|()| argument(&vars)).unwrap();
    (0..).map(draw).filter(|n| n % 3 > 0).take(GROUPS as usize).collect()
}

/// The number of groups before the first that fails, and that one's input.
fn first_failure() -> (u64, i64) {
    (0..).zip(inputs_in_order()).find(|&(_, n)| is_faulty(n)).unwrap()
}

/// A search on each number of threads must judge this many groups, and fail at this input.
#[track_caller]
fn check(subject: impl Fn() -> Subject, threads: &[usize], groups: u64, failure: Option<i64>) {
    for &jobs in threads {
        let tally = search(&subject(), jobs, None);
        let found = (tally.ending, tally.groups, failing_input(&tally));
        assert_eq!(found, (Some(Ending::Complete), groups, failure), "{jobs} threads");
    }
}

#[test]
fn a_search_with_no_failure_judges_exactly_the_groups_asked_for() {
    check(|| Subject::new(SPEC, |_| Ok(Value::Bool(true))), &[1, 4], GROUPS, None);
}

#[test]
fn a_search_stops_at_the_first_failure() {
    let (passed, input) = first_failure();
    check(|| Subject::new(SPEC, faulty), &[1, 4], passed + 1, Some(input));
}

#[test]
fn the_first_failure_wins_though_other_threads_meet_later_ones_sooner() {
    let (passed, first) = first_failure();
    let last = inputs_in_order()[GROUPS as usize / 2];
    let subject = || {
        let (called, changed) = (Mutex::new(HashSet::new()), Condvar::new());
        Subject::new(SPEC, move |args| {
            let mut called = called.lock().unwrap();
            called.insert(argument(args));
            changed.notify_all();
            // The first failure's call returns only once the other threads are far beyond it.
            drop(changed.wait_while(called, |called| argument(args) == first && !called.contains(&last)));
            faulty(args)
        })
    };
    check(subject, &[2, 4], passed + 1, Some(first));
}

#[test]
fn errors_do_not_end_a_search_and_a_later_violation_outranks_them() {
    let erring = |args: &[Value]| match is_faulty(argument(args)) {
        true => faulty(args),
        false => Err(("Crash", String::new())),
    };
    let (errors, input) = first_failure();
    assert!(errors > 0);
    check(|| Subject::new(SPEC, erring), &[1, 4], errors + 1, Some(input));
}

#[test]
fn each_shard_finds_the_first_failure_among_the_groups_that_it_is_dealt() {
    let inputs = inputs_in_order();
    for count in [1, 2, 5] {
        for index in 0..count {
            let mut own = (0..).zip(inputs.iter().copied()).skip(index as usize).step_by(count as usize);
            let tally = search(&Subject::new(SPEC, faulty), 2, Some(Shard { index, count }));
            let expected = own.find(|&(_, n)| is_faulty(n)).unwrap();
            assert_eq!(
                tally.failed_at.zip(failing_input(&tally)),
                Some(expected),
                "shard {index} of {count}"
            );
        }
    }
}

#[test]
fn a_shard_goes_beyond_its_share_by_more_the_more_it_has_wasted() {
    for (index, count, groups, wasted, goal) in [
        (0, 3, 10, 0, 4),
        (1, 3, 10, 0, 3),
        (4, 5, 2, 0, 1),
        (0, 4, 200, 0, 55),
        (0, 4, 4000, 0, 1008),
        (0, 4, 4000, 100, 1040),
        (0, 1, u64::MAX, 9, u64::MAX),
    ] {
        assert_eq!(Shard { index, count }.goal(groups, wasted), goal, "{groups} groups, {wasted} wasted");
    }
}
