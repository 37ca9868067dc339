//! C: builds a worker for a source file or a shared library.

mod glue;
mod prototype;
#[cfg(feature = "cli")]
mod syntax;

use std::path::{Path, PathBuf};
use std::process::Command;

use super::build::{LoadError, cached, compile, fingerprint, stamp, write};
use super::language::Language;
use super::launch::{Encoding, Entry, Imports, Launch, Start, Variant};
use super::signature::{Parameter, Signature, Signatures};
use crate::domain::{Domain, Type, TypeKind};
use crate::lang::Value;
use crate::lang::suggest::did_you_mean;
use crate::spec::{Diagnostic, Location, Runtime};
use prototype::{Declared, Prototype, Source, prototypes};

pub static C: Language = Language {
    runtime: Runtime::C,
    name: "C",
    extensions: &["c"],
    is_library: |name| name.ends_with(".so") || name.ends_with(".dylib") || name.contains(".so."),
    launch: Launch {
        advice: ADVICE,
        build: Some(build),
        command,
        encoding: Encoding::Flat,
        imports: Imports::OneFile,
        signatures: Some(signatures),
        ..Launch::PLAIN
    },
    #[cfg(feature = "cli")]
    syntax: syntax::SYNTAX,
    dialect: None,
    has_methods_of: |_| false,
    shows_changed_lists: false,
    watches: super::language::Watched::Nothing,
    framework: None,
    debugger: None,
    math: Some(("ops.c", include_str!("../../../workers/math/ops.c"))),
    math_location: |_| None,
    has_keywords: false,
    recorder: None,
    #[cfg(feature = "cli")]
    reading: None,
    #[cfg(feature = "cli")]
    projects: None,
};

const ADVICE: &str = "install a C compiler, or set CC";
const WORKER: &str = include_str!("../../../workers/worker.c");
const CONFINEMENT: &str = include_str!("../../../workers/confinement.c");
const HEADER: &str = include_str!("../../../workers/worker.h");
/// Where the prototypes of a library's functions are looked for.
const STANDARD_HEADERS: &str = "#define _GNU_SOURCE\n#include <ctype.h>\n#include <math.h>\n#include <stdbool.h>\n\
    #include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n";

fn command(start: &Start<'_>) -> Command {
    let mut command = Command::new(&start.built[0]);
    command.env("MUMT_MUTANT", start.variant.map_or(0, |variant| variant.switch).to_string());
    command
}

fn compiler(folder: &Path) -> Command {
    let words = std::env::var("CC").ok().filter(|words| !words.trim().is_empty()).unwrap_or("cc".into());
    let mut words = words.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(folder);
    command
}

fn is_source(location: &Location) -> bool {
    C.is_source(&location.container)
}

fn is_linked(option: &str) -> bool {
    !option.starts_with('-') || ["-l", "-L", "-Wl"].iter().any(|start| option.starts_with(start))
}

/// The source with its headers and macros filled in; for a library, the standard headers.
fn preprocessed(folder: &Path, location: &Location) -> Result<String, LoadError> {
    let input = if is_source(location) {
        Path::new(".").join(&location.container)
    } else {
        cached(&fingerprint([STANDARD_HEADERS]), |output| {
            write(output, "standard.c", STANDARD_HEADERS).map(drop)
        })?
        .join("standard.c")
    };
    if !folder.join(&input).is_file() {
        return Err(Diagnostic::new(None, format!("there is no file `{}`", location.container)).into());
    }
    let flags = location.options.iter().filter(|option| !is_linked(option));
    compile(compiler(folder).arg("-E").args(flags).arg(input), &location.container, ADVICE)
}

fn find(all: &[Prototype], location: &Location) -> Result<Prototype, Diagnostic> {
    let Location { container, symbol, .. } = location;
    let given = location
        .signature
        .as_deref()
        .map(|text| prototypes(text).pop().ok_or_else(|| format!("`{text}` is not a prototype")));
    let found = given.unwrap_or_else(|| {
        let named = all.iter().filter(|prototype| prototype.head.name == *symbol);
        let missing = || {
            if is_source(location) {
                format!("`{container}` has no function `{symbol}`")
            } else {
                format!("the prototype of `{symbol}` is not known")
            }
        };
        named.max_by_key(|prototype| prototype.is_defined_here).cloned().ok_or_else(missing)
    });
    let refuse =
        |message: String, help: Option<String>| Diagnostic::new(location.text.place(), message).help(help);
    let advice = || {
        Some(format!("give it as `signature = \"double {symbol}(double x)\"`"))
            .filter(|_| !is_source(location))
    };
    let known = all
        .iter()
        .filter(|prototype| prototype.is_defined_here)
        .map(|prototype| prototype.head.name.as_str());
    let found = found.map_err(|message| refuse(message, advice().or(did_you_mean(symbol, known))))?;
    match found.params.iter().chain([&found.head]).find(|declared| !declared.is_supported()) {
        Some(odd) => Err(refuse(
            format!("`{symbol}` has the type `{}`, which mumt cannot pass", odd.spelt().trim()),
            Some("wrap it in a function of numbers, strings and arrays".into()),
        )),
        None => Ok(found.clone()),
    }
}

