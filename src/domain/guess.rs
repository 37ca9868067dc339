//! From a parameter's type and name to a domain.

use super::drafted::{DraftDomain, DraftLengths};
use super::naming;
use super::types::{Type, TypeKind};
use crate::lang::Value;

/// No clock changes, changes on different days, and changes by half an hour.
pub const ZONES: &[&str] = &["UTC", "America/New_York", "Europe/Paris", "Australia/Lord_Howe"];
const NUMBERS: (f64, f64) = (-1000.0, 1000.0);
const TEXT_LENGTHS: (usize, usize) = (0, 12);

/// What is drawn where a type sets no bounds.
#[derive(Clone, Copy)]
pub struct Usual {
    decimals: (f64, f64),
    list_lengths: (usize, usize),
    dict_lengths: (usize, usize),
    /// The kind and the range that a parameter's or a field's name suggests.
    suggested: fn(&str) -> Option<naming::Suggestion>,
    /// Whether an option that is a function gets one, if its type says which fit.
    has_callbacks: bool,
}

impl Usual {
    /// The code's contract is not known, so a draft starts from inputs that most code takes.
    pub const IN_DRAFTS: Self = Self {
        decimals: (0.0, 10_000.0),
        list_lengths: (1, 12),
        dict_lengths: (0, 12),
        suggested: naming::suggested,
        has_callbacks: false,
    };
    /// No relation need hold for a made-up function, but both versions must treat it alike.
    pub const IN_DIFFS: Self = Self { has_callbacks: true, ..Self::IN_DRAFTS };
    /// A test's hints are its contract, so empty lists and negative amounts are drawn too.
    pub const IN_TESTS: Self = Self {
        decimals: (-10_000.0, 10_000.0),
        list_lengths: (0, 8),
        dict_lengths: (0, 8),
        suggested: |_| None,
        has_callbacks: false,
    };
}

/// Why no domain stands for a type.
#[derive(Debug)]
pub enum Lack {
    /// The type's name.
    Domain(String),
    /// The class that cannot be made.
    Maker(String),
}

/// Gives the name of a class's domain, if its objects can be made.
pub type Classes<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone)]
pub struct Guesser<'a> {
    classes: Classes<'a>,
    usual: Usual,
    /// Some bound was made up.
    pub has_guessed: bool,
    /// So was the kind.
    pub is_untyped: bool,
    /// The domain only stands in for real values, so a default would be better.
    pub is_makeshift: bool,
}

impl<'a> Guesser<'a> {
    pub fn new(classes: Classes<'a>) -> Self {
        Self { classes, usual: Usual::IN_DRAFTS, has_guessed: false, is_untyped: false, is_makeshift: false }
    }

    pub fn with(self, usual: Usual) -> Self {
        Self { usual, ..self }
    }

