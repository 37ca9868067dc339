//! From a parameter's type and name to a domain.

use serde::Deserialize;

use crate::lang::{Value, is_identifier};

/// What to try for an untyped parameter that does not take what its name suggests.
pub const ALTERNATIVES: [&str; 7] = [
    "float(-1000, 1000)",
    "int(0, 100)",
    "list(float(-1000, 1000), 1, 12)",
    "text(0, 12)",
    "bytes(0, 16)",
    "float(-1, 1)",
    "list(list(int(-9, 9), 3, 3), 3, 3)",
];

/// Words in a parameter's name, the kind that they suggest, and the range if it is a number.
const BY_NAME: &[(&str, &str, (f64, f64))] = &[
    ("lat latitude", "float", (-90.0, 90.0)),
    ("lon lng longitude", "float", (-180.0, 180.0)),
    ("p prob probability rate ratio fraction share quantile q", "float", (0.0, 1.0)),
    ("percent percentage pct percentile", "float", (0.0, 100.0)),
    ("amount price cost total balance salary income subtotal principal", "float", (0.0, 50_000.0)),
    (
        "width height length radius side weight mass distance area volume sigma scale speed",
        "float",
        (0.1, 100.0),
    ),
    ("year", "int", (1900.0, 2100.0)),
    ("month", "int", (1.0, 12.0)),
    ("day", "int", (1.0, 28.0)),
    ("n k m i j count size index qty quantity age days years months pieces steps", "int", (0.0, 100.0)),
    (
        "xs ys data values vals items nums numbers arr array list seq sequence samples sample iterable vector vec weights",
        "list",
        (-1000.0, 1000.0),
    ),
    ("s s1 s2 str string text word name title line sentence message path url", "text", (0.0, 0.0)),
    ("bytes buf buffer payload", "bytes", (0.0, 0.0)),
    ("flag is has enabled", "bool", (0.0, 0.0)),
];

/// A type as a worker describes it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Type {
    pub kind: String,
    pub name: String,
    pub of: Vec<Type>,
    pub names: Vec<String>,
    pub values: Vec<Value>,
    pub ge: Option<f64>,
    pub gt: Option<f64>,
    pub le: Option<f64>,
    pub lt: Option<f64>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<String>,
}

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
        let words = words(name);
        let hint =
            BY_NAME.iter().find(|(known, ..)| known.split(' ').any(|word| words.iter().any(|it| it == word)));
        let kind = match (of.kind.as_str(), default, hint.map(|it| it.1)) {
            ("unknown", Value::Bool(_), _) => "bool",
            ("number", _, Some("int")) => "int",
            ("number", ..) => "float",
            ("unknown", _, suggested) => {
                self.is_untyped = true;
                suggested.unwrap_or("float")
            }
            (kind, ..) => kind,
        };
        let range = hint.filter(|it| matches!(it.1, "float" | "int")).map(|it| it.2);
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
                let parts = (0..of.of.len()).map(|at| {
                    let key = if kind == "record" && is_identifier(label(at)) {
                        format!("{}=", label(at))
                    } else {
                        String::new()
                    };
                    part(self, at, label(at)).map(|domain| key + &domain)
                });
                format!("{kind}({})", parts.collect::<Result<Vec<_>, _>>()?.join(", "))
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

/// The lower-case words of `unit_price`, `unitPrice` or `lat1`.
fn words(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some('_'), Some(c.to_ascii_lowercase())])
        .flatten()
        .collect();
    let words =
        spaced.split('_').flat_map(|word| [word, word.trim_end_matches(|c: char| c.is_ascii_digit())]);
    words.map(String::from).collect()
}
