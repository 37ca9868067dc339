//! What can go wrong with an expression: before it runs, and while it does.

use super::{Span, Value};

/// A mistake in the text of an expression.
#[derive(Clone, Debug)]
pub struct Mistake {
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
}

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span, help: None }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

/// Why an operation has no value.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    cause: Cause,
    span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    Operands,
    Limit,
    Rounding,
}

pub type Fallible<T> = Result<T, Fault>;

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), cause: Cause::Operands, span: None }))
    }

    pub fn limit(message: String) -> Self {
        Self(Box::new(Details { message, cause: Cause::Limit, span: None }))
    }

    pub fn expected(what: &str, found: &Value) -> Self {
        Self::new(format!("expected {what}, found {}{}", found.type_name(), found.time_advice()))
    }

    /// Marks a fault that operands within their rounding bounds would not have had.
    pub fn due_to_rounding(mut self) -> Self {
        self.0.cause = Cause::Rounding;
        self
    }

    /// Records the innermost expression that failed.
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub fn is_limit(&self) -> bool {
        self.0.cause == Cause::Limit
    }

    pub fn is_rounding(&self) -> bool {
        self.0.cause == Cause::Rounding
    }

    pub fn into_mistake(self, fallback: Span) -> Mistake {
        Mistake::new(self.0.span.unwrap_or(fallback), self.0.message)
    }
}
