//! Reads an expression as people paste it, and splits it into the nodes of its diamond.

use regex::regex;

use super::operations::{self, OPERATIONS};
use crate::lang::ast::{BinaryOp, UnaryOp};
use crate::lang::resolve::wrong_count;
use crate::lang::suggest::did_you_mean;
use crate::lang::{Expr, Kind, Mistake, Span, parse};
use crate::spec::Function;

const MOST_NODES: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// A number as written, which means its decimal value.
    Literal(String),
    Pi,
    E,
    Variable(String),
    /// An operation, or one of the spec's functions.
    Call(String),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub part: Part,
    pub text: String,
    /// Earlier nodes.
    pub children: Vec<usize>,
    /// The whole expression is level 0.
    pub level: usize,
}

struct Splitter<'a> {
    original: &'a str,
    /// For each byte of the normalised text, its offset in the original.
    offsets: Vec<usize>,
    variables: &'a [String],
    own: &'a [Function],
    nodes: Vec<Node>,
}

/// The nodes, children before their parent. `own` are the user's functions.
pub fn split(text: &str, variables: &[String], own: &[Function]) -> Result<Vec<Node>, Mistake> {
    let (mut plain, mut offsets, mut done, mut open) = (String::new(), Vec::new(), 0, Vec::new());
    for (at, c) in text.char_indices() {
        match "([{".find(c).map(Ok).or(")]}".find(c).map(Err)) {
            Some(Ok(shape)) => open.push(shape),
            Some(Err(shape)) if open.pop() != Some(shape) => {
                return Err(Mistake::new(
                    Span::new(at, at + 1),
                    format!("this `{c}` closes no bracket of its shape"),
                ));
            }
            _ => {}
        }
    }
    // A module's prefix, a power, a bracket of another shape, a typographic sign, or a final semicolon.
    let foreign = regex!(
        r"\b(?:(?:java\.lang\.)?(?:Strict)?Math\.|math\.|np\.|numpy\.|std::|M_)|[\^\[\]{}−×·÷π]|;\s*$"
    );
    for found in foreign.find_iter(text) {
        let ours = match found.as_str() {
            "^" => "**",
            "[" | "{" => "(",
            "]" | "}" => ")",
            "−" => "-",
            "×" | "·" => "*",
            "÷" => "/",
            "π" => "pi",
            _ => " ",
        };
        plain += &text[done..found.start()];
        plain += ours;
        offsets.extend((done..found.start()).chain(std::iter::repeat_n(found.start(), ours.len())));
        done = found.end();
    }
    plain += &text[done..];
    offsets.extend(done..=text.len());
    let mut splitter = Splitter { original: text, offsets, variables, own, nodes: Vec::new() };
    let result = parse(&plain).and_then(|expr| splitter.add(&expr, &plain, 0));
    result.map_err(|mistake| Mistake { span: splitter.original_span(mistake.span, &plain), ..mistake })?;
    Ok(splitter.nodes)
}

impl Splitter<'_> {
    /// A name's span takes in the prefix that was dropped before it.
    fn original_span(&self, span: Span, plain: &str) -> Span {
        let before = span.start.checked_sub(1).filter(|&at| {
            plain.as_bytes()[at] == b' ' && !self.original[self.offsets[at]..].starts_with([' ', ';'])
        });
        Span::new(self.offsets[before.unwrap_or(span.start)], self.offsets[span.end])
    }

    fn add(&mut self, expr: &Expr, plain: &str, level: usize) -> Result<usize, Mistake> {
        let call = |name: &str| Part::Call(name.into());
        let part = match &expr.kind {
            Kind::Literal(value) if value.is_float() => {
                Part::Literal(plain[expr.span.start..expr.span.end].replace('_', ""))
            }
            Kind::Literal(value) if value.is_number() => Part::Literal(value.to_string()),
            Kind::Name(name, _) if self.variables.contains(name) => Part::Variable(name.clone()),
            Kind::Name(name, _) if ["pi", "PI"].contains(&name.as_str()) => Part::Pi,
            Kind::Name(name, _) if ["e", "E"].contains(&name.as_str()) => Part::E,
            Kind::Name(name, _) => {
                let help = did_you_mean(name, self.variables.iter().map(String::as_str))
                    .unwrap_or(format!("give it one, as in `--at {name}=1`"));
                return Err(Mistake::new(expr.span, format!("`{name}` has no value")).help(help));
            }
            Kind::Unary(UnaryOp::Plus, operand) => return self.add(operand, plain, level),
            Kind::Unary(UnaryOp::Minus, _) => call("neg"),
            Kind::Binary(BinaryOp::Add, _) => call("add"),
            Kind::Binary(BinaryOp::Sub, _) => call("sub"),
            Kind::Binary(BinaryOp::Mul, _) => call("mul"),
            Kind::Binary(BinaryOp::Div, _) => call("div"),
            Kind::Binary(BinaryOp::Pow, _) => call("pow"),
            Kind::Call(written) if written.keywords.is_empty() && !written.is_method => {
                let own =
                    self.own.iter().find(|function| function.name == written.name).map(|own| {
                        (own.name.as_str(), own.params.as_ref().map_or(written.args.len(), Vec::len))
                    });
                let Some((name, arity)) =
                    own.or(operations::find(&written.name).map(|known| (known.name, known.arity)))
                else {
                    let own = self.own.iter().map(|function| function.name.as_str());
                    let help =
                        did_you_mean(&written.name, own.chain(OPERATIONS.iter().map(|known| known.name)));
                    let message = format!("unknown function `{}`", written.name);
                    return Err(Mistake::new(written.name_span, message).help(help));
                };
                if arity != written.args.len() {
                    return Err(Mistake::new(
                        written.name_span,
                        wrong_count(&written.name, &arity.to_string(), written.args.len()),
                    ));
                }
                call(name)
            }
            _ => {
                return Err(Mistake::new(expr.span, "this is not a formula over floats").help(
                    "use `+ - * / ^`, numbers, variables and functions; `fmod` for a remainder".to_string(),
                ));
            }
        };
        let children = expr
            .children()
            .into_iter()
            .map(|child| self.add(child, plain, level + 1))
            .collect::<Result<_, _>>()?;
        if self.nodes.len() >= MOST_NODES {
            return Err(Mistake::new(
                expr.span,
                format!("the expression is too large: the limit is {MOST_NODES} nodes"),
            ));
        }
        let span = self.original_span(expr.span, plain);
        self.nodes.push(Node {
            part,
            text: self.original[span.start..span.end].trim().into(),
            children,
            level,
        });
        Ok(self.nodes.len() - 1)
    }
}
