use super::{Source, mutations};

/// The lines that have mutants.
fn mutated_lines(file: &str, text: &str) -> Vec<usize> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    std::fs::write(&path, text).unwrap();
    let source = Source::read(&path).unwrap();
    assert!(!source.root().has_error());
    let mut lines: Vec<usize> = mutations(&source, &source.routines()).iter().map(|it| it.line).collect();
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