    pub fn domain(&mut self, name: &str, of: &Type, default: &Value) -> Result<DraftDomain, Lack> {
        let suggestion = (self.usual.suggested)(name);
        let kind = match (of.kind, default, suggestion.map(|(kind, _)| kind)) {
            (TypeKind::Unknown, Value::Bool(_), _) => TypeKind::Bool,
            (TypeKind::Number, _, Some(TypeKind::Int)) => TypeKind::Int,
            (TypeKind::Number, ..) => TypeKind::Float,
            (TypeKind::Unknown, _, suggested) => {
                self.is_untyped = true;
                suggested.unwrap_or(TypeKind::Float)
            }
            (kind, ..) => kind,
        };
        // A name that suggests a fraction says nothing of an integer.
        let is_fitting = |(suggested, (_, hi)): &naming::Suggestion| {
            matches!(suggested, TypeKind::Float | TypeKind::Int) && (kind == TypeKind::Float || *hi > 1.0)
        };
        let range = suggestion.filter(is_fitting).map(|(_, range)| range);
        self.has_guessed |=
            matches!(kind, TypeKind::Date | TypeKind::Datetime | TypeKind::Duration | TypeKind::Array);
        Ok(match kind {
            TypeKind::Bool => DraftDomain::Bool,
            TypeKind::Int | TypeKind::Bigint => {
                let (lo, hi) = of.held(self.bounds(of, range.unwrap_or(NUMBERS), default, |_| 1.0));
                DraftDomain::Int(lo.ceil(), hi.floor())
            }
            TypeKind::Float | TypeKind::Number | TypeKind::Unknown => {
                let (lo, hi) = self.bounds(of, range.unwrap_or(NUMBERS), default, small_step);
                DraftDomain::Float(lo, hi)
            }
            TypeKind::Decimal => {
                let (lo, hi) = self.bounds(of, range.unwrap_or(self.usual.decimals), default, small_step);
                let places = of.decimal_places.unwrap_or(2).min(15);
                let scale = 10f64.powi(places.into());
                let most =
                    of.max_digits.map_or(f64::INFINITY, |digits| (10f64.powi(digits.into()) - 1.0) / scale);
                DraftDomain::Decimal(lo.max(-most), hi.min(most), places)
            }
            TypeKind::Text => match &of.pattern {
                Some(pattern) => {
                    let has_limits = of.min_length.or(of.max_length).is_some();
                    DraftDomain::Regex(pattern.clone(), has_limits.then(|| self.lengths(of, (0, 40))))
                }
                None => DraftDomain::Text(self.lengths(of, TEXT_LENGTHS)),
            },
            TypeKind::Bytes => DraftDomain::Bytes(self.lengths(of, TEXT_LENGTHS)),
            TypeKind::Date => DraftDomain::Date,
            TypeKind::Datetime => DraftDomain::Datetime(if of.is_zoned { ZONES } else { &[] }),
            TypeKind::Duration => DraftDomain::Duration,
            TypeKind::Array => DraftDomain::Array(DraftDomain::Float(-100.0, 100.0).into()),
            TypeKind::Json => DraftDomain::Json,
            TypeKind::OneOf => DraftDomain::OneOf(of.values.clone()),
            TypeKind::Written => DraftDomain::Written(of.name.clone()),
            TypeKind::Map => self.map(of)?,
            TypeKind::Frame => self.frame(of)?,
            TypeKind::Options => self.options(of),
            TypeKind::Callback => {
                self.is_makeshift = true;
                let fitting = (!of.values.is_empty()).then(|| DraftDomain::Callbacks(of.values.clone()));
                fitting.unwrap_or_else(DraftDomain::usual_callbacks)
            }
            TypeKind::Object => {
                DraftDomain::Named((self.classes)(&of.name).ok_or_else(|| Lack::Maker(of.name.clone()))?)
            }
            TypeKind::FirstOf => {
                let mut lack = None;
                for member in &of.of {
                    let before = self.clone();
                    match self.domain(name, member, default) {
                        Ok(domain) => return Ok(domain),
                        Err(own) => (*self, lack) = (before, lack.or(Some(own))),
                    }
                }
                return Err(lack.unwrap_or_else(|| Lack::Domain("never".into())));
            }
            TypeKind::Optional => {
                let before = self.clone();
                match self.part(of, 0, name) {
                    // This is how the first link of a chain is made.
                    Err(Lack::Maker(_)) => {
                        *self = Self { is_makeshift: true, ..before };
                        DraftDomain::OneOf(vec![Value::None])
                    }
                    present => DraftDomain::Optional(present?.into()),
                }
            }
            TypeKind::List => {
                let singular = name.strip_suffix('s').filter(|singular| singular.len() > 2).unwrap_or("");
                DraftDomain::List(
                    self.part(of, 0, singular)?.into(),
                    self.lengths(of, self.usual.list_lengths),
                )
            }
            // Only the name says that it is a tuple.
            TypeKind::Tuple if of.kind == TypeKind::Unknown => DraftDomain::point(),
            TypeKind::Tuple => DraftDomain::Tuple(self.parts(of)?),
            TypeKind::Range => DraftDomain::Range(self.part(of, 0, "")?.into(), of.min_length.is_some()),
            TypeKind::Either => DraftDomain::Either(self.parts(of)?),
            TypeKind::Record => DraftDomain::Record(of.names.iter().cloned().zip(self.parts(of)?).collect()),
            TypeKind::Unsupported => return Err(Lack::Domain(of.name.clone())),
        })
    }

