//! A domain as a spec would write it.

use std::fmt::{self, Display, Formatter};

use super::{Domain, Lengths};
use crate::lang::{Value, is_identifier};

impl Display for Lengths {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {}", self.min, self.max)
    }
}

impl Display for Domain {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let joined = |parts: Vec<String>| parts.join(", ");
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
            Self::Bool => out.write_str("bool()"),
            Self::OneOf(options) => {
                write!(out, "one_of({})", joined(options.iter().map(|it| format!("{it:#}")).collect()))
            }
            Self::Text(lengths, None) => write!(out, "text({lengths})"),
            Self::Text(lengths, Some(letters)) => {
                write!(out, "text({lengths}, alphabet={})", Value::from(String::from_iter(letters.iter())))
            }
            Self::Bytes(lengths) => write!(out, "bytes({lengths})"),
            Self::Regex(pattern) => write!(out, "regex({})", Value::from(pattern.source())),
            Self::List(item, lengths) => write!(out, "list({item}, {lengths})"),
            Self::Tuple(parts) => {
                write!(out, "tuple({})", joined(parts.iter().map(|it| it.to_string()).collect()))
            }
            Self::Record(parts) => {
                if parts.iter().all(|(name, _)| name.0.as_text().is_some_and(is_identifier)) {
                    let fields =
                        parts.iter().map(|(name, part)| format!("{}={part}", name.0.to_python_str()));
                    return write!(out, "record({})", joined(fields.collect()));
                }
                let fields = parts.iter().map(|(name, part)| format!("{}: {part}", name.0));
                write!(out, "record({{{}}})", joined(fields.collect()))
            }
            Self::Optional(inner) => write!(out, "optional({inner})"),
        }
    }
}
