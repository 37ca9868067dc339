//! What tracing and mutation need in order to read and to write a language.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::testing::Testing;
use super::tree::children;

pub struct Syntax {
    pub grammar: fn(&Path) -> tree_sitter::Language,
    /// The kinds of the grammar's nodes that play each part, between spaces. A `*` stands for any start of a name.
    pub nodes: &'static [(Part, &'static str)],
    /// Whether a node plays a part, where its kind alone does not tell. It is given the file's text.
    pub plays: fn(Node<'_>, &str, Part) -> Option<bool>,
    /// Where a class is named.
    pub class_name: for<'t> fn(Node<'t>) -> Option<Node<'t>>,
    /// The name by which a routine is called, if it is not the one in its head.
    pub routine_name: fn(Node<'_>, &str) -> Option<&'static str>,
    /// What stands outside a definition and still says what it is or does.
    pub qualifiers: for<'t> fn(Node<'t>, &str) -> Vec<Node<'t>>,
    /// For a language whose imports are trees: each name that one binds, with all that it says of that name.
    pub imported: Option<Imported>,
    /// False, and true.
    pub truths: [&'static str; 2],
    pub not: &'static str,
    /// The sign that inverts each bit.
    pub complement: &'static str,
    /// Pairs of standard members that do what other languages have signs for.
    pub opposite_members: &'static [[&'static str; 2]],
    pub empty_statement: &'static str,
    /// A statement that always fails.
    pub failure: &'static str,
    pub shifts: &'static [&'static str],
    /// Whether it has `++` and `--`.
    pub has_increments: bool,
    /// Whether `in` has an opposite, `not in`.
    pub has_not_in: bool,
    /// Whether each variable is declared with its type.
    pub is_typed: bool,
    /// The last words of the types of integers, and of floats.
    pub whole_types: &'static [&'static str],
    pub real_types: &'static [&'static str],
    /// Words that change their function by being in it, whether or not they run.
    pub declaring_words: &'static [&'static str],
    /// The names of the methods that set an object up.
    pub constructors: &'static [&'static str],
    /// What a method calls its object.
    pub receiver: &'static str,
    /// How the names of the methods start that a class's name alone may call.
    pub implicit_methods: Option<&'static str>,
    /// The extension of the files that its sources include, which have no mutants.
    pub header: Option<&'static str>,
    /// What is called before each statement to trace it. `None` if the worker reports lines by itself.
    pub marker: Option<Hook>,
    /// How mutants are compiled together, if they are.
    pub switch: Option<Switch>,
    /// Whether a function must be declared before it is called.
    pub needs_prototypes: bool,
    /// Whether a file, from its root and its text, has state that one compiled mutant could leave for the next.
    pub keeps_state: fn(Node<'_>, &str) -> bool,
    /// For a worker that cannot say which files it loaded: those that these nodes of a file refer to.
    pub files_named: Option<FilesNamed>,
    /// For a language whose tests can be replayed.
    pub testing: Option<&'static Testing>,
    /// For each topic, a pattern of the words that bring it up.
    pub topics: &'static [(Topic, &'static str)],
    /// Patterns for reading a `record`, with groups of these names: by its `fields`, between commas, unless a `call`
    /// follows; or by the variable `key`.
    pub record_reads: &'static [&'static str],
    /// Whether other files may use a name, from the name, the statement that sets it, and the file's text.
    pub is_public: fn(&str, &str, &str) -> bool,
}

pub type Imported = fn(Node<'_>, &str) -> Vec<(String, String)>;

/// The switch position at which every routine fails, to prove that the switch works.
pub const CANARY: usize = 1_000_000;

#[derive(Clone, Copy)]
pub enum Switch {
    /// Each mutant is a renamed copy of its routine, and this variable says which is on.
    Copies(Hook),
    /// The language puts them into the text itself, from the file's root and its text.
    Own(fn(Node<'_>, &str, &[Edit<'_>]) -> Schemata),
}

/// One mutant's change to a text.
pub struct Edit<'a> {
    pub switch: usize,
    pub range: Range<usize>,
    pub replacement: &'a str,
}

/// All mutants of a file in one text.
#[derive(Default)]
pub struct Schemata {
    pub text: String,
    /// The lines that each mutant's copy has, with its switch position.
    pub copies: Vec<(RangeInclusive<usize>, usize)>,
    /// Likewise the lines around each, where it may also cause an error.
    pub surroundings: Vec<(RangeInclusive<usize>, usize)>,
}

/// What an edit may be about, which inputs that are drawn as usual would not show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// Whether a value is a function.
    Functions,
    /// Whether a value is missing, or counts as false.
    Absence,
    /// Whether integers of any size pass through floats.
    Floats,
    /// Whether a time is local.
    Zones,
}

