//! Mutation operators: MuJava's fifteen method-level ones, and changes to constants, statements and branches.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Node;

use super::{Part, Routine, Source, children, descendants, line_of};
use crate::languages::reading::regex;

const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%"];
const RELATIONAL: &[&str] = &["<", "<=", ">", ">=", "==", "!="];
const LOGICAL: [&str; 4] = ["&&", "||", "and", "or"];
const BITWISE: &[&str] = &["&", "|", "^"];
const OPPOSITES: [[&str; 2]; 4] = [["==", "!="], ["===", "!=="], ["in", "not in"], ["is", "is not"]];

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
    let mut mutator = Mutator { source, routine: 0, numbers: HashMap::new(), found: Vec::new() };
    for (number, routine) in routines.iter().enumerate() {
        mutator.routine = number;
        mutator.numbers =
            descendants(routine.node).into_iter().flat_map(|node| declared_numbers(source, node)).collect();
        let mut skipped_until = 0;
        for node in descendants(routine.body) {
            if node.start_byte() < skipped_until {
                continue;
            }
            let is_type = source.is_type(node);
            if !is_type {
                mutator.visit(node, routine);
            }
            if is_type || source.is(node, Part::Remark) {
                skipped_until = node.end_byte();
            }
        }
    }
    let mut seen = HashSet::new();
    mutator.found.retain(|Mutation { range, replacement, .. }| {
        source.text[range.clone()] != *replacement && seen.insert((range.clone(), replacement.clone()))
    });
    mutator.found
}

fn declared_numbers<'a>(source: &'a Source, node: Node<'_>) -> Vec<(&'a str, Number)> {
    let written = node.child_by_field_name("type").filter(|_| source.is(node, Part::Declaration));
    let kind = match written.and_then(|written| source.of(written).rsplit(' ').next()) {
        Some(word) if source.syntax().real_types.contains(&word) => Number::Real,
        Some(word) if source.syntax().whole_types.contains(&word) => Number::Whole,
        _ => return Vec::new(),
    };
    let names = children(node).into_iter().filter_map(|child| {
        if source.is(child, Part::Declarator) { child.named_child(0) } else { Some(child) }
    });
    names.filter(|name| source.is(*name, Part::Variable)).map(|name| (source.of(name), kind)).collect()
}

