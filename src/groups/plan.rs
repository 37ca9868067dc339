//! The plan: all that decides which values an attempt draws. It is frozen before the first call,
//! so attempt `k` depends on the seed and `k` alone, and never on jobs, batch size or timing.

use std::collections::HashSet;

use super::calls::Reason;
use super::group::Group;
use super::repair::repair;
use crate::domain::{Dice, Domain, Drawer, Hints, Template};
use crate::lang::{FunctionId, Value, limits};
use crate::spec::{Function, Relation};

const PILOT_ATTEMPTS: u64 = 2000;
/// A pilot ends early once it has drawn this many items, so that huge domains still start quickly.
const PILOT_ITEMS: usize = 400_000;
/// It also ends once its evaluations have taken this many steps.
const PILOT_STEPS: usize = 20_000_000;

/// A sample ends early past this many items, so that one of huge values fits in memory.
const SAMPLE_ITEMS: usize = 2_000_000;

/// Which stream of attempts a plan draws.
#[derive(Clone, Copy)]
pub struct Draws {
    pub stream: u64,
    /// Ordinary values only, to learn what is typical.
    pub plain: bool,
    /// Try hard to meet constraints that no draw has met. A guessed relation is not worth it.
    pub patient: bool,
}

#[derive(Clone)]
pub struct Plan<'a> {
    pub relation: &'a Relation,
    pub functions: &'a [Function],
    pub hints: Hints,
    draws: Draws,
    /// For each variable, the part of its domain where the pilot found valid groups.
    narrowed: Vec<Option<Domain>>,
    /// For each variable, the earlier ones with the same domain of texts or collections.
    twins: Vec<Vec<usize>>,
    /// The user's own inputs, and then rare ones: for each, the value of each variable that it has one for.
    seeds: Vec<Vec<Option<Value>>>,
    /// How many of them are the user's.
    pub own_seeds: usize,
    /// Whether invalid attempts are moved toward their constraints.
    repairs: bool,
    /// How many different groups there are, if every variable is from a corpus.
    corpus_size: Option<u64>,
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
    pub fn new(relation: &'a Relation, functions: &'a [Function], hints: Hints, draws: Draws) -> Self {
        let narrowed = vec![None; relation.variables.len()];
        let called = relation.functions.iter().map(|&function| &functions[function]).filter(|_| !draws.plain);
        let seeds: Vec<_> =
            called.flat_map(|it| seeds(relation, it, it.seeds.rows.iter().map(|seed| &seed.args))).collect();
        let sizes = relation
            .variables
            .iter()
            .map(|variable| Some(variable.domain.fixed()?.as_corpus()?.items.len() as u64));
        let corpus_size = sizes.reduce(|a, b| Some(a?.saturating_mul(b?))).flatten();
        let mut plan = Self {
            relation,
            functions,
            hints,
            draws,
            narrowed,
            twins: twins(relation),
            own_seeds: seeds.len(),
            seeds,
            corpus_size,
            repairs: false,
            acceptance: 1.0,
        };
        let mut pilot = plan.pilot(200);
        if pilot.acceptance() < 0.6 {
            pilot = plan.pilot(PILOT_ATTEMPTS);
            if pilot.is_starved() && (draws.patient || !pilot.valid.is_empty()) {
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

    /// Makes seeds of inputs to `function` that chance would seldom draw.
    pub fn add_rare_inputs(&mut self, function: FunctionId, rows: &[Vec<Value>]) {
        if !self.draws.plain && self.corpus_size.is_none() {
            self.seeds.extend(seeds(self.relation, &self.functions[function], rows.iter()));
        }
    }

    /// Tries attempts from the far end of the stream, as far as they go without a call.
    fn pilot(&self, attempts: u64) -> Pilot {
        let (mut pilot, mut items) = (Pilot { attempts: 0, valid: Vec::new() }, 0);
        let (mut drawer, steps_before) = (Drawer::new(&self.hints), limits::steps_taken());
        for attempt in 0..attempts {
            let mut group = Group::default();
            let is_valid = self.begin(u64::MAX - attempt, &mut drawer, &mut group).is_none();
            items += group.vars.iter().map(Value::weight).sum::<usize>();
            pilot.attempts += 1;
            if is_valid {
                pilot.valid.push(group.vars);
            }
            if items > PILOT_ITEMS || limits::steps_taken() - steps_before > PILOT_STEPS {
                break;
            }
        }
        pilot
    }

    /// Makes `group` that of one attempt, evaluated up to its first calls. Gives the reason if it is discarded by then.
    #[inline]
    pub fn begin(&self, attempt: u64, drawer: &mut Drawer<'_>, group: &mut Group) -> Option<Reason> {
        group.calls.clear();
        self.draw(attempt, drawer, &mut group.vars)
            .err()
            .or_else(|| group.screen(self.relation, self.functions))
    }

    /// The functions that the relation calls.
    pub fn called(&self) -> impl Iterator<Item = &Function> {
        self.relation.functions.iter().map(|&function| &self.functions[function])
    }

    /// Fills `vars` with the values of one attempt.
    #[inline]
    pub fn draw(&self, attempt: u64, drawer: &mut Drawer<'_>, vars: &mut Vec<Value>) -> Result<(), Reason> {
        drawer.begin(Dice::new(self.draws.stream, attempt));
        if self.draws.plain {
            drawer.keep_plain();
        }
        // Some attempts ignore the narrowing, which a small pilot may have got wrong.
        let is_wide = drawer.dice.percent(6);
        vars.clear();
        vars.reserve_exact(self.narrowed.len());
        // The seeds come first, as they are. A fifth of the later attempts are variations on one.
        let own = usize::try_from(attempt).ok().and_then(|attempt| self.seeds.get(attempt));
        let varied = if self.seeds.is_empty() || !drawer.dice.percent(20) {
            None
        } else {
            drawer.dice.pick(&self.seeds)
        };
        let mut turn = attempt.wrapping_sub(self.seeds.len() as u64);
        // The pilot's attempts are from the far end of the stream.
        if own.is_none() && self.corpus_size.is_some_and(|size| (size..u64::MAX / 2).contains(&turn)) {
            return Err(Reason::Exhausted);
        }
        for (variable, narrowed) in self.relation.variables.iter().zip(&self.narrowed) {
            let given = own.or(varied).and_then(|seed| seed[vars.len()].clone());
            let value = match (narrowed, &variable.domain) {
                (_, Template::Fixed(domain))
                    if own.is_none()
                        && let Some(corpus) = domain.as_corpus() =>
                {
                    let item = corpus.in_turn(turn);
                    turn = turn / corpus.items.len() as u64 + turn % corpus.items.len() as u64;
                    Some(item)
                }
                (_, domain) if given.is_some() => {
                    domain.build(vars).ok().zip(given).and_then(|(domain, mut value)| match own {
                        Some(_) => domain.admit(&mut value).then_some(value),
                        None => drawer.vary(&domain, value),
                    })
                }
                (_, Template::Fixed(domain))
                    if let Some(near) =
                        drawer.near_one_of(domain, self.twins[vars.len()].iter().map(|&at| &vars[at])) =>
                {
                    Some(near)
                }
                (Some(domain), _) if !is_wide => drawer.draw(domain),
                (_, Template::Fixed(domain)) => drawer.draw(domain),
                (_, dependent) => dependent.build(vars).ok().and_then(|domain| drawer.draw(&domain)),
            };
            vars.push(value.ok_or(Reason::EmptyDomain(vars.len() as u32))?);
        }
        if self.repairs && own.is_none() {
            repair(self.relation, self.functions, vars, &mut drawer.dice);
        }
        Ok(())
    }

    /// The first `count` different groups of the stream that need calls, or as many as are soon found.
    pub fn sample(&self, count: usize) -> Vec<Group> {
        let (mut drawer, mut seen) = (Drawer::new(&self.hints), HashSet::new());
        let attempts = (count as f64 * 3.0 / self.acceptance).min(count as f64 * 40.0).max(200.0) as u64;
        let drawn = (0..attempts).filter_map(|attempt| {
            let mut group = Group::default();
            self.draw(attempt, &mut drawer, &mut group.vars).ok()?;
            let needs_calls = group.evaluate(self.relation, self.functions).is_none();
            (needs_calls && seen.insert(group.vars.clone())).then_some(group)
        });
        let mut items = 0;
        let has_room = |group: &Group| {
            let before = items;
            items += group.vars.iter().map(Value::weight).sum::<usize>();
            before <= SAMPLE_ITEMS
        };
        drawn.take_while(has_room).take(count).collect()
    }

    /// The variables of each group of a sample.
    pub fn sample_rows(&self, count: usize) -> Vec<Vec<Value>> {
        self.sample(count).into_iter().map(|group| group.vars).collect()
    }
}

/// Numbers and objects have their own ways to be drawn near each other. Vectors of floats are kept apart, since
/// nearly equal ones mostly show the digits that any subtraction loses.
fn twins(relation: &Relation) -> Vec<Vec<usize>> {
    let has_parts = |domain: &&Domain| {
        let is_drawn = domain.as_corpus().is_none() && domain.options().is_empty();
        is_drawn
            && !domain.is_of_floats()
            && relation.variables.len() > 1
            && domain.simplest().length().is_some()
    };
    let written =
        |variable: &crate::spec::Variable| variable.domain.fixed().filter(has_parts).map(Domain::to_string);
    let written = Vec::from_iter(relation.variables.iter().map(written));
    let earlier =
        |at: usize| (0..at).filter(|&other| written[at].is_some() && written[other] == written[at]).collect();
    (0..written.len()).map(earlier).collect()
}

/// A variable gets the argument of the parameter that it is named after.
fn seeds<'r>(
    relation: &Relation,
    function: &Function,
    rows: impl Iterator<Item = &'r Vec<Value>>,
) -> Vec<Vec<Option<Value>>> {
    let place = |variable: &crate::spec::Variable| {
        function.params().iter().position(|param| param.name == variable.name)
    };
    let places: Vec<Option<usize>> = relation.variables.iter().map(place).collect();
    let rows = rows.filter(|_| places.iter().any(Option::is_some));
    rows.map(|row| places.iter().map(|place| place.map(|at| row[at].clone())).collect()).collect()
}
