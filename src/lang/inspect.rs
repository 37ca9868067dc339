//! Questions about a syntax tree's shape. Two trees are equal if they say the same in the same way, wherever they stand
//! in a text and whatever their names are bound to.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use super::ast::{Call, Clause, CompareOp};
use super::resolve::free_names;
use super::{Expr, Formula, Kind, Value};

impl Expr {
    pub fn as_name(&self) -> Option<&str> {
        if let Kind::Name(name, _) = &self.kind { Some(name) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { Some(call) } else { None }
    }

    /// The sides of a single comparison.
    pub fn as_comparison(&self) -> Option<(&Self, CompareOp, &Self)> {
        let Kind::Compare(left, rest, _) = &self.kind else { return None };
        let [(op, right)] = &rest[..] else { return None };
        Some((left, *op, right))
    }

    /// Its value, if it needs no variable and none of a spec's functions.
    pub fn constant(&self) -> Option<Value> {
        Formula::of(self, &[])?.value(&[])
    }

    /// Whether `test` is true of it or of any part.
    pub fn has_part(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.has_part(test))
    }

    pub fn calls(&self, name: &str) -> bool {
        self.has_part(&|part| part.as_call().is_some_and(|call| call.name == name))
    }

    pub fn uses(&self, variable: &str) -> bool {
        free_names(self).iter().any(|name| name == variable)
    }

    fn has_same_node(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Literal(a), Kind::Literal(b)) => a == b,
            (Kind::Name(a, _), Kind::Name(b, _)) | (Kind::Field(_, a), Kind::Field(_, b)) => a == b,
            (Kind::Unary(a, _), Kind::Unary(b, _)) => a == b,
            (Kind::Binary(a, _), Kind::Binary(b, _)) => a == b,
            (Kind::Logic(a, _), Kind::Logic(b, _)) => a == b,
            (Kind::Lambda(a, _), Kind::Lambda(b, _)) => a == b,
            (Kind::Compare(_, a, _), Kind::Compare(_, b, _)) => {
                a.iter().map(|(op, _)| op).eq(b.iter().map(|(op, _)| op))
            }
            (Kind::Call(a), Kind::Call(b)) => {
                (&a.name, a.is_method) == (&b.name, b.is_method)
                    && a.keywords.iter().map(|(name, _)| name).eq(b.keywords.iter().map(|(name, _)| name))
            }
            (Kind::Comprehension(a), Kind::Comprehension(b)) => {
                let [own, theirs] = [a, b].map(|loops| loops.clauses.iter().map(Clause::pattern));
                a.collection == b.collection && own.eq(theirs)
            }
            (a, b) => discriminant(a) == discriminant(b),
        }
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.has_same_node(other) && self.children() == other.children()
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.walk(&mut |part| (discriminant(&part.kind), part.as_name()).hash(state));
    }
}
