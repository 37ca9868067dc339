//! The binary, run on temporary projects. Needs `python3` and `node`, and no packages.

mod bad_specs;
mod bad_targets;
mod c;
mod catalog;
mod commands;
mod descriptions;
mod discovery;
mod docs;
mod exact;
mod explaining;
mod expr;
mod fitting_in;
mod generation;
mod init;
mod java;
mod models;
mod output;
mod pages;
mod papers;
mod rest;
mod rounding;
mod saved_failures;
mod score;
mod seeds;
mod service_care;
mod service_lists;
mod shards;
mod shrinking;
mod soap;
#[path = "../support/mod.rs"]
mod support;
mod suspects;
mod values;
mod verdicts;
