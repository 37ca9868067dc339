//! The doubling relation on a Rust closure, beside proptest. Prints both rates, for `throughput.py`.

use std::time::Instant;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

const GROUPS: u32 = 1_000_000;

fn area(a: f64, b: f64, c: f64) -> f64 {
    let p = (a + b + c) / 2.0;
    (p * (p - a) * (p - b) * (p - c)).sqrt()
}

fn rate(run: impl Fn()) -> f64 {
    let seconds = (0..3)
        .map(|_| Some(Instant::now()).inspect(|_| run()).map_or(0.0, |start| start.elapsed().as_secs_f64()));
    f64::from(GROUPS) / seconds.fold(f64::INFINITY, f64::min)
}

fn with_mumt() {
    mumt::Test::new()
        .function("area", &["a: float(0.1, 100)", "b: float(0.1, 100)", "c: float(0.1, 100)"], area)
        .requires("a + b > c and b + c > a and a + c > b")
        .relation("double", "area(2 * a, 2 * b, 2 * c) ~= 4 * area(a, b, c)")
        .groups(GROUPS.into())
        .seed(1)
        .assert();
}

/// Draws sides up to `largest`. At 50 it knows in advance that no double will be too large.
fn with_proptest(largest: f64) {
    let config = Config {
        cases: GROUPS,
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..Config::default()
    };
    let doubling = |(a, b, c): (f64, f64, f64)| {
        prop_assume!(a + b > c && b + c > a && a + c > b && a.max(b).max(c) <= 50.0);
        let (larger, scaled) = (area(2.0 * a, 2.0 * b, 2.0 * c), 4.0 * area(a, b, c));
        prop_assert!((larger - scaled).abs() <= 1e-9 * larger.max(scaled));
        Ok(())
    };
    TestRunner::new(config)
        .run(&(0.1..largest, 0.1..largest, 0.1..largest), doubling)
        .expect("the relation holds");
}

fn main() {
    println!("{} {} {}", rate(with_mumt), rate(|| with_proptest(100.0)), rate(|| with_proptest(50.0)));
}
