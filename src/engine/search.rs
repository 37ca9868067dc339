//! The search for a failing group, on all cores. Threads claim ranges of attempts, sized to the
//! target's speed; the ledger counts them in order, so the lowest failing attempt always wins.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::judge::Judge;
use super::ledger::{Ending, FEW_INPUTS, Ledger, Piece, Tally};
use super::shard::Shard;
use super::verdict::{Finding, Verdict};
use crate::domain::Drawer;
use crate::groups::{CallRecord, Group, Reason};
use crate::lang::Value;
use crate::target::{Cancel, Halt, Lab};
use crate::threads::share_out;

/// How long one claim should take: long enough to hide a round trip, short enough to stop promptly.
const CLAIM_TIME: Duration = Duration::from_millis(15);
/// More groups than this, or more items in them, fall out of the processor's cache between stages.
const LARGEST_CLAIM: f64 = 1024.0;
const MOST_CLAIMED_ITEMS: f64 = 4096.0;
/// However heavy they are, a claim may have this many groups. They also tell the weight of the rest.
const FEW_GROUPS: usize = 32;
/// Bounds the verdicts held in memory while one thread is stuck in a slow call.
const LOOKAHEAD: u64 = 200_000;
/// Each further worker starts this much later, so a short run never pays for one.
const STAGGER: Duration = Duration::from_millis(10);

/// When the search for one relation ends: at whichever comes first.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub groups: u64,
    pub time: Option<Duration>,
}

impl Budget {
    /// Thorough on a quick function, bearable on a slow one.
    pub const USUAL: Self = Self { groups: 10_000, time: Some(Duration::from_secs(10)) };
}

/// Groups or mutants judged so far, for another thread to show.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    pub fn done(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    pub fn advance(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

struct Search<'a> {
    judge: &'a Judge<'a>,
    deadline: Option<Instant>,
    progress: &'a Progress,
    /// Requested when the ledger has closed, to abandon the calls that no longer matter.
    done: Cancel,
    board: Mutex<Board>,
    changed: Condvar,
}

struct Board {
    ledger: Ledger,
    claimed: u64,
    /// In a shard, the attempts claimed so far that need calls, whichever shard makes them.
    rank: u64,
    halt: Option<Halt>,
}

pub fn search(
    judge: &Judge<'_>,
    labs: &mut [Lab],
    (budget, shard): (Budget, Option<Shard>),
    progress: &Progress,
) -> Result<Tally, Halt> {
    progress.0.store(0, Ordering::Relaxed);
    let outer = labs[0].cancel.clone();
    let expects_waste = judge.plan.called().any(|function| !function.rejects.is_empty());
    let ledger = Ledger {
        tally: Tally::default(),
        goal: shard.map_or(budget.groups, |shard| shard.goal(budget.groups, u64::from(expects_waste))),
        whole: budget.groups,
        shard,
        expects_waste,
        allowance: judge.plan.allowance(1.0),
        is_noisy: judge.is_noisy(),
        calls_a_service: judge.plan.calls_a_service(),
        early: Default::default(),
    };
    let search = Search {
        judge,
        deadline: budget.time.and_then(|time| Instant::now().checked_add(time)),
        progress,
        done: outer.child(),
        board: Mutex::new(Board { ledger, claimed: 0, rank: 0, halt: None }),
        changed: Condvar::new(),
    };
    labs.iter_mut().for_each(|lab| lab.cancel = search.done.clone());
    let turns = 0..labs.len();
    let delay = |rank: u32, lab: &Lab| if rank > 0 && lab.is_warm() { STAGGER / 10 } else { STAGGER * rank };
    let mut workers: Vec<_> = (0..).zip(labs.iter_mut()).map(|(rank, lab)| (delay(rank, lab), lab)).collect();
    share_out(&mut workers, turns, |(delay, lab), _| search.work(lab, *delay));
    labs.iter_mut().for_each(|lab| lab.cancel = outer.clone());
    let is_late = outer.is_late() || search.deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let Board { ledger: Ledger { mut tally, .. }, halt, .. } =
        search.board.into_inner().unwrap_or_else(|it| it.into_inner());
    labs[0].was_hurried |= is_late && tally.ending.is_none();
    tally.ending.get_or_insert(if outer.is_interrupted() { Ending::Interrupted } else { Ending::OutOfTime });
    halt.map_or(Ok(tally), Err)
}

