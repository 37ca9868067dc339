//! How JavaScript and TypeScript are read.

mod code;
mod jsdoc;
mod parameters;
mod signatures;
mod typescript;

use std::path::{Path, PathBuf};

use jiff::Span;
use jiff::civil::{Date, DateTime};

use super::code::{Code, record_of};
use super::{Arguments, Reading};
use crate::lang::Value;
use crate::lang::time::Moment;
use code::{LOWERING, number};

pub static JAVASCRIPT: Reading = Reading {
    module_noun: "an npm package",
    entry,
    is_installed,
    complete: signatures::complete,
    example: |text| LOWERING.of(code::parse(text).root()),
    function: |source| {
        let file = code::parse_function(source);
        code::definition(file.root()).map_or(Code::Other(Vec::new()), |function| LOWERING.of(function))
    },
    fences: &["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "javascript", "typescript", "node"],
    constant,
    computed,
    searches: &["includes", "indexOf", "startsWith", "endsWith", "split", "has", "get", "hasOwnProperty"],
    may_omit_arguments: true,
    has_sure_types: false,
    zones: &["UTC"],
};

fn entry(folder: &Path) -> Option<PathBuf> {
    let package: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
    let exported = &package["exports"];
    let root = exported.get(".").unwrap_or(exported);
    let named = [root, &root["import"], &root["require"], &root["default"], &package["main"]];
    let files = named.into_iter().filter_map(|file| file.as_str()).chain(["index.js", "src/index.ts"]);
    Some(files.map(|file| folder.join(file)).find(|file| file.is_file())?.components().collect())
}

/// Node's own modules and globals are in no such folder.
fn is_installed(container: &str) -> bool {
    let parts = if container.starts_with('@') { 2 } else { 1 };
    let package = container.split('/').take(parts).collect::<Vec<_>>().join("/");
    if package.is_empty() || package.starts_with('.') {
        return false;
    }
    let here = std::env::current_dir().unwrap_or_default();
    let setting = std::env::var_os("NODE_PATH").unwrap_or_default();
    let elsewhere = std::env::split_paths(&setting).filter(|folder| !folder.as_os_str().is_empty());
    let mut folders = here.ancestors().map(|folder| folder.join("node_modules")).chain(elsewhere);
    folders.any(|folder| folder.join(&package).is_dir())
}

fn constant(path: &[String]) -> Option<Value> {
    use std::f64::consts;
    Some(number(match path.join(".").as_str() {
        "NaN" | "Number.NaN" => f64::NAN,
        "Infinity" | "Number.POSITIVE_INFINITY" => f64::INFINITY,
        "Number.NEGATIVE_INFINITY" => f64::NEG_INFINITY,
        "Number.MAX_SAFE_INTEGER" => crate::lang::json::SAFE_INTEGER as f64,
        "Number.EPSILON" => f64::EPSILON,
        "Math.PI" => consts::PI,
        "Math.E" => consts::E,
        "Math.SQRT2" => consts::SQRT_2,
        _ => return None,
    }))
}

fn computed(path: &[String], args: &Arguments) -> Option<Value> {
    let numbers: Option<Vec<f64>> = args.positional.iter().map(Value::as_f64).collect();
    let in_utc = |wall: DateTime| Moment::on_wall(wall, &"UTC".into()).ok();
    Some(match (path.join(".").as_str(), &args.positional[..], numbers.as_deref()) {
        ("Set", [items], _) => Value::set(items.as_list()?.iter().cloned()),
        ("Map", [pairs], _) => record_of(pairs.as_list()?)?,
        ("Math.sqrt", _, Some([x])) => number(x.sqrt()),
        ("Math.log", _, Some([x])) => number(x.ln()),
        ("Math.exp", _, Some([x])) => number(x.exp()),
        ("Math.pow", _, Some([x, y])) => number(x.powf(*y)),
        ("Date", [Value::Text(text)], _) => {
            let spelt =
                || text.parse().ok().or_else(|| Some(Date::strptime("%B %d, %Y", &**text).ok()?.into()));
            Moment::parse_instant(text).or_else(|| in_utc(spelt()?))?.into()
        }
        ("Date", _, Some([milliseconds])) => {
            Moment::at_instant(1000 * (*milliseconds as i64 as i128), &"UTC".into()).ok()?.into()
        }
        ("Date", _, Some(fields)) => in_utc(wall(fields)?)?.into(),
        ("Date.UTC", _, Some(fields)) => number((in_utc(wall(fields)?)?.instant() / 1000) as f64),
        _ => return None,
    })
}

/// From a year, a month that counts from zero, and so on. Each may overflow into the one before.
fn wall(fields: &[f64]) -> Option<DateTime> {
    let field = |at: usize, usual: f64| *fields.get(at).unwrap_or(&usual) as i64;
    let month = Date::new(*fields.first()? as i16, 1, 1)
        .ok()?
        .checked_add(Span::new().try_months(field(1, 0.0)).ok()?);
    let day = month.ok()?.checked_add(Span::new().try_days(field(2, 1.0).saturating_sub(1)).ok()?).ok()?;
    let units = [(3, 3_600_000.0), (4, 60_000.0), (5, 1000.0), (6, 1.0)];
    let milliseconds: f64 = units.into_iter().map(|(at, unit)| field(at, 0.0) as f64 * unit).sum();
    DateTime::from(day).checked_add(Span::new().try_milliseconds(milliseconds as i64).ok()?).ok()
}