    /// A part of no known type is taken for a number.
    fn part(&mut self, of: &Type, at: usize, name: &str) -> Result<DraftDomain, Lack> {
        let known = of.of.get(at).filter(|part| part.kind != TypeKind::Unknown);
        self.domain(name, known.unwrap_or(&TypeKind::Number.into()), &Value::None)
    }

    fn parts(&mut self, of: &Type) -> Result<Vec<DraftDomain>, Lack> {
        (0..of.of.len()).map(|at| self.part(of, at, of.names.get(at).map_or("", String::as_str))).collect()
    }

    fn map(&mut self, of: &Type) -> Result<DraftDomain, Lack> {
        let key = match of.of.first().filter(|key| !matches!(key.kind, TypeKind::Unknown | TypeKind::Json)) {
            Some(key) => self.domain("", key, &Value::None)?,
            None => DraftDomain::text(1, 8),
        };
        let value = match of.of.get(1).filter(|value| value.kind != TypeKind::Unknown) {
            Some(value) => self.domain("", value, &Value::None)?,
            None => DraftDomain::Json,
        };
        Ok(DraftDomain::Dict([key, value].into(), self.lengths(of, self.usual.dict_lengths)))
    }

    fn frame(&mut self, of: &Type) -> Result<DraftDomain, Lack> {
        let mut row = Type { kind: TypeKind::Record, ..of.clone() };
        // A hint seldom names the columns.
        if row.names.is_empty() {
            self.is_makeshift = true;
            row.names = vec!["a".into(), "b".into()];
        }
        row.of.resize(row.names.len(), TypeKind::Number.into());
        let row = self.domain("", &row, &Value::None)?;
        Ok(DraftDomain::Frame(row.into(), self.lengths(of, self.usual.list_lengths)))
    }

    /// A field that has no good domain is always absent. Random text is none for an option.
    fn options(&mut self, of: &Type) -> DraftDomain {
        let mut fields = Vec::new();
        for (name, kind) in of.names.iter().zip(&of.of) {
            let mut trial = Self { is_makeshift: false, is_untyped: false, ..self.clone() };
            let is_wanted = self.usual.has_callbacks && kind.main().kind == TypeKind::Callback;
            if let Ok(domain) = trial.domain(name, kind, &Value::None)
                && (is_wanted || !(trial.is_makeshift || trial.is_untyped || kind.is_free_text()))
            {
                self.has_guessed = trial.has_guessed;
                fields.push((name.clone(), domain));
            }
        }
        self.is_makeshift |= fields.is_empty();
        if fields.is_empty() {
            DraftDomain::OneOf(vec![Value::record([])])
        } else {
            DraftDomain::Options(fields)
        }
    }

    /// `step` gives the distance from a bound that is excluded to the nearest value that is drawn.
    fn bounds(&mut self, of: &Type, usual: (f64, f64), default: &Value, step: fn(f64) -> f64) -> (f64, f64) {
        let (usual_lo, usual_hi) = usual;
        let (lo, hi) = (of.ge.or(of.gt.map(|x| x + step(x))), of.le.or(of.lt.map(|x| x - step(x))));
        self.has_guessed |= lo.is_none() || hi.is_none();
        let default = default.as_f64().filter(|x| x.is_finite());
        let usual_lo = usual_lo
            .min(default.unwrap_or(usual_lo))
            .min(hi.map_or(usual_lo, |hi| if hi > usual_lo { usual_lo } else { hi - 1000.0 }));
        let lo = lo.unwrap_or(usual_lo);
        let usual_hi = if usual_hi > lo { usual_hi } else { lo + 1000.0 };
        (lo, hi.unwrap_or(usual_hi.max(2.0 * default.unwrap_or(lo).min(1e300))))
    }

    fn lengths(&mut self, of: &Type, (usual_least, usual_most): (usize, usize)) -> DraftLengths {
        self.has_guessed |= of.max_length.is_none();
        let least = of.min_length.unwrap_or(usual_least.min(of.max_length.unwrap_or(1)));
        DraftLengths::Between(least, of.max_length.unwrap_or(usual_most.max(least + 8)))
    }
}

fn small_step(bound: f64) -> f64 {
    1e-6 * bound.abs().max(1.0)
}
