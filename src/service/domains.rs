//! From an operation's inputs to `params` and `requires`, as a spec would write them.

use super::Access;
use super::formats::date;
use super::operation::Operation;
use super::shape::{Field, Kind, List, Place, Scalar, Shape, ShapeId};
use crate::domain::naming::{self, Role};
use crate::domain::{DraftDomain, DraftLengths, Lengths, Pattern, TypeKind};
use crate::lang::Value;
use crate::lang::json::SAFE_INTEGER;

/// Below this depth, and past this many parts, only what is required is drawn.
const DEEPEST_OPTIONAL: usize = 6;
const MOST_OPTIONAL_PARTS: usize = 300;
const MOST_PARTS: usize = 5000;
const DEEPEST: usize = 24;
/// The most that is drawn, whatever more a schema allows.
const LONGEST_TEXT: usize = 300;
const LONGEST_LIST: usize = 20;
const MOST_BRANCHES: usize = 16;
/// Servers decode `%2F` before they route, and trim headers. These letters arrive as they were sent.
const SAFE_LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";

#[derive(Debug, Default)]
pub struct Parameters {
    pub params: Vec<Parameter>,
    pub requires: Vec<String>,
    /// Optional inputs and fields that are never sent, each with the construct that is the cause.
    pub left_out: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub domain: String,
    pub is_guess: bool,
}

enum Obstacle {
    TooDeep,
    Construct(String),
}

type Drafted = Result<DraftDomain, Obstacle>;

#[derive(Default)]
struct Writer<'a> {
    shapes: &'a [Shape],
    /// The shapes around the one that is being written.
    around: Vec<ShapeId>,
    parts: usize,
    has_guessed: bool,
    needs_safe_letters: bool,
    left_out: Vec<(String, String)>,
}

/// The domain without its `None`.
fn present(domain: DraftDomain) -> DraftDomain {
    if let DraftDomain::Optional(present) = domain { *present } else { domain }
}

fn optional(domain: DraftDomain) -> DraftDomain {
    DraftDomain::Optional(present(domain).into())
}

fn either(mut kinds: Vec<DraftDomain>) -> DraftDomain {
    kinds.dedup();
    if kinds.len() == 1 { kinds.remove(0) } else { DraftDomain::Either(kinds) }
}

