//! The flags of the smaller commands.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, value_parser};

use super::shared::{Common, Page, Reader, Run, share};
use crate::commands::expr::Formulas;
use crate::languages;
use crate::spec::Runtime;

#[derive(Args)]
pub struct Catalog {
    /// Show this entry in full
    pub name: Option<String>,
    /// Also read this catalog file
    #[arg(long, value_name = "FILE")]
    pub file: Vec<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Expr {
    /// A formula, such as 'sqrt(x + 1) - sqrt(x)'
    #[arg(required_unless_present = "file", allow_hyphen_values = true)]
    expression: Option<String>,
    /// The formula, where `-j4` came first and was taken for it.
    #[arg(hide = true, value_name = "EXPRESSION")]
    after_jobs: Option<String>,
    /// A variable's value (repeat it, or separate them with commas)
    #[arg(long, value_name = "x=1", value_delimiter = ',')]
    pub at: Vec<String>,
    /// Search a variable's domain for the worst point: "x: float(0, 10)"
    #[arg(long, value_name = "DOMAIN")]
    pub over: Vec<String>,
    /// An expression on each line, or JSON Lines with `expr` and `at`
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// What evaluates each node
    #[arg(long, default_value = languages::ALL[0].runtime.key(), value_parser = runtimes())]
    pub runtime: Runtime,
    /// A spec whose functions replace those of the same name
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// A result more than this many ulps (steps between floats) from the true value is inaccurate
    #[arg(long, value_name = "N", default_value_t = 1024)]
    pub max_ulps: u64,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}

impl Expr {
    /// A formula may start with a minus sign, so the parser takes `-j4` for one. It is the flag, and sets the
    /// number of workers, if there is something else to analyse.
    pub fn take_formulas(&mut self) -> Result<Formulas, &'static str> {
        let (mut first, mut second) = (self.expression.take(), self.after_jobs.take());
        let digits = first.as_ref().and_then(|word| word.strip_prefix("-j"));
        let jobs = digits.and_then(|digits| digits.trim_start_matches('=').parse::<usize>().ok());
        if let Some(jobs) = jobs.filter(|_| second.is_some() != self.file.is_some()) {
            let valid = (1..=1024).contains(&jobs).then_some(jobs as u16);
            self.common.run.jobs = Some(valid.ok_or("`--jobs` must be from 1 to 1024")?);
            first = second.take();
        }
        match (first, second, self.file.take()) {
            (Some(formula), None, None) => Ok(Formulas::One(formula)),
            (None, _, Some(file)) => Ok(Formulas::InFile(file)),
            (.., Some(_)) => Err("give a formula or `--file`, not both"),
            (.., None) => Err("expected one formula; put it in quotes if it has spaces"),
        }
    }
}

/// The runtime of any language that has the operations of a formula, by its key.
fn runtimes() -> impl TypedValueParser<Value = Runtime> {
    let all = || languages::ALL.into_iter().filter(|own| own.math.is_some()).map(|language| language.runtime);
    PossibleValuesParser::new(all().map(Runtime::key))
        .try_map(move |key| all().find(|runtime| runtime.key() == key).ok_or("unknown runtime"))
}

#[derive(Args)]
pub struct Cases {
    /// Specs, or folders to search for *.mumt.toml [default: the current folder]
    pub paths: Vec<PathBuf>,
    /// Only these relations (repeat it, or separate names with commas)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Groups for each relation
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u64).range(1..))]
    pub groups: u64,
    /// Run them, and add each one's outputs and verdict
    #[arg(long)]
    pub results: bool,
    /// Run them, and keep only those that fail
    #[arg(long)]
    pub failures: bool,
    /// Write to this file, not to stdout
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// [default: by the file's extension, or csv]
    #[arg(long, value_enum)]
    pub format: Option<CasesFormat>,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CasesFormat {
    Csv,
    Jsonl,
    Json,
}

#[derive(Args)]
pub struct Design {
    /// A spec, or a folder with one [default: the current folder]
    pub path: Option<PathBuf>,
    /// The port on 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub port: u16,
    #[command(flatten)]
    pub reader: Reader,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Merge {
    /// The shards' JSON reports, or folders of them
    #[arg(required = true)]
    pub reports: Vec<PathBuf>,
    /// For a check: also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// For a score: exit with 1 if it is lower
    #[arg(long, value_name = "SCORE", value_parser = share)]
    pub min: Option<f64>,
    /// For a score: show every mutant that was not killed
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}
