//! The command line: arguments, the terminal and exit codes.

mod agents;
mod args;
mod cases;
mod catalog;
mod check;
mod console;
mod debug_log;
mod design;
mod diff;
mod discover;
mod embedded;
mod expr;
mod failures;
mod init;
mod merge;
mod output;
mod replay;
mod review;
mod score;

use std::io::Write;
use std::process::ExitCode;
use std::time::Duration;

use clap::{CommandFactory, Parser};

use crate::commands::Refusal;
use crate::report::diagnostics;
use crate::target::{Cancel, Sweeper, Templates};
use crate::threads::STACK_SIZE;
use args::{Arguments, Command};
use console::{UNWRITTEN, note, say, written};

/// How long a run has after Ctrl-C to print what it found.
const LAST_WORDS: Duration = Duration::from_millis(1700);

#[derive(Clone, Copy)]
enum Exit {
    Clean = 0,
    Finding = 1,
    /// Bad usage, a bad spec, or a target that does not load.
    Refused = 2,
    /// A model has yet to answer some prompts, or some changed code was not compared.
    Unfinished = 3,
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

pub fn main() -> ExitCode {
    debug_log::start();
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
    // The others go on while the user edits the code.
    let is_one_run = matches!(
        arguments.command,
        Command::Init(_)
            | Command::Discover(_)
            | Command::Brief(_)
            | Command::Check(_)
            | Command::Diff(_)
            | Command::Score(_)
    );
    let _templates = is_one_run.then(Templates::share);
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
        Command::Init(options) => init::run(options, &cancel),
        Command::Discover(options) => discover::run(options, &cancel),
        Command::Brief(options) => agents::brief(options, &cancel),
        Command::Skill(options) => agents::skill(options),
        Command::Check(options) => check::run(options, &cancel),
        Command::Diff(options) => diff::run(options, &cancel),
        Command::Score(options) => score::run(options, &cancel),
        Command::Expr(options) => expr::run(options, &cancel),
        Command::Design(options) => design::run(options, &cancel),
        Command::Failures(options) => failures::run(options, &cancel),
        Command::Replay(options) => replay::run(options, &cancel),
        Command::Serve(options) => embedded::serve(options, &cancel),
        Command::Host(options) => embedded::host(options, &cancel),
        Command::Cases(options) => cases::run(options, &cancel),
        Command::Catalog(options) => catalog::run(options),
        Command::Merge(options) => merge::run(options, &cancel),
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
        Err(error) => Err(Refusal::new(format!("cannot start a thread: {error}"))),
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