/// From the file's path, its text, and the nodes that count. The files need not exist.
pub type FilesNamed = fn(&Path, &str, &[Node<'_>]) -> Vec<PathBuf>;

/// A name that the worker defines, and the lines that a file needs in order to use it.
#[derive(Clone, Copy)]
pub struct Hook {
    pub name: &'static str,
    pub prelude: &'static str,
}

/// What a node is, to code that knows no grammar. One node may play several parts.
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// A function or a method.
    Routine,
    /// A routine whose body may be a bare expression.
    Arrow,
    Class,
    Import,
    /// A definition together with its decorators.
    Decorated,
    Decorator,
    /// A type, or its declaration: nothing in it runs.
    Type,
    /// An expression, and then a type.
    Cast,
    /// Its inside is no part of a result: an error's message, a hint or a label.
    Remark,
    /// It gives the variables among its children a type.
    Declaration,
    /// A variable, and then its first value.
    Declarator,
    Block,
    Statement,
    ExpressionStatement,
    /// A statement that only says where a variable lives.
    Scope,
    Return,
    /// Any other statement that leaves its block.
    Jump,
    If,
    Elif,
    Else,
    Loop,
    /// One case of a switch, whose statements stand in no block.
    Case,
    Binary,
    /// An operation that binds its one operand tightly.
    Unary,
    /// A `not` that binds more loosely than a comparison.
    Not,
    Increment,
    /// An assignment that may have an operator, as `+=` has.
    Assignment,
    Brackets,
    Subscript,
    /// Each variable among its children is read.
    Reader,
    /// Of a variable, a member, a type or a label.
    Name,
    Variable,
    /// The callee of a call that must stay first in its constructor.
    Super,
    Number,
    Truth,
    /// An operand that is neither a number nor a text.
    Null,
    /// Any text that is written out, also in pieces or with holes.
    Text,
    /// A text in one pair of quotes.
    Quoted,
    /// A text that is only documentation where it is a whole statement.
    Docstring,
    Call,
    /// An argument with its name.
    Keyword,
    /// A collection's items, as several arguments or items.
    Spread,
    /// A list or a tuple that is written out.
    List,
    /// It gives a target a value that owes nothing to its last one.
    Binding,
    /// A record's field that is named after its variable.
    Shorthand,
    Await,
    Deletion,
    Assertion,
    /// The names that a module passes on.
    ExportList,
    /// It groups definitions, and is no class.
    Module,
    /// It qualifies the definition that follows it.
    Attribute,
    /// A test, or a note to a tool: no call depends on it.
    Inert,
    /// It defines code that runs where it is used, and whose lines cannot be seen to run.
    Macro,
    /// A method that the language may call where only its class is named.
    Implicit,
}

/// These play the same part in every grammar that has them, so no language lists them.
const COMMON_NODES: &[(Part, &str)] = &[
    (Part::Decorator, "decorator"),
    (Part::Statement, "*_statement"),
    (Part::ExpressionStatement, "expression_statement"),
    (Part::Return, "return_statement"),
    (Part::Jump, "break_statement continue_statement throw_statement"),
    (Part::If, "if_statement"),
    (Part::Else, "else_clause"),
    (Part::Loop, "for_statement while_statement"),
    (Part::Binary, "binary_expression"),
    (Part::Unary, "unary_expression"),
    (Part::Increment, "update_expression"),
    (Part::Brackets, "parenthesized_expression"),
    (Part::Name, "*identifier shorthand_property_identifier_pattern"),
    (Part::Variable, "identifier"),
    (Part::Truth, "true false"),
];

impl Syntax {
    /// What C and its descendants share. A language starts from this, and says how it differs.
    pub const LIKE_C: Self = Self {
        grammar: |_| tree_sitter_c::LANGUAGE.into(),
        nodes: &[],
        plays: |_, _, _| None,
        class_name: |class| class.child_by_field_name("name"),
        routine_name: |_, _| None,
        qualifiers: |_, _| Vec::new(),
        imported: None,
        truths: ["false", "true"],
        complement: "~",
        opposite_members: &[],
        not: "!",
        empty_statement: "{}",
        failure: "throw new Error()",
        shifts: &["<<", ">>"],
        has_increments: true,
        has_not_in: false,
        is_typed: true,
        whole_types: &[
            "int", "long", "short", "unsigned", "size_t", "int32_t", "int64_t", "uint32_t", "uint64_t",
        ],
        real_types: &["double", "float"],
        declaring_words: &[],
        constructors: &[],
        receiver: "this",
        implicit_methods: None,
        header: None,
        marker: None,
        switch: None,
        needs_prototypes: false,
        keeps_state: |_, _| false,
        files_named: None,
        testing: None,
        topics: &[],
        record_reads: &[],
        is_public: |_, _, _| false,
    };

    /// The parts that a named node of this kind plays.
    pub fn parts_of(&self, kind: &str) -> impl Iterator<Item = Part> {
        let fits =
            move |pattern: &str| pattern.strip_prefix('*').map_or(kind == pattern, |end| kind.ends_with(end));
        let nodes = COMMON_NODES.iter().chain(self.nodes);
        nodes.filter(move |(_, kinds)| kinds.split_whitespace().any(fits)).map(|(part, _)| *part)
    }
}

/// The node and all below it, parents first.
pub fn descendants(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut all, mut waiting) = (Vec::new(), vec![node]);
    while let Some(next) = waiting.pop() {
        all.push(next);
        waiting.extend(children(next).into_iter().rev());
    }
    all
}
