//! The plan: all that decides which values an attempt draws. It is frozen before the first call,
//! so attempt `k` depends on the seed and `k` alone, and never on jobs, batch size or timing.

use std::collections::HashSet;

use super::group::{Group, Reason};
use super::repair::repair;
use crate::domain::{Dice, Domain, Drawer, Hints, Template};
use crate::lang::Value;
use crate::spec::{Function, Relation};

const PILOT_ATTEMPTS: u64 = 2000;
/// A pilot ends early once it has drawn this many items, so that huge domains still start quickly.
const PILOT_ITEMS: usize = 400_000;

pub struct Plan<'a> {
    pub relation: &'a Relation,
    pub functions: &'a [Function],
    pub hints: Hints,
    stream: u64,
    /// For each variable, the part of its domain where the pilot found valid groups.
    narrowed: Vec<Option<Domain>>,
    /// Whether invalid attempts are moved toward their constraints.
    repairs: bool,
    /// The share of attempts that need calls.
    pub acceptance: f64,
}

struct Pilot {
    attempts: usize,
    valid: Vec<Vec<Value>>,
}

impl Pilot {
    fn acceptance(&self) -> f64 {
        self.valid.len() as f64 / self.attempts as f64
    }

    /// Whether valid groups are rare, or are the same few special values again and again.
    fn is_starved(&self) -> bool {
        self.acceptance() < 0.5 && self.valid.iter().collect::<HashSet<_>>().len() * 20 < self.attempts
    }
}

impl<'a> Plan<'a> {
    pub fn new(relation: &'a Relation, functions: &'a [Function], hints: Hints, seed: u64) -> Self {
        let stream = Dice::stream(seed, relation.name());
        let narrowed = vec![None; relation.variables.len()];
        let mut plan = Self { relation, functions, hints, stream, narrowed, repairs: false, acceptance: 1.0 };
        let mut pilot = plan.pilot(200);
        if pilot.acceptance() < 0.6 {
            pilot = plan.pilot(PILOT_ATTEMPTS);
            if pilot.is_starved() {
                plan.repairs = true;
                pilot = plan.pilot(PILOT_ATTEMPTS);
            }
            if pilot.valid.len() >= 20 {
                for (at, variable) in relation.variables.iter().enumerate() {
                    let seen: Vec<&Value> = pilot.valid.iter().map(|vars| &vars[at]).collect();
                    plan.narrowed[at] = variable.domain.fixed().map(|domain| domain.narrowed(&seen));
                }
                pilot = plan.pilot(200);
            }
        }
        plan.acceptance = pilot.acceptance().max(0.001);
        plan
    }

    /// Tries attempts from the far end of the stream, as far as they go without a call.
    fn pilot(&self, attempts: u64) -> Pilot {
        let (mut pilot, mut items) = (Pilot { attempts: 0, valid: Vec::new() }, 0);
        let mut drawer = Drawer::new(&self.hints);
        for attempt in 0..attempts {
            let mut group = Group::default();
            let is_drawn = self.draw(u64::MAX - attempt, &mut drawer, &mut group.vars).is_ok();
            items += group.vars.iter().map(Value::weight).sum::<usize>();
            pilot.attempts += 1;
            if is_drawn && group.screen(self.relation, self.functions).is_none() {
                pilot.valid.push(group.vars);
            }
            if items > PILOT_ITEMS {
                break;
            }
        }
        pilot
    }

    /// Fills `vars` with the values of one attempt.
    #[inline]
    pub fn draw(&self, attempt: u64, drawer: &mut Drawer<'_>, vars: &mut Vec<Value>) -> Result<(), Reason> {
        drawer.begin(Dice::new(self.stream, attempt));
        // Some attempts ignore the narrowing, which a small pilot may have got wrong.
        let is_wide = drawer.dice.percent(6);
        vars.clear();
        vars.reserve_exact(self.narrowed.len());
        for (variable, narrowed) in self.relation.variables.iter().zip(&self.narrowed) {
            let value = match (narrowed, &variable.domain) {
                (Some(domain), _) if !is_wide => drawer.draw(domain),
                (_, Template::Fixed(domain)) => drawer.draw(domain),
                (_, dependent) => dependent.build(vars).ok().and_then(|domain| drawer.draw(&domain)),
            };
            vars.push(value.ok_or(Reason::EmptyDomain(vars.len() as u32))?);
        }
        if self.repairs {
            repair(self.relation, self.functions, vars, &mut drawer.dice);
        }
        Ok(())
    }

    /// The first `count` groups of the stream that need calls, or as many as are soon found.
    pub fn sample(&self, count: usize) -> Vec<Group> {
        let mut drawer = Drawer::new(&self.hints);
        let drawn = (0..count as u64 * 200).filter_map(|attempt| {
            let mut group = Group::default();
            self.draw(attempt, &mut drawer, &mut group.vars).ok()?;
            group.evaluate(self.relation, self.functions).is_none().then_some(group)
        });
        drawn.take(count).collect()
    }
}
