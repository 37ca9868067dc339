//! A domain as a spec would write it.

use std::fmt::{self, Display, Formatter};

use super::{CorpusRequest, Domain, Lengths, USUALLY_ABSENT};
use crate::lang::{Value, is_identifier};

const UNIQUE: &str = ", unique=True";

impl Display for Lengths {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {}", self.min, self.max)
    }
}

/// These names and domains as the arguments of a record, with keywords if every name can be one.
pub(super) fn written_fields(fields: &[(impl AsRef<str>, impl Display)]) -> String {
    match fields.iter().all(|(name, _)| is_identifier(name.as_ref())) {
        true => joined(fields.iter().map(|(name, domain)| format!("{}={domain}", name.as_ref()))),
        false => quoted_fields(fields),
    }
}

pub(super) fn quoted_fields(fields: &[(impl AsRef<str>, impl Display)]) -> String {
    let parts = fields.iter().map(|(name, domain)| format!("{:#}: {domain}", Value::from(name.as_ref())));
    format!("{{{}}}", joined(parts))
}

/// Values are written so that they parse back as they were.
pub(super) fn joined(parts: impl IntoIterator<Item = impl Display>) -> String {
    parts.into_iter().map(|part| format!("{part:#}")).collect::<Vec<_>>().join(", ")
}

impl Display for Domain {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(lo, hi) => write!(out, "int({lo}, {hi})"),
            Self::Big(lo, hi) => write!(out, "int({lo}, {hi})"),
            Self::Float { lo, hi, places } => {
                let places = places.map(|places| format!(", places={places}")).unwrap_or_default();
                write!(out, "float({}, {}{places})", Value::Float(*lo), Value::Float(*hi))
            }
            Self::Decimal(units, _) | Self::Date(units) => {
                let ends: [Value; 2] = match &**units {
                    Self::Big(lo, hi) => [lo.clone().into(), hi.clone().into()],
                    Self::Int(lo, hi) => [*lo, *hi].map(Value::Int),
                    _ => Default::default(),
                };
                let [lo, hi] = ends.map(|count| self.of_units(&count).to_python_str());
                match self {
                    Self::Decimal(_, places) => write!(out, "decimal(\"{lo}\", \"{hi}\", {places})"),
                    _ => write!(out, "date(\"{lo}\", \"{hi}\")"),
                }
            }
            Self::Array(lists, dtype) => {
                let (mut item, mut shape) = (lists, Vec::new());
                while let Self::List(inner, lengths) = &**item {
                    shape.push(if lengths.min == lengths.max {
                        lengths.min.to_string()
                    } else {
                        format!("[{lengths}]")
                    });
                    item = inner;
                }
                write!(out, "array({item}, [{}], \"{dtype}\")", joined(shape))
            }
            Self::Moment(moments) => {
                let zones = Value::list(moments.zones.iter().cloned().map(Value::Text));
                let zones = if zones.truthy() { format!(", zones={zones}") } else { String::new() };
                write!(out, "datetime(\"{}\", \"{}\"{zones}{})", moments.lo, moments.hi, places(moments.step))
            }
            Self::Duration(lo, hi, step) => write!(
                out,
                "duration({}, {}{})",
                Value::Float(*lo as f64 / 1e6),
                Value::Float(*hi as f64 / 1e6),
                places(*step)
            ),
            Self::Frame(rows) if let Self::List(row, lengths) = rows.with_repeats() => {
                write!(
                    out,
                    "frame({row}, {lengths}{})",
                    if let Self::Unique(_) = **rows { UNIQUE } else { "" }
                )
            }
            Self::Unique(list) if let Self::List(item, lengths) = &**list => {
                write!(out, "list({item}, {lengths}{UNIQUE})")
            }
            Self::Sorted(list) if let Self::List(item, lengths) = list.with_repeats() => {
                let unique = if let Self::Unique(_) = **list { UNIQUE } else { "" };
                write!(out, "list({item}, {lengths}{unique}, sorted=True)")
            }
            Self::Frame(rows) | Self::Unique(rows) | Self::Sorted(rows) => rows.fmt(out),
            Self::EditOf(original) => write!(out, "edit_of({original:#})"),
            Self::Recursive(recursion) => out.write_str(&recursion.name),
            Self::Calls(sequence) => {
                let methods = sequence.methods.iter().map(|method| {
                    (&method.name, format!("[{}]", joined(method.params.iter().map(|(domain, _)| domain))))
                });
                let Lengths { min, max } = sequence.lengths;
                write!(out, "calls({}, min={min}, max={max})", quoted_fields(&Vec::from_iter(methods)))
            }
            Self::Dict(keys, values, lengths) => write!(out, "dict({keys}, {values}, {lengths})"),
            Self::Applied(applied, _) => write!(out, "apply({}, {})", applied.objects, applied.calls),
            Self::Json => out.write_str("json()"),
            Self::ResultOf(maker, _) => write!(out, "result_of({})", maker.name),
            Self::Corpus(corpus, _) => {
                let (name, texts) = match &corpus.request {
                    CorpusRequest::Column { file, heading, cells } => {
                        let stated = [None, Some("text"), Some("number")][*cells as usize];
                        ("column", [Some(file.as_str()), Some(heading), stated])
                    }
                    CorpusRequest::Files { pattern, content } => (
                        "files",
                        [Some(pattern.as_str()), Some(["text", "bytes", "path"][*content as usize]), None],
                    ),
                };
                let quoted = texts.into_iter().flatten().map(|text| Value::from(text).to_string());
                write!(out, "{name}({})", joined(quoted))
            }
            Self::Bool => out.write_str("bool()"),
            Self::OneOf(values) | Self::Near(super::Near { examples: values }) => {
                let name = if let Self::Near(_) = self { "near" } else { "one_of" };
                write!(out, "{name}({})", joined(values))
            }
            Self::Text(lengths, None) => write!(out, "text({lengths})"),
            Self::Text(lengths, Some(letters)) => {
                write!(out, "text({lengths}, alphabet={})", Value::from(String::from_iter(letters.iter())))
            }
            Self::Bytes(lengths) => write!(out, "bytes({lengths})"),
            Self::Regex(pattern) => {
                let lengths = pattern.lengths.map(|lengths| format!(", {lengths}")).unwrap_or_default();
                write!(out, "regex({}{lengths})", Value::from(pattern.source.as_str()))
            }
            Self::List(item, lengths) => write!(out, "list({item}, {lengths})"),
            Self::Tuple(parts) => write!(out, "tuple({})", joined(parts)),
            Self::Record(parts) | Self::Options(parts) => {
                let name = if let Self::Options(_) = self { "options" } else { "record" };
                let fields = parts.iter().map(|(name, part)| (name.0.to_python_str(), part));
                write!(out, "{name}({})", written_fields(&fields.collect::<Vec<_>>()))
            }
            Self::Optional(inner, USUALLY_ABSENT) => write!(out, "optional({inner})"),
            Self::Optional(inner, absent) => {
                write!(out, "optional({inner}, absent={})", f64::from(*absent) / 100.0)
            }
            Self::Either(kinds) => write!(out, "either({})", joined(kinds)),
        }
    }
}

/// The `places` of a datetime or a duration whose step is this many microseconds.
fn places(step: i128) -> String {
    if step == 1 { String::new() } else { format!(", places={}", 6 - step.ilog10()) }
}
