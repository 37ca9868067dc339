//! Domains as a product: what is drawn is a member, special values come often, and simplifying stays inside.

use std::sync::Arc;

use proptest::prelude::*;

use super::simplify::simplicity;
use super::{Dice, Domain, Drawer, Hints, Template};
use crate::lang::resolve::Scope;
use crate::lang::tests::{any_value, evaluate, seeded};
use crate::lang::{Value, parse};

fn domain(text: &str) -> Arc<Domain> {
    Template::compile(&parse(text).unwrap(), Scope::default()).unwrap().build(&[]).unwrap().into_owned()
}

fn draws(domain: &Domain, source: &str, attempts: std::ops::Range<u64>) -> Vec<Value> {
    let mut hints = Hints::default();
    hints.read_source(source);
    let mut drawer = Drawer::new(&hints);
    let draw = |attempt| {
        drawer.begin(Dice::new(7, attempt));
        drawer.draw(domain).unwrap()
    };
    attempts.map(draw).collect()
}

fn any_domain() -> impl Strategy<Value = String> {
    let finite = || prop_oneof![-100.0..100.0, prop::num::f64::NORMAL, Just(0.0)];
    let leaf = prop_oneof![
        (any::<i64>(), any::<i64>()).prop_map(|(a, b)| format!("int({}, {})", a.min(b), a.max(b))),
        (-20..20, 0..20).prop_map(|(lo, room)| format!("int({lo}, {lo} + {room})")),
        (finite(), finite(), "|, places=[0-3]").prop_map(|(a, b, places): (f64, f64, _)| format!(
            "float({:?}, {:?}{places})",
            a.min(b),
            a.max(b)
        )),
        "int\\(-10 \\*\\* 30, 2 \\*\\* 200\\)|float\\(-inf, inf\\)|bool\\(\\)|one_of\\(1, 'a', None\\)",
        "near\\(('1\\.2\\.3-rc\\.1'|'#ff8800', 'P3DT4H'|\\[1, 2\\.5\\], \\[\\]|\\{'a': \\['x y', 3\\]\\}|b'ab', 7)\\)",
        "text\\([0-3], [3-9](, alphabet='xyé')?\\)|bytes\\([0-2], 5\\)",
        "decimal\\(-1e(3|30), 2\\.5, [0-3]\\)|date\\('1999-12-30', '(2000|2400)-03-01'\\)|array\\(int\\(0, 9\\), \\[\\[1, 3\\], 2\\], 'uint8'\\)",
        "datetime\\('1999-12-30T12:00', '(2000|2040)-03-26T02:30'(, zones=\\['Europe/Paris', 'UTC'\\])?(, places=[036])?\\)",
        "duration\\((-1e6|0|0\\.25), (0\\.5|1e9)(, places=[036])?\\)|json\\(\\)",
        Just(r"regex('(ab|\d{2,3})+-[^a]?\w*')".to_string()),
        Just(r"regex('(?=.*[A-Z])(?=.*\d)(?!-)[\w-]{6,40}')".to_string()),
    ];
    leaf.prop_recursive(2, 8, 2, |inner| {
        (0..10, inner.clone(), inner).prop_map(|(form, a, b)| match form {
            0 => format!("list({a}, 1, 4)"),
            1 => format!("tuple({a}, {b})"),
            2 => format!("record(p={a}, q={b})"),
            3 => format!("dict(text(1, 3), {a}, 1, 3)"),
            4 => format!("options(p={a}, q={b})"),
            5 => format!("frame(record(p={a}, q={b}), 1, 3)"),
            6 => format!("list(either({a}, int(0, 9)), 1, 3, unique=True)"),
            7 => format!("calls(put=[{a}, {b}], get=[{a}], clear=[], max=4)"),
            8 => format!("tuple({a}, list(int(-5, 9), 2, 4, unique=True, sorted=True))"),
            _ => format!("optional({a})"),
        })
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn drawn_and_simplified_values_are_members(text in any_domain(), first in 0..1000u64) {
        let domain = domain(&text);
        let drawn = draws(&domain, "x = 5000; y = 'word'", first..first + 30);
        let simpler = domain.simpler(&drawn[0]).take(100).chain([domain.simplest()]);
        for value in drawn.iter().cloned().chain(simpler) {
            let mut admitted = value.clone();
            prop_assert!(domain.admit(&mut admitted), "{value}");
            prop_assert_eq!(admitted, value);
        }
    }

    #[test]
    fn narrowing_keeps_what_was_seen_and_adds_nothing(text in any_domain()) {
        let domain = domain(&text);
        let seen = draws(&domain, "", 0..5);
        let narrowed = domain.narrowed(&seen.iter().collect::<Vec<_>>());
        prop_assert!(seen.iter().all(|value| narrowed.contains(value)));
        prop_assert!(draws(&narrowed, "", 0..30).iter().all(|value| domain.contains(value)));
    }

    #[test]
    fn anything_can_be_fitted(text in any_domain(), value in any_value()) {
        let domain = domain(&text);
        prop_assert!(domain.contains(&domain.fit(value)));
    }

    #[test]
    fn no_two_values_are_each_simpler_than_the_other(a in any_value(), b in any_value()) {
        let (a, b) = ([a], [b]);
 prop_assert_eq!(simplicity(&a, &b), simplicity(&b, &a).reverse());
    }
}

#[test]
fn special_values_come_within_a_few_thousand_draws() {
    let source = "# not 777\nif amount > 5_000 or code == 'EUR': pass";
    for (text, wanted) in [
        ("int(0, 50000)", "[0, 1, 3, 4999, 5000, 5001, 49999, 50000]"),
        ("float(-1000, 1000)", "[0.0, 1.0, -1000.0, 999.9999999999999, 0.5, 100.0]"),
        ("float(0, 50000, places=2)", "[4999.0, 4999.99, 5000.0, 5000.01]"),
        ("text(0, 10)", "['', 'EUR']"),
        ("int(0, 2 ** 64)", "[2 ** 64, 2 ** 64 - 1, 5000]"),
    ] {
        let drawn = draws(&domain(text), source, 0..4000);
        for value in evaluate(wanted).unwrap().as_list().unwrap() {
            assert!(drawn.contains(value), "{text} never gave {value}");
        }
    }
}

#[test]
fn every_magnitude_and_every_part_of_the_range_is_drawn() {
    let drawn: Vec<f64> =
        draws(&domain("float(1e-6, 1e6)"), "", 0..2000).iter().filter_map(Value::as_f64).collect();
    for power in -6..6 {
        assert!(drawn.iter().filter(|x| x.log10().floor() as i32 == power).count() > 5, "1e{power}");
    }
    assert!(drawn.iter().filter(|x| (4e5..5e5).contains(*x)).count() > 50);
}

#[test]
fn whole_floats_are_ints_and_fractions_are_not() {
    let mut value = evaluate("[2.0, 3]").unwrap();
    assert!(domain("tuple(int(0, 5), float(0, 5))").admit(&mut value));
    assert_eq!(format!("{value:#}"), "[2, 3.0]");
    assert!(!domain("int(0, 5)").contains(&Value::Float(2.5)));
    assert!(!domain("float(0, 5)").contains(&Value::Float(f64::NAN)));
}
