//! From a parameter's type and name to a domain.

use crate::domain::{naming, written_record};
use crate::lang::Value;
use crate::languages::Type;

/// Within the range of both a latitude and a longitude.
const PAIR: &str = "tuple(float(-90, 90), float(-90, 90))";

/// What to try for an untyped parameter that does not take what its name suggests.
pub const ALTERNATIVES: [&str; 8] = [
    "float(-1000, 1000)",
    "int(0, 100)",
    "list(float(-1000, 1000), 1, 12)",
    "text(0, 12)",
    "bytes(0, 16)",
    "float(-1, 1)",
    "list(list(int(-9, 9), 3, 3), 3, 3)",
    PAIR,
];

#[derive(Default)]
pub struct Guesser {
    /// Some bound was made up.
    pub has_guessed: bool,
    /// So was the kind.
    pub is_untyped: bool,
}

impl Guesser {
    /// The error is the name of a type that no domain stands for.
    pub fn domain(&mut self, name: &str, of: &Type, default: &Value) -> Result<String, String> {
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
        let range = hint.filter(|it| matches!(it.0, "float" | "int")).map(|it| it.1);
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
            "date" | "array" => {
                self.has_guessed = true;
                if kind == "date" {
                    "date(\"1990-01-01\", \"2040-12-31\")"
                } else {
                    "array(float(-100, 100), [[1, 8]])"
                }
                .into()
            }
            "one_of" => format!(
                "one_of({})",
                of.values.iter().map(|it| format!("{it:#}")).collect::<Vec<_>>().join(", ")
            ),
            "optional" => format!("optional({})", part(self, 0, name)?),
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
            _ => return Err(if of.name.is_empty() { kind.into() } else { of.name.clone() }),
        })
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
