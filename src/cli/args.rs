//! The commands and their flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

use crate::engine::Shard;

const MOST_SHARDS: u64 = 10_000;

/// Metamorphic testing, for code that has no known right answers.
#[derive(Parser)]
#[command(
    name = "mumt",
    version,
    after_help = "Exit codes: 0 nothing found, 1 a finding, 2 bad usage or a bad spec."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a spec from a function's signature, a WSDL or an OpenAPI description
    Init(Init),
    /// Find relations that hold, and suspects: relations that nearly hold
    Discover(Discover),
    /// Check a spec's relations, and shrink what fails
    Check(Check),
    /// Measure which seeded faults the relations would catch
    Score(Score),
    /// Say which part of a formula is inaccurate, and why
    Expr(Expr),
    /// Design, try and review relations in a browser
    Design(Design),
    /// Join the JSON reports of a run's shards
    Merge(Merge),
    /// List or clear the failures that `check` and `expr` have saved
    Failures(Failures),
    /// Export the groups that a check would use
    Cases(Cases),
    /// List the known relations that `like` can give a function
    Catalog(Catalog),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of specs, for an editor
    Schema,
}

#[derive(Args)]
pub struct Check {
    /// Specs, or folders to search for *.mumt.toml [default: the current folder]
    pub paths: Vec<PathBuf>,
    /// Check only these relations (repeat it, or separate names with commas)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Groups to judge for each relation [default: 10000, or as many as 10 seconds allow]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub groups: Option<u64>,
    /// Time to search, shrink and explain, shared among the relations: 30, 30s, 5m, 1h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time: Option<Duration>,
    /// Do not work out when a relation fails, or where in the code
    #[arg(long)]
    pub no_explain: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// List the relations, and run nothing
    #[arg(long, conflicts_with = "only")]
    pub list: bool,
    #[command(flatten)]
    pub sharding: Sharding,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Init {
    /// A function, a module, or the file or URL of a description: pricing.py:fee, lib.js, bank.wsdl, openapi.yaml
    #[arg(required = true)]
    pub targets: Vec<String>,
    /// The spec to write, or - for stdout [default: NAME.mumt.toml]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Only these functions or operations (repeat it, or separate names with commas)
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub operation: Vec<String>,
    /// List the functions and their parameters, and write nothing
    #[arg(long)]
    pub list: bool,
    /// For a service: its base URL, or its SOAP endpoint
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,
    /// For a service: a header to send, such as 'Authorization: Bearer ${TOKEN}'
    #[arg(long, value_name = "HEADER")]
    pub header: Vec<String>,
    /// For a service: a private authority's certificate, in PEM form
    #[arg(long, value_name = "FILE")]
    pub ca: Option<String>,
    /// For a WSDL: the port to use [default: the first]
    #[arg(long, value_name = "NAME")]
    pub port: Option<String>,
    /// For Java: jars or folders of classes
    #[arg(long, value_name = "PATHS", value_delimiter = ':')]
    pub classpath: Vec<String>,
    /// Run the project's tests once, and store arguments from their calls in the spec: 'pytest -q', 'npm test'
    #[arg(long, value_name = "COMMAND")]
    pub tests: Option<String>,
    /// Replace the spec if it exists
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub confinement: Confinement,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Discover {
    /// Specs, folders to search for them, or functions such as pricing.py:fee [default: the current folder]
    pub paths: Vec<PathBuf>,
    /// Add all relations that hold to the spec, without a review
    #[arg(long)]
    pub write: bool,
    /// Only print, even on a terminal
    #[arg(long, conflicts_with = "write")]
    pub no_review: bool,
    /// Explore only these functions (repeat it, or separate names with commas)
    #[arg(long, value_name = "FUNCTION", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Use only these operators; `paper` is swap, increment, decrement, double and halve
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub operators: Vec<String>,
    /// Explore this function, and tell what became of each candidate
    #[arg(long, value_name = "FUNCTION")]
    pub explain: Option<String>,
    /// Never show these suspects or questions again
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub dismiss: Vec<String>,
    /// Add these suspects to the spec as known failures
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub accept: Vec<String>,
    /// Keep relations that are trivial or implied by another
    #[arg(long)]
    pub all: bool,
    /// Also compose the spec's relations and those found, two at a time
    #[arg(long)]
    pub compose: bool,
    /// Add relations that kill the mutants that the others miss, and rank all by their kills
    #[arg(long)]
    pub score: bool,
    /// The most time to spend: 30, 30s, 5m, 1h [default: up to 20 seconds for each function]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time: Option<Duration>,
    /// The most calls to make
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub calls: Option<u64>,
    #[command(flatten)]
    pub confinement: Confinement,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Score {
    /// A spec, or a folder with one [default: the current folder]
    pub path: Option<PathBuf>,
    /// Score only these relations (repeat it, or separate names with commas)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Groups of each relation that every mutant meets
    #[arg(long, value_name = "N", default_value_t = crate::score::USUAL_GROUPS as u64)]
    #[arg(value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub groups: u64,
    /// Mutate all of these files or folders [default: the functions, and what they call in their files]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub mutate: Vec<PathBuf>,
    /// Score these hand-made faulty versions of the functions' file instead
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub faulty: Vec<PathBuf>,
    /// Exit with 1 if the score is lower: 0.8 or 80%
    #[arg(long, value_name = "SCORE", value_parser = share)]
    pub min: Option<f64>,
    /// Show every mutant that was not killed, and the scores by number of groups and by operator
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub sharding: Sharding,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}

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
    #[arg(required_unless_present = "file", conflicts_with = "file", allow_hyphen_values = true)]
    pub expression: Option<String>,
    /// A variable's value (repeat it, or separate them with commas)
    #[arg(long, value_name = "x=1", value_delimiter = ',')]
    pub at: Vec<String>,
    /// Search a variable's domain for the worst point: "x: float(0, 10)"
    #[arg(long, value_name = "DOMAIN")]
    pub over: Vec<String>,
    /// An expression on each line, or JSON Lines with `expr` and `at`
    #[arg(long, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// What evaluates each node
    #[arg(long, value_enum, default_value_t = RuntimeName::Python)]
    pub runtime: RuntimeName,
    /// A spec whose functions replace those of the same name
    #[arg(long, value_name = "FILE")]
    pub spec: Option<PathBuf>,
    /// A result further than this from the true value is inaccurate
    #[arg(long, value_name = "N", default_value_t = 1024)]
    pub max_ulps: u64,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum RuntimeName {
    Python,
    Node,
    Java,
    C,
}

#[derive(Args)]
pub struct Failures {
    /// A folder to search, or a spec to look beside
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Remove them
    #[arg(long)]
    pub clear: bool,
    #[command(flatten)]
    pub common: Common,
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
    #[value(alias = "human")]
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

#[derive(Args)]
pub struct Sharding {
    /// Run part K of N, for `mumt merge`. All parts need the same --seed
    #[arg(long, value_name = "K/N", value_parser = shard)]
    #[arg(requires = "seed", conflicts_with_all = ["shards", "cluster"])]
    pub shard: Option<Shard>,
    /// Run in N parts, and keep each as it finishes [default: 16 with --resume, 64 with --cluster]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MOST_SHARDS))]
    pub shards: Option<u64>,
    /// Run the parts on the Dask cluster whose scheduler is here
    #[arg(long, value_name = "ADDRESS")]
    pub cluster: Option<String>,
    /// Go on from the parts that an earlier run finished
    #[arg(long)]
    pub resume: bool,
}

#[derive(Args)]
pub struct Confinement {
    /// With no spec: let the code write files, run programs and use the network
    #[arg(long)]
    pub no_confine: bool,
}

#[derive(Args)]
pub struct Page {
    /// Also write a report that opens in a browser
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Args)]
pub struct Common {
    #[arg(long, value_enum, default_value_t = Format::Human)]
    pub format: Format,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Run {
    /// Fixes the inputs, and so the result [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Workers to run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

impl Run {
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(crate::engine::random_seed)
    }

    pub fn jobs(&self) -> usize {
        self.jobs.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }
}

fn duration(text: &str) -> Result<Duration, String> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    let positive = seconds
        .filter(|seconds| *seconds > 0.0)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    positive.ok_or_else(|| "expected a time above zero, such as 30, 30s, 5m or 1h".into())
}

fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|it| it / whole).filter(|it| (0.0..=1.0).contains(it));
    share.ok_or_else(|| "expected a share from 0 to 1, or a percentage such as 80%".into())
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(own, count)| own.trim().parse::<u64>().ok().zip(count.trim().parse().ok()));
    let valid = numbers.filter(|&(own, count)| (1..=count).contains(&own) && count <= MOST_SHARDS);
    valid
        .map(|(own, count)| Shard { index: own - 1, count })
        .ok_or_else(|| format!("expected K/N, with K from 1 to N and N at most {MOST_SHARDS}"))
}
