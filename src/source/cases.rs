//! What a change adds to a file of tests, as code from which calls can be read.

use std::collections::BTreeSet;

use tree_sitter::Node;

use super::{Source, children, descendants, lines_of};
use crate::languages::reading::regex;

/// Of one table of cases.
const MOST_ROWS: usize = 40;

impl Source {
    /// The statements on these lines, and for each of them that is a row of a table of cases, the test with its values.
    pub fn added_tests(&self, lines: &BTreeSet<usize>) -> Vec<String> {
        let is_added = |node: &Node<'_>| lines.range(lines_of(*node)).next().is_some();
        let all = descendants(self.root());
        let is_innermost = |node: &&Node<'_>| {
            self.is_statement(**node)
                && descendants(**node).iter().all(|inner| inner == *node || !self.is_statement(*inner))
        };
        // In one text, so that a name which one statement sets is known to the next.
        let statements =
            all.iter().filter(|node| is_added(node)).filter(is_innermost).map(|node| self.of(*node));
        let mut texts = vec![Vec::from_iter(statements).join("\n")];
        for (names, table, body) in all.iter().filter_map(|call| self.table_of_cases(*call)) {
            let rows = children(table).into_iter().filter(is_added).take(MOST_ROWS);
            let body =
                Vec::from_iter(children(body).into_iter().map(|statement| self.of(statement))).join("\n");
            let target = if names.contains(',') { format!("[{names}]") } else { names };
            texts.extend(rows.map(|row| format!("{target} = {}\n{body}", self.of(row))));
        }
        texts
    }

    /// For pytest's `parametrize` and the `each` of jest and vitest: the names, the rows, and the test's body.
    fn table_of_cases<'a>(&self, call: Node<'a>) -> Option<(String, Node<'a>, Node<'a>)> {
        let arguments = |call: Node<'a>| call.child_by_field_name("arguments").map(children);
        let names_in = |node: Node<'_>| {
            Vec::from_iter(regex!(r"\w+").find_iter(self.of(node)).map(|name| name.as_str())).join(", ")
        };
        let callee = self.of(call.child_by_field_name("function")?);
        if callee.ends_with(".parametrize") {
            let test = call.parent()?.parent()?.child_by_field_name("definition")?;
            let [names, table, ..] = arguments(call)?[..] else { return None };
            return Some((names_in(names), table, test.child_by_field_name("body")?));
        }
        let test = *arguments(call.parent().filter(|_| callee.ends_with(".each"))?)?.last()?;
        Some((
            names_in(test.child_by_field_name("parameters")?),
            *arguments(call)?.first()?,
            test.child_by_field_name("body")?,
        ))
    }
}
