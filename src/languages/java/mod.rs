//! Java: compiles its sources, and starts the JVM that runs them.

mod junit;
#[cfg(feature = "cli")]
mod syntax;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use regex::Regex;

use super::build::{LoadError, cached, compile, fingerprint, stamp, write};
use super::language::Language;
use super::launch::{Encoding, Entry, Imports, Launch, Start, Variant, modules};
use super::snippet::{self, Dialect};
use crate::domain::Domain;
use crate::lang::{Expr, Kind, Step, Value};
use crate::sorting::Sorting;
use crate::spec::{Diagnostic, Function, Location, Runtime};

pub static JAVA: Language = Language {
    runtime: Runtime::Java,
    name: "Java",
    extensions: &["java"],
    is_library: |_| false,
    launch: Launch {
        advice: ADVICE,
        build: Some(build),
        command,
        encoding: Encoding::Packed,
        can_switch: |old, new| {
            old.is_some_and(|old| std::sync::Arc::ptr_eq(&old.text, &new.text)) && !new.needs_restart
        },
        imports: Imports::Names { package_marker: None, prefers_one: true },
        class: |folder, location| Some(class(folder, location)),
        kinds,
        ..Launch::PLAIN
    },
    #[cfg(feature = "cli")]
    syntax: syntax::SYNTAX,
    dialect: Some(DIALECT),
    has_methods_of: |value| !matches!(value, Value::Fraction(_) | Value::Array(_)),
    shows_changed_lists: false,
    framework: Some(&junit::JUNIT),
    debugger: None,
    math: ("Ops.java", include_str!("../../../workers/math/Ops.java")),
    math_location: |name| match name {
        "add" | "sub" | "mul" | "div" | "neg" | "fmod" => None,
        "copysign" => Some("java.lang.Math:copySign".into()),
        _ => Some(format!("java.lang.Math:{name}")),
    },
    has_keywords: false,
    recorder: None,
    #[cfg(feature = "cli")]
    reading: None,
};

const ADVICE: &str = "install a JDK, version 17 or later, or set JAVA_HOME";
const WORKER: &str = modules!("workers/java/", ".java":
    "Callback", "Comparison", "Comparisons", "Confinement", "Containers", "Instances", "Kinds", "Lambda", "LoadError", "Members",
    "Operations", "Overload", "Packed", "Parameters", "Parts", "Probe", "Recipes", "Sequences", "Signatures", "State", "Symbol",
    "Target", "Times", "Types", "Worker",
);
/// The most neighbouring sources that are watched for changes.
const MOST_WATCHED: usize = 20_000;

static PACKAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s*package\s+([\w.]+)\s*;").expect("the pattern is valid"));

fn tool(name: &str) -> PathBuf {
    let own = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin").join(name));
    own.filter(|path| path.exists()).unwrap_or_else(|| which::which(name).unwrap_or_else(|_| name.into()))
}

fn javac(output: &Path) -> Command {
    let mut command = Command::new(tool("javac"));
    command
        .args([
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-g",
            "-parameters",
            "-nowarn",
            "-proc:none",
            "-encoding",
            "UTF-8",
            "-d",
        ])
        .arg(output);
    command
}

fn package(source: &Path) -> Option<String> {
    Some(PACKAGE.captures(&String::from_utf8_lossy(&std::fs::read(source).ok()?))?[1].into())
}

/// The class's full name.
fn class(folder: &Path, location: &Location) -> String {
    let source = folder.join(&location.container);
    match source.file_stem().filter(|_| JAVA.is_source(&source)).map(|stem| stem.to_string_lossy()) {
        Some(stem) => package(&source).map_or(stem.to_string(), |package| format!("{package}.{stem}")),
        None => location.container.clone(),
    }
}

/// The entries of `classpath` or CLASSPATH, with `lib/*` spelt out, as only the launcher of `java` would.
fn libraries(folder: &Path, location: &Location) -> Result<Vec<PathBuf>, Diagnostic> {
    let inherited = std::env::var_os("CLASSPATH").unwrap_or_default();
    let inherited = std::env::split_paths(&inherited).filter_map(|entry| std::path::absolute(entry).ok());
    let mut entries = Vec::new();
    for entry in &location.options {
        let pattern =
            folder.join(entry.strip_suffix('*').map_or(entry.clone(), |start| format!("{start}*.jar")));
        let found: Vec<PathBuf> = match entry.contains('*') {
            true => glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().collect(),
            false => Vec::from_iter(Some(pattern).filter(|path| path.exists())),
        };
        if found.is_empty() {
            return Err(Diagnostic::new(None, format!("there is no `{entry}`, which `classpath` names")));
        }
        entries.extend(found);
    }
    Ok(entries.into_iter().chain(inherited).collect())
}

