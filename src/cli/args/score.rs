//! The flags of `mumt score`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::shared::{Common, Page, Sharding, duration, share};

#[derive(Args)]
pub struct Score {
    /// A spec, a folder with one, or a package, class or module of a Java or Rust project [default: the current folder]
    pub path: Option<PathBuf>,
    /// Score only these relations (repeat it, or separate names with commas)
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Groups of each relation that every mutant meets
    #[arg(long, value_name = "N", default_value_t = crate::score::USUAL_GROUPS as u64)]
    #[arg(value_parser = value_parser!(u64).range(1..=1_000_000))]
    pub groups: u64,
    /// Mutate all of these files or folders [default: the functions, and what they run]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub mutate: Vec<PathBuf>,
    /// Score these hand-made faulty versions of the functions' file instead
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub faulty: Vec<PathBuf>,
    /// Mutate only the code that changed since this commit
    #[arg(long, value_name = "REV", conflicts_with_all = ["faulty", "cluster"])]
    pub since: Option<String>,
    /// Judge only this many mutants, chosen at random, and give the score a confidence interval
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub sample: Option<u64>,
    /// End after this time, having judged mutants in random order: 30, 30s, 5m, 1h
    #[arg(long, value_name = "TIME", value_parser = duration, conflicts_with_all = ["shard", "shards", "cluster", "resume"])]
    pub time: Option<std::time::Duration>,
    /// Stop at each mutant's first kill. The score is the same, and nothing is said of single relations
    #[arg(long)]
    pub first_kill: bool,
    /// Give each mutant a process of its own, and run every group on it
    #[arg(long)]
    pub exhaustive: bool,
    /// Run the mutants of a function with `confine = false`, though they may change files or use the network
    #[arg(long)]
    pub no_confine: bool,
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
