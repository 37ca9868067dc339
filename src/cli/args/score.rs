//! The flags of `mumt score`.

use std::path::PathBuf;

use clap::{Args, value_parser};

use super::shared::{Common, Page, Sharding, share};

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
