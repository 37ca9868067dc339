//! The command line: arguments, the terminal and exit codes.

mod args;
mod cases;
mod catalog;
mod check;
mod design;
mod diff;
mod discover;
mod embedded;
mod emit;
mod expr;
mod failures;
mod init;
mod merge;
mod outputs;
mod progress;
mod replay;
mod review;
mod saved;
mod score;
mod shards;
mod specs;
mod test_files;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

use clap::{CommandFactory, Parser};

use crate::explain::Plots;
use crate::lang::suggest::closest_or_all;
use crate::report::{diagnostics, html};
use crate::spec::{Diagnostic, SpecError, write_atomically};
use crate::target::{Cancel, Sweeper};
use crate::threads::STACK_SIZE;
use args::{Arguments, Command};

/// How long a run has after Ctrl-C to print what it found.
const LAST_WORDS: Duration = Duration::from_millis(1700);

/// The first error in writing to stdout.
static UNWRITTEN: OnceLock<std::io::Error> = OnceLock::new();

#[derive(Clone, Copy)]
enum Exit {
    Clean = 0,
    Finding = 1,
    /// Bad usage, a bad spec, or a target that does not load.
    Refused = 2,
    Interrupted = 130,
}

impl Exit {
    fn after(has_finding: bool, cancel: &Cancel) -> Self {
        match has_finding {
            _ if cancel.is_requested() => Self::Interrupted,
            true => Self::Finding,
            false => Self::Clean,
        }
    }
}

/// Why a command cannot run.
struct Refusal(Vec<SpecError>);

impl Refusal {
    fn new(message: impl Into<String>, help: impl Into<Option<String>>) -> Self {
        SpecError::new("".as_ref(), String::new(), vec![Diagnostic::new(None, message).help(help)]).into()
    }
}

impl From<SpecError> for Refusal {
    fn from(error: SpecError) -> Self {
        Self(vec![error])
    }
}

pub fn main() -> ExitCode {
    let exit = Arguments::try_parse().map_or_else(show_usage, run);
    let unwritten = UNWRITTEN.get().inspect(|error| note(format!("error: cannot write to stdout: {error}")));
    ExitCode::from(unwritten.map_or(exit, |_| Exit::Refused) as u8)
}

/// Help and the version count as errors too.
fn show_usage(error: clap::Error) -> Exit {
    let printed = error.print();
    if error.use_stderr() {
        return Exit::Refused;
    }
    written(printed.and_then(|()| std::io::stdout().flush()));
    Exit::Clean
}

fn run(arguments: Arguments) -> Exit {
    let (_sweeper, cancel) = (Sweeper::start(), Cancel::default());
    let (on_signal, interruption) = (cancel.clone(), cancel.clone());
    crate::scratch::sweep();
    // In a replay Ctrl-C is for the code in the foreground, and for its debugger.
    let is_replay = matches!(arguments.command, Command::Replay(_));
    // Without a handler Ctrl-C ends mumt at once, and its workers with it; only the partial report is lost.
    let _ = ctrlc::set_handler(move || {
        let patience = if on_signal.is_requested() { Duration::ZERO } else { LAST_WORDS };
        on_signal.request();
        if is_replay {
            return;
        }
        std::thread::spawn(move || {
            std::thread::sleep(patience);
            std::process::exit(Exit::Interrupted as i32);
        });
    });
    let run = move || match arguments.command {
        Command::Init(options) => init::run(&options, &cancel),
        Command::Discover(options) => discover::run(&options, &cancel),
        Command::Check(options) => check::run(&options, &cancel),
        Command::Diff(options) => diff::run(&options, &cancel),
        Command::Score(options) => score::run(&options, &cancel),
        Command::Expr(options) => expr::run(&options, &cancel),
        Command::Design(options) => design::run(&options, &cancel),
        Command::Failures(options) => match options.emit {
            Some(framework) => emit::run(&options, framework, &cancel),
            None => failures::run(&options),
        },
        Command::Replay(options) => replay::run(&options, &cancel),
        Command::Serve(options) => embedded::serve(&options, &cancel),
        Command::Host(options) => embedded::host(&options, &cancel),
        Command::Cases(options) => cases::run(&options, &cancel),
        Command::Catalog(options) => catalog::run(&options),
        Command::Merge(options) => merge::run(&options, &cancel),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "mumt", &mut script);
            say(String::from_utf8_lossy(&script).trim_end());
            Ok(Exit::Clean)
        }
        Command::Schema => {
            say(crate::report::json::pretty(&crate::spec::schema()));
            Ok(Exit::Clean)
        }
    };
    let result = match std::thread::Builder::new().stack_size(STACK_SIZE).spawn(run) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Refusal::new(format!("cannot start a thread: {error}"), None)),
    };
    result.unwrap_or_else(|Refusal(errors)| {
        // Ctrl-C also ends the programs that a command runs, and their failure is then no cause.
        if interruption.is_requested() {
            note("Interrupted.");
            return Exit::Interrupted;
        }
        errors.iter().for_each(|error| note(diagnostics::render(error)));
        Exit::Refused
    })
}

/// Prints a result.
fn say(text: impl std::fmt::Display) {
    written(writeln!(anstream::stdout(), "{text}"));
}

/// Notes how a write to stdout went. A reader that has gone away, as after `| head`, is no error.
fn written(result: std::io::Result<()>) {
    if let Err(error) = result
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        UNWRITTEN.get_or_init(|| error);
    }
}

impl args::Confinement {
    fn is_on(&self) -> bool {
        !self.no_confine
    }
}

/// Prints what is not a result, so that stdout can be JSON alone.
fn note(text: impl std::fmt::Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

fn write_file(path: &Path, content: &str) -> Result<(), Refusal> {
    write_atomically(path, content.as_bytes())
        .map_err(|error| Refusal::new(format!("cannot write {}: {error}", path.display()), None))
}

impl args::Page {
    fn output(&self) -> (&'static str, Option<&Path>) {
        ("--html", self.html.as_deref())
    }

    fn plots(&self) -> Plots {
        if self.html.is_some() { Plots::Failures } else { Plots::None }
    }

    /// Writes the page, if one was asked for.
    fn write(
        &self,
        command: &str,
        (seed, time): (u64, Duration),
        view: impl FnOnce() -> maud::Markup,
    ) -> Result<(), Refusal> {
        let effort = format!("{:.2} s · seed {seed}", time.as_secs_f64());
        self.html.as_ref().map_or(Ok(()), |path| write_file(path, &html::page(command, &effort, view())))
    }
}

/// Refuses the first of `given` that is not `known`. `what` is the noun for one of them.
fn all_known(given: &[String], what: &str, known: &[&str]) -> Result<(), Refusal> {
    given.iter().find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
        let help = closest_or_all(name, &format!("{what}s"), known.iter().copied());
        Err(Refusal::new(format!("there is no {what} `{name}`"), help))
    })
}

/// All the values, or all the errors.
fn gather<T>(results: impl Iterator<Item = Result<T, SpecError>>) -> Result<Vec<T>, Refusal> {
    let mut errors = Vec::new();
    let values = results.filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    if errors.is_empty() { Ok(values) } else { Err(Refusal(errors)) }
}
