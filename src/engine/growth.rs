//! Grows a corpus: inputs that reach something new are kept, and changed a little, again and again.

use std::time::{Duration, Instant};

use super::reach::Reach;
use super::session::Session;
use crate::domain::{Dice, Drawer};
use crate::groups::{Draws, Group, Plan};
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, Relation};
use crate::target::{Halt, Lab};

/// What the first calls reach, chance reaches too.
const FIRST_CALLS: usize = 48;
const LARGEST_ROUND: usize = 512;
/// Of a function that takes longer for a call, a check has too few groups to spare any.
const SLOW_CALL: Duration = Duration::from_millis(2);
const TIMED_CALLS: usize = 8;

/// How long growth goes on, in calls.
#[derive(Clone, Copy)]
pub struct Effort {
    pub most: usize,
    /// Since something new was last reached, while lines of the function are left.
    pub patience: usize,
}

impl Effort {
    pub const OF_CHECK: Self = Self { most: 12_000, patience: 2500 };
    pub const OF_DISCOVERY: Self = Self { most: 3000, patience: 700 };
}

impl Session<'_> {
    /// Calls `function` to see how much of it can be reached. From now on plans start from the rare inputs found.
    /// When time or calls run out, it gives what it has.
    pub fn grow(&mut self, function: FunctionId, effort: Effort) -> Result<Reach, Halt> {
        self.grow_through(function, effort, &|_| true)
    }

    fn grow_through(&mut self, function: FunctionId, effort: Effort, gate: Gate<'_>) -> Result<Reach, Halt> {
        let (mut reach, functions) = (Reach::default(), &self.spec.functions);
        let Some(call) = Relation::of_call(function, functions) else { return Ok(reach) };
        self.grown.insert(function, Vec::new());
        let stream = format!("growing {}", functions[function].name);
        let plan = self.judge(&call, Draws { patient: true, ..self.draws(&stream) }).plan;
        let mut grower =
            Grower { plan: &plan, gate, function, stream: Dice::stream(self.seed, &stream), attempts: 0 };
        if let Err(halt @ Halt::CannotLoad(_)) = grower.grow(&mut self.labs[0], &mut reach, effort) {
            return Err(halt);
        }
        let late = reach
            .firsts
            .iter()
            .filter(|(at, _)| *at >= FIRST_CALLS)
            .filter_map(|(at, _)| reach.calls.get_index(*at));
        let valid = late.filter(|(_, outcome)| !outcome.is_rejection()).map(|(row, _)| row.clone());
        self.grown.insert(function, valid.collect());
        Ok(reach)
    }

    pub fn forget_growth(&mut self) {
        self.grown.clear();
    }

    /// Grows the corpus of each function of a relation, where that is quick. A function that is not confined gets
    /// only calls that the relation itself would make.
    pub fn grow_for(&mut self, relation: &Relation, time: Duration) -> Result<(), Halt> {
        let functions = &self.spec.functions;
        let model = self.judge(relation, self.draws("growing")).plan.sample(1).pop().unwrap_or_default();
        for &function in &relation.functions {
            let has_corpus = functions[function]
                .params()
                .iter()
                .any(|it| it.domain.fixed().is_some_and(|it| it.as_corpus().is_some()));
            if !self.labs[0].can_cover(function) || has_corpus {
                continue;
            }
            let gate = |row: &[Value]| {
                functions[function].location.is_confined()
                    || would_call(relation, functions, &model, (function, row))
            };
            let mut rows = self.sample_calls(function, "pace", FIRST_CALLS);
            rows.retain(|row| gate(row));
            rows.truncate(TIMED_CALLS);
            let (mut pace, mut is_fatal) = (Duration::MAX, false);
            for (turn, row) in rows.iter().enumerate() {
                let start = Instant::now();
                is_fatal = self.labs[0].call(function, &[row])?.iter().any(|it| it.is_fatal());
                if is_fatal {
                    break;
                }
                pace = pace.min(start.elapsed());
                // On a busy machine a quick call may have had to wait, so it gets further chances.
                if pace < SLOW_CALL || (turn >= 1 && pace > 50 * SLOW_CALL) {
                    break;
                }
            }
            if pace < SLOW_CALL {
                self.within(time, |session| session.grow_through(function, Effort::OF_CHECK, &gate))?;
            } else {
                self.labs[0].was_hurried |= !rows.is_empty() && !is_fatal;
            }
        }
        Ok(())
    }

    /// Tries inputs that break only `requires`, for the lines that refuse them. Only a confined function gets any.
    pub fn probe_refusals(&mut self, function: FunctionId, reach: &mut Reach) -> Result<(), Halt> {
        let mut functions = self.spec.functions.clone();
        let own = &mut functions[function];
        if reach.unreached().is_empty()
            || std::mem::take(&mut own.requires).is_empty()
            || !own.location.is_confined()
        {
            return Ok(());
        }
        let Some(call) = Relation::of_call(function, &functions) else { return Ok(()) };
        let plan = Plan::new(&call, &functions, self.hints(&call), self.draws("refusals"));
        let mut rows = plan.sample_rows(4 * FIRST_CALLS);
        rows.retain_mut(|row| self.spec.functions[function].validate(row).is_err());
        let mut probed = Reach { is_coarse: true, ..Reach::default() };
        probed.call(&mut self.labs[0], function, &rows)?;
        reach.features.extend(probed.features);
        Ok(())
    }
}

