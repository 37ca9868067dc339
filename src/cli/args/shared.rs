//! The flags that several commands have.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};

use crate::commands::{Context, shards};
use crate::engine::Shard;
use crate::model::{self, Model};
use crate::target::Cancel;

const MOST_SHARDS: u64 = 10_000;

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
pub struct Features {
    /// For a Rust crate with no spec: the features to turn on
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// For a Rust crate with no spec: turn its default features off
    #[arg(long)]
    no_default_features: bool,
}

impl Features {
    pub fn chosen(&self) -> crate::spec::Features {
        crate::spec::Features { names: self.features.clone(), are_defaults_off: self.no_default_features }
    }
}

#[derive(Args)]
pub struct Reader {
    /// Have a model read the code, and propose relations or inputs: anthropic:NAME, openai:NAME, 'command:PROGRAM ARGS' or folder:DIR
    #[arg(long, value_name = "MODEL")]
    model: Option<Model>,
    /// The most tokens to use, prompts and replies together
    #[arg(long, value_name = "N", default_value_t = model::USUAL_TOKENS, requires = "model")]
    tokens: u64,
    /// The most time to wait for one reply
    #[arg(long, value_name = "TIME", value_parser = duration, default_value = "10m", requires = "model")]
    reply_time: Duration,
}

impl Reader {
    /// With a model, no worker gets its key from now on.
    pub fn options(self) -> Option<model::Options> {
        let options = model::Options { model: self.model?, tokens: self.tokens, timeout: self.reply_time };
        options.withhold_keys();
        Some(options)
    }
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
    /// For `check`: a few lines for each failure, and one for all that passed
    Brief,
    /// For `diff`: annotations on the changed lines of a pull request
    Github,
    Json,
}

impl Run {
    pub fn context(&self, cancel: &Cancel) -> Context<'static> {
        Context::new(self.seed, self.jobs.map(usize::from), cancel, &crate::cli::console::tell)
    }
}

impl Sharding {
    /// `None` for a run in one part.
    pub fn request(self) -> Option<shards::Sharding> {
        let Self { shard: own, shards: count, cluster, resume: resumes } = self;
        Some(shards::Sharding { own, count, cluster, resumes }).filter(|given| *given != Default::default())
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units
        .iter()
        .find_map(|(unit, size)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size));
    let positive = seconds
        .filter(|seconds| *seconds > 0.0)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    positive.ok_or_else(|| "expected a time above zero, such as 30, 30s, 5m or 1h".into())
}

pub fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().ok().map(|number| number / whole);
    share
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "expected a share from 0 to 1, or a percentage such as 80%".into())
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
