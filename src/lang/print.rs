//! A syntax tree as text, with the brackets that it needs to parse back, and those round an `and` inside an `or`.

use std::fmt::{self, Display, Formatter};

use super::ast::{BinaryOp, Call, Clause, Collection, Comprehension, LogicOp, Pattern, UnaryOp, level};
use super::display::enclose;
use super::lambda::INVOKE;
use super::{Expr, Kind, Value};

impl Expr {
    fn level(&self) -> u8 {
        match &self.kind {
            Kind::Lambda(..) | Kind::If(_) => level::IF,
            Kind::Logic(LogicOp::Or, _) => level::OR,
            Kind::Logic(LogicOp::And, _) => level::AND,
            Kind::Unary(UnaryOp::Not, _) => level::NOT,
            Kind::Compare(..) => level::COMPARE,
            Kind::Binary(op, _) => op.level(),
            Kind::Unary(..) => level::SIGN,
            Kind::Literal(value) if value.as_f64().is_some_and(f64::is_sign_negative) => level::SIGN,
            _ => level::ATOM,
        }
    }

    /// The text, in parentheses if its outermost operator binds less tightly than `lowest`.
    fn above(&self, lowest: u8) -> impl Display {
        fmt::from_fn(move |out| if self.level() < lowest { write!(out, "({self})") } else { self.fmt(out) })
    }

    /// The text before a dot, where a number needs parentheses too.
    fn receiver(&self) -> impl Display {
        let is_number = matches!(&self.kind, Kind::Literal(value) if value.is_number());
        self.above(level::ATOM + u8::from(is_number))
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Literal(value) => write!(out, "{value:#}"),
            Kind::Name(name, _) => out.write_str(name),
            Kind::Unary(op, operand) => {
                let symbol = match op {
                    UnaryOp::Minus => "-",
                    UnaryOp::Plus => "+",
                    UnaryOp::Invert => "~",
                    UnaryOp::Not => "not ",
                };
                write!(out, "{symbol}{}", operand.above(self.level()))
            }
            Kind::Binary(op, sides) => {
                let (left, right) = match op {
                    BinaryOp::Pow => (level::ATOM, level::SIGN),
                    _ => (op.level(), op.level() + 1),
                };
                write!(out, "{} {} {}", sides[0].above(left), op.symbol(), sides[1].above(right))
            }
            Kind::Logic(op, sides) => {
                let word = if *op == LogicOp::And { "and" } else { "or" };
                let continues = matches!(sides[0].kind, Kind::Logic(own, _) if own == *op);
                let left = sides[0].above(if continues { self.level() } else { level::NOT });
                write!(out, "{left} {word} {}", sides[1].above(level::NOT))
            }
            Kind::Compare(first, rest, _) => {
                let tight = level::COMPARE + 1;
                first.above(tight).fmt(out)?;
                rest.iter().try_for_each(|(op, side)| write!(out, " {} {}", op.symbol(), side.above(tight)))
            }
            Kind::If(parts) => {
                write!(
                    out,
                    "{} if {} else {}",
                    parts[0].above(level::OR),
                    parts[1].above(level::OR),
                    parts[2]
                )
            }
            Kind::List(items) => enclose(out, "[", items.iter(), "]", |out, item| item.fmt(out)),
            Kind::Set(items) => enclose(out, "{", items.iter(), "}", |out, item| item.fmt(out)),
            Kind::Record(parts) => enclose(out, "{", parts.chunks(2), "}", |out, pair| match pair[0].kind {
                Kind::Spread(_) => pair[0].fmt(out),
                _ => write!(out, "{}: {}", pair[0], pair[1]),
            }),
            Kind::Field(subject, name) => write!(out, "{}.{name}", subject.receiver()),
            Kind::Index(parts) => write!(out, "{}[{}]", parts[0].above(level::ATOM), parts[1]),
            Kind::Slice(parts) => write!(out, "{}[{}]", parts[0].above(level::ATOM), range(&parts[1..])),
            Kind::Pick(parts) => {
                parts[0].above(level::ATOM).fmt(out)?;
                enclose(
                    out,
                    "[",
                    parts[1..].iter(),
                    if parts.len() == 2 { ",]" } else { "]" },
                    |out, axis| axis.fmt(out),
                )
            }
            Kind::Range(parts) => out.write_str(&range(&parts[..])),
            Kind::Ellipsis => out.write_str("..."),
            Kind::Call(call) => call.fmt(out),
            Kind::Comprehension(it) => match it.collection {
                Collection::List => write!(out, "[{it}]"),
                Collection::Generator => write!(out, "({it})"),
                Collection::Set | Collection::Record => write!(out, "{{{it}}}"),
            },
            Kind::Lambda(names, body) => {
                write!(out, "lambda{}{}: {body}", if names.is_empty() { "" } else { " " }, names.join(", "))
            }
            Kind::Spread(fields) => write!(out, "**{}", fields.above(level::COMPARE + 1)),
            Kind::Star(items) => write!(out, "*{}", items.above(level::COMPARE + 1)),
        }
    }
}

fn range(parts: &[Expr]) -> String {
    let [start, stop, step] = [0, 1, 2].map(|at| match &parts[at].kind {
        Kind::Literal(Value::None) => String::new(),
        _ => parts[at].to_string(),
    });
    format!("{start}:{stop}{}{step}", if step.is_empty() { "" } else { ":" })
}

impl Display for Call {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let receivers = usize::from(self.is_method);
        match self.args.first().filter(|_| self.is_method) {
            Some(callee) if self.name == INVOKE && matches!(callee.kind, Kind::Call(_) | Kind::Index(_)) => {
                callee.fmt(out)?
            }
            Some(receiver) => write!(out, "{}.{}", receiver.receiver(), self.name)?,
            None => out.write_str(&self.name)?,
        }
        let is_given =
            |(_, arg): &(usize, &Expr)| !matches!(&arg.kind, Kind::Literal(value) if value.is_omitted());
        let args = self.args.iter().enumerate().skip(receivers).filter(is_given);
        enclose(out, "(", args, ")", |out, (at, arg)| {
            match (at.checked_sub(self.positional_count()), &arg.kind) {
                (_, Kind::Spread(_)) => arg.fmt(out),
                (Some(keyword), _) => write!(out, "{}={arg}", self.keywords[keyword].0),
                (_, Kind::Comprehension(it))
                    if it.collection == Collection::Generator && self.args.len() == receivers + 1 =>
                {
                    it.fmt(out)
                }
                _ => arg.fmt(out),
            }
        })
    }
}

impl Display for Comprehension {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.element.kind {
            Kind::List(pair) if self.collection == Collection::Record => {
                write!(out, "{}: {}", pair[0], pair[1])?
            }
            _ => self.element.fmt(out)?,
        }
        self.clauses.iter().try_for_each(|clause| match clause {
            Clause::For(pattern, items) => write!(out, " for {pattern} in {}", items.above(level::OR)),
            Clause::If(condition) => write!(out, " if {}", condition.above(level::OR)),
        })
    }
}

impl Display for Pattern {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => out.write_str(name),
            Self::Items(items) => enclose(
                out,
                "",
                items.iter(),
                if items.len() == 1 { "," } else { "" },
                |out, item| match item {
                    Self::Name(_) => item.fmt(out),
                    Self::Items(_) => write!(out, "({item})"),
                },
            ),
        }
    }
}
