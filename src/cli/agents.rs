//! `mumt brief` and `mumt skill`.

use super::Exit;
use super::args::{Brief, Skill};
use super::console::{note, say};
use crate::commands::discover::{self, Request};
use crate::commands::{Context, Refusal, skill};
use crate::report::style::plain_lines;
use crate::target::Cancel;

pub fn brief(options: Brief, cancel: &Cancel) -> Result<Exit, Refusal> {
    let context = &Context { seed: options.run.seed.unwrap_or(0), ..options.run.context(cancel) };
    let request = Request {
        only: options.only,
        allows_unconfined: options.confinement.no_confine,
        is_read: true,
        ..Request::default()
    };
    say(plain_lines(&discover::briefs(&options.paths, &request, context)?.join("\n\n")));
    Ok(Exit::after(false, cancel))
}

pub fn skill(options: Skill) -> Result<Exit, Refusal> {
    match options.output {
        Some(folder) => note(format!("Wrote {}.", skill::install(&folder)?.display())),
        None => say(skill::text().trim_end()),
    }
    Ok(Exit::Clean)
}