fn sources(
    prototype: &Prototype,
    Entry { location, function, .. }: Entry<'_>,
) -> Result<Vec<Source>, Diagnostic> {
    let refuse = |message: String| {
        Diagnostic::new(location.text.place(), message).help(format!("it is `{}`", prototype.spelt()))
    };
    let Some(function) = function else {
        return prototype.sources(&[]).ok_or_else(|| refuse("a `reset` takes no arguments".into()));
    };
    let mut names = function
        .param_names()
        .unwrap_or_else(|| usual_params(prototype).map(|declared| declared.name.clone()).collect());
    names.extend(function.fixed.items().iter().flat_map(|keys| keys.iter()).map(Value::to_python_str));
    let sources = prototype.sources(&names);
    let sources = sources.ok_or_else(|| {
        refuse(format!("the spec gives {} parameters, which `{}` cannot take", names.len(), location.symbol))
    })?;
    for (declared, source) in prototype.params.iter().zip(&sources) {
        let Some(param) = (if let Source::Given(at) = source { function.params().get(*at) } else { None })
        else {
            continue;
        };
        let is_sequence =
            |domain: &Domain| domain.simplest().length().is_some() || matches!(domain, Domain::Optional(..));
        if param
            .domain
            .fixed()
            .is_some_and(|domain| function.batch.is_none() && is_sequence(domain) != (declared.pointers > 0))
        {
            return Err(refuse(format!(
                "`{}` cannot be passed as `{}`",
                param.text.one_line(),
                declared.spelt().trim()
            )));
        }
    }
    Ok(sources)
}

/// The parameters that a spec would declare: not the lengths of arrays.
fn usual_params(prototype: &Prototype) -> impl Iterator<Item = &Declared> {
    let has_array = prototype.params.iter().any(|declared| declared.pointers > 0 && !declared.is_text());
    let is_output = |at: usize, declared: &Declared| {
        at > 0
            && declared.pointers > 0
            && !declared.is_const
            && ["out", "res", "dst", "buf"].iter().any(|word| declared.name.contains(word))
    };
    prototype
        .params
        .iter()
        .enumerate()
        .filter(move |(at, declared)| {
            !(is_output(*at, declared) || (has_array && declared.sounds_like_length()))
        })
        .map(|(_, declared)| declared)
}