impl Mutator<'_> {
    fn add(&mut self, operator: &'static str, node: Node<'_>, replacement: impl Into<String>) {
        let (routine, line, range) = (self.routine, line_of(node), node.byte_range());
        self.found.push(Mutation { operator, routine, line, range, replacement: replacement.into() });
    }

    fn visit(&mut self, node: Node<'_>, routine: &Routine<'_>) {
        let source = self.source;
        let symbols: Vec<Node<'_>> =
            node.children(&mut node.walk()).filter(|child| !child.is_named()).collect();
        if source.is(node, Part::Binary) {
            symbols.into_iter().for_each(|symbol| self.binary(node, symbol));
        } else if source.is_any(node, &[Part::Unary, Part::Not, Part::Increment]) {
            symbols.into_iter().for_each(|symbol| self.unary(node, symbol));
        } else if source.is(node, Part::Assignment) {
            self.assignment(node);
        } else if source.is(node, Part::Variable) {
            self.variable(node);
        } else {
            self.other_constants(node).into_iter().for_each(|new| self.add("CONST", node, new));
        }
        if let Some(test) = node
            .child_by_field_name("condition")
            .filter(|test| !source.is_statement(*test) && !source.is(*test, Part::Binding))
        {
            self.negate(test.named_child(0).filter(|_| source.is(test, Part::Brackets)).unwrap_or(test));
        }
        self.exchange_member(node);
        self.delete(node, routine);
        if source.is(node, Part::Block) {
            self.swap_statements(node);
        }
    }

    /// `node` with another symbol in it.
    fn exchange(&mut self, operator: &'static str, node: Node<'_>, symbol: Node<'_>, new: &str) {
        let before = &self.source.text[node.start_byte()..symbol.start_byte()];
        let after = &self.source.text[symbol.end_byte()..node.end_byte()];
        self.add(operator, node, [before, new, after].concat());
    }

    fn exchange_member(&mut self, node: Node<'_>) {
        let of_path = node.child_by_field_name("path").and(node.child_by_field_name("name"));
        let Some(member) = node.child_by_field_name("field").or(of_path) else { return };
        let old = self.source.of(member);
        if let Some(pair) = self.source.syntax().opposite_members.iter().find(|pair| pair.contains(&old)) {
            self.exchange("OPP", node, member, pair[usize::from(pair[0] == old)]);
        }
    }

    /// An operation in the place of `node`, in brackets if that is inside another.
    fn add_operation(&mut self, operator: &'static str, node: Node<'_>, text: String) {
        let is_operand =
            node.parent().is_some_and(|parent| self.source.is_any(parent, &[Part::Binary, Part::Unary]));
        self.add(operator, node, if is_operand { format!("({text})") } else { text });
    }

    fn negate(&mut self, node: Node<'_>) {
        self.add("COI", node, format!("{}({})", self.source.syntax().not, self.source.of(node)));
    }

    /// The mutation operator for a symbol between numbers, and the symbols that may take its place.
    fn family(&self, symbol: &str) -> Option<(&'static str, &'static [&'static str])> {
        let shifts = self.source.syntax().shifts;
        let families = [("AORB", ARITHMETIC), ("ROR", RELATIONAL), ("LOR", BITWISE), ("SOR", shifts)];
        families.into_iter().find(|(_, family)| family.contains(&symbol))
    }

    fn assignment(&mut self, node: Node<'_>) {
        let Some(symbol) = node.child_by_field_name("operator") else { return };
        let family = symbol.kind().strip_suffix('=').and_then(|old| self.family(old));
        for new in family.into_iter().flat_map(|(_, family)| family) {
            self.exchange("ASRS", node, symbol, &format!("{new}="));
        }
    }

    fn binary(&mut self, node: Node<'_>, symbol: Node<'_>) {
        let (source, old, operands) = (self.source, symbol.kind(), children(node));
        let has_opposite = source.syntax().has_not_in || old != "in";
        if let Some(pair) = OPPOSITES.iter().find(|pair| has_opposite && pair.contains(&old)) {
            self.exchange("ROR", node, symbol, pair[usize::from(pair[0] == old)]);
        }
        let found = match old {
            "&&" | "||" => Some(("COR", &LOGICAL[..2])),
            "and" | "or" => Some(("COR", &LOGICAL[2..])),
            _ if operands.iter().any(|operand| source.is_any(*operand, &[Part::Text, Part::Null])) => None,
            "//" | "**" => Some(("AORB", ARITHMETIC)),
            "===" | "!==" => Some(("ROR", &RELATIONAL[..4])),
            _ => self.family(old),
        };
        let Some((operator, family)) = found else { return };
        // Brackets keep the tree's shape when the new symbol binds differently.
        let enclosed = |operand: &Node<'_>| {
            let is_logical = operand.child(1).is_some_and(|symbol| LOGICAL.contains(&symbol.kind()));
            match is_logical || (source.is(*operand, Part::Binary) && operator != "COR") {
                true => format!("({})", source.of(*operand)),
                false => source.of(*operand).to_string(),
            }
        };
        for new in family.iter().filter(|new| **new != old) {
            if let ([left, right], "AORB" | "COR" | "LOR") = (&operands[..], operator) {
                self.add_operation(operator, node, format!("{} {new} {}", enclosed(left), enclosed(right)));
            } else {
                self.exchange(operator, node, symbol, new);
            }
        }
        match operator {
            "ROR" => source.syntax().truths.into_iter().rev().for_each(|truth| self.add("ROR", node, truth)),
            "COR" => operands.into_iter().for_each(|operand| self.negate(operand)),
            _ => {}
        }
    }

    fn unary(&mut self, node: Node<'_>, symbol: Node<'_>) {
        let source = self.source;
        let Some(operand) = node.named_child(0).map(|operand| source.of(operand)) else { return };
        match symbol.kind() {
            "-" | "+" => self.add("AODU", node, operand),
            "!" | "not" => self.add("COD", node, operand),
            "~" => self.add("LOD", node, operand),
            step @ ("++" | "--") => {
                self.exchange("AORS", node, symbol, if step == "++" { "--" } else { "++" });
                let uses_value =
                    |parent: Node<'_>| !source.is_statement(parent) || source.is(parent, Part::Return);
                if node.parent().is_some_and(uses_value) {
                    self.add("AODS", node, operand);
                }
            }
            _ => {}
        }
    }

    /// Insertions at a number that is read. Without a declared type, what is done with it tells.
    fn variable(&mut self, node: Node<'_>) {
        let (source, syntax) = (self.source, self.source.syntax());
        let (name, Some(parent)) = (source.of(node), node.parent()) else { return };
        let symbol = parent.child(1).filter(|_| source.is(parent, Part::Binary)).map(|symbol| symbol.kind());
        let guessed = match symbol {
            Some("-" | "*" | "/" | "//" | "**" | "<" | "<=" | ">" | ">=") => Some(Number::Real),
            Some(symbol) if syntax.shifts.contains(&symbol) => Some(Number::Whole),
            _ => None,
        };
        // A constant of the file is changed where it is used, since only routines are switched at run time.
        if name.len() > 1 && !name.contains(char::is_lowercase) && !self.numbers.contains_key(name) {
            if guessed == Some(Number::Real) || symbol == Some("+") {
                ["+", "-"].iter().for_each(|sign| self.add("CONST", node, format!("({name} {sign} 1)")));
            }
            return;
        }
        let is_value = ["right", "value"].iter().any(|field| parent.child_by_field_name(field) == Some(node));
        let is_read = symbol.is_some()
            || (is_value && !source.is(parent, Part::Subscript))
            || source.is(parent, Part::Reader);
        let number = self.numbers.get(name).copied().or(guessed.filter(|_| !syntax.is_typed));
        let Some(number) = number.filter(|_| is_read) else { return };
        self.add_operation("AOIU", node, format!("-{name}"));
        if number == Number::Whole {
            self.add_operation("LOI", node, format!("{}{name}", syntax.complement));
        }
        if syntax.has_increments {
            for text in [format!("++{name}"), format!("--{name}"), format!("{name}++"), format!("{name}--")] {
                self.add_operation("AOIS", node, text);
            }
        }
    }

    /// What may stand in the place of a constant. Empty for any other node.
    fn other_constants(&self, node: Node<'_>) -> Vec<String> {
        let (source, text) = (self.source, self.source.of(node));
        let is_used = || node.parent().is_some_and(|parent| !source.is(parent, Part::ExpressionStatement));
        if source.is(node, Part::Truth) {
            vec![source.syntax().truths[usize::from(text.eq_ignore_ascii_case("false"))].into()]
        } else if source.is(node, Part::Number) {
            other_numbers(text)
        } else if source.is(node, Part::Quoted) && is_used() {
            let closing_quote = node.child(node.child_count().saturating_sub(1) as _);
            let end = closing_quote.map_or(text.len(), |quote| quote.start_byte() - node.start_byte());
            vec![format!("{}X{}", &text[..end], &text[end..])]
        } else {
            Vec::new()
        }
    }

    /// Whether it is an expression that is there for its effect.
    fn is_action(&self, node: Node<'_>) -> bool {
        self.source.is(node, Part::ExpressionStatement)
            && node.named_child(0).is_some_and(|action| !self.source.is(action, Part::Docstring))
            && !self.source.is_super_call(node)
    }

    /// Takes out a statement or a branch.
    fn delete(&mut self, node: Node<'_>, routine: &Routine<'_>) {
        let (source, nothing) = (self.source, self.source.syntax().empty_statement);
        let is_clause = |node: Node<'_>| source.is_any(node, &[Part::Elif, Part::Else]);
        let is_early_return = source.is(node, Part::Return) && node.parent() != Some(routine.body);
        let alternative = node.child_by_field_name("alternative");
        if is_early_return || source.is(node, Part::Jump) || self.is_action(node) {
            self.add("SDL", node, nothing);
        } else if is_clause(node) {
            self.add("BDL", node, "");
        } else if source.is(node, Part::If) && !alternative.is_some_and(is_clause) {
            self.add("BDL", alternative.unwrap_or(node), nothing);
        }
        let is_long = |body: &Node<'_>| source.is(*body, Part::Block) && children(*body).len() > 1;
        if let Some(body) = alternative.and(node.child_by_field_name("consequence")).filter(is_long) {
            self.add("BDL", body, nothing);
        }
    }

    fn swap_statements(&mut self, block: Node<'_>) {
        for pair in children(block).windows(2) {
            if pair.iter().all(|statement| self.is_action(*statement) || self.source.is(*statement, Part::If))
            {
                let between = &self.source.text[pair[0].end_byte()..pair[1].start_byte()];
                self.found.push(Mutation {
                    operator: "SWAP",
                    routine: self.routine,
                    line: line_of(pair[0]),
                    range: pair[0].start_byte()..pair[1].end_byte(),
                    replacement: [self.source.of(pair[1]), between, self.source.of(pair[0])].concat(),
                });
            }
        }
    }
}

