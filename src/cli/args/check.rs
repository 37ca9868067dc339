//! The flags of `mumt check`, and of the commands for its failures.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, value_parser};

use super::shared::{Common, Page, Sharding, duration};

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
    #[command(flatten)]
    pub common: Common,
}
