//! The commands and their flags.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};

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
    /// Check a spec's relations, and shrink what fails
    Check(Check),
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
    /// Time to search, shared among the relations: 30, 30s, 5m, 1h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time: Option<Duration>,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Common {
    #[arg(long, value_enum, default_value_t = Format::Human)]
    pub format: Format,
    /// Fixes the inputs, and so the result [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Workers to run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

impl Common {
    /// A random one is short, so that it is easy to type again.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) % 1_000_000)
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
