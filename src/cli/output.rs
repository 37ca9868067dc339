//! Where a run's report goes: stdout, a page, a JUnit file and the exit code.

use std::path::Path;

use maud::Markup;

use super::Exit;
use super::args::{Common, Format, Page};
use super::console::{note, say};
use crate::commands::check::CheckRun;
use crate::commands::outputs::write_file;
use crate::commands::{Context, Refusal, Run};
use crate::explain::Plots;
use crate::report::score::Detail;
use crate::report::{self, html, json, junit, terminal};
use crate::score::{Scoring, shortfall};
use crate::shard::Content;
use crate::spec::read_source;
use crate::target::Cancel;

pub struct Output<'a> {
    pub context: Context<'a>,
    pub format: Format,
    html: Option<&'a Path>,
    junit: Option<&'a Path>,
    /// For a score: how much is shown, and the least score that passes.
    pub detail: Detail,
    pub least_score: Option<f64>,
}

impl<'a> Output<'a> {
    pub fn new(common: &Common, page: &'a Page, cancel: &Cancel) -> Self {
        let html = page.html.as_deref();
        let context = common.run.context(cancel).writing("--html", html);
        Self { context, format: common.format, html, junit: None, detail: Detail::Brief, least_score: None }
    }

    pub fn with_junit(self, junit: Option<&'a Path>) -> Self {
        Self { context: self.context.writing("--junit", junit), junit, ..self }
    }

    pub fn plots(&self) -> Plots {
        if self.html.is_some() { Plots::Failures } else { Plots::None }
    }

    /// Writes the page, if one was asked for.
    pub fn write_page(&self, command: &str, seed: u64, view: impl FnOnce() -> Markup) -> Result<(), Refusal> {
        let effort = format!("{:.2} s · seed {seed}", self.context.start.elapsed().as_secs_f64());
        self.html.map_or(Ok(()), |path| write_file(path, &html::page(command, &effort, view())))
    }

    /// Writes the JUnit report, if one was asked for.
    pub fn write_junit(&self, xml: impl FnOnce() -> Result<String, String>) -> Result<(), Refusal> {
        self.junit.map_or(Ok(()), |path| write_file(path, &xml()?))
    }

    pub fn exit(&self, has_finding: bool) -> Exit {
        Exit::after(has_finding, &self.context.cancel)
    }

    /// For a person, the relations have been printed already.
    pub fn check(&self, run: &CheckRun) -> Result<Exit, Refusal> {
        let summary = terminal::summary(run, self.context.start.elapsed());
        say(match self.format {
            Format::Human => {
                let lines = Vec::from_iter(terminal::unreached(run).into_iter().chain([summary]));
                format!("{}{}", terminal::gap(&run.found), lines.join("\n"))
            }
            Format::Brief | Format::Github => report::brief::check(run, self.context.start.elapsed()),
            Format::Json => json::check(run),
        });
        self.write_junit(|| junit::check(run))?;
        self.write_page("check", run.seed, || html::with_extent(run, html::check::run(run, &read_source)))?;
        Ok(self.exit(run.has_finding()))
    }

    pub fn score(&self, run: &Run<Scoring>) -> Result<Exit, Refusal> {
        let scoring = &run.found;
        let summary = report::score::summary(run, self.context.start.elapsed());
        say(match self.format {
            Format::Human | Format::Brief | Format::Github => {
                format!("{}\n{summary}", report::score::human(scoring, self.detail))
            }
            Format::Json => json::score(run),
        });
        self.write_page("score", run.seed, || {
            html::with_extent(run, html::score::run(scoring, &read_source))
        })?;
        // Only the whole score can be held to a minimum.
        if let Some(least) = self.least_score.filter(|_| run.piece.is_none())
            && let Some(cause) = shortfall(scoring, least)
        {
            note(format!("{cause} the {}% of `--min`.", (least * 1e4).round() / 1e2));
            return Ok(self.exit(true));
        }
        Ok(self.exit(scoring.is_cut_short && scoring.mutants.is_empty()))
    }

    /// One shard, or all of them merged. Without a run, it was interrupted.
    pub fn of_shards(&self, run: Option<Run<Content>>) -> Result<Exit, Refusal> {
        let Some(Run { seed, interrupted, piece, found }) = run else { return Ok(Exit::Interrupted) };
        match found {
            Content::Score(found) => self.score(&Run { seed, interrupted, piece, found }),
            Content::Check(found) => {
                let run = Run { seed, interrupted, piece, found };
                if self.format == Format::Human {
                    terminal::specs(&run).into_iter().for_each(say);
                }
                self.check(&run)
            }
        }
    }
}
