//! Mutation operators: MuJava's fifteen method-level ones, and changes to constants, statements and branches.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use super::{Routine, Source, children, descendants, is_block, is_statement, is_super_call, line_of};
use crate::languages::Syntax;

const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%"];
const RELATIONAL: &[&str] = &["<", "<=", ">", ">=", "==", "!="];
const LOGICAL: [&str; 4] = ["&&", "||", "and", "or"];
const BITWISE: &[&str] = &["&", "|", "^"];
const BINARIES: [&str; 4] =
    ["binary_operator", "comparison_operator", "boolean_operator", "binary_expression"];

/// One change to a routine.
#[derive(Clone, Debug)]
pub struct Mutation {
    pub operator: &'static str,
    /// The routine's position among those that were mutated.
    pub routine: usize,
    pub line: usize,
    pub range: Range<usize>,
    pub replacement: String,
}

impl Mutation {
    /// The part `within` of the source's text, with this change made.
    pub fn applied(&self, source: &Source, within: Range<usize>) -> String {
        [
            &source.text[within.start..self.range.start],
            &self.replacement,
            &source.text[self.range.end..within.end],
        ]
        .concat()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Whole,
    Real,
}

struct Mutator<'a> {
    source: &'a Source,
    routine: usize,
    /// The variables that are declared with a numeric type.
    numbers: HashMap<&'a str, Number>,
    found: Vec<Mutation>,
}

/// All mutations of the routines, in the order of the text. No two make the same text.
pub fn mutations(source: &Source, routines: &[Routine<'_>]) -> Vec<Mutation> {
    let (mut all, mut seen) = (Vec::new(), HashSet::new());
    for (number, routine) in routines.iter().enumerate() {
        let numbers =
            descendants(routine.node).into_iter().flat_map(|it| declared_numbers(source, it)).collect();
        let mut mutator = Mutator { source, routine: number, numbers, found: Vec::new() };
        // What an error says is not a result.
        let mut skipped_until = 0;
        for node in descendants(routine.body) {
            if node.start_byte() >= skipped_until {
                if source.is_type(node) {
                    skipped_until = node.end_byte();
                    continue;
                }
                mutator.visit(node, routine);
                if matches!(
                    node.kind(),
                    "raise_statement" | "throw_statement" | "assert_statement" | "type" | "switch_label"
                ) {
                    skipped_until = node.end_byte();
                }
            }
        }
        mutator.found.retain(|it| {
            source.text[it.range.clone()] != it.replacement
                && seen.insert((it.range.clone(), it.replacement.clone()))
        });
        all.extend(mutator.found);
    }
    all
}

fn declared_numbers<'a>(source: &'a Source, node: Node<'_>) -> Vec<(&'a str, Number)> {
    let written = node.child_by_field_name("type").map_or("", |it| source.of(it));
    let kind = match written.rsplit(' ').next().unwrap_or_default() {
        "double" | "float" => Number::Real,
        "int" | "long" | "short" | "unsigned" | "size_t" | "int32_t" | "int64_t" | "uint32_t"
        | "uint64_t" => Number::Whole,
        _ => return Vec::new(),
    };
    let is_declaration =
        ["declaration", "parameter", "for_statement"].iter().any(|end| node.kind().ends_with(end));
    let declarators =
        children(node).into_iter().filter(|_| is_declaration && node.kind() != "method_declaration");
    let names = declarators.filter_map(|it| match it.kind() {
        "variable_declarator" | "init_declarator" => it.named_child(0),
        _ => Some(it),
    });
    names.filter(|it| it.kind() == "identifier").map(|it| (source.of(it), kind)).collect()
}

