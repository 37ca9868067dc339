use std::collections::HashMap;
use std::path::Path;

use super::changes::Changes;
use super::likeness::Likeness;
use super::search::Evidence;
use super::versions::BothVersions;
use crate::engine::Label;
use crate::lang::{Formula, FunctionId, Value};
use crate::spec::Spec;
use crate::target::{Cancel, FailureKind, Outcome, Scripted, Target};

const FUNCTION: FunctionId = FunctionId::at(0);
const PAIR: FunctionId = FunctionId::at(1);

/// A version that always crashes, returns this value, or raises an error of this name.
fn version(text: &str) -> Box<dyn Target> {
    let kind = if text == "crash" { FailureKind::Crashed } else { FailureKind::Raised };
    let value = Formula::new(text, &[]).and_then(|formula| formula.value(&[]));
    let outcome = value.map_or(Outcome::failed(kind, text, ""), Outcome::Value);
    Box::new(Scripted::new(move |_| outcome.clone()))
}

/// Of the new version, the old one, and the old one again.
fn both(versions: [&str; 3]) -> BothVersions {
    let text = "[functions.f]\ncommand = 'true'\ntimeout = 1e6";
    BothVersions {
        targets: versions.map(version),
        function: FUNCTION,
        declared: Spec::parse(Path::new("a.mumt.toml"), text.into()).unwrap().functions.remove(0),
        pairs: vec![PAIR],
        folders: vec![["/old".into(), "/new".into()]],
        compared: HashMap::new(),
    }
}

#[test]
fn only_a_pair_is_called_in_both_versions() {
    let mut target = both(["1", "2", "2"]);
    assert_eq!(target.call(FUNCTION, &[&[]], &Cancel::default()).unwrap(), [Outcome::Value(Value::Int(1))]);
    assert!(target.compared.is_empty());
}

#[test]
fn each_call_of_a_pair_is_one_kind_of_evidence() {
    let other_error = Likeness::OtherError(Some("unknown".into()), None);
    // The numbers of inputs that are alike, answered, unrepeatable and fatal; and the kind of difference.
    let cases = [
        (["1", "1", "1"], Label::Pass, [1, 1, 0, 0], None),
        (["'/new/a'", "'/old/a'", "'/old/a'"], Label::Pass, [1, 1, 0, 0], None),
        (["KeyError", "KeyError", "KeyError"], Label::Pass, [1, 0, 0, 0], None),
        (["1.0000001", "1.0", "1.0"], Label::Violation, [0; 4], Some(Likeness::Alike)),
        (["2", "1", "1"], Label::Violation, [0; 4], Some(Likeness::OtherResult)),
        // An error of the user's may have any name.
        (["unknown", "1", "1"], Label::Violation, [0; 4], Some(other_error)),
        (["3", "1", "2"], Label::Pass, [0, 0, 1, 0], None),
        (["2", "1", "crash"], Label::Pass, [0, 0, 1, 0], None),
        (["crash", "1", "1"], Label::Error, [0, 0, 0, 1], Some(Likeness::OneSurvives)),
        (["1", "crash", "crash"], Label::Error, [0, 0, 0, 1], Some(Likeness::OneSurvives)),
        (["crash", "crash", "crash"], Label::Error, [0, 0, 0, 1], None),
    ];
    for (versions, label, counts, difference) in cases {
        let (mut target, mut evidence, row) = (both(versions), Evidence::default(), vec![Value::Int(0)]);
        let outcome = target.call(PAIR, &[&row], &Cancel::default()).unwrap().remove(0);
        evidence.note(row.clone(), &outcome, target.compared.remove(&row), label);
        let found = [evidence.alike.len(), evidence.answered, evidence.unrepeatable, evidence.fatal.len()];
        assert_eq!((found, evidence.differing.get(&row)), (counts, difference.as_ref()), "{versions:?}");
    }
}

#[test]
fn a_change_has_its_statements_and_affects_what_leads_to_it() {
    let old = "K = 1\ndef g(x):\n    y = x + K\n    return y\ndef f(x):\n    return g(x)\ndef h(x):\n    return x\n";
    // An edit; the changed lines; and the names affected, the nearest first.
    let cases: [([&str; 2], &[usize], &str); 5] = [
        (["x + K", "x - K"], &[3], "g f"),
        (["K = 1", "K = 2"], &[], "K g f"),
        (["    y = x + K\n", ""], &[3], "g f"),
        (["return x\n", "return -x\n"], &[8], "h"),
        (["def h(x):\n", "def h(x):  # The same.\n    'Docs.'\n"], &[], ""),
    ];
    let folder = tempfile::tempdir().unwrap();
    let paths = ["new.py", "old.py"].map(|name| folder.path().join(name));
    std::fs::write(&paths[1], old).unwrap();
    for ([before, after], lines, affected) in cases {
        std::fs::write(&paths[0], old.replace(before, after)).unwrap();
        let changes = Changes::between(&[paths.clone().into()]);
        assert_eq!(Vec::from_iter(changes.changed.values().flat_map(|change| change.lines.clone())), lines);
        let names =
            Vec::from_iter(changes.affected().into_keys().map(|id| changes.definition(id).name.clone()));
        assert_eq!(names.join(" "), affected, "{before} -> {after}");
    }
}
