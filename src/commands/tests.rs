//! Commands as a front sees them: with no terminal, and closures for the code.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::check::{CheckRun, Request};
use super::{Context, Effort, Event, Refusal, check};
use crate::check::{Memory, Settings};
use crate::engine::Status;
use crate::spec::Spec;
use crate::target::{Cancel, Closure};

const RELATIONS: &str = "[relations]\ngrows = 'f(n + 1) > f(n)'\nshrinks = 'f(n + 1) < f(n)'";

fn spec(name: &str, relations: &str) -> Spec {
    let source = format!("[functions.f]\nparams = ['n: int(0, 99)']\n{relations}");
    Spec::parse_with(name.as_ref(), source, ["f".to_string()].into()).ok().unwrap()
}

/// Checks the identity function, and gives the events in words.
fn checked(specs: &[Spec], request: Request, cancel: &Cancel) -> (Result<CheckRun, Refusal>, Vec<String>) {
    let events = RefCell::new(Vec::new());
    let sink = |event: Event<'_>| {
        events.borrow_mut().extend(match event {
            Event::StepBegun { name, total, .. } => Some(format!("{name} {total:?}")),
            Event::StepEnded => Some("ended".into()),
            Event::SpecBegun { chosen, count, .. } => Some(format!("{} of {count}", chosen.spec.name())),
            Event::Checked(_, report) => Some(report.status.name().into()),
            Event::SpecChecked(_, reports) => Some(format!("{} checked", reports.len())),
            other => other.notice(),
        });
    };
    let identity: Closure = Arc::new(|args| Ok(args[0].clone()));
    let mut context = Context::new(Some(7), Some(1), cancel, &sink);
    context.closures = Arc::new(HashMap::from([("f".into(), identity)]));
    let settings = Settings { explains: false, memory: Memory::Ignore, ..Settings::default() };
    let request = Request { effort: Effort { groups: Some(20), time: None }, settings, ..request };
    (check::run(specs, &request, &context), events.take())
}

fn refusal(specs: &[Spec], request: Request) -> String {
    let Refusal(errors) = checked(specs, request, &Cancel::default()).0.err().unwrap();
    errors[0].diagnostics[0].message.clone()
}

#[test]
fn a_check_tells_of_each_step_and_verdict_as_it_comes() {
    let specs = [spec("a.mumt.toml", RELATIONS), spec("empty.mumt.toml", "")];
    let (run, events) = checked(&specs, Request::default(), &Cancel::default());
    let expected = [
        "warning: empty.mumt.toml has no relations to check",
        "loading None",
        "ended",
        "a of 1",
        "grows Some(20)",
        "ended",
        "holds",
        "shrinks Some(20)",
        "ended",
        "violated",
        "2 checked",
    ];
    assert_eq!(events, expected);
    let run = run.ok().unwrap();
    assert_eq!((run.seed, run.interrupted, run.has_finding()), (7, false, true));
}

#[test]
fn only_the_named_relations_are_checked() {
    let request = Request { only: vec!["grows".into()], ..Request::default() };
    let run = checked(&[spec("a.mumt.toml", RELATIONS)], request, &Cancel::default()).0.ok().unwrap();
    assert_eq!(Vec::from_iter(run.relations().map(|report| &report.name)), ["grows"]);
    assert!(!run.has_finding());
}

#[test]
fn a_cancelled_check_is_interrupted_and_no_pass() {
    let cancel = Cancel::default();
    cancel.request();
    let run = checked(&[spec("a.mumt.toml", RELATIONS)], Request::default(), &cancel).0.ok().unwrap();
    assert_eq!(Vec::from_iter(run.relations().map(|report| report.status)), [Status::Untested; 2]);
    assert!(run.interrupted && run.has_finding());
}

#[test]
fn a_request_that_does_not_fit_the_spec_is_refused() {
    let specs = [spec("a.mumt.toml", RELATIONS)];
    let request = |only: &str, input: Option<&str>| Request {
        only: vec![only.into()],
        input: input.map(String::from),
        ..Request::default()
    };
    assert_eq!(refusal(&specs, request("grows, wanes", None)), "there is no relation `wanes`");
    assert_eq!(refusal(&specs, request("grows,shrinks", Some("{}"))), "`--input` is for one relation");
    assert_eq!(
        refusal(&specs, request("grows", Some(r#"{"n": 100}"#))),
        "`--input` does not fit `grows`: a value is outside its domain"
    );
    assert_eq!(
        refusal(&[spec("b.mumt.toml", "")], Request::default()),
        "b.mumt.toml has no relations to check"
    );
}
