//! Java: compiles its sources, and starts the JVM that runs them.

mod build;
mod dialect;
#[cfg(feature = "cli")]
mod gradle;
mod javac;
mod junit;
mod kinds;
#[cfg(feature = "cli")]
mod layout;
#[cfg(feature = "cli")]
mod libraries;
#[cfg(feature = "cli")]
mod maven;
#[cfg(feature = "cli")]
mod project;
#[cfg(feature = "cli")]
mod repository;
mod sources;
#[cfg(feature = "cli")]
mod syntax;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::language::Language;
use super::launch::{Encoding, Imports, Launch, Start};
use crate::lang::Value;
use crate::spec::Runtime;

pub static JAVA: Language = Language {
    runtime: Runtime::Java,
    name: "Java",
    extensions: &["java"],
    is_library: |_| false,
    launch: Launch {
        advice: javac::ADVICE,
        build: Some(build::class_path),
        command,
        encoding: Encoding::Packed,
        can_switch: |old, new| {
            old.is_some_and(|old| std::sync::Arc::ptr_eq(&old.text, &new.text)) && !new.needs_restart
        },
        imports: Imports::Names { root: sources::root, names: sources::classes_in, prefers_one: true },
        can_renew: true,
        can_cover: true,
        covers_from_start: true,
        class: |folder, location| Some(sources::class(folder, location)),
        kinds: kinds::kinds,
        ..Launch::PLAIN
    },
    #[cfg(feature = "cli")]
    syntax: syntax::SYNTAX,
    dialect: Some(dialect::DIALECT),
    has_methods_of: |value| !matches!(value, Value::Fraction(_) | Value::Array(_)),
    shows_changed_lists: false,
    watches: super::language::Watched::Everything,
    framework: Some(&junit::JUNIT),
    debugger: None,
    math: Some(("Ops.java", include_str!("../../../workers/math/Ops.java"))),
    math_location: |name| match name {
        "add" | "sub" | "mul" | "div" | "neg" | "fmod" => None,
        "copysign" => Some("java.lang.Math:copySign".into()),
        _ => Some(format!("java.lang.Math:{name}")),
    },
    has_keywords: false,
    recorder: None,
    #[cfg(feature = "cli")]
    reading: Some(&super::reading::JAVA),
    #[cfg(feature = "cli")]
    projects: Some(&layout::PROJECTS),
};

/// The Java release that compiled the worker. Its class files have a version that is 44 higher.
fn release(worker: &Path) -> u8 {
    std::fs::read(worker.join("mumt/Probe.class"))
        .ok()
        .and_then(|class| class.get(7)?.checked_sub(44))
        .unwrap_or(0)
}

fn command(start: &Start<'_>) -> Command {
    let (megabytes, location) = (start.function.memory, &start.function.location);
    let (roots, classpath) = build::parts(start.built);
    let mut command = Command::new(javac::tool("java"));
    // Java 18 to 23 must be told to allow a security manager, and later ones refuse to start if they are.
    if location.is_confined() && (18..24).contains(&release(&classpath[0])) {
        command.arg("-Djava.security.manager=allow");
    }
    command.args(location.is_confined().then_some("-Dmumt.confine=true"));
    // Watched calls are few, so the slower compiler would not repay its work.
    command.args(
        start.covers.then_some(["-Dmumt.covers=true", "-XX:TieredStopAtLevel=1"]).into_iter().flatten(),
    );
    command.arg(OsString::from_iter(["-Dmumt.sources=".into(), javac::joined(roots)]));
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
        .arg(javac::joined(classpath))
        .arg("mumt.Worker");
    command
}
