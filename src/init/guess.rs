//! From a parameter's type and name to a domain.

use crate::domain::{naming, written_record};
use crate::lang::Value;
use crate::languages::Type;

/// Within the range of both a latitude and a longitude.
pub const PAIR: &str = "tuple(float(-90, 90), float(-90, 90))";

pub const DATES: &str = "\"1990-01-01\", \"2040-12-31\"";
/// No clock changes, changes on different days, and changes by half an hour.
const ZONES: &str = r#"["UTC", "America/New_York", "Europe/Paris", "Australia/Lord_Howe"]"#;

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
    /// Some bound was made up.
    pub has_guessed: bool,
    /// So was the kind.
    pub is_untyped: bool,
    /// The domain only stands in for real values, so a default would be better.
    pub is_makeshift: bool,
    /// The named domains that were used.
    pub needs: Vec<String>,
}

impl<'a> Guesser<'a> {
    pub fn new(classes: Classes<'a>) -> Self {
        Self { classes, has_guessed: false, is_untyped: false, is_makeshift: false, needs: Vec::new() }
    }

    pub fn domain(&mut self, name: &str, of: &Type, default: &Value) -> Result<String, Lack> {
        let hint = naming::suggested(name);
        let kind = match (of.kind.as_str(), default, hint.map(|it| it.0)) {
            ("unknown", Value::Bool(_), _) => "bool",
            ("number", _, Some("int")) => "int",
            ("number", ..) => "float",
            ("unknown", _, suggested) => {
                self.is_untyped = true;
                suggested.unwrap_or("float")
            }
            (kind, ..) => kind,
        };
        // A name that suggests a fraction says nothing of an integer.
        let is_fitting = |(suggested, (_, hi)): &(&str, (f64, f64))| {
            matches!(*suggested, "float" | "int") && (kind == "float" || *hi > 1.0)
        };
        let range = hint.filter(is_fitting).map(|it| it.1);
        let part = |this: &mut Self, at: usize, name: &str| {
            let unknown = Type { kind: "number".into(), ..Type::default() };
            this.domain(
                name,
                of.of.get(at).filter(|it| it.kind != "unknown").unwrap_or(&unknown),
                &Value::None,
            )
        };
        Ok(match kind {
            "bool" => "bool()".into(),
            "pair" => PAIR.into(),
            "int" | "bigint" => self.number("int", of, range.unwrap_or((-1000.0, 1000.0)), default),
            "float" => self.number("float", of, range.unwrap_or((-1000.0, 1000.0)), default),
            "text" if of.pattern.is_some() => {
                format!("regex({})", Value::from(of.pattern.clone().unwrap_or_default()))
            }
            "text" | "bytes" => format!("{kind}({})", self.lengths(of, 0)),
            "decimal" => {
                self.number("decimal", of, range.unwrap_or((0.0, 10_000.0)), default).replace(')', ", 2)")
            }
            "date" => self.guess(format!("date({DATES})")),
            "datetime" if of.is_zoned => self.guess(format!("datetime({DATES}, zones={ZONES})")),
            "datetime" => self.guess(format!("datetime({DATES})")),
            "duration" => self.guess("duration(0, 31536000)".into()),
            "array" => self.guess("array(float(-100, 100), [[1, 8]])".into()),
            "json" => "json()".into(),
            "map" => self.map(of)?,
            "frame" => self.frame(of)?,
            "options" => self.options(of)?,
            "callback" => self.callback(of),
            "object" => {
                let domain = (self.classes)(&of.name).ok_or_else(|| Lack::Maker(of.name.clone()))?;
                self.needs.push(domain.clone());
                domain
            }
            // A union, with its best member first.
            "first_of" => {
                let mut lack = None;
                for member in &of.of {
                    match self.attempt(name, member, default) {
                        Ok(domain) => return Ok(domain),
                        Err(own) => lack = lack.or(Some(own)),
                    }
                }
                return Err(lack.unwrap_or_else(|| Lack::Domain("never".into())));
            }
            "one_of" => format!(
                "one_of({})",
                of.values.iter().map(|it| format!("{it:#}")).collect::<Vec<_>>().join(", ")
            ),
            "optional" => {
                let before = self.clone();
                match part(self, 0, name) {
                    // This is how the first link of a chain is made.
                    Err(Lack::Maker(_)) => {
                        *self = Self { is_makeshift: true, ..before };
                        "one_of(None)".into()
                    }
                    present => format!("optional({})", present?),
                }
            }
            "list" => format!(
                "list({}, {})",
                part(self, 0, name.strip_suffix('s').filter(|it| it.len() > 2).unwrap_or(""))?,
                self.lengths(of, 1)
            ),
            "tuple" | "record" => {
                let label = |at: usize| of.names.get(at).map_or("", String::as_str);
                let parts = (0..of.of.len()).map(|at| part(self, at, label(at)));
                let parts = parts.collect::<Result<Vec<_>, _>>()?;
                match kind {
                    "tuple" => format!("tuple({})", parts.join(", ")),
                    _ => written_record(&(0..).map(label).zip(parts).collect::<Vec<_>>()),
                }
            }
            _ => return Err(Lack::Domain(if of.name.is_empty() { kind.into() } else { of.name.clone() })),
        })
    }

