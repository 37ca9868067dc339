use std::path::Path;

use super::sites::Finder;
use super::{SiteKind, Source, mutations};
use crate::languages::{self, syntax::Hook};

fn read(file: &str, text: &str) -> Source {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    std::fs::write(&path, text).unwrap();
    let source = Source::read(&path).unwrap();
    assert!(!source.root().has_error());
    source
}

/// The lines that have mutants.
fn mutated_lines(file: &str, text: &str) -> Vec<usize> {
    let source = read(file, text);
    let mut lines =
        Vec::from_iter(mutations(&source, &source.routines()).iter().map(|mutation| mutation.line));
    lines.dedup();
    lines
}

#[test]
fn types_are_never_mutated() {
    let text = "function f(x: 1): 2;
        function f(x: number): number {
            type Small = 1 | -2 | 'three';
            interface Box { size: 4 }
            enum Level { Low = 1 + 1 }
            const y: 5 | true = g<6>(x as 7, x satisfies 8, <9>x);
            return (y * 2) as number;
        }
        class B extends A { constructor() { super(); } }";
    assert_eq!(mutated_lines("code.ts", text), [7]);
}

#[test]
fn tsx_has_its_own_grammar() {
    assert_eq!(mutated_lines("code.tsx", "const f = (n: number) =>\n<b>{n + 1}</b>;"), [2]);
}

#[test]
fn each_kind_of_node_in_a_table_is_in_one_of_its_languages_grammars() {
    for language in languages::ALL {
        let grammars = language
            .extensions
            .iter()
            .map(|end| (language.syntax.grammar)(&Path::new("a").with_extension(end)));
        let grammars = Vec::from_iter(grammars);
        let kinds = grammars.iter().flat_map(|grammar| {
            let ids = (0..grammar.node_kind_count() as u16).filter(|id| grammar.node_kind_is_named(*id));
            ids.filter_map(|id| grammar.node_kind_for_id(id))
        });
        let kinds = Vec::from_iter(kinds);
        for pattern in language.syntax.nodes.iter().flat_map(|(_, patterns)| patterns.split(' ')) {
            let fits =
                |kind: &&str| pattern.strip_prefix('*').map_or(*kind == pattern, |end| kind.ends_with(end));
            assert!(kinds.iter().any(fits), "{} has no `{pattern}`", language.name);
        }
    }
}

#[test]
fn each_language_gets_the_mutants_that_it_can_express() {
    let cases = [
        ("a.py", "def f(x, y):\n    return not x in y", "COD x in y; ROR x not in y"),
        ("a.py", "def f(x):\n    raise ValueError(1)", "SDL pass"),
        ("a.py", "def f(x: int):\n    'Docs.'\n    return x", "AOIU -x; LOI ~x"),
        ("a.js", "function f(x) { return x === null }", "ROR x !== null"),
        (
            "a.js",
            "const f = (x) => { x >>= 0.5 }",
            "SDL {}; ASRS x <<= 0.5; ASRS x >>>= 0.5; CONST 1.0; CONST 0.25",
        ),
        ("A.java", "class A { long f() { return 1L; } }", "CONST 2L; CONST 0L"),
        (
            "A.java",
            "class A { void f() { if (true) g(\"a\"); } }",
            "COI !(true); BDL {}; CONST false; SDL {}; CONST \"aX\"",
        ),
        ("a.c", "double f(double x) { return x; }", "AOIU -x; AOIS ++x; AOIS --x; AOIS x++; AOIS x--"),
    ];
    for (file, text, expected) in cases {
        let source = read(file, text);
        let found = mutations(&source, &source.routines());
        let found =
            Vec::from_iter(found.iter().map(|found| format!("{} {}", found.operator, found.replacement)));
        assert_eq!(found.join("; "), expected, "{text}");
    }
}

#[test]
fn markers_stand_before_statements_and_in_missing_branches() {
    let cases = [
        ("a.js", "const f = (x) => x + 1;", "const f = (x) => (m(0),x + 1);"),
        ("a.c", "void f(int x) { if (x) g(); }", "void f(int x) { m(0);if (x) {m(1);g();} else {m(2);} }"),
        (
            "A.java",
            "class A { void f(int x) { switch (x) { case 1: g(); } } }",
            "class A { void f(int x) { switch (x) { case 1: m(0);g(); } } }",
        ),
        (
            "a.ts",
            "class B extends A { constructor(public n: number) { super(n); enum E { X } this.k = n; } }",
            "class B extends A { constructor(public n: number) { super(n); enum E { X } m(0);this.k = n; } }",
        ),
    ];
    for (file, text, expected) in cases {
        let (source, mut sites) = (read(file, text), Vec::new());
        assert_eq!(
            Finder::new(&source, Path::new("."), &mut sites).marked(Hook { name: "m", prelude: "" }),
            expected
        );
    }
}

#[test]
fn each_line_of_a_statement_leads_to_its_site() {
    let (source, mut sites) =
        (read("a.py", "def f(x):\n    if x:\n        return (1 +\n            2)\n"), Vec::new());
    let by_line = Finder::new(&source, Path::new("."), &mut sites).by_line();
    let on =
        |line: usize| Vec::from_iter(by_line[&line].iter().map(|&site| (sites[site].line, sites[site].kind)));
    assert_eq!(on(2), [(2, SiteKind::Branch), (2, SiteKind::Missing)]);
    assert_eq!(on(4), [(3, SiteKind::Statement)]);
}
