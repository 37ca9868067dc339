//! `mumt expr`, for a person.

use super::style::{self, BAD, GOOD, NAME, QUIET, UNSURE, counted, labelled, paint, plain};
use crate::diamond::{Analysis, NodeReport, Truth};
use crate::lang::Value;

const TEXT_WIDTH: usize = 56;

/// `at x = 1, y = 2`; nothing if there are no variables.
pub(super) fn point(analysis: &Analysis) -> String {
    let values: Vec<String> =
        analysis.at.iter().map(|(name, x)| format!("{name} = {}", Value::Float(*x))).collect();
    if values.is_empty() { String::new() } else { format!("at {}", values.join(", ")) }
}

pub(super) fn true_text(node: &NodeReport) -> String {
    match node.truth {
        Truth::Known(x, _) => Value::Float(x).to_string(),
        Truth::Undefined => "undefined".into(),
        Truth::Unsettled => "unsettled".into(),
    }
}

pub(super) fn digits(node: &NodeReport) -> String {
    node.digits().map_or("?".into(), |digits| digits.to_string())
}

fn cut(text: &str, width: usize) -> String {
    style::cut(&text.split_whitespace().collect::<Vec<_>>().join(" "), width)
}

/// The verdict on each formula. One that is alone also gets its diamond.
pub fn listing(analyses: &[Analysis]) -> Vec<String> {
    let mut lines = match analyses {
        [alone] => vec![verdict(alone, diamond(alone))],
        _ => analyses.iter().map(|analysis| verdict(analysis, Vec::new())).collect(),
    };
    lines.extend(legend(analyses));
    lines
}

fn verdict(analysis: &Analysis, drawing: Vec<String>) -> String {
    let mark = if analysis.is_finding() { paint(BAD, "✗") } else { paint(GOOD, "✓") };
    let at =
        if analysis.at.is_empty() { String::new() } else { paint(QUIET, format!("    {}", point(analysis))) };
    let (root, mut below) = (analysis.root(), Vec::new());
    if !drawing.is_empty() || analysis.is_finding() {
        let error = root.ulps.map_or(String::new(), |ulps| match ulps < 1e6 {
            true => format!(", {} off", counted(ulps as u64, "ulp")),
            false => format!(", {ulps:.1e} ulps off"),
        });
        let (style, word) = if analysis.is_accurate { (GOOD, "accurate") } else { (BAD, "inaccurate") };
        let values = format!("computed {}, true {}{error}", Value::Float(root.value), true_text(root));
        below.push(labelled(style, word, values));
    }
    let mut lines = vec![format!("{mark} {}{at}", paint(NAME, cut(&analysis.text, 200)))];
    lines.extend(drawing);
    if let Some((at, cause)) = analysis.culprit {
        let (name, meaning) = cause.describe();
        below.push(labelled(BAD, name, format!("in {}: {meaning}", cut(&analysis.nodes[at].text, 120))));
    }
    for (node, breach) in analysis.nodes.iter().filter_map(|node| Some((node, node.breaches.first()?))) {
        let inputs: Vec<String> = breach.inputs.iter().map(|(name, x)| format!("{name} = {x}")).collect();
        let place = if breach.is_follow_up { "a follow-up of" } else { "in" };
        let text = format!("{} at {}, {place} {}", breach.relation, inputs.join(", "), cut(&node.text, 60));
        below.push(labelled(BAD, "breaks", text));
    }
    below.extend(analysis.notes.iter().map(|note| labelled(UNSURE, "note", note)));
    lines.extend(below.into_iter().map(|line| format!("    {line}")));
    lines.join("\n")
}

/// The splits going down, then the joins with their values.
fn diamond(analysis: &Analysis) -> Vec<String> {
    let calls: Vec<(usize, &NodeReport)> =
        analysis.nodes.iter().enumerate().filter(|(_, node)| !node.children.is_empty()).collect();
    let deepest = calls.iter().map(|(_, node)| node.level).max().unwrap_or(0);
    let on = |level: usize| calls.iter().filter(move |(_, node)| node.level == level);
    let indent = |level: usize| " ".repeat(level.min(12));
    let mut lines = vec![String::new()];
    for level in 0..=deepest {
        let parts: Vec<&str> = on(level).map(|(_, node)| node.text.as_str()).collect();
        lines.push(paint(
            QUIET,
            format!("    {}╲ L{level} {}", indent(level), cut(&parts.join("  │  "), 110)),
        ));
    }
    let width = calls
        .iter()
        .map(|(_, node)| node.text.chars().count().min(TEXT_WIDTH) + node.level.min(12))
        .max()
        .unwrap_or(0);
    lines.push(paint(
        QUIET,
        format!("    {:1$}  {2:>24}  {3:>24}  digits  groups", "", width + 6, "computed", "true"),
    ));
    for &(at, node) in (0..=deepest).rev().flat_map(on) {
        let room = width - node.level.min(12);
        let digits = digits(node);
        let (computed, text) = (Value::Float(node.value).to_string(), cut(&node.text, TEXT_WIDTH));
        let row = format!(
            "    {}╱ L{:<2} {text:room$}  {computed:>24}  {:>24}  {digits:>6}  {:>6}",
            indent(node.level),
            node.level,
            true_text(node),
            node.groups
        );
        lines.push(match analysis.culprit.filter(|(culprit, _)| *culprit == at) {
            Some((_, cause)) => paint(BAD, format!("{row}  ◀ {}", cause.describe().0)),
            None => plain(row),
        });
    }
    lines.push(String::new());
    lines
}

/// What the abbreviations in these verdicts mean.
fn legend(analyses: &[Analysis]) -> Option<String> {
    let ulp = "An ulp is the step from one float to the next.";
    match analyses {
        [_] => Some(format!("L is a part's depth in the formula. `digits` are those of 16 that are right; `groups`, the\nsets of inputs on which its function was tested. {ulp}")),
        _ => analyses.iter().any(Analysis::is_finding).then(|| ulp.into()),
    }
    .map(|text| text.lines().map(|line| format!("\n{}", paint(QUIET, line))).collect())
}

pub fn summary(analyses: &[Analysis]) -> String {
    let inaccurate = analyses.iter().filter(|analysis| !analysis.is_accurate).count();
    format!(
        "{}: {} accurate, {inaccurate} inaccurate",
        counted(analyses.len() as u64, "expression"),
        analyses.len() - inaccurate
    )
}