/// Numbers near the one that is written, with the same suffix.
fn other_numbers(text: &str) -> Vec<String> {
    let parts = regex!(
        r"(?i)^(?:0x(?<hex>[\da-f_]+)|0b(?<bits>[01_]+)|0o(?<octal>[0-7_]+)|(?<plain>[\d._]+(?:e[-+]?[\d_]+)?))(?<suffix>[a-z]\w*)?$"
    );
    let Some(parts) = parts.captures(text) else { return Vec::new() };
    let bases = [("hex", 16), ("bits", 2), ("octal", 8), ("plain", 10)];
    let found =
        bases.into_iter().find_map(|(name, base)| Some((parts.name(name)?.as_str().replace('_', ""), base)));
    let ((digits, base), suffix) =
        (found.unwrap_or_default(), parts.name("suffix").map_or("", |own| own.as_str()));
    match (i64::from_str_radix(&digits, base), digits.parse::<f64>().map_err(drop)) {
        (Ok(n), _) => [n.saturating_add(1), n.saturating_sub(1), 0]
            .map(|n| if n < 0 { format!("({n}{suffix})") } else { format!("{n}{suffix}") })
            .into(),
        (_, Ok(x)) if base == 10 => {
            let others = [if x == 0.0 { 1.0 } else { 2.0 * x }, x / 2.0];
            others.iter().filter(|new| **new != x).map(|new| format!("{new:?}{suffix}")).collect()
        }
        _ => Vec::new(),
    }
}