/// The worker's program. A variant stands in for the source file, or for one that is linked with it.
fn build(folder: &Path, entries: &[Entry<'_>], variant: Option<&Variant>) -> Result<Vec<PathBuf>, LoadError> {
    let location = entries[0].location;
    let text = preprocessed(folder, location)?;
    let all = prototypes(&text);
    let (mut declarations, mut start, mut cases) = (String::new(), String::new(), String::new());
    for &entry @ Entry { id, location: own, .. } in entries {
        let (prototype, mut callee) = (find(&all, own)?, own.symbol.clone());
        if !is_source(own) {
            let types: Vec<String> = prototype.params.iter().map(Declared::spelt).collect();
            let library = Some(folder.join(&own.container))
                .filter(|path| path.is_file())
                .unwrap_or(own.container.clone().into());
            callee = format!("mumt_function{id}");
            declarations += &format!("static {}(*{callee})({});\n", prototype.head.spelt(), types.join(", "));
            start += &format!(
                "*(void **)&{callee} = mumt_symbol({}, {});\n",
                literal(&library.to_string_lossy()),
                literal(&own.symbol)
            );
        }
        cases += &glue::case(id, &callee, &prototype, &sources(&prototype, entry)?);
    }
    let prelude = if is_source(location) { "#undef main\n" } else { STANDARD_HEADERS };
    let glue = format!(
        "{prelude}{HEADER}{declarations}void mumt_start(void) {{\n{start}}}\nvoid mumt_call(int mumt_id) {{\n\
            switch (mumt_id) {{\n{cases}}}\n}}\n"
    );
    let build = |output: &Path| {
        let file = |name: &str| match variant
            .filter(|variant| folder.join(name).canonicalize().is_ok_and(|path| path == variant.path))
        {
            Some(variant) => write(output, "variant.c", &*variant.text),
            None => Ok(PathBuf::from(name)),
        };
        let neighbours =
            variant.iter().flat_map(|variant| ["-iquote".into(), variant.path.with_file_name("")]);
        let mut command = compiler(folder);
        // Unoptimised, so that undefined behaviour crashes where it is written.
        command
            .args(["-g", "-w", "-Werror=implicit-function-declaration", "-Dmain=mumt_own_main", "-c", "-o"])
            .arg(output.join("own.o"));
        if is_source(location) {
            command
                .args(neighbours.clone())
                .arg("-include")
                .arg(Path::new(".").join(file(&location.container)?));
        }
        let (linked, flags): (Vec<_>, Vec<_>) = location.options.iter().partition(|option| is_linked(option));
        compile(command.args(&flags).arg(write(output, "glue.c", &glue)?), &location.container, ADVICE)?;
        let mut command = compiler(folder);
        command
            .args(["-w", "-o"])
            .arg(output.join("worker"))
            .args(flags)
            .arg(output.join("own.o"))
            .arg(object(WORKER, folder)?)
            .args(location.is_confined().then(|| object(CONFINEMENT, folder)).transpose()?);
        let folders = linked
            .iter()
            .filter_map(|option| option.strip_prefix("-L"))
            .chain(["."])
            .map(|name| format!("-Wl,-rpath,{}", folder.join(name).display()));
        let files = linked.iter().map(|option| file(option)).collect::<Result<Vec<_>, _>>()?;
        compile(
            command.args(neighbours).args(files).args(folders).args(["-lm", "-ldl"]),
            &location.container,
            ADVICE,
        )
        .map(drop)
    };
    let options =
        location.options.iter().flat_map(|option| [option.clone().into_bytes(), stamp(&folder.join(option))]);
    let program = format!("{:?}", compiler(folder));
    let confinement = if location.is_confined() { CONFINEMENT } else { "" };
    let texts: [&str; 6] =
        [&text, &glue, WORKER, confinement, &program, variant.map_or("", |variant| &variant.text)];
    Ok(vec![cached(&fingerprint(options.chain(texts.map(Vec::from))), build)?.join("worker")])
}

/// One of the worker's own files, optimised and compiled once.
fn object(source: &str, folder: &Path) -> Result<PathBuf, LoadError> {
    let key = fingerprint([source, HEADER, &std::env::var("CC").unwrap_or_default()]);
    let build = |output: &Path| {
        write(output, "worker.h", HEADER)?;
        let mut command = compiler(folder);
        command
            .args(["-O2", "-w", "-c", "-o"])
            .arg(output.join("part.o"))
            .arg(write(output, "part.c", source)?);
        compile(&mut command, "mumt's C worker", ADVICE).map(drop)
    };
    Ok(cached(&key, build)?.join("part.o"))
}

/// Text as a C string, with every byte in octal so that none can end it.
fn literal(text: &str) -> String {
    format!("\"{}\"", text.bytes().map(|byte| format!("\\{byte:03o}")).collect::<String>())
}

fn signatures(folder: &Path, location: &Location) -> Result<Signatures, LoadError> {
    let all = prototypes(&preprocessed(folder, location)?);
    let chosen: Vec<Prototype> = match location.symbol.as_str() {
        "*" => all
            .into_iter()
            .filter(|prototype| prototype.is_defined_here && prototype.head.name != "main")
            .collect(),
        _ => vec![find(&all, location)?],
    };
    let scalar = |declared: &Declared| match declared.base.as_str() {
        _ if declared.is_real() => Type::from(TypeKind::Float),
        "_Bool" | "bool" => Type::from(TypeKind::Bool),
        "char" | "signed char" | "int8_t" | "unsigned char" | "uint8_t" => {
            Type { ge: Some(0.0), le: Some(127.0), ..Type::from(TypeKind::Int) }
        }
        base if base.contains("unsigned") || base.starts_with("uint") || base == "size_t" => {
            Type { ge: Some(0.0), ..Type::from(TypeKind::Int) }
        }
        _ => Type::from(TypeKind::Int),
    };
    let param = |(at, declared): (usize, &Declared)| {
        let kind = match declared.pointers {
            _ if !declared.is_supported() => Type::named(TypeKind::Unsupported, declared.spelt().trim()),
            _ if declared.is_text() => Type::from(TypeKind::Text),
            _ if declared.is_bytes() => Type::from(TypeKind::Bytes),
            0 => scalar(declared),
            _ => Type::holding(TypeKind::List, [scalar(declared)]),
        };
        let name = Some(declared.name.trim_start_matches('_')).filter(|name| !name.is_empty());
        Parameter::new(name.map_or(format!("arg{at}"), String::from), kind)
    };
    let function = |prototype: &Prototype| Signature {
        name: prototype.head.name.clone(),
        params: usual_params(prototype).enumerate().map(param).collect(),
        ..Signature::default()
    };
    Ok(Signatures { functions: chosen.iter().map(function).collect(), ..Signatures::default() })
}
