//! The little of a program that harvesting looks at, in one form for all languages.

use super::regex;
use super::syntax::Syntax;
use crate::lang::ast::{BinaryOp, UnaryOp};
use crate::lang::{Value, arith};

/// Trees are walked by recursion, and generated code nests without end.
const DEEPEST: usize = 60;

#[derive(Clone, Debug)]
pub enum Code {
    Literal(Value),
    /// A regular expression: the parts of its text.
    Pattern(Vec<Code>),
    Name(String),
    Member(Box<Code>, String),
    Index(Box<[Code; 2]>),
    List(Vec<Code>),
    Set(Vec<Code>),
    /// Each part is a `Pair` or a `Spread`.
    Record(Vec<Code>),
    /// A record's key and value, or an argument with its name.
    Pair(Box<[Code; 2]>),
    Spread(Box<Code>),
    Negated(Box<Code>),
    Binary(BinaryOp, Box<[Code; 2]>),
    /// The sides of an equality or of a test of membership, or the value of a `case`.
    Comparison(Vec<Code>),
    Call(Box<Code>, Vec<Code>),
    /// Its parameters and its body.
    Function(Vec<String>, Box<Code>),
    /// A name, or a `List` or `Record` of them; and the value.
    Assign(Box<[Code; 2]>),
    /// A module, by the name that is imported.
    Import(String),
    /// The variable, the items and the body.
    Loop(Box<[Code; 3]>),
    /// What its author shows to fail.
    Failing(Box<Code>),
    Other(Vec<Code>),
}

