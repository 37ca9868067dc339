//! The syntax tree. Parsing leaves names unbound; [`super::resolve`] binds them in place.

use super::builtins::Builtin;
use super::{FunctionId, Step, Value};

/// Byte offsets in an expression's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn to(self, other: Span) -> Self {
        Self::new(self.start, other.end)
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
#[repr(u8)] // A plain tag makes the evaluator's dispatch one load.
pub enum Kind {
    Literal(Value),
    Name(String, Binding),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    Compare(Box<Expr>, Vec<(CompareOp, Expr)>, Stance),
    Logic(LogicOp, Box<[Expr; 2]>),
    /// The value if true, the condition, the value if false: the order in which they are written.
    If(Box<[Expr; 3]>),
    List(Vec<Expr>),
    Set(Vec<Expr>),
    /// Keys and values in turn. A `Spread` has a `None` literal as its value.
    Record(Vec<Expr>),
    Field(Box<Expr>, String),
    Index(Box<[Expr; 2]>),
    /// The subject, start, stop and step; an absent part is a `None` literal.
    Slice(Box<[Expr; 4]>),
    /// The subject, and what is chosen along each of its axes: `a[i, :, 0]`.
    Pick(Vec<Expr>),
    /// A slice in a `Pick`: start, stop and step.
    Range(Box<[Expr; 3]>),
    /// `...` in a `Pick`.
    Ellipsis,
    Call(Box<Call>),
    Comprehension(Box<Comprehension>),
    /// As the function of `map`, `filter` or `key=` it is evaluated here, and anywhere else in the worker.
    Lambda(Vec<String>, Box<Expr>),
    /// `**fields`, in a record or among arguments.
    Spread(Box<Expr>),
    /// `*items`, in a list or among arguments.
    Star(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Unbound,
    Variable(usize),
    Let(usize),
    /// Bound by a comprehension or a lambda; counted from the outermost.
    Local(usize),
    Constant(f64),
}

/// What a comparison's truth does for the relation, and so in whose favour doubt is settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// The relation needs it true.
    Claim,
    /// The relation needs it false.
    Denial,
    Neutral,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    pub name_span: Span,
    /// Written `args[0].name(...)`.
    pub is_method: bool,
    /// Positional arguments, then one for each of `keywords`.
    pub args: Vec<Expr>,
    /// That of a `Spread` is empty.
    pub keywords: Vec<(String, Span)>,
    pub callee: Callee,
}

