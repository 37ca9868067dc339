mod typescript;

use std::path::Path;

use serde_json::{Value as Json, json};

use super::loading::Module;
use super::{Draft, classes};
use crate::languages;
use crate::spec::Runtime;

fn draft_of_all(listings: &[(&str, Json)]) -> Draft {
    let module = |(container, functions): &(&str, Json)| Module {
        is_whole: true,
        keys: Default::default(),
        project: None,
        lenders: Vec::new(),
        language: languages::of(Runtime::Python).unwrap(),
        container: container.to_string(),
        listing: serde_json::from_value(json!({"functions": functions})).unwrap(),
    };
    classes::draft(&listings.iter().map(module).collect::<Vec<_>>(), Path::new("x.mumt.toml"), false)
}

fn draft(functions: Json) -> Draft {
    draft_of_all(&[("m", functions)])
}

fn object(class: &str) -> Json {
    json!({"kind": "object", "name": class})
}

/// Its parameters are of these classes.
fn function(name: &str, role: &str, class: &str, needs: &[&str]) -> Json {
    let param = |(at, class): (usize, &&str)| json!({"name": format!("p{at}"), "type": object(class)});
    let params: Vec<Json> = needs.iter().enumerate().map(param).collect();
    json!({"name": name, "role": role, "class": Some(class).filter(|name| !name.is_empty()), "params": params})
}

fn helper(class: &str) -> Json {
    json!({"name": class, "role": "constructor", "class": class, "is_helper": true, "container": "base", "params": []})
}

fn names(draft: &Draft) -> Vec<&str> {
    draft.functions.iter().map(|function| function.name.as_str()).collect()
}

fn domains(draft: &Draft) -> Vec<String> {
    draft.domains.iter().map(|domain| format!("{} = {}", domain.name, domain.text())).collect()
}

fn shapes() -> Draft {
    draft(json!([
        function("Line", "constructor", "Line", &["Point", "Point"]),
        function("Line.length", "method", "Line", &["Line"]),
        function("Point", "constructor", "Point", &[]),
        function("Point.origin", "factory", "Point", &[]),
        function("Point.middle", "factory", "Point", &["Line"]),
        function("Point.norm", "property", "Point", &["Point"]),
    ]))
}

#[test]
fn a_factory_that_needs_its_own_class_is_a_function_but_no_maker() {
    let draft = shapes();
    assert_eq!(
        domains(&draft),
        ["line = result_of(Line)", "point = either(result_of(Point), result_of(Point_origin))"]
    );
    assert_eq!(names(&draft), ["Line", "Line_length", "Point", "Point_origin", "Point_middle", "Point_norm"]);
    let text = draft.to_toml();
    assert!(text.contains("[domains]\nline = \"result_of(Line)\"\n"), "{text}");
    assert!(text.contains("[functions.Point]\npython = \"m:Point\"\nparams = []\n"), "{text}");
    assert!(text.contains("python = \"m:Line.length\"\nparams = [\n  \"p0: line\",\n]"), "{text}");
}

#[test]
fn classes_that_only_need_each_other_are_skipped_with_their_methods() {
    let draft = draft(json!([
        function("Hen", "constructor", "Hen", &["Egg"]),
        function("Egg", "constructor", "Egg", &["Hen"]),
        function("Egg.crack", "method", "Egg", &["Egg"]),
    ]));
    assert!(draft.functions.is_empty() && draft.domains.is_empty());
    assert_eq!(draft.skipped[2], ("Egg.crack".into(), "no `Egg` can be made for it".into()));
}

#[test]
fn a_factory_with_no_parameters_is_a_last_resort() {
    let (now, at) =
        (function("Clock.now", "factory", "Clock", &[]), function("Clock.at", "factory", "Clock", &["Tick"]));
    let draft = draft(json!([now, at, helper("Tick")]));
    assert_eq!(domains(&draft), ["clock = result_of(Clock_at)", "tick = result_of(Tick)"]);
    assert_eq!(draft.skipped, [("Clock.now".into(), "it has no parameters".into())]);
}

#[test]
fn helpers_and_bare_constructors_are_kept_only_if_used() {
    let idle = function("Idle", "constructor", "Idle", &[]);
    let draft =
        draft(json!([function("f", "function", "", &["Date"]), helper("Date"), helper("Spare"), idle]));
    assert_eq!(names(&draft), ["f", "Date"]);
    assert_eq!(domains(&draft), ["date_object = result_of(Date)"]);
    assert_eq!(draft.skipped, [("Idle".into(), "it has no parameters".into())]);
    assert!(draft.to_toml().contains("\"base:Date\""));
}

#[test]
fn two_targets_share_a_class_only_if_it_is_in_one_place() {
    let user = |name| function(name, "function", "", &["HTTPBox"]);
    let own = function("HTTPBox", "constructor", "HTTPBox", &[]);
    let draft = draft_of_all(&[
        ("a", json!([user("f"), helper("HTTPBox")])),
        ("b", json!([user("g"), helper("HTTPBox")])),
        ("c", json!([user("h"), own])),
    ]);
    assert_eq!(domains(&draft), ["http_box = result_of(HTTPBox)", "http_box_object = result_of(HTTPBox_2)"]);
}

#[test]
fn chosen_functions_keep_their_makers() {
    let mut draft = shapes();
    draft.keep_only(&["Line_length".into()]);
    assert_eq!(names(&draft), ["Line", "Line_length", "Point", "Point_origin"]);
}

#[test]
fn removing_the_last_maker_removes_what_needed_it() {
    let mut draft = shapes();
    draft.remove(&["Point".into()]);
    assert_eq!(domains(&draft), ["line = result_of(Line)", "point = result_of(Point_origin)"]);
    draft.remove(&["Line".into()]);
    assert_eq!(names(&draft), ["Point_origin", "Point_norm"]);
    assert_eq!(draft.skipped[0], ("Line.length".into(), "every maker of `line` is left out".into()));
}

#[test]
fn each_kind_has_a_domain_and_makeshifts_give_way_to_defaults() {
    let of = |kind: &str| json!({"kind": kind});
    let options = json!({"kind": "options", "names": ["deep", "hook"], "of": [of("bool"), of("callback")]});
    for (kind, domain, is_kept_if_optional) in [
        (of("json"), "json()", true),
        (of("map"), "dict(text(1, 8), json(), 0, 12)", true),
        (json!({"kind": "map", "of": [of("text"), of("bool")]}), "dict(text(0, 12), bool(), 0, 12)", true),
        (of("datetime"), r#"datetime("1990-01-01", "2040-12-31")"#, true),
        (of("duration"), "duration(0, 31536000)", true),
        (options, "options(deep=bool())", true),
        (json!({"kind": "frame", "names": ["p"]}), "frame(record(p=float(0, 1)), 1, 12)", true),
        (of("frame"), "frame(record(a=float(-1000, 1000), b=float(-1000, 1000)), 1, 12)", false),
        (of("callback"), r#"one_of(callback("identity"), callback("negate"))"#, false),
        (json!({"kind": "optional", "of": [object("Gone")]}), "one_of(None)", false),
    ] {
        let params = json!([{"name": "a", "type": kind}, {"name": "b", "type": kind, "optional": true}]);
        let function = draft(json!([{"name": "f", "params": params}])).functions.remove(0);
        assert_eq!(function.params[0].domain.to_string(), domain);
        assert_eq!(function.left_out.is_empty(), is_kept_if_optional, "{domain}");
    }
}
