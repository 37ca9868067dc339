//! `mumt expr`: the diamond, with a formula's splits going down and its joins coming back together.

use maud::{Markup, html};

use super::{ROOM_FOR_DETAILS, ROOM_FOR_LIST, Tone, badge, cut, index, listed, tally, wide, within};
use crate::diamond::{Analysis, NodeReport};
use crate::lang::Value;
use crate::report::diamond::{digits, point, true_text};
use crate::sorting::Sorting;

/// Of one drawing, and of one table.
const MOST_NODES: usize = 60;
const COLUMN: f64 = 148.0;
const ROW: f64 = 62.0;
const BOX: (f64, f64) = (136.0, 40.0);

/// A node, with its column, its depth and the place of its parent among the others.
struct Placed {
    node: usize,
    column: f64,
    depth: usize,
    parent: Option<usize>,
}

fn verdict(analysis: &Analysis) -> (Tone, &'static str) {
    match (analysis.is_accurate, analysis.is_finding()) {
        (false, _) => (Tone::Bad, "inaccurate"),
        (true, true) => (Tone::Bad, "defect"),
        (true, false) => (Tone::Good, "accurate"),
    }
}

pub fn run(analyses: &[Analysis], notes: &[String]) -> Markup {
    let mut sorted: Vec<&Analysis> = analyses.iter().collect();
    sorted.order_by_key(|analysis| !analysis.is_finding());
    let count = |(tone, word): (Tone, &str)| {
        (tone, analyses.iter().filter(|analysis| verdict(analysis).1 == word).count(), word.to_string())
    };
    let anchor = |at: usize| format!("expression-{}", at + 1);
    let (cards, drawn) = within(
        ROOM_FOR_DETAILS,
        sorted.iter().enumerate().map(|(at, analysis)| html! { div id=(anchor(at)) { (card(analysis)) } }),
    );
    let label =
        |analysis: &Analysis| html! { (verdict(analysis).0.mark()) " " code { (cut(&analysis.text, 40)) } };
    let [rows, rest] = listed(2 * ROOM_FOR_LIST, &sorted[drawn..], |analysis| {
        html! {
            tr {
                td { (badge(verdict(analysis).0, verdict(analysis).1)) }
                td { code { (cut(&analysis.text, 160)) } br; span.quiet { (cut(&point(analysis), 100)) } }
                td {
                    @if let Some((at, cause)) = analysis.culprit {
                        (cause.describe().0) " in " code { (cut(&analysis.nodes[at].text, 80)) }
                    }
                }
            }
        }
    });
    html! {
        (tally([(Tone::Bad, "inaccurate"), (Tone::Bad, "defect"), (Tone::Good, "accurate")].map(count)))
        @for note in notes.iter().take(50) { p.notice { (cut(note, 500)) } }
        (index(sorted[..drawn].iter().enumerate().map(|(at, analysis)| (anchor(at), label(analysis)))))
        h2 { "Expressions" }
        (cards)
        @if drawn < sorted.len() { (wide("More expressions", html! { table.card { tbody { (rows) } } })) (rest) }
    }
}

fn card(analysis: &Analysis) -> Markup {
    let ((tone, word), root) = (verdict(analysis), analysis.root());
    let breaches = analysis.nodes.iter().filter_map(|node| Some((node, node.breaches.first()?)));
    let calls = analysis.nodes.iter().enumerate().filter(|(_, node)| !node.children.is_empty());
    html! {
        article.card.finding.(tone.class()) {
            header {
                h3 { (badge(tone, word)) " " code { (cut(&analysis.text, 500)) } }
                span.quiet { (cut(&point(analysis), 300)) }
            }
            p { "Computed " code { (Value::Float(root.value)) } ", true " code { (true_text(root)) } "." }
            @if let Some((at, cause)) = analysis.culprit {
                p.notice {
                    b { (cause.describe().0) }
                    " in " code { (cut(&analysis.nodes[at].text, 300)) } ": " (cause.describe().1) "."
                }
            }
            @for (node, breach) in breaches.take(10) {
                p.notice {
                    code { (cut(&node.text, 100)) } " breaks " code { (breach.relation) }
                    " at " @for (name, x) in &breach.inputs { code { (name) " = " (x) } " " }
                }
            }
            @for note in &analysis.notes { p.notice { (cut(note, 500)) } }
            (drawing(analysis))
            (wide("Nodes", html! {
                table {
                    thead {
                        tr {
                            th { "Node" } th.number { "Computed" } th.number { "True" } th.number { "Digits right" }
                        }
                    }
                    tbody {
                        @for (at, node) in calls.rev().take(MOST_NODES).collect::<Vec<_>>().into_iter().rev() {
                            tr {
                                td {
                                    code { (cut(&node.text, 70)) }
                                    @if analysis.culprit.is_some_and(|(culprit, _)| culprit == at) {
                                        " " (badge(Tone::Bad, "culprit"))
                                    }
                                }
                                td.number { (Value::Float(node.value)) }
                                td.number { (true_text(node)) }
                                td.number { (digits(node)) }
                            }
                        }
                    }
                }
            }))
        }
    }
}