#[derive(Clone, Debug)]
pub enum Callee {
    Unbound,
    Builtin(&'static Builtin),
    Function(Site),
    /// The receiver's own method if it is an object that has one, and otherwise the built-in.
    Method(Option<&'static Builtin>),
    /// `after(a.method(...))`.
    After,
    /// `raises(f(x))`, with what its truth does for the relation.
    Raises(Stance),
    /// `trace(object, calls)` or `apply(object, calls)`.
    Sequence(Step),
}

/// A place that calls one of the spec's functions.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub function: FunctionId,
    /// For each keyword argument, its parameter's position. Empty if the function declares none.
    pub keyword_positions: Vec<usize>,
    /// Set on the calls whose results a relation compares; sites with equal text share a number.
    pub compared: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Comprehension {
    pub collection: Collection,
    /// For a record, a list of the key and the value.
    pub element: Expr,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    List,
    Generator,
    Set,
    Record,
}

#[derive(Clone, Debug)]
pub enum Clause {
    For(Pattern, Expr),
    If(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Name(String),
    Items(Vec<Pattern>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Minus,
    Plus,
    Invert,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicOp {
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Mod,
    Pow,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    MatMul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Eq,
    Ne,
    Close,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    NotIn,
    Is,
    IsNot,
}

/// Python's precedence levels, loosest first.
pub mod level {
    pub const IF: u8 = 1;
    pub const OR: u8 = 2;
    pub const AND: u8 = 3;
    pub const NOT: u8 = 4;
    pub const COMPARE: u8 = 5;
    pub const SIGN: u8 = 12;
    pub const POWER: u8 = 13;
    pub const ATOM: u8 = 14;
}

impl BinaryOp {
    /// Each operator with its symbol and precedence, in declaration order.
    pub const TABLE: [(Self, &'static str, u8); 13] = [
        (Self::Add, "+", 10),
        (Self::Sub, "-", 10),
        (Self::Mul, "*", 11),
        (Self::Div, "/", 11),
        (Self::FloorDiv, "//", 11),
        (Self::Mod, "%", 11),
        (Self::Pow, "**", level::POWER),
        (Self::BitOr, "|", 6),
        (Self::BitXor, "^", 7),
        (Self::BitAnd, "&", 8),
        (Self::ShiftLeft, "<<", 9),
        (Self::ShiftRight, ">>", 9),
        (Self::MatMul, "@", 11),
    ];

    pub fn symbol(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn level(self) -> u8 {
        Self::TABLE[self as usize].2
    }
}

impl CompareOp {
    /// Each operator with its symbol, in declaration order.
    pub const TABLE: [(Self, &'static str); 11] = [
        (Self::Eq, "=="),
        (Self::Ne, "!="),
        (Self::Close, "~="),
        (Self::Lt, "<"),
        (Self::Le, "<="),
        (Self::Gt, ">"),
        (Self::Ge, ">="),
        (Self::In, "in"),
        (Self::NotIn, "not in"),
        (Self::Is, "is"),
        (Self::IsNot, "is not"),
    ];

    pub fn symbol(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    pub fn is_ordering(self) -> bool {
        matches!(self, Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

impl Call {
    pub fn new(name: impl Into<String>, name_span: Span, args: Vec<Expr>) -> Self {
        Self {
            name: name.into(),
            name_span,
            is_method: false,
            args,
            keywords: Vec::new(),
            callee: Callee::Unbound,
        }
    }

    pub fn positional_count(&self) -> usize {
        self.args.len() - self.keywords.len()
    }
}

impl Clause {
    pub fn pattern(&self) -> Option<&Pattern> {
        if let Self::For(pattern, _) = self { Some(pattern) } else { None }
    }
}

impl Pattern {
    pub fn push_names(&self, names: &mut Vec<String>) {
        match self {
            Self::Name(name) => names.push(name.clone()),
            Self::Items(items) => items.iter().for_each(|item| item.push_names(names)),
        }
    }
}

impl Expr {
    /// Whether it is one comparison, or several joined by `&`, `|`, `^` and `~`: of arrays, that is a mask.
    #[inline]
    pub fn may_be_mask(&self) -> bool {
        match &self.kind {
            Kind::Compare(_, rest, _) => {
                matches!(rest[..], [(op, _)] if op.is_ordering() || matches!(op, CompareOp::Eq | CompareOp::Ne))
            }
            Kind::Binary(BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, sides) => {
                sides.iter().any(Self::may_be_mask)
            }
            Kind::Unary(UnaryOp::Invert, inner) => inner.may_be_mask(),
            _ => false,
        }
    }

    /// The direct sub-expressions, from left to right.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            Kind::Literal(_) | Kind::Name(..) | Kind::Ellipsis => Vec::new(),
            Kind::Unary(_, one)
            | Kind::Field(one, _)
            | Kind::Lambda(_, one)
            | Kind::Star(one)
            | Kind::Spread(one) => vec![one],
            Kind::Binary(_, two) | Kind::Logic(_, two) | Kind::Index(two) => two.iter().collect(),
            Kind::If(three) | Kind::Range(three) => three.iter().collect(),
            Kind::Slice(four) => four.iter().collect(),
            Kind::List(items) | Kind::Set(items) | Kind::Record(items) | Kind::Pick(items) => {
                items.iter().collect()
            }
            Kind::Call(call) => call.args.iter().collect(),
            Kind::Compare(first, rest, _) => {
                [&**first].into_iter().chain(rest.iter().map(|r| &r.1)).collect()
            }
            Kind::Comprehension(it) => {
                let clauses = it.clauses.iter().map(|(Clause::For(_, expr) | Clause::If(expr))| expr);
                [&it.element].into_iter().chain(clauses).collect()
            }
        }
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        match &mut self.kind {
            Kind::Literal(_) | Kind::Name(..) | Kind::Ellipsis => Vec::new(),
            Kind::Unary(_, one)
            | Kind::Field(one, _)
            | Kind::Lambda(_, one)
            | Kind::Star(one)
            | Kind::Spread(one) => vec![one],
            Kind::Binary(_, two) | Kind::Logic(_, two) | Kind::Index(two) => two.iter_mut().collect(),
            Kind::If(three) | Kind::Range(three) => three.iter_mut().collect(),
            Kind::Slice(four) => four.iter_mut().collect(),
            Kind::List(items) | Kind::Set(items) | Kind::Record(items) | Kind::Pick(items) => {
                items.iter_mut().collect()
            }
            Kind::Call(call) => call.args.iter_mut().collect(),
            Kind::Compare(first, rest, _) => {
                [&mut **first].into_iter().chain(rest.iter_mut().map(|r| &mut r.1)).collect()
            }
            Kind::Comprehension(it) => {
                let clauses = it.clauses.iter_mut().map(|(Clause::For(_, expr) | Clause::If(expr))| expr);
                [&mut it.element].into_iter().chain(clauses).collect()
            }
        }
    }

    /// Visits this expression and all below it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// Whether the value is the same in every group. Meaningful once names are bound.
    pub fn is_constant(&self) -> bool {
        !self.has_part(&|part| match &part.kind {
            Kind::Name(_, binding) => !matches!(binding, Binding::Constant(_) | Binding::Local(_)),
            Kind::Call(call) => !matches!(call.callee, Callee::Builtin(_)),
            _ => false,
        })
    }
}