impl Mutator<'_> {
    fn add(&mut self, operator: &'static str, node: Node<'_>, replacement: impl Into<String>) {
        let (routine, line, range) = (self.routine, line_of(node), node.byte_range());
        self.found.push(Mutation { operator, routine, line, range, replacement: replacement.into() });
    }

    fn syntax(&self) -> &'static Syntax {
        &self.source.language.syntax
    }

    fn truth(&self, value: bool) -> &'static str {
        self.syntax().truths[usize::from(value)]
    }

    fn visit(&mut self, node: Node<'_>, routine: &Routine<'_>) {
        let symbols: Vec<Node<'_>> = node.children(&mut node.walk()).filter(|it| !it.is_named()).collect();
        match node.kind() {
            kind if BINARIES.contains(&kind) => symbols.iter().for_each(|symbol| self.binary(node, *symbol)),
            "unary_operator" | "unary_expression" | "not_operator" | "update_expression" => {
                symbols.iter().for_each(|symbol| self.unary(node, *symbol));
            }
            "augmented_assignment" | "augmented_assignment_expression" | "assignment_expression" => {
                let shortcut = node
                    .child_by_field_name("operator")
                    .and_then(|it| it.kind().strip_suffix('=').zip(Some(it)));
                if let Some((old, symbol)) = shortcut {
                    for new in [ARITHMETIC, BITWISE, self.syntax().shifts]
                        .into_iter()
                        .filter(|it| it.contains(&old))
                        .flatten()
                    {
                        self.exchange("ASRS", node, symbol, &format!("{new}="));
                    }
                }
            }
            "identifier" => self.variable(node),
            _ => self.constant(node),
        }
        let condition = node.child_by_field_name("condition").filter(|it| !is_statement(*it));
        if let Some(condition) = condition {
            self.negate(if condition.kind() == "parenthesized_expression" {
                condition.named_child(0).unwrap_or(condition)
            } else {
                condition
            });
        }
        self.statement(node, routine);
    }

    /// `node` with another symbol in it.
    fn exchange(&mut self, operator: &'static str, node: Node<'_>, symbol: Node<'_>, new: &str) {
        let text = &self.source.text;
        self.add(
            operator,
            node,
            [&text[node.start_byte()..symbol.start_byte()], new, &text[symbol.end_byte()..node.end_byte()]]
                .concat(),
        );
    }

    /// `text` in brackets if it is to stand inside another operation.
    fn in_place(node: Node<'_>, text: String) -> String {
        let is_operand =
            node.parent().is_some_and(|it| BINARIES.contains(&it.kind()) || it.kind().starts_with("unary"));
        if is_operand { format!("({text})") } else { text }
    }

    fn negate(&mut self, node: Node<'_>) {
        let text = format!("{}({})", self.syntax().not, self.source.of(node));
        self.add("COI", node, text);
    }

    fn binary(&mut self, node: Node<'_>, symbol: Node<'_>) {
        let (old, operands) = (symbol.kind(), children(node));
        let is_plain =
            |it: &Node<'_>| !["string", "null", "none"].iter().any(|word| it.kind().contains(word));
        let has_numbers = operands.iter().all(is_plain);
        let pairs = [["==", "!="], ["===", "!=="], ["in", "not in"], ["is", "is not"]];
        if let Some(pair) =
            pairs.iter().find(|pair| pair.contains(&old) && (self.syntax().has_not_in || old != "in"))
        {
            self.exchange("ROR", node, symbol, pair[usize::from(pair[0] == old)]);
        }
        let (operator, family): (&str, &[&str]) = match old {
            "&&" | "||" => ("COR", &LOGICAL[..2]),
            "and" | "or" => ("COR", &LOGICAL[2..]),
            _ if !has_numbers => return,
            "//" | "**" => ("AORB", ARITHMETIC),
            "===" | "!==" => ("ROR", &RELATIONAL[..4]),
            _ => match [
                ("AORB", ARITHMETIC),
                ("ROR", RELATIONAL),
                ("LOR", BITWISE),
                ("SOR", self.syntax().shifts),
            ]
            .into_iter()
            .find(|it| it.1.contains(&old))
            {
                Some(found) => found,
                None => return,
            },
        };
        for new in family.iter().filter(|new| **new != old) {
            // Brackets keep the tree's shape when the new symbol binds differently.
            if let ([left, right], "AORB" | "COR" | "LOR") = (&operands[..], operator) {
                let [left, right] = [left, right].map(|it| {
                    match BINARIES.contains(&it.kind()) && operator != "COR"
                        || LOGICAL.iter().any(|word| it.child(1).is_some_and(|it| it.kind() == *word))
                    {
                        true => format!("({})", self.source.of(*it)),
                        false => self.source.of(*it).to_string(),
                    }
                });
                self.add(operator, node, Self::in_place(node, format!("{left} {new} {right}")));
            } else {
                self.exchange(operator, node, symbol, new);
            }
        }
        match operator {
            "ROR" => [true, false].into_iter().for_each(|value| self.add("ROR", node, self.truth(value))),
            "COR" => operands.into_iter().for_each(|operand| self.negate(operand)),
            _ => {}
        }
    }

    fn unary(&mut self, node: Node<'_>, symbol: Node<'_>) {
        let Some(operand) = node.named_child(0).map(|it| self.source.of(it)) else { return };
        match symbol.kind() {
            "-" | "+" => self.add("AODU", node, operand),
            "!" | "not" => self.add("COD", node, operand),
            "~" => self.add("LOD", node, operand),
            step @ ("++" | "--") => {
                self.exchange("AORS", node, symbol, if step == "++" { "--" } else { "++" });
                if node.parent().is_some_and(|it| !is_statement(it) || it.kind() == "return_statement") {
                    self.add("AODS", node, operand);
                }
            }
            _ => {}
        }
    }

    /// Insertions at a number that is read. Without a declared type, what is done with it tells.
    fn variable(&mut self, node: Node<'_>) {
        let (name, Some(parent)) = (self.source.of(node), node.parent()) else { return };
        let symbol = parent.child(1).filter(|_| BINARIES.contains(&parent.kind())).map(|it| it.kind());
        let is_computed =
            symbol.is_some_and(|it| ["-", "*", "/", "//", "**", "<", "<=", ">", ">="].contains(&it));
        let is_bits = symbol.is_some_and(|it| self.syntax().shifts.contains(&it));
        let is_read = symbol.is_some()
            || ["right", "value"].iter().any(|field| parent.child_by_field_name(field) == Some(node))
                && !parent.kind().contains("subscript")
            || matches!(parent.kind(), "return_statement" | "argument_list" | "ternary_expression");
        // A constant of the file is changed where it is used, since only routines are switched at run time.
        if name.len() > 1 && !name.contains(char::is_lowercase) && !self.numbers.contains_key(name) {
            if is_computed || symbol == Some("+") {
                ["+", "-"].iter().for_each(|sign| self.add("CONST", node, format!("({name} {sign} 1)")));
            }
            return;
        }
        let is_typed = self.syntax().is_typed;
        let guessed = (!is_typed && (is_computed || is_bits)).then_some(if is_bits {
            Number::Whole
        } else {
            Number::Real
        });
        let Some(number) = self.numbers.get(name).copied().or(guessed).filter(|_| is_read) else { return };
        self.add("AOIU", node, Self::in_place(node, format!("-{name}")));
        if number == Number::Whole {
            self.add("LOI", node, Self::in_place(node, format!("~{name}")));
        }
        if self.syntax().has_increments {
            for text in [format!("++{name}"), format!("--{name}"), format!("{name}++"), format!("{name}--")] {
                self.add("AOIS", node, Self::in_place(node, text));
            }
        }
    }

    fn constant(&mut self, node: Node<'_>) {
        let (text, kind) = (self.source.of(node), node.kind());
        let is_number =
            matches!(kind, "integer" | "float" | "number" | "number_literal") || kind.starts_with("decimal_");
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let (suffix, digits) = (&text[digits.len()..], digits.replace('_', ""));
        let others = match (digits.parse::<i64>(), digits.parse::<f64>()) {
            _ if matches!(kind, "true" | "false") => vec![self.truth(kind == "false").to_string()],
            (Ok(n), _) if is_number => [n.saturating_add(1), n.saturating_sub(1), 0]
                .map(|n| if n < 0 { format!("({n}{suffix})") } else { format!("{n}{suffix}") })
                .into(),
            (_, Ok(x)) if is_number => [if x == 0.0 { 1.0 } else { 2.0 * x }, x / 2.0]
                .iter()
                .filter(|new| **new != x)
                .map(|x| format!("{x:?}{suffix}"))
                .collect(),
            _ if matches!(kind, "string" | "string_literal")
                && node.parent().is_some_and(|it| it.kind() != "expression_statement") =>
            {
                let end = node
                    .child(node.child_count().saturating_sub(1) as _)
                    .map_or(text.len(), |it| it.start_byte() - node.start_byte());
                vec![format!("{}X{}", &text[..end], &text[end..])]
            }
            _ => Vec::new(),
        };
        others.into_iter().for_each(|new| self.add("CONST", node, new));
    }

    fn statement(&mut self, node: Node<'_>, routine: &Routine<'_>) {
        let nothing = self.syntax().empty_statement;
        let is_action = |it: Node<'_>| {
            it.kind() == "expression_statement"
                && it.named_child(0).is_some_and(|it| it.kind() != "string")
                && !is_super_call(it)
        };
        match node.kind() {
            "return_statement" if node.parent() == Some(routine.body) => {}
            "return_statement" | "break_statement" | "continue_statement" | "raise_statement"
            | "throw_statement" => self.add("SDL", node, nothing),
            "expression_statement" if is_action(node) => self.add("SDL", node, nothing),
            "elif_clause" | "else_clause" => self.add("BDL", node, ""),
            "if_statement" => match node.child_by_field_name("alternative") {
                None => self.add("BDL", node, nothing),
                Some(other) if !other.kind().ends_with("clause") => self.add("BDL", other, nothing),
                Some(_) => {}
            },
            _ => {}
        }
        let body =
            node.child_by_field_name("consequence").filter(|it| is_block(*it) && children(*it).len() > 1);
        body.filter(|_| node.child_by_field_name("alternative").is_some())
            .into_iter()
            .for_each(|body| self.add("BDL", body, nothing));
        let statements = if is_block(node) { children(node) } else { Vec::new() };
        for pair in statements
            .windows(2)
            .filter(|pair| pair.iter().all(|it| is_action(*it) || it.kind() == "if_statement"))
        {
            let between = &self.source.text[pair[0].end_byte()..pair[1].start_byte()];
            let (range, replacement) = (
                pair[0].start_byte()..pair[1].end_byte(),
                [self.source.of(pair[1]), between, self.source.of(pair[0])].concat(),
            );
            self.found.push(Mutation {
                operator: "SWAP",
                routine: self.routine,
                line: line_of(pair[0]),
                range,
                replacement,
            });
        }
    }
}