/// Whether a call may be made.
type Gate<'g> = &'g dyn Fn(&[Value]) -> bool;

/// Whether the relation starts with this call, if the variables that are named after the parameters have its
/// arguments, and the others are those of `model`.
fn would_call(
    relation: &Relation,
    functions: &[Function],
    model: &Group,
    (function, row): (FunctionId, &[Value]),
) -> bool {
    let value = |(variable, other): (&crate::spec::Variable, &Value)| {
        let place = functions[function].params().iter().position(|param| param.name == variable.name);
        place.map_or(other, |at| &row[at]).clone()
    };
    let mut group = Group::new(relation.variables.iter().zip(&model.vars).map(value).collect());
    group.vars.len() == relation.variables.len()
        && relation.admit(&mut group.vars)
        && group.evaluate(relation, functions).is_none()
        && group.calls.find(function, row).is_some()
}

struct Grower<'p> {
    plan: &'p Plan<'p>,
    gate: Gate<'p>,
    function: FunctionId,
    stream: u64,
    attempts: u64,
}

impl Grower<'_> {
    fn grow(&mut self, lab: &mut Lab, reach: &mut Reach, effort: Effort) -> Result<(), Halt> {
        let mut first = self.plan.sample_rows(FIRST_CALLS);
        reach.is_exhausted = first.len() < FIRST_CALLS && self.plan.acceptance > 0.2;
        first.retain(|row| (self.gate)(row));
        // A slow function should have made some calls when time runs out.
        for rows in [&first[..first.len().min(4)], &first] {
            if reach.fatal().is_none() {
                reach.call(lab, self.function, rows)?;
            }
        }
        let (mut tried, mut last_news) = (first.len().max(1), 0);
        while tried < effort.most && reach.fatal().is_none() && !reach.is_exhausted {
            let is_content = reach.unreached().is_empty() && reach.has_enough_inputs() && reach.is_varied();
            if tried - last_news > if is_content { FIRST_CALLS + last_news / 2 } else { effort.patience } {
                break;
            }
            let (count, known) = (tried.min(LARGEST_ROUND), reach.firsts.len());
            let rows: Vec<Vec<Value>> = (0..count).filter_map(|_| self.next(reach)).collect();
            reach.call(lab, self.function, &rows)?;
            tried += count;
            last_news = if reach.firsts.len() > known { tried } else { last_news };
        }
        Ok(())
    }

    /// A fresh input, or a kept one with one argument changed. The latest are the likeliest to lead further.
    fn next(&mut self, reach: &Reach) -> Option<Vec<Value>> {
        self.attempts += 1;
        let (mut drawer, own) = (Drawer::new(&self.plan.hints), &self.plan.functions[self.function]);
        drawer.begin(Dice::new(!self.stream, self.attempts));
        let recent = if drawer.dice.percent(60) { reach.firsts.len().saturating_sub(2) } else { 0 };
        let mut row = Vec::new();
        match drawer.dice.pick(&reach.firsts[recent..]).filter(|_| drawer.dice.percent(75)) {
            Some((at, _)) => row = mutated(own, reach.calls.get_index(*at)?.0.clone(), &mut drawer)?,
            None => self.plan.draw((1 << 32) + self.attempts, &mut drawer, &mut row).ok()?,
        }
        (own.validate(&mut row).is_ok() && (self.gate)(&row)).then_some(row)
    }
}

fn mutated(function: &Function, mut row: Vec<Value>, drawer: &mut Drawer<'_>) -> Option<Vec<Value>> {
    let at = drawer.dice.below(row.len());
    let domain = function.params().get(at)?.domain.build(&row[..at]).ok()?;
    row[at] = drawer.mutate(&domain, &row[at])?;
    Some(row)
}