    /// As `domain`, but a failure leaves no trace.
    fn attempt(&mut self, name: &str, of: &Type, default: &Value) -> Result<String, Lack> {
        let before = self.clone();
        self.domain(name, of, default).inspect_err(|_| *self = before)
    }

    fn guess(&mut self, domain: String) -> String {
        self.has_guessed = true;
        domain
    }

    fn map(&mut self, of: &Type) -> Result<String, Lack> {
        let key = match of.of.first().filter(|key| !matches!(key.kind.as_str(), "unknown" | "json")) {
            Some(key) => self.domain("", key, &Value::None)?,
            None => "text(1, 8)".into(),
        };
        let value = match of.of.get(1).filter(|value| value.kind != "unknown") {
            Some(value) => self.domain("", value, &Value::None)?,
            None => "json()".into(),
        };
        Ok(format!("dict({key}, {value}, {})", self.lengths(of, 0)))
    }

    fn frame(&mut self, of: &Type) -> Result<String, Lack> {
        let mut row = Type { kind: "record".into(), ..of.clone() };
        // A hint seldom names the columns.
        if row.names.is_empty() {
            self.is_makeshift = true;
            row.names = vec!["a".into(), "b".into()];
        }
        row.of.resize(row.names.len(), Type::of_kind("number"));
        Ok(format!("frame({}, {})", self.domain("", &row, &Value::None)?, self.lengths(of, 1)))
    }

    /// A field that has no good domain is always absent. Random text is none for an option.
    fn options(&mut self, of: &Type) -> Result<String, Lack> {
        let mut fields = Vec::new();
        for (name, kind) in of.names.iter().zip(&of.of) {
            let mut trial = Self { is_makeshift: false, is_untyped: false, ..self.clone() };
            let domain = trial.domain(name, kind, &Value::None).ok();
            if let Some(domain) =
                domain.filter(|_| !trial.is_makeshift && !trial.is_untyped && !kind.is_free_text())
            {
                (self.has_guessed, self.needs) = (trial.has_guessed, trial.needs);
                fields.push((name, domain));
            }
        }
        if fields.is_empty() {
            self.is_makeshift = true;
            return Ok("one_of({})".into());
        }
        Ok(written_record(&fields).replacen("record", "options", 1))
    }

    fn callback(&mut self, of: &Type) -> String {
        self.is_makeshift = true;
        let usual = ["identity", "negate"].map(Value::from);
        let names = if of.values.is_empty() { &usual[..] } else { &of.values[..] };
        let callbacks: Vec<String> = names.iter().map(|name| format!("callback({name:#})")).collect();
        format!("one_of({})", callbacks.join(", "))
    }

    fn number(&mut self, kind: &str, of: &Type, (usual_lo, usual_hi): (f64, f64), default: &Value) -> String {
        let gap = |bound: f64| if kind == "int" { 1.0 } else { 1e-6 * bound.abs().max(1.0) };
        let (lo, hi) = (of.ge.or(of.gt.map(|x| x + gap(x))), of.le.or(of.lt.map(|x| x - gap(x))));
        self.has_guessed |= lo.is_none() || hi.is_none();
        let default = default.as_f64().filter(|x| x.is_finite());
        let usual_lo = usual_lo
            .min(default.unwrap_or(usual_lo))
            .min(hi.map_or(usual_lo, |hi| if hi > usual_lo { usual_lo } else { hi - 1000.0 }));
        let lo = lo.unwrap_or(usual_lo);
        let hi = hi.unwrap_or(
            (if usual_hi > lo { usual_hi } else { lo + 1000.0 }).max(2.0 * default.unwrap_or(lo).min(1e300)),
        );
        let (lo, hi) = if kind == "int" { (lo.ceil(), hi.floor()) } else { (lo, hi) };
        format!("{kind}({}, {})", Value::Float(lo), Value::Float(hi))
    }

    fn lengths(&mut self, of: &Type, usual_min: usize) -> String {
        self.has_guessed |= of.max_length.is_none();
        let min = of.min_length.unwrap_or(usual_min.min(of.max_length.unwrap_or(1)));
        format!("{min}, {}", of.max_length.unwrap_or(min.max(4) + 8))
    }
}
