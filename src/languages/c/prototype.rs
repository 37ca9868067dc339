//! Reads prototypes from preprocessed C, and matches their parameters to a spec's.

use tree_sitter::Node;

use crate::languages::tree::{children, parse};

/// The grammar lacks `_Complex`, so this stands in its place: one of its own modifiers, which no such number has.
const COMPLEX: &str = "signed short long";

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
    /// Of a parameter; or of a function's result, where `declarator` is one of those of `declaration`.
    fn read<'a>(declaration: Node<'a>, declarator: Option<Node<'a>>, text: &str) -> Self {
        let written = &text[declaration.child_by_field_name("type").unwrap_or(declaration).byte_range()];
        let words = written.split_whitespace().filter(|word| !["const", "volatile"].contains(word));
        let mut qualifiers = children(declaration).into_iter().map(|part| &text[part.byte_range()]);
        let is_const =
            qualifiers.any(|word| word == "const") || written.split_whitespace().any(|word| word == "const");
        let mut declared = Self { base: words.collect::<Vec<_>>().join(" "), is_const, ..Self::default() };
        for layer in layers(declarator) {
            match layer.kind().trim_start_matches("abstract_") {
                "pointer_declarator" | "array_declarator" => declared.pointers += 1,
                "function_declarator" if declaration.kind() == "parameter_declaration" => {
                    declared.base += " ()"
                }
                "identifier" => declared.name = text[layer.byte_range()].into(),
                _ => {}
            }
        }
        declared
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
            && !["struct", "union", "(", ".", COMPLEX].iter().any(|mark| self.base.contains(mark))
    }

    pub fn spelt(&self) -> String {
        format!(
            "{}{} {}",
            if self.is_const { "const " } else { "" },
            self.base.replace(COMPLEX, "_Complex"),
            "*".repeat(self.pointers)
        )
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

/// `*f(int)`, `f(int)` and `f`.
fn layers(declarator: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(declarator, |outer| match outer.kind() {
        "parenthesized_declarator" | "attributed_declarator" => outer.named_child(0),
        _ => outer.child_by_field_name("declarator"),
    })
}

/// The functions that `preprocessed` declares or defines, in order.
pub fn prototypes(preprocessed: &str) -> Vec<Prototype> {
    let (mut text, mut rows_here) = (String::new(), Vec::new());
    let (mut main_file, mut is_here) = (None, true);
    for line in preprocessed.lines() {
        // A line such as `# 12 "util.h"` says which file follows.
        if !line.starts_with('#') {
            text += &line.replace("_Complex", COMPLEX).replace("_Nullable", "");
        } else if let Some(file) = line.split('"').nth(1) {
            is_here = *main_file.get_or_insert(file) == file;
        }
        text.push('\n');
        rows_here.push(is_here);
    }
    text.push(';');
    let tree = parse(&text, &tree_sitter_c::LANGUAGE.into());
    let (mut found, mut waiting) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = waiting.pop() {
        if matches!(node.kind(), "translation_unit" | "ERROR") {
            waiting.extend(children(node).into_iter().rev());
        } else if matches!(node.kind(), "declaration" | "function_definition") {
            let is_defined_here =
                node.kind() == "function_definition" && rows_here.get(node.end_position().row) == Some(&true);
            for declarator in node.children_by_field_name("declarator", &mut node.walk()) {
                let Some(list) =
                    layers(Some(declarator)).find_map(|layer| layer.child_by_field_name("parameters"))
                else {
                    continue;
                };
                let params = children(list).into_iter();
                let params =
                    params.map(|param| Declared::read(param, param.child_by_field_name("declarator"), &text));
                let head = Declared::read(node, Some(declarator), &text);
                found.push(Prototype {
                    head,
                    params: params.filter(|param| !param.is_void()).collect(),
                    is_defined_here,
                });
            }
        }
    }
    found
}

impl Prototype {
    pub fn spelt(&self) -> String {
        let params: Vec<String> = self.params.iter().map(|param| param.spelt() + &param.name).collect();
        format!("{}{}({})", self.head.spelt(), self.head.name, params.join(", "))
    }

    /// The source of each parameter, for a spec that gives `names`. Those that it leaves out must be
    /// the lengths of arrays, or pointers to write results through.
    pub fn sources(&self, names: &[String]) -> Option<Vec<Source>> {
        let params = &self.params;
        let extra = params.len().checked_sub(names.len())?;
        let is_pointer = |at: usize| params.get(at).is_some_and(|param| param.pointers > 0);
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
                    (!implied.iter().any(|place| *place == at))
                        .then(|| at - implied.iter().filter(|place| **place < at).count())
                })
                .collect()
        };
        let source = |at: usize| match given[at] {
            Some(position) => Some(Source::Given(position)),
            None if is_pointer(at) => (!params[at].is_const).then_some(Source::Output),
            None => (0..at)
                .rev()
                .chain(at..params.len())
                .find(|&place| is_pointer(place))
                .filter(|_| params[at].is_length())
                .map(Source::Length),
        };
        (0..params.len()).map(source).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::prototypes;

    #[test]
    fn prototypes_are_read_through_the_extensions_of_system_headers() {
        for (text, spelt, is_supported) in [
            ("float f(float)", "float f(float )", true),
            ("static inline unsigned long f(void) { return 1; }", "unsigned long f()", true),
            (
                "extern char *f(const char *__restrict s) __attribute__ ((__nonnull__ (1)));",
                "char *f(const char *s)",
                true,
            ),
            (
                "__extension__ extern long long f(int xs[], size_t n) __asm__ (\"\" \"g\");",
                "long long f(int *xs, size_t n)",
                true,
            ),
            ("typedef int (*g)(int); int x = 1; void f(int (*g)(int, int));", "void f(int () *g)", false),
            ("int f(const char *s, ...);", "int f(const char *s, ... )", false),
            ("int f(struct point p);", "int f(struct point p)", false),
            ("int f(_Complex double z);", "int f(_Complex double z)", false),
            ("int f(double _Complex z);", "int f(double _Complex z)", false),
        ] {
            let [prototype] = &prototypes(text)[..] else { panic!("{text}") };
            assert_eq!(prototype.spelt(), spelt);
            assert_eq!(prototype.params.iter().all(|param| param.is_supported()), is_supported, "{text}");
        }
    }

    #[test]
    fn only_a_body_in_the_main_file_is_defined_here() {
        let text = "# 1 \"a.c\"\n# 1 \"b.h\"\nint b(void) { return 1; }\n# 2 \"a.c\"\nint c(void);\nint a(void) { return 2; }";
        let own: Vec<_> =
            prototypes(text).into_iter().map(|found| (found.head.name, found.is_defined_here)).collect();
        assert_eq!(own, [("b".into(), false), ("c".into(), false), ("a".into(), true)]);
    }
}
