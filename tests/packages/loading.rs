//! Real packages load and run under confinement, and TypeScript runs as its package and `tsconfig.json` say.

use crate::install::{npm, pip, python};
use crate::support::{Project, assert_has, spec};
use crate::verdicts::TYPESCRIPT;

const ESBUILD: &str = "esbuild@0.25.10";

/// `f` from `file`, among `files`, with this relation over `n`.
fn typescript(tool: &str, file: &str, holds: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files).with("NODE_PATH", npm(tool));
    let rest = spec(&["n: int(1, 99)"], holds);
    project.write("a.mumt.toml", format!("[functions.f]\nnode = '{file}:f'\n{rest}"));
    project
}

#[test]
fn typescript_is_the_kind_of_module_that_its_name_and_its_package_say() {
    let source = "import { kind } from 'dual';\nexport const f = (n: number) => [kind, typeof __dirname, typeof require];";
    let exports = r#"{"exports": {"import": "./a.mjs", "require": "./a.cjs"}}"#;
    let (module, common) = ("['import', 'undefined', 'undefined']", "['require', 'string', 'function']");
    for tool in [TYPESCRIPT, ESBUILD] {
        for (file, package, right) in [
            ("code.ts", r#"{"type": "module"}"#, module),
            ("code.mts", "{}", module),
            ("code.ts", "{}", common),
            ("code.cts", r#"{"type": "module"}"#, common),
        ] {
            let files = [
                (file, source),
                ("package.json", package),
                ("node_modules/dual/package.json", exports),
                ("node_modules/dual/a.mjs", "export const kind = 'import';"),
                ("node_modules/dual/a.cjs", "exports.kind = 'require';"),
            ];
            typescript(tool, file, &format!("f(n) == {right}"), &files)
                .expect("holds", "--groups 5 --jobs 1");
        }
    }
}

#[test]
fn es_modules_of_typescript_import_types_json_and_commonjs_and_are_mutated() {
    let files = [
        ("package.json", r#"{"type": "module"}"#),
        ("unit.json", "1"),
        ("zero.cts", "export const zero: number = 0;"),
        (
            "twice.ts",
            "export interface Size { n: number }\nexport function twice(n: number) {\n  return n * 2;\n}",
        ),
        ("all.ts", "export { Size, twice } from './twice';"),
        (
            "code.ts",
            "import { twice } from './all.js';\nimport { zero } from './zero.cjs';\nimport unit from './unit.json';\n\
             const one = await unit;\nexport const f = (n: number) => twice(n) + one + zero;",
        ),
    ];
    let project = typescript(TYPESCRIPT, "code.ts", "f(n) == 2 * n + 1", &files);
    project.expect("holds", "--groups 5 --jobs 1");
    let run = project.run("score --mutate twice.ts --min 1 --seed 1 --jobs 1");
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    project.replace("twice.ts", "n * 2;", "n * ;");
    assert_has(&project.refusal("check"), "twice.ts:3");
}

#[test]
fn class_fields_are_set_when_the_target_says() {
    let source = "class Box { area = this.side * 2; constructor(public side: number) {} }
        export const f = (n: number) => new Box(n).area === 2 * n;";
    for (options, is_late) in
        [("", "True"), (r#""module": "nodenext""#, "False"), (r#""target": "es2022""#, "False")]
    {
        let config = format!(r#"{{"compilerOptions": {{{options}}}}}"#);
        let files = [("code.ts", source), ("tsconfig.json", &config)];
        typescript(TYPESCRIPT, "code.ts", &format!("f(n) == {is_late}"), &files)
            .expect("holds", "--groups 5 --jobs 1");
    }
}

#[test]
fn a_node_that_only_strips_types_says_what_to_install_for_an_enum() {
    let rest = spec(&["n: int(0, 9)"], "f(n) == 2 * n");
    let project = Project::new(&[
        ("code.ts", "export const f = (n: number) => n * 2;"),
        ("a.mumt.toml", &format!("[functions.f]\nnode = 'code.ts:f'\n{rest}")),
    ])
    .with("MUMT_NODE", crate::install::node("26"));
    project.expect("holds", "--groups 5 --jobs 1");
    project.write("code.ts", "enum K { A = 2 }\nexport const f = (n: number) => n * K.A;");
    assert_has(&project.refusal("check"), "npm install --save-dev typescript");
}

#[test]
fn a_file_that_polars_writes_is_an_effect() {
    let source = "import polars\ndef f(n):\n    polars.DataFrame({'a': [n]}).write_parquet('last.parquet')\n    return 1";
    let project = Project::python(source, &spec(&["n: int(0, 9)"], "f(n) == 1"))
        .with("PYTHONPATH", pip("polars==2.2.0"));
    let relation = project.expect("untested", "--groups 5 --jobs 1");
    assert_has(relation["message"].as_str().unwrap(), "it tried to write `last.parquet`");
}

#[test]
fn a_lock_works_where_python_tracks_it_from_another_process() {
    let source = "import multiprocessing\ndef f(n):\n    with multiprocessing.Lock(): return n";
    let project = Project::python(source, &spec(&["n: int(0, 9)"], "f(n) == n"));
    project.with("MUMT_PYTHON", python("3.14")).expect("holds", "--groups 5 --jobs 1");
}
