//! All mutants of a file in one text. Each is an arm of a `match` on the switch, whose first arm is the code as it is.
//!
//! An operation or a number is switched where it stands. Any other change may alter what is moved, borrowed or
//! inferred further on, so it gets a copy of its function's body, and the compiler's errors then fall in that copy.

use std::collections::BTreeMap;
use std::ops::Range;

use tree_sitter::Node;

use crate::languages::syntax::{Edit, Schemata};

pub fn join(root: Node<'_>, text: &str, edits: &[Edit<'_>]) -> Schemata {
    let mut hosts = BTreeMap::<_, Host<'_>>::new();
    for edit in edits {
        let Some((host, body)) =
            root.descendant_for_byte_range(edit.range.start, edit.range.end).and_then(host_of)
        else {
            continue;
        };
        for node in [host, body] {
            let blank = || Host { range: node.byte_range(), is_body: node == body, edits: Vec::new() };
            let own =
                hosts.entry((node.start_byte(), std::cmp::Reverse(node.end_byte()))).or_insert_with(blank);
            own.edits.extend(
                (node == host && own.edits.last().is_none_or(|last| last.switch != edit.switch))
                    .then_some(edit),
            );
        }
    }
    let mut writer = Writer { source: text, line: 1, schemata: Schemata::default() };
    writer.write(0..text.len(), &mut hosts.into_values().peekable());
    writer.schemata
}

/// Some code, and the edits that each get a copy of it.
struct Host<'e> {
    range: Range<usize>,
    is_body: bool,
    edits: Vec<&'e Edit<'e>>,
}

/// The code to copy for a change of `node`, and the body of the outermost function.
fn host_of(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let outer = Vec::from_iter(std::iter::successors(Some(node), Node::parent));
    let function = outer.iter().rposition(|own| own.kind() == "function_item")?;
    let (body, within) = (outer[function].child_by_field_name("body")?, &outer[..function]);
    let is_length =
        |own: &Node<'_>| own.parent().is_some_and(|array| array.child_by_field_name("length") == Some(*own));
    let is_fixed = |own: &Node<'_>| {
        // What is borrowed may have to be a constant, in order to live long enough.
        let kinds = [
            "const_item",
            "static_item",
            "const_block",
            "token_tree",
            "reference_expression",
            "function_item",
            "enum_item",
        ];
        kinds.contains(&own.kind()) || is_length(own)
    };
    let mut in_expression =
        within.iter().take_while(|own| own.kind().ends_with("expression") || **own == node);
    let host = in_expression.find(|own| is_plain_value(**own)).filter(|_| !within.iter().any(is_fixed));
    Some((host.copied().unwrap_or(body), body))
}

/// Whether a `match` in its place has the same type, and drops nothing too early.
fn is_plain_value(node: Node<'_>) -> bool {
    let Some(parent) = node.parent() else { return false };
    let is_logical =
        parent.child_by_field_name("operator").is_some_and(|sign| matches!(sign.kind(), "&&" | "||"));
    // A number takes its type from a cast or a sign that stands beside it.
    let is_typed_by_parent =
        ["unary_expression", "type_cast_expression", "parenthesized_expression", "field_expression"]
            .contains(&parent.kind());
    let is_in_pattern = parent.kind().ends_with("pattern") || parent.kind() == "negative_literal";
    match node.kind() {
        _ if parent.child_by_field_name("condition") == Some(node) || is_logical => {
            !node.kind().starts_with("let_")
        }
        _ if is_in_pattern || parent.child_by_field_name("pattern") == Some(node) => false,
        "binary_expression" | "compound_assignment_expr" | "type_cast_expression" => true,
        "unary_expression" => !is_typed_by_parent && node.child(0).is_some_and(|sign| sign.kind() != "*"),
        "integer_literal" | "float_literal" | "boolean_literal" | "string_literal" | "identifier" => {
            !is_typed_by_parent
        }
        _ => false,
    }
}

struct Writer<'t> {
    source: &'t str,
    line: usize,
    schemata: Schemata,
}

impl Writer<'_> {
    fn add(&mut self, text: &str) {
        self.line += text.matches('\n').count();
        self.schemata.text += text;
    }

    /// A part of the source, with the hosts that are in it. They come in order, the outer ones first.
    fn write<'e>(
        &mut self,
        part: Range<usize>,
        hosts: &mut std::iter::Peekable<impl Iterator<Item = Host<'e>>>,
    ) {
        let mut done = part.start;
        while let Some(host) = hosts.next_if(|host| host.range.end <= part.end) {
            self.add(&self.source[done..host.range.start]);
            let (first_line, first_copy) = (self.line, self.schemata.copies.len());
            let [open, close] = if host.is_body { ["{", "}"] } else { ["(", ")"] };
            let switches = Vec::from_iter(host.edits.iter().map(|edit| format!("__on != {}", edit.switch)));
            let guard = if switches.is_empty() { "true".into() } else { switches.join(" && ") };
            self.add(&format!("{open}match crate::__mumt::mutant() {{ __on if {guard} => "));
            self.write(host.range.clone(), hosts);
            for edit in &host.edits {
                self.add(",\n");
                let (before, after) = (
                    &self.source[host.range.start..edit.range.start],
                    &self.source[edit.range.end..host.range.end],
                );
                let from = self.line;
                self.add(&format!("{} => {before}{}{after}", edit.switch, edit.replacement));
                self.schemata.copies.push((from..=self.line, edit.switch));
            }
            self.add(&format!(",\n_ => loop {{}} }}{close}"));
            let within = self.schemata.copies[first_copy..].iter().filter(|_| host.is_body);
            let around = Vec::from_iter(within.map(|(_, switch)| (first_line..=self.line, *switch)));
            self.schemata.surroundings.extend(around);
            done = host.range.end;
        }
        self.add(&self.source[done..part.end]);
    }
}
