//! The worker protocol, against the real workers.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::wire::Frame;
use super::{Cancel, Lab};
use crate::lang::tests::{any_value, seeded};
use crate::lang::{FunctionId, Value, compare};
use crate::spec::Spec;

/// Runs batches through a function that returns its last argument.
fn echoes(location: &str, file: &str, source: &str, same: fn(&Value, &Value) -> bool) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), source).unwrap();
    let spec =
        Spec::parse(&folder.path().join("echo.mumt.toml"), format!("[functions.echo]\n{location}")).unwrap();
    let lab = RefCell::new(Lab::new(&spec, Cancel::default()));
    let batch = |values: BoxedStrategy<Value>| prop::collection::vec(values, 1..40);
    let floats = prop::num::f64::ANY.prop_map(Value::Float).boxed();
    let ints = prop_oneof![any::<i32>().prop_map(i64::from), -(1i64 << 53) + 1..1 << 53]
        .prop_map(Value::Int)
        .boxed();
    let batches = prop_oneof![batch(floats), batch(ints), batch(any_value().boxed())];
    let result = TestRunner::new(seeded(150)).run(&(batches, 0..5usize), |(values, others)| {
        let rows: Vec<Vec<Value>> =
            values.iter().map(|it| [vec![Value::Int(1); others], vec![it.clone()]].concat()).collect();
        let outcomes = lab
            .borrow_mut()
            .call(FunctionId::at(0), &rows.iter().map(Vec::as_slice).collect::<Vec<_>>())
            .unwrap();
        prop_assert_eq!(outcomes.len(), values.len());
        for (outcome, sent) in outcomes.iter().zip(&values) {
            prop_assert!(outcome.value().is_some_and(|back| same(back, sent)), "{outcome:?} for {sent:?}");
        }
        Ok(())
    });
    result.unwrap();
}

#[test]
fn values_cross_to_python_and_back_bit_for_bit() {
    echoes("python = 'echo.py:echo'", "echo.py", "def echo(*args): return args[-1]", |a, b| a == b);
}

#[test]
fn values_cross_to_node_and_back_with_only_whole_floats_becoming_ints() {
    let same = |a: &Value, b: &Value| {
        compare::alike(a, b, &mut |x, y| {
            x == y || (!x.is_float() && x.as_f64().map(f64::to_bits) == y.as_f64().map(f64::to_bits))
        })
    };
    echoes("node = 'echo.js:echo'", "echo.js", "exports.echo = (...args) => args.at(-1);", same);
}

#[test]
fn values_cross_to_java_and_back_bit_for_bit() {
    let methods = (0..5).map(|others| {
        format!(
            "static Object echo({} Object it) {{ return it; }}",
            (0..others).map(|at| format!("long n{at},")).collect::<String>()
        )
    });
    echoes(
        "java = 'Echo.java:echo'",
        "Echo.java",
        &format!("class Echo {{ {} }}", methods.collect::<String>()),
        |a, b| a == b,
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_packed_value_reads_back_and_a_cut_one_does_not(value in any_value()) {
        let mut bytes = Vec::new();
        super::packed::write(&value, &mut bytes);
        prop_assert_eq!(super::packed::read(&mut &bytes[..], 0), Some(value));
        prop_assert_eq!(super::packed::read(&mut &bytes[..bytes.len() - 1], 0), None);
    }

    #[test]
    fn frames_survive_any_split_of_the_stream(payloads in any::<Vec<Vec<u8>>>(), size in 1..50usize) {
        let frames: Vec<Frame> = payloads.into_iter().map(|payload| Frame { kind: b'J', payload }).collect();
        let (mut stream, mut buffer, mut read) = (Vec::new(), Vec::new(), Vec::new());
        frames.iter().for_each(|frame| frame.write_to(&mut stream));
        for piece in stream.chunks(size) {
            buffer.extend(piece);
            read.extend(std::iter::from_fn(|| Frame::take_from(&mut buffer).unwrap()));
        }
        prop_assert_eq!(read, frames);
    }

    #[test]
    fn a_reply_of_noise_is_an_error_or_has_the_right_length(kind in any::<u8>(), payload in any::<Vec<u8>>()) {
        let outcomes = super::wire::outcomes(&Frame { kind, payload }, 3);
        prop_assert_eq!(outcomes.map_or(3, |outcomes| outcomes.len()), 3);
    }
}
