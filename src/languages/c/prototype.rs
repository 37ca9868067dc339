//! Reads prototypes from preprocessed C, and matches their parameters to a spec's.

use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^#.*$|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|\S"#).expect("the pattern is valid")
});
const NOISE: &[&str] = &[
    "static",
    "extern",
    "inline",
    "__inline",
    "__inline__",
    "__extension__",
    "register",
    "restrict",
    "__restrict",
    "__restrict__",
    "_Noreturn",
    "volatile",
    "_Nonnull",
    "_Nullable",
];
const TYPE_WORDS: &[&str] =
    &["void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "bool"];

#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// The type without `const` or `*`.
    pub base: String,
    pub pointers: usize,
    pub is_const: bool,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct Prototype {
    /// The function's name, and the type of its result.
    pub head: Declared,
    pub params: Vec<Declared>,
    /// It has a body, in the main file.
    pub is_defined_here: bool,
}

/// Where a C parameter's value comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Given(usize),
    /// The length of the C parameter at this position.
    Length(usize),
    /// Room for the function to write in.
    Output,
}

impl Declared {
    fn read(tokens: &[&str]) -> Self {
        let end = tokens.iter().position(|token| *token == "[").unwrap_or(tokens.len());
        let pointers = tokens.iter().filter(|token| ["*", "["].contains(token)).count();
        let mut words: Vec<&str> = tokens[..end]
            .iter()
            .copied()
            .filter(|it| !NOISE.contains(it) && !["*", "const"].contains(it))
            .collect();
        let is_named = words.len() > 1
            && !TYPE_WORDS.contains(&words[words.len() - 1])
            && !["struct", "enum", "union"].contains(&words[words.len() - 2]);
        let name = words.pop_if(|_| is_named).unwrap_or_default().into();
        Self { base: words.join(" "), pointers, is_const: tokens.contains(&"const"), name }
    }

    pub fn is_real(&self) -> bool {
        self.base.contains("float") || self.base.contains("double")
    }

    pub fn is_text(&self) -> bool {
        self.pointers == 1 && self.base == "char"
    }

    pub fn is_bytes(&self) -> bool {
        self.pointers == 1 && ["unsigned char", "uint8_t", "void"].contains(&self.base.as_str())
    }

    pub fn is_void(&self) -> bool {
        self.pointers == 0 && self.base == "void"
    }

    pub fn is_supported(&self) -> bool {
        self.pointers <= 1
            && !["struct", "union", "(", ".", "_Complex"].iter().any(|mark| self.base.contains(mark))
    }

    pub fn spelt(&self) -> String {
        format!("{}{} {}", if self.is_const { "const " } else { "" }, self.base, "*".repeat(self.pointers))
    }

    fn is_length(&self) -> bool {
        self.pointers == 0 && !self.is_real()
    }

    /// Whether a person would take it for the length of an array.
    pub fn sounds_like_length(&self) -> bool {
        let name = self.name.trim_start_matches('_').to_lowercase();
        self.is_length()
            && (["n", "num", "count"].contains(&name.as_str())
                || name.contains("len")
                || name.contains("size")
                || self.base == "size_t")
    }
}

/// The functions that `text` declares or defines, in order.
pub fn prototypes(text: &str) -> Vec<Prototype> {
    let (mut found, mut statement, mut depth) = (Vec::new(), Vec::new(), 0usize);
    let (mut main_file, mut is_here) = (None, true);
    for token in TOKEN.find_iter(text).map(|it| it.as_str()).chain([";"]) {
        match token {
            _ if token.starts_with('#') => {
                if let Some(file) = token.split('"').nth(1) {
                    is_here = *main_file.get_or_insert(file) == file;
                }
            }
            "}" => depth = depth.saturating_sub(1),
            "{" | ";" => {
                if depth == 0 {
                    found.extend(prototype(&statement, is_here && token == "{"));
                    statement.clear();
                }
                depth += usize::from(token == "{");
            }
            _ => statement.extend((depth == 0).then_some(token)),
        }
    }
    found
}

fn prototype(statement: &[&str], is_defined_here: bool) -> Option<Prototype> {
    let (mut tokens, mut rest) = (Vec::new(), statement);
    while let [first, after @ ..] = rest {
        let is_attribute = ["__attribute__", "__asm__", "__asm", "asm"].contains(first);
        rest = if is_attribute { after.get(closing(after)? + 1..)? } else { after };
        tokens.extend((!is_attribute).then_some(*first));
    }
    let open = tokens
        .iter()
        .position(|token| *token == "(")
        .filter(|&at| !tokens[..at].iter().any(|it| ["typedef", "="].contains(it)))?;
    let inside = &tokens[open + 1..open + closing(&tokens[open..])?];
    let params = inside
        .split(|token| *token == ",")
        .map(Declared::read)
        .filter(|it| !it.is_void() && !it.base.is_empty());
    Some(Prototype { head: Declared::read(&tokens[..open]), params: params.collect(), is_defined_here })
}

/// The position of the bracket that closes the first one.
fn closing(tokens: &[&str]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i32::from(*token == "(") - i32::from(*token == ")");
        depth == 0
    })
}

impl Prototype {
    pub fn spelt(&self) -> String {
        let params: Vec<String> = self.params.iter().map(|it| it.spelt() + &it.name).collect();
        format!("{}{}({})", self.head.spelt(), self.head.name, params.join(", "))
    }

    /// The source of each parameter, for a spec that gives `names`. Those that it leaves out must be
    /// the lengths of arrays, or pointers to write results through.
    pub fn sources(&self, names: &[String]) -> Option<Vec<Source>> {
        let params = &self.params;
        let extra = params.len().checked_sub(names.len())?;
        let is_pointer = |at: usize| params.get(at).is_some_and(|it| it.pointers > 0);
        let by_name: Vec<Option<usize>> =
            params.iter().map(|param| names.iter().position(|name| *name == param.name)).collect();
        let given: Vec<Option<usize>> = if extra > 0 && by_name.iter().flatten().count() == names.len() {
            by_name
        } else {
            let all = || 0..params.len();
            let lengths = all().filter(|&at| params[at].sounds_like_length() && all().any(is_pointer));
            let outputs = all().rev().filter(|&at| is_pointer(at) && !params[at].is_const && at > 0);
            let neighbours = all().filter(|&at| {
                params[at].is_length() && (is_pointer(at.wrapping_sub(1)) || is_pointer(at + 1))
            });
            let implied: indexmap::IndexSet<usize> = lengths.chain(outputs).chain(neighbours).collect();
            let implied = implied.get_range(..extra)?;
            all()
                .map(|at| {
                    (!implied.iter().any(|it| *it == at))
                        .then(|| at - implied.iter().filter(|it| **it < at).count())
                })
                .collect()
        };
        let source = |at: usize| match given[at] {
            Some(position) => Some(Source::Given(position)),
            None if is_pointer(at) => (!params[at].is_const).then_some(Source::Output),
            None => (0..at)
                .rev()
                .chain(at..params.len())
                .find(|&it| is_pointer(it))
                .filter(|_| params[at].is_length())
                .map(Source::Length),
        };
        (0..params.len()).map(source).collect()
    }
}
