//! Syntax trees that are made by code, not parsed from a spec.

use super::ast::{
    BinaryOp, Binding, Call, Clause, Collection, CompareOp, Comprehension, LogicOp, Pattern, Stance, UnaryOp,
};
use super::{Expr, Kind, Span, Value, is_identifier, parse};

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Self {
        Self { kind, span: Span::default() }
    }
}

/// `None`.
impl Default for Expr {
    fn default() -> Self {
        Kind::Literal(Value::None).into()
    }
}

impl<'de> serde::Deserialize<'de> for Expr {
    fn deserialize<D: serde::Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
        parse(&String::deserialize(text)?).map_err(|mistake| serde::de::Error::custom(mistake.message))
    }
}

impl Expr {
    /// The tree that the value's own spelling parses to: `-1` is a minus and a number, and a date is a call.
    pub fn value(value: impl Into<Value>) -> Self {
        let value = value.into();
        parse(&format!("{value:#}")).unwrap_or_else(|_| Kind::Literal(value).into())
    }

    /// As [`Self::value`], with no `.0` on a whole number.
    pub fn number(number: f64) -> Self {
        let is_whole = number.fract() == 0.0 && number.abs() < 1e16;
        Self::value(if is_whole { Value::Int(number as i64) } else { Value::Float(number) })
    }

    pub fn name(name: &str) -> Self {
        Kind::Name(name.into(), Binding::Unbound).into()
    }

    pub fn call(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        Kind::Call(Box::new(Call::new(name, Span::default(), args.into_iter().collect()))).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Kind::List(items.into_iter().collect()).into()
    }

    /// `[self for name in items]`.
    pub fn for_each(self, name: &str, items: &Self) -> Self {
        let clauses = vec![Clause::For(Pattern::Name(name.into()), items.clone())];
        Kind::Comprehension(Box::new(Comprehension { collection: Collection::List, element: self, clauses }))
            .into()
    }

    /// One of mumt's own formulas, with a tree in place of each of the names in `holes`.
    pub fn template(formula: &'static str, holes: &[(&str, &Self)]) -> Self {
        parse(formula).expect("mumt's own formulas are valid").substituted(holes)
    }

    /// `self.key`, or `self[key]` where the key is not a name.
    pub fn field(&self, key: &Value) -> Self {
        match key.as_text() {
            Some(name) if is_identifier(name) => Kind::Field(Box::new(self.clone()), name.into()).into(),
            _ => Kind::Index(Box::new([self.clone(), Self::value(key.clone())])).into(),
        }
    }

    pub fn unary(&self, op: UnaryOp) -> Self {
        Kind::Unary(op, Box::new(self.clone())).into()
    }

    pub fn binary(&self, op: BinaryOp, right: &Self) -> Self {
        Kind::Binary(op, Box::new([self.clone(), right.clone()])).into()
    }

    pub fn compare(&self, op: CompareOp, right: &Self) -> Self {
        Kind::Compare(Box::new(self.clone()), vec![(op, right.clone())], Stance::Neutral).into()
    }

    /// `self is not None`.
    pub fn is_present(&self) -> Self {
        self.compare(CompareOp::IsNot, &Self::default())
    }

    /// `parts` joined by `and` or by `or`, if there are any.
    pub fn joined(op: LogicOp, parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        parts.into_iter().reduce(|left, right| Kind::Logic(op, Box::new([left, right])).into())
    }

    /// `parts` joined by `and`, if there are any.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::joined(LogicOp::And, parts)
    }
}
