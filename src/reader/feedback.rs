//! A failure as a model is shown it.

use super::prompts::clipped;
use super::subject::Subject;
use crate::explain::Counterexample;
use crate::lang::Value;
use crate::spec::Spec;

const WIDTH: usize = 220;
const FIRST_CALLS: usize = 3;

pub const WITHHELD: &str = "its values were not sent to the model, since they hold a secret or name a file";

/// Confined code may read, so a reply could have the code's own functions fetch any file.
pub fn names_a_file(values: &[Value], spec: &Spec) -> bool {
    let is_file = |text: &str| {
        let home = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        home.unwrap_or_else(|| spec.folder().join(text.trim_start_matches("file://"))).is_file()
    };
    Value::leaves(values)
        .into_iter()
        .any(|leaf| matches!(leaf, Value::Text(_) | Value::Bytes(_)) && is_file(&leaf.to_plain_text()))
}

/// `None` if it must not be sent.
pub fn shown(
    example: &Counterexample,
    message: Option<&str>,
    subject: &Subject,
    spec: &Spec,
) -> Option<String> {
    let whole = |result: &Result<Value, String>| result.as_ref().map_or_else(String::clone, Value::to_string);
    let mut calls = example.calls.iter();
    if calls.any(|call| names_a_file(&call.args, spec) || subject.privacy.has_secret(&whole(&call.result))) {
        return None;
    }
    // Settings are hidden first, since a value that is cut short would no longer be known.
    let brief = |text: String| clipped(&subject.privacy.hide(&text), WIDTH);
    let assignment =
        |(name, value): &(String, Value)| format!("{} = {}", clipped(name, WIDTH), brief(value.to_string()));
    let mut lines =
        vec![Vec::from_iter(example.vars.iter().chain(&example.items).map(assignment)).join(", ")];
    for call in example.telling_calls(FIRST_CALLS) {
        let verb = if call.result.is_ok() { "=" } else { "raised" };
        lines.push(format!("{} {verb} {}", brief(call.text(4 * WIDTH)), brief(whole(&call.result))));
    }
    lines.extend(example.sides.iter().map(assignment));
    lines.extend(
        example
            .compared
            .as_ref()
            .filter(|_| example.equality.is_some())
            .and_then(|[(_, left), (_, right)]| late_difference(left, right))
            .map(brief),
    );
    let has_raised = example.calls.iter().any(|call| call.result.is_err());
    lines.extend(message.filter(|_| !has_raised).map(|message| brief(message.into())));
    Some(
        Vec::from_iter(lines.iter().filter(|line| !line.is_empty()).map(|line| format!("   {line}")))
            .join("\n"),
    )
}

/// Where two sides part, if that is past what is shown of them.
fn late_difference(left: &Value, right: &Value) -> Option<String> {
    let [left, right] = [left, right].map(Value::to_string);
    let at = left.bytes().zip(right.bytes()).take_while(|(own, other)| own == other).count();
    let [left, right] =
        [&left, &right].map(|text| clipped(&text[text.floor_char_boundary(at.saturating_sub(30))..], 80));
    (at > WIDTH - 20).then(|| format!("they part at ...{left} against ...{right}"))
}
