//! New expressions from old ones: how operators, rules and catalog entries become relations.

use std::borrow::Borrow;

use super::ast::{Clause, CompareOp, Pattern};
use super::resolve::free_names;
use super::{Expr, Kind, Value, is_identifier};

impl Expr {
    /// A copy in which `change` has replaced parts, outermost first. A replacement is not searched again.
    pub fn rewritten(&self, change: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
        let mut copy = self.clone();
        copy.rewrite(change);
        copy
    }

    fn rewrite(&mut self, change: &impl Fn(&Expr) -> Option<Expr>) {
        match change(self) {
            Some(new) => *self = new,
            None => self.children_mut().into_iter().for_each(|child| child.rewrite(change)),
        }
    }

    /// A copy with `~=` for each `==`.
    pub fn loosened(&self) -> Expr {
        let mut copy = self.clone();
        copy.children_mut().into_iter().for_each(|child| *child = child.loosened());
        if let Kind::Compare(_, rest, _) = &mut copy.kind {
            rest.iter_mut().filter(|(op, _)| *op == CompareOp::Eq).for_each(|(op, _)| *op = CompareOp::Close);
        }
        copy
    }

    /// A copy with all of the `holes` filled at once. A comprehension's own variable is renamed
    /// if it would capture a name in a filling.
    pub fn substituted(&self, holes: &[(impl AsRef<str>, impl Borrow<Expr>)]) -> Expr {
        let holes: Vec<(&str, &Expr)> =
            holes.iter().map(|(hole, filling)| (hole.as_ref(), filling.borrow())).collect();
        let incoming: Vec<String> = holes.iter().flat_map(|(_, filling)| free_names(filling)).collect();
        let mut copy = self.clone();
        copy.substitute(&holes, &incoming, &[]);
        copy
    }

    fn substitute(&mut self, holes: &[(&str, &Expr)], incoming: &[String], outer: &[(String, String)]) {
        let mut locals = outer.to_vec();
        let declare = |name: &mut String, locals: &mut Vec<(String, String)>| {
            let old = name.clone();
            while incoming.contains(name) {
                name.push('_');
            }
            locals.push((old, name.clone()));
        };
        match &mut self.kind {
            Kind::Name(name, _) => match locals.iter().rfind(|(old, _)| old == name) {
                Some((_, new)) => name.clone_from(new),
                None => {
                    if let Some((_, filling)) = holes.iter().find(|(hole, _)| hole == name) {
                        *self = Expr::clone(filling);
                    }
                }
            },
            Kind::Lambda(names, body) => {
                names.iter_mut().for_each(|name| declare(name, &mut locals));
                body.substitute(holes, incoming, &locals);
            }
            Kind::Comprehension(it) => {
                for clause in &mut it.clauses {
                    let (Clause::For(_, part) | Clause::If(part)) = clause;
                    part.substitute(holes, incoming, &locals);
                    if let Clause::For(pattern, _) = clause {
                        each_name(pattern, &mut |name| declare(name, &mut locals));
                    }
                }
                it.element.substitute(holes, incoming, &locals);
            }
            _ => self.children_mut().into_iter().for_each(|child| child.substitute(holes, incoming, outer)),
        }
    }
}

fn each_name(pattern: &mut Pattern, visit: &mut impl FnMut(&mut String)) {
    match pattern {
        Pattern::Name(name) => visit(name),
        Pattern::Items(items) => items.iter_mut().for_each(|item| each_name(item, visit)),
    }
}

/// `wanted`, or it with the first number that makes it a new name.
pub fn unused_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let joint = if wanted.ends_with(|c: char| c.is_ascii_digit()) || wanted.len() > 2 { "_" } else { "" };
    let numbered = (2..).map(|number| format!("{wanted}{joint}{number}"));
    [wanted.to_string()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `subject.key`, or `subject["key"]` where the key is not a name.
pub fn field_of(subject: &str, key: &Value) -> String {
    match key.as_text() {
        Some(name) if is_identifier(name) => format!("{subject}.{name}"),
        _ => format!("{subject}[{key}]"),
    }
}

/// `name`, changed as little as the language needs.
pub fn identifier(name: &str) -> String {
    let plain = name.replace(|c: char| !c.is_alphanumeric(), "_");
    [plain.clone(), format!("{plain}_")]
        .into_iter()
        .find(|it| is_identifier(it))
        .unwrap_or(format!("_{plain}"))
}
