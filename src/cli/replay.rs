//! `mumt replay`.

use super::Exit;
use super::args::Replay;
use super::console::{say, tell};
use crate::commands::failures::{Replayed, replay};
use crate::commands::{Context, Event, Refusal};
use crate::lang::{Recipe, Value};
use crate::report::style::{BAD, GOOD, NAME, paint, plain};
use crate::target::{Cancel, Debugger};

const VALUE_WIDTH: usize = 2000;

pub fn run(options: Replay, cancel: &Cancel) -> Result<Exit, Refusal> {
    let debugger = match options.inspect {
        Some(port) => Debugger::Inspector { port },
        None if options.pdb => Debugger::PdbAtCalls,
        None => Debugger::None,
    };
    match replay(&options.name, &options.path, debugger, &Context::new(None, None, cancel, &print))? {
        Replayed::Interrupted => Ok(Exit::Interrupted),
        Replayed::Passes => {
            say(format!("\n{}", paint(GOOD, "It no longer fails.")));
            Ok(Exit::Clean)
        }
        Replayed::Fails { status, example, message } => {
            let sides = example.sides.iter().map(|(text, value)| assignment(text, value));
            say(format!("\n{}", paint(BAD, status.name())));
            sides.chain(message).chain(example.commands).for_each(|line| say(format!("    {}", plain(line))));
            Ok(Exit::Finding)
        }
    }
}

fn assignment(name: &str, value: &Value) -> String {
    format!("{name} = {}", value.abridged(VALUE_WIDTH))
}

fn print(event: Event<'_>) {
    match event {
        Event::Replaying(relation, values) => {
            say(format!("{}   {}", paint(NAME, relation.name()), plain(relation.text.holds.one_line())));
            for (variable, value) in relation.variables.iter().zip(values) {
                say(plain(assignment(&variable.name, value)));
            }
        }
        Event::Calling(function, args) => {
            let call = Recipe::operation(args)
                .map_or_else(|| Value::call_text(function, args, VALUE_WIDTH), Recipe::to_string);
            say(format!("\n{}", paint(NAME, plain(format!(">>> {call}")))));
        }
        Event::Returned(outcome) => say(plain(match outcome.result() {
            Ok(value) => value.abridged(VALUE_WIDTH),
            Err(failure) => format!("failed: {failure}"),
        })),
        other => tell(other),
    }
}
