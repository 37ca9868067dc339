//! The flags of `mumt check`, and of the commands for its failures.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};

use super::shared::{Common, Page, Run, Sharding, duration};
use crate::languages::{self, framework::Framework};

#[derive(Args)]
pub struct Check {
    /// Specs, Python test files, or folders to search for *.mumt.toml [default: the current folder]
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
    /// Try these values of one relation's variables first, as a replay command gives them
    #[arg(long, value_name = "JSON", conflicts_with_all = ["shard", "shards", "cluster", "resume", "list"])]
    pub input: Option<String>,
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
pub struct Failures {
    /// A folder to search, or a spec to look beside
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Remove them
    #[arg(long)]
    pub clear: bool,
    /// Print them as tests that do not need mumt
    #[arg(long, value_parser = frameworks(), value_name = "FRAMEWORK", conflicts_with_all = ["clear", "format"])]
    pub emit: Option<&'static Framework>,
    /// Write those tests to this new file
    #[arg(long, short, value_name = "FILE", requires = "emit")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

/// The test framework of any language, by its name.
fn frameworks() -> impl TypedValueParser<Value = &'static Framework> {
    let all = || languages::ALL.into_iter().filter_map(|language| language.framework);
    PossibleValuesParser::new(all().map(|framework| framework.name))
        .try_map(move |name| all().find(|framework| framework.name == name).ok_or("unknown framework"))
}

#[derive(Args)]
pub struct Replay {
    /// The relation or the suspect, as `mumt failures` lists it
    pub name: String,
    /// A folder to search, a spec, or a Python test file
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Stop in Python's debugger: where the code raises, or else at the start of each call
    #[arg(long)]
    pub pdb: bool,
    /// Wait for a debugger on Node's inspector, and stop before each call [default port: 9229]
    #[arg(long, value_name = "PORT", num_args = 0..=1, require_equals = true, default_missing_value = "9229")]
    #[arg(conflicts_with = "pdb")]
    pub inspect: Option<u16>,
}

/// As the flags of `check`.
#[derive(Args)]
pub struct Embedded {
    pub path: PathBuf,
    #[arg(long)]
    pub only: Vec<String>,
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    pub groups: Option<u64>,
    #[arg(long, value_parser = duration)]
    pub time: Option<Duration>,
    #[command(flatten)]
    pub run: Run,
}
