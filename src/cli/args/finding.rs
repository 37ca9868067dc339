//! The flags of the commands that need no relation.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};

use super::shared::{Common, Confinement, Page, Reader, Run, duration};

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
    pub features: super::shared::Features,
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
    pub reader: Reader,
    /// With --model: only the functions that have changed since this commit
    #[arg(long, value_name = "REV", requires = "model")]
    pub since: Option<String>,
    /// With a service's description in place of a spec: where the service is
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,
    #[command(flatten)]
    pub confinement: Confinement,
    #[command(flatten)]
    pub features: super::shared::Features,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Brief {
    /// Functions, classes or modules, such as pricing.py:fee; or specs
    #[arg(required = true, value_name = "TARGET")]
    pub paths: Vec<PathBuf>,
    /// Only these functions (repeat it, or separate names with commas)
    #[arg(long, value_name = "FUNCTION", value_delimiter = ',')]
    pub only: Vec<String>,
    #[command(flatten)]
    pub confinement: Confinement,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Args)]
pub struct Skill {
    /// Write SKILL.md in this folder; in one named `skills`, write mumt/SKILL.md
    #[arg(long, short, value_name = "DIR")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Diff {
    /// Functions, modules or specs [default: the functions that changed, and their public callers]
    pub targets: Vec<String>,
    /// Run the project's tests once, and take inputs from their calls: 'pytest -q', 'npm test'
    #[arg(long, value_name = "COMMAND")]
    pub tests: Option<String>,
    #[command(flatten)]
    pub reader: Reader,
    /// Record today's differences as meant, in .mumt/accepted.json
    #[arg(long)]
    pub accept: bool,
    /// Exit with 0, not 3, when some changed code could not be compared
    #[arg(long)]
    pub allow_incomplete: bool,
    /// The old version: a commit, `main...` for the merge base, a folder with another copy, or a service's URL
    #[arg(long, value_name = "REV|FOLDER|URL", default_value = "HEAD")]
    pub against: String,
    /// Inputs to compare for each function
    #[arg(long, value_name = "N", default_value_t = crate::diff::USUAL_GROUPS as u64)]
    #[arg(value_parser = value_parser!(u64).range(1..=10_000_000))]
    pub groups: u64,
    /// The most time to search: 30, 30s, 5m, 1h [default: up to 6 seconds for each function]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time: Option<Duration>,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write a summary for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    #[command(flatten)]
    pub confinement: Confinement,
    #[command(flatten)]
    pub features: super::shared::Features,
    #[command(flatten)]
    pub page: Page,
    #[command(flatten)]
    pub common: Common,
}