impl Parameters {
    /// For the inputs that `access` and the record `fixed` do not give. The error names a required one that has
    /// no domain.
    pub fn of(operation: &Operation, access: &Access, fixed: &Value) -> Result<Self, String> {
        let (mut all, shapes) = (Self::default(), &operation.schemas.shapes);
        let named = operation.inputs.iter().zip(operation.param_names());
        let inputs: Vec<_> = named
            .filter(|(input, name)| {
                !access.supplies(input) && fixed.get(name).or(fixed.get(&input.name)).is_none()
            })
            .collect();
        let is_filter = |input: &Field| {
            input.is_optional && matches!(input.place, Place::Query(_)) && naming::role(&input.name).is_none()
        };
        let filters = inputs.iter().filter(|(input, _)| is_filter(input)).count();
        // For each choice and branch so far, the parameter that says whether it is taken.
        let mut leads: Vec<(usize, usize, &str)> = Vec::new();
        for (input, name) in &inputs {
            let needs_safe_letters =
                matches!(input.place, Place::Path(_) | Place::Header(_) | Place::Cookie(_));
            let mut writer = Writer { shapes, needs_safe_letters, ..Writer::default() };
            let guard = if input.may_be_absent() { format!("{name} is None or ") } else { String::new() };
            let written = match &shapes[input.shape] {
                Shape::Scalar(scalar @ Scalar { kind: Kind::Int, step: Some(step), .. })
                    if scalar.options.is_empty() && step.fract() == 0.0 && *step <= 100.0 =>
                {
                    all.requires.push(format!("{guard}{name} % {step} == 0"));
                    writer
                        .scalar(&input.name, &Scalar { step: None, ..scalar.clone() })
                        .map(|domain| if input.is_optional { optional(domain) } else { domain })
                }
                _ => writer.field(input),
            };
            let mut domain = match written {
                Ok(domain) => domain,
                Err(obstacle) if input.may_be_absent() => {
                    all.left_out.push((input.name.clone(), obstacle.describe()));
                    continue;
                }
                Err(obstacle) => return Err(format!("`{}` has {}", input.name, obstacle.describe())),
            };
            if matches!(&shapes[input.shape], Shape::List(list) if list.is_unique) {
                all.requires.push(format!("{guard}len(set({name})) == len({name})"));
            }
            // With every filter set at once, a search would seldom find anything.
            if is_filter(input) && filters > 1 {
                let absent = 1.0 - 1.0 / filters as f64;
                domain = DraftDomain::Written(format!("optional({}, absent={absent:.2})", present(domain)));
            }
            if let Some(branch) = input.branch {
                let rivals: Vec<String> = leads
                    .iter()
                    .filter(|(choice, ..)| *choice == branch.choice)
                    .map(|(.., lead)| format!("{lead} is None"))
                    .collect();
                let is_last = inputs
                    .iter()
                    .filter_map(|(input, _)| input.branch)
                    .all(|other| other.choice != branch.choice || other.number <= branch.number);
                let condition =
                    match leads.iter().find(|lead| (lead.0, lead.1) == (branch.choice, branch.number)) {
                        Some(lead) => format!("{} is not None", lead.2),
                        None => {
                            domain = present(domain);
                            if !is_last || branch.is_optional {
                                domain = DraftDomain::Written(format!("optional({domain}, absent=0.5)"));
                            }
                            leads.push((branch.choice, branch.number, name));
                            rivals.join(" and ")
                        }
                    };
                if !condition.is_empty() {
                    domain = DraftDomain::Written(format!("{domain} if {condition} else one_of(None)"));
                }
            }
            all.left_out.append(&mut writer.left_out);
            all.params.push(Parameter {
                name: name.clone(),
                domain: domain.to_string(),
                is_guess: writer.has_guessed,
            });
        }
        all.left_out = Vec::from_iter(indexmap::IndexSet::<_>::from_iter(all.left_out));
        Ok(all)
    }
}

impl Obstacle {
    fn describe(self) -> String {
        match self {
            Self::TooDeep => "required parts that nest without end, or too many of them".into(),
            Self::Construct(construct) => construct,
        }
    }
}

