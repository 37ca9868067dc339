//! The relation language: values, syntax, printing and evaluation. No I/O.

mod access;
pub mod arith;
pub mod array;
pub mod ast;
pub mod bounds;
mod build;
pub mod builtins;
pub mod compare;
pub mod decimal;
mod desugar;
mod display;
mod duration;
mod eval;
mod fault;
mod format;
mod formula;
pub mod fraction;
mod function_id;
mod inspect;
pub mod json;
pub mod lambda;
mod lexer;
pub mod limits;
mod object;
pub mod packing;
mod parser;
mod pick;
mod picture;
mod print;
mod quoted;
pub mod recipe;
pub mod resolve;
pub mod rewrite;
pub mod suggest;
#[cfg(test)]
pub mod tests;
pub mod time;
mod unicode;
mod value;
mod walk;

pub use ast::{Expr, Kind, Span};
pub use eval::{Catching, Evaluator, Host, NoCalls, Sides, Stop, Support};
pub use fault::{Fallible, Fault, Mistake};
pub use formula::Formula;
pub use function_id::FunctionId;
pub use lexer::is_identifier;
pub use object::{CLASS, Object, Table, Typed};
pub use parser::parse;
pub use recipe::{Recipe, Step};
pub use value::{Key, Record, Row, Set, Value};

/// The one key of a last argument that stands for a call's keywords.
pub const KEYWORDS: &str = "**";