/// Places `node` and what is below it. Past the limit, only the way to the culprit is opened.
fn place(
    analysis: &Analysis,
    (node, depth, parent): (usize, usize, Option<usize>),
    placed: &mut Vec<Placed>,
    columns: &mut f64,
) {
    let (own, first) = (placed.len(), *columns);
    placed.push(Placed { node, column: first, depth, parent });
    let has_culprit =
        analysis.culprit.is_some_and(|(at, _)| analysis.nodes[node].text.contains(&analysis.nodes[at].text));
    let children = &analysis.nodes[node].children;
    if children.is_empty() || placed.len() >= if has_culprit { 2 * MOST_NODES } else { MOST_NODES / 2 } {
        *columns += 1.0;
        return;
    }
    children
        .iter()
        .take(MOST_NODES)
        .for_each(|&child| place(analysis, (child, depth + 1, Some(own)), placed, columns));
    placed[own].column = (first + *columns - 1.0) / 2.0;
}

/// The two lines in a node's box.
fn captions(node: &NodeReport, cause: Option<&str>, (is_join, is_leaf): (bool, bool)) -> (String, String) {
    let is_modest = (1e-4..1e7).contains(&node.value.abs()) || node.value == 0.0;
    let value = if is_modest {
        cut(&Value::Float(node.value).to_string(), 17)
    } else {
        format!("{:.6e}", node.value)
    };
    let text = cut(&node.text, 17);
    match (is_join, cause) {
        (true, Some(cause)) => (value, format!("✗ {cause}")),
        (true, None) => (
            value,
            format!("{} digit{} right", digits(node), if node.digits() == Some(1) { "" } else { "s" }),
        ),
        (false, Some(_)) => (text, "✗ culprit".into()),
        (false, None) if is_leaf => (text, if value == node.text { "constant".into() } else { value }),
        (false, None) => (text, format!("level {}", node.level)),
    }
}

fn drawing(analysis: &Analysis) -> Markup {
    let (mut placed, mut columns) = (Vec::new(), 0.0);
    place(analysis, (analysis.nodes.len() - 1, 0, None), &mut placed, &mut columns);
    let middle = placed.iter().map(|node| node.depth).max().unwrap_or(0);
    let is_leaf = |at: usize| placed.get(at + 1).is_none_or(|next| next.parent != Some(at));
    // A leaf stands once, on the middle row. Every other node stands above it as a split and below it as a join.
    let centre = |at: usize, is_join: bool| {
        let row = if is_leaf(at) {
            middle
        } else if is_join {
            2 * middle - placed[at].depth
        } else {
            placed[at].depth
        };
        ((placed[at].column + 0.5) * COLUMN, (row as f64 + 0.5) * ROW)
    };
    let edge = |at: usize, parent: usize, is_join: bool| {
        let ((x, y), (to_x, to_y)) = (centre(at, is_join), centre(parent, is_join));
        format!("M{x} {y}V{}L{to_x} {to_y}", to_y + if is_join { -ROW } else { ROW })
    };
    let edges: String = placed
        .iter()
        .enumerate()
        .filter_map(|(at, node)| Some((at, node.parent?)))
        .flat_map(|(at, parent)| [false, true].map(|is_join| edge(at, parent, is_join)))
        .collect();
    let boxes = (0..placed.len())
        .flat_map(|at| [(at, false), (at, true)])
        .filter(|&(at, is_join)| !(is_join && is_leaf(at)));
    let (width, height) = (columns * COLUMN, (2 * middle + 1) as f64 * ROW);
    wide(
        "The diamond",
        html! {
            svg.diamond viewBox=(format!("0 0 {width} {height}")) role="img"
                style=(format!("max-width:{width}px;min-width:{}px", (0.68 * width).round()))
                aria-label="The formula split into its parts, and joined again with each part's value" {
                path.edge d=(edges) {}
                @for (at, is_join) in boxes {
                    @let ((x, y), node) = (centre(at, is_join), &analysis.nodes[placed[at].node]);
                    @let cause = analysis.culprit.filter(|(node, _)| *node == placed[at].node).map(|(_, cause)| cause.describe().0);
                    @let (main, aside) = captions(node, cause, (is_join, is_leaf(at)));
                    g.node.culprit[cause.is_some()].leaf[is_leaf(at)] transform=(format!("translate({x} {y})")) {
                        title { (cut(&node.text, 80)) }
                        rect x=(-BOX.0 / 2.0) y=(-BOX.1 / 2.0) width=(BOX.0) height=(BOX.1) rx="8" {}
                        text y="-2" { (main) }
                        text.aside y="13" { (aside) }
                    }
                }
            }
        },
    )
}