impl Writer<'_> {
    fn field(&mut self, field: &Field) -> Drafted {
        let domain = self.shape(&field.name, field.shape)?;
        let is_repeated = matches!(self.shapes[field.shape], Shape::List(_));
        Ok(match field.place {
            Place::Element { .. } | Place::Group if is_repeated => domain,
            Place::Element { is_nillable: true, .. } => optional(domain),
            _ if field.is_optional => optional(domain),
            _ => domain,
        })
    }

    fn has_room(&self) -> bool {
        self.around.len() < DEEPEST_OPTIONAL && self.parts < MOST_OPTIONAL_PARTS
    }

    fn shape(&mut self, name: &str, id: ShapeId) -> Drafted {
        self.parts += 1;
        // A type that contains itself is unfolded twice.
        if self.around.iter().filter(|&&outer| outer == id).count() >= 2
            || self.around.len() > DEEPEST
            || self.parts > MOST_PARTS
        {
            return Err(Obstacle::TooDeep);
        }
        self.around.push(id);
        let domain = match &self.shapes[id] {
            Shape::Any => self.scalar(name, &Scalar::default()),
            Shape::Null => Ok(DraftDomain::OneOf(vec![Value::None])),
            Shape::Scalar(scalar) => self.scalar(name, scalar),
            Shape::List(list) => self.list(name, list),
            Shape::Words(list) => {
                let outer = std::mem::replace(&mut self.needs_safe_letters, true);
                let domain = self.list(name, list);
                self.needs_safe_letters = outer;
                domain
            }
            Shape::Tuple(parts) => parts
                .iter()
                .map(|&part| self.shape(name, part))
                .collect::<Result<_, _>>()
                .map(DraftDomain::Tuple),
            Shape::Object(fields) => self.object(fields),
            Shape::Either(kinds) => self.either(name, kinds),
            Shape::Unsupported(construct) => Err(Obstacle::Construct(construct.clone())),
        };
        self.around.pop();
        domain
    }

    /// `None` if a part that may be left out has no domain.
    fn spare(&mut self, name: &str, domain: Drafted) -> Option<DraftDomain> {
        if let Err(Obstacle::Construct(construct)) = &domain {
            self.left_out.push((name.into(), construct.clone()));
        }
        domain.ok()
    }

    fn list(&mut self, name: &str, list: &List) -> Drafted {
        let item = if list.min == 0 && !self.has_room() {
            Err(Obstacle::TooDeep)
        } else {
            self.shape(name, list.item)
        };
        let Some(item) = (if list.min == 0 { self.spare(name, item) } else { Some(item?) }) else {
            return Ok(DraftDomain::OneOf(vec![Value::list([])]));
        };
        let is_nested =
            self.around.iter().filter(|&&outer| matches!(self.shapes[outer], Shape::List(_))).count() > 1;
        let most = if is_nested { 3 } else { LONGEST_LIST };
        self.has_guessed |= list.max.is_none_or(|max| max > most);
        let max = list.max.map_or(list.min + 4, |max| max.min(list.min + most));
        if max < list.min || list.min > 1000 {
            return Err(Obstacle::Construct(format!(
                "a list of at least {} items and at most {max}",
                list.min
            )));
        }
        Ok(DraftDomain::list(item, list.min, max))
    }

    fn either(&mut self, name: &str, kinds: &[ShapeId]) -> Drafted {
        let (nulls, mut others): (Vec<ShapeId>, Vec<ShapeId>) =
            kinds.iter().partition(|&&kind| matches!(self.shapes[kind], Shape::Null));
        let scalar =
            |kind: ShapeId| if let Shape::Scalar(scalar) = &self.shapes[kind] { Some(scalar) } else { None };
        if others.iter().any(|&kind| scalar(kind).is_some_and(|own| own.kind == Kind::Float)) {
            others.retain(|&kind| !scalar(kind).is_some_and(Scalar::may_spell_a_number));
        }
        let (mut written, mut obstacle) = (Vec::new(), Obstacle::TooDeep);
        for kind in others.into_iter().take(MOST_BRANCHES) {
            if written.is_empty() || self.parts < MOST_OPTIONAL_PARTS {
                self.shape(name, kind)
                    .map(|domain| written.push(domain))
                    .unwrap_or_else(|met| obstacle = met);
            }
        }
        if written.is_empty() && nulls.is_empty() {
            return Err(obstacle);
        }
        self.spare(name, Err(obstacle));
        Ok(match (written.is_empty(), nulls.is_empty()) {
            (true, _) => DraftDomain::OneOf(vec![Value::None]),
            (_, true) => either(written),
            _ => optional(either(written)),
        })
    }

    /// A record for each way to take the branches of its choices.
    fn object(&mut self, fields: &[Field]) -> Drafted {
        let mut written: Vec<(&Field, DraftDomain)> = Vec::new();
        let (mut branches, mut broken) =
            (indexmap::IndexMap::<usize, indexmap::IndexSet<Option<usize>>>::new(), Vec::new());
        let shapes = self.shapes;
        for field in
            fields.iter().filter(|field| !(field.is_optional && matches!(shapes[field.shape], Shape::Null)))
        {
            let is_spare = field.is_optional || field.branch.is_some_and(|branch| branch.is_optional);
            let is_nillable = matches!(field.place, Place::Element { is_nillable: true, .. });
            let domain =
                if is_spare && !self.has_room() { Err(Obstacle::TooDeep) } else { self.field(field) };
            let domain = if field.may_be_absent() || is_nillable {
                self.spare(&field.name, domain)
            } else {
                Some(domain?)
            };
            if let Some(branch) = field.branch {
                branches
                    .entry(branch.choice)
                    .or_default()
                    .extend([Some(branch.number)].into_iter().chain(branch.is_optional.then_some(None)));
                broken.extend(
                    (domain.is_none() && !field.is_optional).then_some((branch.choice, Some(branch.number))),
                );
            }
            written.extend(domain.map(|domain| (field, domain)));
        }
        broken.iter().for_each(|(choice, number)| _ = branches[choice].shift_remove(number));
        if branches.values().any(|open| open.is_empty()) {
            return Err(Obstacle::TooDeep);
        }
        let ways = branches.values().map(|open| open.len()).max().unwrap_or(1).min(MOST_BRANCHES);
        let record = |way: usize| {
            let is_taken = |field: &Field| {
                field.branch.is_none_or(|branch| {
                    branches[&branch.choice][way % branches[&branch.choice].len()] == Some(branch.number)
                })
            };
            let taken = written.iter().filter(|(field, _)| is_taken(field));
            DraftDomain::Record(taken.map(|(field, domain)| (field.name.clone(), domain.clone())).collect())
        };
        Ok(either((0..ways).map(record).collect()))
    }

    fn scalar(&mut self, name: &str, scalar: &Scalar) -> Drafted {
        if !scalar.options.is_empty() {
            return Ok(DraftDomain::OneOf(scalar.options.clone()));
        }
        let scalar = &scalar.as_drawn().map_err(Obstacle::Construct)?;
        let min = scalar.min_length.unwrap_or(usize::from(self.needs_safe_letters));
        let max = scalar.max_length.map_or(min.max(4) + 8, |max| max.min(min + LONGEST_TEXT));
        if max < min || min > 100_000 {
            return Err(Obstacle::Construct(format!("a length of at least {min} and at most {max}")));
        }
        self.has_guessed |= matches!(scalar.kind, Kind::Text | Kind::Bytes)
            && scalar.pattern.is_none()
            && scalar.max_length != Some(max);
        Ok(match (scalar.kind, &scalar.pattern) {
            (Kind::Bool, _) => DraftDomain::Bool,
            (Kind::Int | Kind::Float | Kind::Decimal, _) => self.number(name, scalar)?,
            (Kind::Date, _) => {
                self.has_guessed |= scalar.lo.is_none() || scalar.hi.is_none();
                let (lo, hi) = ends(scalar, (10_957.0, 22_279.0), 1.0);
                DraftDomain::Written(format!("date(\"{}\", \"{}\")", date(lo), date(hi)))
            }
            (Kind::Bytes, _) => DraftDomain::Bytes(DraftLengths::Between(min, max)),
            (Kind::Text, Some(pattern)) => {
                let lengths = scalar.min_length.or(scalar.max_length).map(|_| Lengths {
                    min,
                    max: scalar.max_length.unwrap_or(min + LONGEST_TEXT).min(1_000_000),
                });
                let shown = Value::from(pattern.as_str());
                Pattern::new(pattern, lengths).map_err(|fault| {
                    Obstacle::Construct(format!("the pattern {}: {}", shown.abridged(60), fault.message()))
                })?;
                let lengths = lengths.map(|lengths| format!(", {lengths}")).unwrap_or_default();
                DraftDomain::Written(format!("regex({shown:#}{lengths})"))
            }
            (Kind::Text, None) if self.needs_safe_letters => {
                DraftDomain::Written(format!("text({min}, {max}, alphabet=\"{SAFE_LETTERS}\")"))
            }
            (Kind::Text, None) => DraftDomain::text(min, max),
        })
    }

    fn number(&mut self, name: &str, scalar: &Scalar) -> Drafted {
        self.has_guessed |= scalar.lo.is_none() || scalar.hi.is_none();
        let usual = match naming::role(name) {
            Some(Role::PageSize) => (1.0, 20.0),
            Some(Role::PageNumber) => (1.0, 10.0),
            Some(Role::Offset) => (0.0, 30.0),
            _ if name == "id" || name.ends_with("_id") || name.ends_with("Id") => (1.0, 100.0),
            _ => naming::suggested(name)
                .filter(|(kind, _)| matches!(kind, TypeKind::Int | TypeKind::Float))
                .map_or((-1000.0, 1000.0), |(_, range)| range),
        };
        let decimal_step =
            scalar.step.and_then(|step| (1..=9).find(|&places| step == 1.0 / 10f64.powi(places as i32)));
        let places = match scalar.kind {
            Kind::Int => Some(0),
            Kind::Decimal => Some(scalar.places.unwrap_or(2).min(9)),
            _ => decimal_step,
        };
        let (lo, hi) = ends(scalar, usual, places.map_or(0.0, |places| 1.0 / 10f64.powi(places as i32)));
        let [low, high] = [lo, hi].map(Value::Float);
        let step = scalar.step.filter(|step| *step > 0.0 && *step != 1.0 || scalar.kind != Kind::Int);
        match (step.filter(|_| decimal_step.is_none()), places) {
            _ if lo > hi => Err(Obstacle::Construct("bounds that no number is within".into())),
            (Some(step), _) => {
                let (first, last) = ((lo / step).ceil(), (hi / step).floor());
                let start = (-20f64).min(last - 40.0).max(first);
                let counts = (0..=40).map(|at| start + f64::from(at)).filter(|count| *count <= last);
                let exact = Value::Float(step)
                    .as_decimal()
                    .filter(|_| first <= last)
                    .ok_or(Obstacle::Construct("a `multipleOf` with no multiple in its bounds".into()))?;
                let multiples = counts.map(|count| {
                    Value::from(&exact * crate::lang::decimal::BigDecimal::from(count as i64))
                        .as_f64()
                        .unwrap_or_default()
                });
                let number = |x: f64| if x.fract() == 0.0 { Value::Int(x as i64) } else { Value::Float(x) };
                Ok(DraftDomain::OneOf(multiples.map(number).collect()))
            }
            (_, Some(0)) => Ok(DraftDomain::Written(format!("int({}, {})", lo as i64, hi as i64))),
            (_, Some(places)) => Ok(DraftDomain::Written(format!("decimal({low}, {high}, {places})"))),
            (_, None) => Ok(DraftDomain::Written(format!("float({low}, {high})"))),
        }
    }
}

