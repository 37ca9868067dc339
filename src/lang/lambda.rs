//! Functions that a relation writes and a worker runs. What does not depend on a function's parameters is evaluated
//! here first, so it may use the whole language. The rest travels as a tree.

use super::ast::{Callee, CompareOp, LogicOp, UnaryOp};
use super::resolve::free_names;
use super::{Expr, Kind, Mistake};

/// Every worker has these.
const BUILTINS: [&str; 19] = [
    "abs",
    "sign",
    "floor",
    "ceil",
    "sqrt",
    "int",
    "float",
    "bool",
    "str",
    "len",
    "min",
    "max",
    "sum",
    "lower",
    "upper",
    "strip",
    "startswith",
    "endswith",
    "setattr",
];

/// How the language writes a call of a value, `g(x)`, as a method.
pub const INVOKE: &str = "__call__";

/// Whether it depends on one of these parameters.
pub fn is_open(expr: &Expr, params: &[String]) -> bool {
    free_names(expr).iter().any(|name| params.contains(name))
}

/// The kind and the name of its node in the tree. `None` if workers cannot do it.
pub fn node_of(expr: &Expr) -> Option<(&'static str, &str)> {
    if expr.children().iter().any(|part| matches!(part.kind, Kind::Star(_) | Kind::Spread(_))) {
        return None;
    }
    Some(match &expr.kind {
        Kind::Name(name, _) => ("parameter", name),
        Kind::Unary(UnaryOp::Not, _) => ("not", ""),
        Kind::Unary(UnaryOp::Minus, _) => ("builtin", "neg"),
        Kind::Binary(op, _) => ("operator", op.symbol()),
        Kind::Index(_) => ("operator", "[]"),
        Kind::Compare(_, rest, _) if rest.iter().all(|(op, _)| *op != CompareOp::Close) => ("compare", ""),
        Kind::Logic(LogicOp::And, _) => ("and", ""),
        Kind::Logic(LogicOp::Or, _) => ("or", ""),
        Kind::If(_) => ("if", ""),
        Kind::List(_) => ("list", ""),
        Kind::Record(_) => ("record", ""),
        Kind::Slice(_) => ("slice", ""),
        Kind::Field(_, name) => ("field", name),
        Kind::Call(call) => match &call.callee {
            Callee::Method(_) => ("method", &call.name),
            Callee::Function(site) if site.keyword_positions.len() == call.keywords.len() => ("call", ""),
            Callee::Builtin(builtin) if BUILTINS.contains(&builtin.name) && call.keywords.is_empty() => {
                ("builtin", builtin.name)
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// The first part of a resolved body that depends on `params`, and that workers cannot do.
pub fn mistake_in(body: &Expr, params: &[String]) -> Option<Mistake> {
    if !is_open(body, params) {
        return None;
    }
    if node_of(body).is_some() {
        return body.children().into_iter().find_map(|part| mistake_in(part, params));
    }
    let help = format!(
        "it has operators, `if`, lists, records, indexing, attributes, methods, the spec's functions and {}",
        BUILTINS.join(", ")
    );
    Some(
        Mistake::new(body.span, "a function that runs in the worker cannot do this with its parameters")
            .help(help),
    )
}

impl Expr {
    /// A copy with `stand_in` for the first `root` that is handed on as it is: as an operand, a receiver or an
    /// argument, or as what such a one is a part of.
    pub fn with_root(&self, root: &Expr, stand_in: &Expr) -> Option<Expr> {
        let reach = match &self.kind {
            Kind::Call(call) if matches!(call.callee, Callee::Builtin(builtin) if !builtin.changes_its_subject()) => {
                0
            }
            Kind::Call(_) | Kind::Binary(..) => usize::MAX,
            Kind::Index(_) | Kind::Field(..) => 1,
            _ => 0,
        };
        let parts = || self.children().into_iter().take(reach).enumerate();
        let direct = parts().find(|(_, part)| *part == root).map(|(at, _)| (at, stand_in.clone()));
        let (at, new) =
            direct.or_else(|| parts().find_map(|(at, part)| Some((at, part.with_root(root, stand_in)?))))?;
        let mut copy = self.clone();
        *copy.children_mut().swap_remove(at) = new;
        Some(copy)
    }
}