fn fitting_in_cache(groups: &[Group]) -> f64 {
    let some = &groups[..groups.len().min(FEW_GROUPS)];
    let items: usize = some.iter().flat_map(|group| &group.vars).map(Value::weight).sum();
    (MOST_CLAIMED_ITEMS * some.len() as f64 / items.max(1) as f64).clamp(FEW_GROUPS as f64, LARGEST_CLAIM)
}

/// The other threads would wait for ever for the attempts of one that has panicked.
struct StopOnPanic<'a>(&'a Cancel);

impl Drop for StopOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.request();
        }
    }
}

impl Search<'_> {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn work(&self, lab: &mut Lab, delay: Duration) {
        let _ends_all = StopOnPanic(&self.done);
        drop(self.changed.wait_timeout_while(self.board(), delay, |_| !self.done.is_requested()));
        if let Err(halt) = self.claim_and_judge(lab) {
            if let Halt::CannotLoad(_) = halt {
                self.board().halt = Some(halt);
            }
            self.done.request();
        }
        self.changed.notify_all();
    }

    fn claim_and_judge(&self, lab: &mut Lab) -> Result<(), Halt> {
        for &function in self.judge.plan.relation.functions.iter().filter(|_| !self.done.is_requested()) {
            lab.load(function)?;
        }
        let mut drawer = Drawer::new(&self.judge.plan.hints);
        let mut groups = Vec::new();
        // A function that takes batches is slow for one row, and hardly slower for all.
        let least = self.judge.plan.called().filter_map(|function| function.batch).max().unwrap_or(1) as f64;
        let mut wanted = least;
        while let Some((mut attempts, mut dealt)) = self.claim(wanted) {
            let (start, mut called) = (Instant::now(), 0);
            while !attempts.is_empty() && !self.done.is_requested() {
                let (piece, count) = self.done.supervise(|| {
                    self.judge_attempts(lab, (attempts.clone(), &dealt), &mut drawer, &mut groups)
                })??;
                let (first, length) = (attempts.start, piece.verdicts.len() as u64);
                (attempts.start, called) = (first + length, called + count);
                dealt.drain(..dealt.len().min(length as usize));
                self.submit(first, piece);
            }
            if called > 0 {
                let fitting = CLAIM_TIME.div_duration_f64(start.elapsed()) * called as f64;
                wanted = fitting.min(wanted * 4.0).min(fitting_in_cache(&groups)).max(least);
            }
        }
        Ok(())
    }

    /// The next attempts, enough for about `wanted` groups and no more than the goal still needs.
    /// In a shard, with the verdicts of those that it need not run.
    fn claim(&self, wanted: f64) -> Option<(Range<u64>, Vec<Option<Verdict>>)> {
        let mut board = self.board();
        loop {
            let Board { ledger: Ledger { tally, goal, shard, .. }, claimed, .. } = &*board;
            let (shard, acceptance) =
                (*shard, self.judge.plan.acceptance / shard.map_or(1.0, |it| it.count as f64));
            let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
            let has_tried = tally.groups > 0 || tally.attempts as f64 * acceptance >= 10.0;
            if self.done.is_requested() || (is_late && has_tried) {
                // A worker that is still starting has nothing to add.
                if *claimed == tally.attempts {
                    self.done.request();
                }
                return None;
            }
            let share = if tally.attempts < 100 {
                acceptance
            } else {
                (tally.groups + 1) as f64 / tally.attempts as f64
            };
            let in_flight = claimed - tally.attempts;
            let needed = (((goal - tally.groups) as f64 / share).ceil() as u64)
                .min(LOOKAHEAD)
                .saturating_sub(in_flight);
            if needed > 0 {
                let start = board.claimed;
                board.claimed += needed.min((wanted / acceptance).ceil() as u64).min(20_000);
                let attempts = start..board.claimed;
                let dealt =
                    shard.map(|shard| shard.deal(&self.judge.plan, attempts.clone(), &mut board.rank));
                return Some((attempts, dealt.unwrap_or_default()));
            }
            board = self.changed.wait_timeout(board, CLAIM_TIME).unwrap_or_else(|it| it.into_inner()).0;
        }
    }

    fn submit(&self, first_attempt: u64, piece: Piece) {
        let mut board = self.board();
        board.ledger.add(first_attempt, piece);
        self.progress.0.store(board.ledger.tally.groups, Ordering::Relaxed);
        if board.ledger.tally.ending.is_some() {
            self.done.request();
        }
        self.changed.notify_all();
    }

    /// Judges the attempts from the first on, and counts those that needed calls.
    /// `groups` is kept between claims only for its memory.
    fn judge_attempts(
        &self,
        lab: &mut Lab,
        (attempts, dealt): (Range<u64>, &[Option<Verdict>]),
        drawer: &mut Drawer<'_>,
        groups: &mut Vec<Group>,
    ) -> Result<(Piece, usize), Halt> {
        let plan = &self.judge.plan;
        let is_hasty = plan.relation.has_recipes && plan.called().all(|function| function.has_objects());
        let (mut piece, mut places) = (Piece::default(), Vec::new());
        for attempt in attempts {
            if let Some(Some(verdict)) = dealt.get(piece.verdicts.len()) {
                piece.verdicts.push(verdict.clone());
                continue;
            }
            if groups.len() == places.len() {
                groups.push(Group::default());
            }
            let group = &mut groups[places.len()];
            group.is_hasty = is_hasty;
            let early = plan.begin(attempt, drawer, group);
            places.extend(early.is_none().then_some(piece.verdicts.len()));
            piece
                .verdicts
                .push(early.map_or(Verdict::Pass { trivial: true, empty: false }, Verdict::Discard));
        }
        let groups = &mut groups[..places.len()];
        let verdicts = self.judge.judge(lab, groups, |flaw| !flaw.is_error() && !self.judge.is_noisy())?;
        let called = verdicts.len();
        piece.verdicts.truncate(places.get(called).copied().unwrap_or(usize::MAX));
        for ((verdict, place), group) in verdicts.into_iter().zip(places).zip(groups) {
            match &verdict {
                Verdict::Discard(Reason::Unread) => {
                    piece.costly.push(place);
                    piece.unread = piece.unread.take().or(group.calls.unread.as_deref().map(String::from));
                }
                Verdict::Discard(_) => {
                    piece.costly.push(place);
                    let mut made = group.calls.records.iter().filter(|record| !record.is_lacking());
                    let refusal = || made.find_map(CallRecord::failure).map(ToString::to_string);
                    piece.refusal = piece.refusal.take().or_else(refusal);
                }
                Verdict::Pass { .. }
                    if piece.inputs.len() < FEW_INPUTS && !piece.inputs.contains(&group.vars) =>
                {
                    piece.inputs.push(group.vars.clone())
                }
                Verdict::Fail(flaw)
                    if flaw.is_effect()
                        || piece.findings.iter().all(|(_, it)| it.flaw.is_error() != flaw.is_error()) =>
                {
                    piece.findings.push((place, Finding { flaw: (**flaw).clone(), group: group.clone() }));
                }
                _ => {}
            }
            piece.verdicts[place] = verdict;
        }
        Ok((piece, called))
    }
}