/// Inclusive bounds on a grid of `unit`, if that is not zero. `usual` stands in for a bound that is missing.
fn ends(scalar: &Scalar, usual: (f64, f64), unit: f64) -> (f64, f64) {
    let inward = |bound: super::shape::Bound, sign: f64| {
        if unit == 0.0 {
            return bound.at + if bound.is_exclusive { sign * 1e-6 * bound.at.abs().max(1.0) } else { 0.0 };
        }
        let scale = (1.0 / unit).round();
        // The product may be a little off a whole count, as 0.07 * 100 is.
        let count = crate::domain::round_to(sign * bound.at * scale, 4);
        let count = if bound.is_exclusive { count.floor() + 1.0 } else { count.ceil() };
        sign * count.clamp(-SAFE_INTEGER as f64, SAFE_INTEGER as f64) / scale + 0.0
    };
    let (lo, hi) = (scalar.lo.map(|lo| inward(lo, 1.0)), scalar.hi.map(|hi| inward(hi, -1.0)));
    let usual = if unit == 1.0 { (usual.0.ceil(), usual.1.floor()) } else { usual };
    let lo = lo.unwrap_or(hi.filter(|hi| *hi <= usual.0).map_or(usual.0, |hi| hi - 1000.0));
    let hi = hi.unwrap_or(if usual.1 > lo { usual.1 } else { lo + 1000.0 });
    scalar.capacity.map_or((lo, hi), |(least, most)| (lo.max(least), hi.min(most)))
}