/// The folder that a source's package starts from, where its neighbours are found.
fn root(source: &Path) -> PathBuf {
    let own = source.parent().unwrap_or(source);
    let package = PathBuf::from(package(source).unwrap_or_default().replace('.', "/"));
    let depth = if own.ends_with(&package) { package.components().count() } else { 0 };
    own.ancestors().nth(depth).unwrap_or(own).into()
}

fn stamps(folder: &Path, all: &mut Vec<Vec<u8>>) {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.order_by_key(|entry| entry.file_name());
    for entry in entries {
        // A package's folder is named like an identifier.
        let is_package = entry.file_type().is_ok_and(|kind| kind.is_dir())
            && crate::lang::is_identifier(&entry.file_name().to_string_lossy());
        if is_package && all.len() < MOST_WATCHED && entry.file_name() != "node_modules" {
            all.push(Vec::new());
            stamps(&entry.path(), all);
        } else if JAVA.is_source(entry.path()) {
            all.push(stamp(&entry.path()));
        }
    }
}

/// The class path for `entries`, which share one: the worker, their compiled sources, and their libraries.
fn build(folder: &Path, entries: &[Entry<'_>], variant: Option<&Variant>) -> Result<Vec<PathBuf>, LoadError> {
    let compiler = stamp(&tool("javac"));
    let worker = cached(&fingerprint([WORKER.as_bytes(), &compiler]), |output| {
        let (mut command, mut parts) = (javac(output), WORKER.split('\0'));
        while let Some((path, text)) = parts.next().zip(parts.next()) {
            command.arg(write(output, path.trim_start_matches("workers/java/"), text)?);
        }
        compile(&mut command, "mumt's Java worker", ADVICE).map(drop)
    })?;
    let libraries = libraries(folder, entries[0].location)?;
    let containers = entries.iter().map(|entry| entry.location.container.as_str());
    let names: indexmap::IndexSet<&str> = containers.filter(|name| JAVA.is_source(name)).collect();
    let (mut parts, mut roots) = (vec![compiler], indexmap::IndexSet::new());
    for name in &names {
        let source = folder.join(name);
        parts.push(
            std::fs::read(&source)
                .map_err(|error| Diagnostic::new(None, format!("cannot read `{name}`: {error}")))?,
        );
        roots.insert(root(&source));
    }
    roots.iter().for_each(|root| stamps(root, &mut parts));
    parts.retain(|part| !part.is_empty());
    parts.extend(variant.map(|variant| variant.text.as_bytes().to_vec()));
    parts.extend(libraries.iter().map(|library| stamp(library)));
    let classes = (!names.is_empty() || variant.is_some()).then(|| {
        cached(&fingerprint(parts), |output| {
            let mut command = javac(output);
            command
                .arg("-cp")
                .arg(joined(libraries.iter().chain([&worker])))
                .arg("-sourcepath")
                .arg(joined(&roots));
            // With all errors reported at once, the mutants that do not compile are found in one pass.
            command.args(["-Xmaxerrs", "100000", "-XDshould-stop.ifError=FLOW"]);
            let is_replaced = |name: &&&str| {
                variant.is_some_and(|variant| {
                    folder.join(name).canonicalize().is_ok_and(|path| path == variant.path)
                })
            };
            command
                .args(names.iter().filter(|name| !is_replaced(name)).map(|name| Path::new(".").join(name)));
            let mut what = names.first().copied().unwrap_or_default().to_string();
            if let Some(variant) = variant {
                what = variant.path.file_name().unwrap_or_default().to_string_lossy().into();
                command.arg(write(output, &what, &*variant.text)?);
            }
            compile(command.current_dir(folder), &what, ADVICE).map(drop)
        })
    });
    Ok([worker].into_iter().chain(classes.transpose()?).chain(libraries).chain([folder.into()]).collect())
}

fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> std::ffi::OsString {
    std::env::join_paths(paths).unwrap_or_default()
}

/// The Java release that compiled the worker. Its class files have a version that is 44 higher.
fn release(worker: &Path) -> u8 {
    std::fs::read(worker.join("mumt/Probe.class"))
        .ok()
        .and_then(|class| class.get(7)?.checked_sub(44))
        .unwrap_or(0)
}

fn command(start: &Start<'_>) -> Command {
    let (classpath, megabytes, location) = (start.built, start.function.memory, &start.function.location);
    let mut command = Command::new(tool("java"));
    // Java 18 to 23 must be told to allow a security manager, and later ones refuse to start if they are.
    if location.is_confined() && (18..24).contains(&release(&classpath[0])) {
        command.arg("-Djava.security.manager=allow");
    }
    command.args(location.is_confined().then_some("-Dmumt.confine=true"));
    // The JVM would otherwise drop the stack trace of an exception that it has thrown often.
    command.args([
        "-ea",
        "-Xss8m",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-XX:-OmitStackTraceInFastThrow",
        "-Xmn16m",
    ]);
    command
        .arg(format!("-Xmx{}m", megabytes.clamp(32, 1 << 20)))
        .arg("-cp")
        .arg(joined(classpath))
        .arg("mumt.Worker");
    command
}

/// What each parameter's domain holds, as the worker names it: `int`, `list:float`.
fn kinds(function: &Function) -> Vec<String> {
    let column = if function.batch.is_some() { "list:" } else { "" };
    let kind = |param: &crate::spec::Param| {
        param
            .domain
            .fixed()
            .map_or_else(|| param.written.as_ref().map_or("any".into(), of_written), of_domain)
    };
    function.params().iter().map(|param| format!("{column}{}", kind(param))).collect()
}

fn of_domain(domain: &Domain) -> String {
    match domain {
        Domain::Int(lo, hi) if i32::try_from(*lo).and(i32::try_from(*hi)).is_err() => "long".into(),
        Domain::Big(..) => "big".into(),
        Domain::List(item, _) => format!("list:{}", of_domain(item)),
        Domain::Optional(inner, _) | Domain::Array(inner, _) | Domain::Unique(inner) => of_domain(inner),
        _ => crate::lang::parse(&domain.to_string()).map_or("any".into(), |written| of_written(&written)),
    }
}

fn of_written(domain: &Expr) -> String {
    let (name, first) = match &domain.kind {
        Kind::If(parts) => return of_written(&parts[0]),
        Kind::Call(call) => (call.name.as_str(), call.args.first()),
        Kind::Literal(Value::Text(_)) => ("text", None),
        Kind::Literal(Value::Int(_)) => ("int", None),
        Kind::Literal(Value::Float(_)) => ("float", None),
        _ => ("any", None),
    };
    match (name, first) {
        ("list", Some(item)) => format!("list:{}", of_written(item)),
        ("tuple" | "array", _) => "list:any".into(),
        ("optional" | "one_of", Some(inner)) => of_written(inner),
        ("regex", _) => "text".into(),
        ("result_of" | "apply", _) => "object".into(),
        ("either", Some(first)) if of_written(first) == "object" => "object".into(),
        ("callback" | "datetime" | "duration", _) => name.into(),
        ("dict" | "options", _) => "record".into(),
        ("int" | "float" | "bool" | "text" | "bytes" | "decimal" | "date" | "record", _) => name.into(),
        _ => "any".into(),
    }
}

const DIALECT: Dialect = Dialect {
    import: |location, _| {
        let class = location.container.rsplit('/').next().unwrap_or_default().trim_end_matches(".java");
        let member = location.symbol.rsplit('.').next().unwrap_or_default();
        let is_constructor = member == "new" || class.rsplit('.').next() == Some(member);
        (None, if is_constructor { class.into() } else { format!("{class}.{member}") })
    },
    scalar: |value| match value {
        Value::Int(n) if i32::try_from(*n).is_err() => Some((None, format!("{n}L"))),
        Value::Float(x) if x.is_finite() => Some((None, format!("{value:#}"))),
        Value::Decimal(_) => Some((None, format!("new java.math.BigDecimal(\"{value}\")"))),
        Value::Date(date) => Some((None, format!("java.time.LocalDate.parse(\"{date}\")"))),
        Value::None | Value::Bool(_) | Value::Int(_) | Value::Text(_) => {
            Some((None, serde_json::to_string(value).ok()?))
        }
        _ => None,
    },
    list: |items| format!("java.util.List.of({})", items.join(", ")),
    record: |pairs| format!("java.util.Map.of({})", snippet::joined(pairs, ", ")),
    keywords: |pairs| pairs.iter().map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(", "),
    operation: |recipe, operands| match (recipe.step, &*recipe.name, operands) {
        (Step::Operator, "==", [left, right]) => Some(format!("{left}.equals({right})")),
        (Step::Operator, symbol @ ("<" | "<=" | ">" | ">="), [left, right]) => {
            Some(format!("{left}.compareTo({right}) {symbol} 0"))
        }
        (Step::Builtin, "hash", [subject]) => Some(format!("{subject}.hashCode()")),
        (Step::Builtin, "str", [subject]) => Some(format!("{subject}.toString()")),
        _ => None,
    },
    print: |text| format!("System.out.println({text})"),
    attempt: |line| {
        vec![format!("try {{ {line} }} catch (Exception error) {{ System.out.println(error); }}")]
    },
    new: "new ",
    declare: "var ",
    end: ";",
};