/// A language's rule for one node. With `None`, only the node's children count.
pub type Rule = fn(Lowering, Syntax<'_>) -> Option<Code>;

/// Turns a language's syntax into `Code`.
#[derive(Clone, Copy)]
pub struct Lowering {
    rule: Rule,
    depth: usize,
}

impl Lowering {
    pub const fn by(rule: Rule) -> Self {
        Self { rule, depth: 0 }
    }

    pub fn of(self, syntax: Syntax<'_>) -> Code {
        let inner = Self { depth: self.depth + 1, ..self };
        if self.depth > DEEPEST {
            return Code::Other(Vec::new());
        }
        (self.rule)(inner, syntax).unwrap_or_else(|| Code::Other(inner.children(syntax)))
    }

    pub fn children(self, syntax: Syntax<'_>) -> Vec<Code> {
        syntax.children().into_iter().map(|child| self.of(child)).collect()
    }

    pub fn first(self, syntax: Syntax<'_>) -> Option<Code> {
        syntax.children().first().map(|child| self.of(*child))
    }

    pub fn field(self, syntax: Syntax<'_>, name: &str) -> Option<Code> {
        syntax.field(name).map(|field| self.of(field))
    }

    pub fn fields<const N: usize>(self, syntax: Syntax<'_>, names: [&str; N]) -> Option<Box<[Code; N]>> {
        let fields: Option<Vec<Code>> = names.iter().map(|name| self.field(syntax, name)).collect();
        fields?.try_into().ok()
    }

    pub fn signed(self, syntax: Syntax<'_>) -> Option<Code> {
        match syntax.field("operator")?.text() {
            "-" => Some(Code::Negated(self.field(syntax, "argument")?.into())),
            "+" => self.field(syntax, "argument"),
            _ => None,
        }
    }

    /// `a + b`, or what `a += b` assigns.
    pub fn arithmetic(self, syntax: Syntax<'_>) -> Option<Code> {
        let written = syntax.field("operator")?.text().trim_end_matches('=');
        let (op, ..) = BinaryOp::TABLE.into_iter().find(|(_, symbol, _)| *symbol == written)?;
        Some(Code::Binary(op, self.fields(syntax, ["left", "right"])?))
    }
}

impl Code {
    pub fn text(text: &str) -> Self {
        Self::Literal(text.into())
    }

    pub fn assign(name: &str, value: Self) -> Self {
        Self::Assign([Self::Name(name.into()), value].into())
    }

    /// It is `Failing` if a comment beside it or the output below it names an error, or if it does not parse.
    pub fn call(syntax: Syntax<'_>, callee: Self, args: Vec<Self>) -> Self {
        let failure = regex!(concat!(
            r"^[^\n]{0,200}(?:(?:#|//|/\*)[^\n]{0,200}\b(?:[Rr]aises?|[Tt]hrows?|[Ff]ails?|\w*Error|\w*Exception)\b",
            r"|\n[ \t#/]*(?:=>[^\n]*)?(?:Traceback \(|[\w.]*(?:Error|Exception)\b)|\n[ \t#/]*=>[^\n]*\b[Tt]hrows?\b)",
        ));
        let call = Self::Call(callee.into(), args);
        let fails = syntax.node.has_error() || failure.is_match(&syntax.file.text[syntax.node.end_byte()..]);
        if fails { Self::Failing(call.into()) } else { call }
    }

    /// The names of `a.b.c`.
    pub fn path(&self) -> Option<Vec<String>> {
        match self {
            Self::Name(name) => Some(vec![name.clone()]),
            Self::Member(owner, name) => Some([owner.path()?, vec![name.clone()]].concat()),
            _ => None,
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Literal(_) | Self::Name(_) | Self::Import(_) => Vec::new(),
            Self::Member(one, _)
            | Self::Spread(one)
            | Self::Negated(one)
            | Self::Function(_, one)
            | Self::Failing(one) => vec![one],
            Self::Index(two) | Self::Pair(two) | Self::Binary(_, two) | Self::Assign(two) => {
                two.iter().collect()
            }
            Self::Loop(three) => three.iter().collect(),
            Self::Call(callee, args) => [&**callee].into_iter().chain(args).collect(),
            Self::Pattern(many)
            | Self::List(many)
            | Self::Set(many)
            | Self::Record(many)
            | Self::Comparison(many)
            | Self::Other(many) => many.iter().collect(),
        }
    }

    /// The value of a literal, a collection or a sum, where `part` gives those of its parts.
    pub fn computed(&self, part: &mut dyn FnMut(&Self) -> Option<Value>) -> Option<Value> {
        let mut items = |all: &[Self]| {
            let values: Vec<Option<Vec<Value>>> = (all.iter())
                .map(|item| match item {
                    Self::Spread(items) => Some(part(items)?.items().ok()?.into_owned()),
                    item => Some(vec![part(item)?]),
                })
                .collect();
            values.into_iter().collect::<Option<Vec<_>>>().map(|values| values.concat())
        };
        match self {
            Self::Literal(value) => Some(value.clone()),
            Self::List(all) => items(all).map(Value::list),
            Self::Set(all) => items(all).map(Value::set),
            Self::Pair(pair) => items(&pair[..]).map(Value::list),
            Self::Record(pairs) => record_of(&items(pairs)?),
            Self::Negated(number) => arith::unary(UnaryOp::Minus, &part(number)?).ok(),
            Self::Binary(op, sides) => {
                let sides = items(&sides[..])?;
                arith::binary(*op, sides.first()?, sides.get(1)?).ok()
            }
            _ => None,
        }
    }

    /// Its value, if it has no names.
    pub fn constant(&self) -> Option<Value> {
        self.computed(&mut Self::constant)
    }

    /// The arguments of the first call of this name.
    pub fn call_of(&self, name: &str) -> Option<&[Self]> {
        match self {
            Self::Call(callee, args) if matches!(&**callee, Self::Name(own) if own == name) => Some(args),
            _ => self.parts().into_iter().find_map(|part| part.call_of(name)),
        }
    }
}

/// From lists of a key and a value.
pub fn record_of(pairs: &[Value]) -> Option<Value> {
    let field = |pair: &Value| match pair.as_list()? {
        [key, value] => Some((key.clone(), value.clone())),
        _ => None,
    };
    pairs.iter().map(field).collect::<Option<Vec<_>>>().map(Value::record)
}
