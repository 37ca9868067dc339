use std::path::Path;

use serde_json::{Value as Json, json};

use crate::init::loading::Module;
use crate::init::{Draft, classes};
use crate::languages::{self, Signatures};
use crate::spec::Runtime;

/// The first file is the one to start from.
fn draft(files: &[(&str, &str)], functions: Json) -> Draft {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let reply = json!({"functions": functions, "declarations": [folder.path().join(files[0].0)]});
    let mut listing: Signatures = serde_json::from_value(reply).unwrap();
    crate::init::harvest::harvest(&mut listing, &languages::reading::JAVASCRIPT);
    let module = Module {
        is_whole: true,
        keys: Default::default(),
        project: None,
        language: languages::of(Runtime::Node).unwrap(),
        container: "m".into(),
        listing,
        lenders: Vec::new(),
    };
    classes::draft(&[module], Path::new("x.mumt.toml"), false)
}

/// The domain of the first parameter of `f`.
fn domain_in(files: &[(&str, &str)]) -> Option<String> {
    Some(draft(files, json!([{"name": "f", "params": []}])).functions.first()?.params[0].domain.to_string())
}

#[test]
fn types_give_domains() {
    let types = "enum Level { Low, High = 5, Top } enum Tag { A = 'a' } type Box<T> = { item: T };
        interface Base { on?: boolean } interface More extends Base { tag?: Tag; hook?: () => void }
        interface Loop { next: Loop } type Endless<T> = Endless<T[]>;";
    for (written, domain) in [
        ("readonly boolean[]", Some("list(bool(), 1, 12)")),
        ("[on: boolean, text: string]", Some("tuple(bool(), text(0, 12))")),
        ("'a' | \"b\" | -1 | undefined", Some(r#"one_of("a", "b", -1)"#)),
        ("Level | null", Some("optional(one_of(0, 5, 6))")),
        ("Box<Box<boolean>>", Some("record(item=record(item=bool()))")),
        ("More", Some(r#"options(on=bool(), tag=one_of("a"))"#)),
        ("Base & { id: string }", Some("record(id=text(0, 12))")),
        ("keyof Base", Some(r#"one_of("on")"#)),
        ("Record<string, any>", Some("dict(text(0, 12), json(), 0, 12)")),
        ("{ [key: string]: boolean }", Some("dict(text(0, 12), bool(), 0, 12)")),
        ("string | Date", Some(r#"datetime("1990-01-01", "2040-12-31", zones=["UTC"])"#)),
        ("(x: number) => boolean", Some(r#"one_of(callback("is_positive"))"#)),
        ("T", Some("text(0, 12)")),
        ("Loop", None),
        ("Endless<number>", None),
        ("HTMLElement", None),
    ] {
        let source = format!("{types} export function f<T extends string>(x: {written}) {{}}");
        assert_eq!(domain_in(&[("m.ts", &source)]).as_deref(), domain, "{written}");
    }
}

#[test]
fn a_function_is_found_however_it_is_exported() {
    let other = "export * from './m'; export type On = boolean; export function g(x: On): void;";
    let assigned = "declare function h(x: h.On): void; declare namespace h { type On = boolean } export = h;";
    for source in [
        "export { g as f } from './other.js';",
        "export * from './other'; export * from './last';",
        "import type { On } from './other'; export const f = (x: On) => x;",
        "import * as all from './other'; export declare const f: (x: all.On) => void;",
        "import h = require('./assigned'); export { h as f };",
        "declare module 'm' { function f(x: boolean): void }",
        "declare namespace all { function f(x: boolean): void } export = all;",
        "interface All { f(x: boolean): void } declare const all: All; export = all;",
        "export function f(x: symbol): void; export function f(x: boolean): void; export function f(x: any) {}",
    ] {
        let last = ("last.ts", "export function f(this: void, x: boolean) {}");
        let files = [("m.ts", source), ("other.d.ts", other), ("assigned.d.ts", assigned), last];
        assert_eq!(domain_in(&files).as_deref(), Some("bool()"), "{source}");
    }
}

#[test]
fn a_class_is_made_by_its_factories_and_hides_its_private_members() {
    let source = "class Base { flip(on: boolean): void {} }
        export class Money extends Base {
            private constructor(cents: number) {}
            static of(on: boolean): Money {}
            static find(on: boolean): Money | null {}
            add(other: Money | number): Money {}
            protected round(): void {}
        }";
    let receiver = json!([{"name": "self", "type": {"kind": "object", "name": "Money"}}]);
    let member = |name: &str, role: &str| {
        let params = if role == "method" { receiver.clone() } else { json!([]) };
        json!({"name": name, "role": role, "class": "Money", "params": params})
    };
    let statics =
        [member("Money", "constructor"), member("Money.of", "function"), member("Money.find", "factory")];
    let methods = ["Money.add", "Money.round", "Money.flip"].map(|name| member(name, "method"));
    let draft = draft(&[("m.ts", source)], statics.into_iter().chain(methods).collect());
    let names: Vec<&str> = draft.functions.iter().map(|function| function.name.as_str()).collect();
    assert_eq!(names, ["Money_of", "Money_find", "Money_add", "Money_flip"]);
    assert_eq!(draft.domains[0].text(), "result_of(Money_of)");
    assert_eq!(draft.functions[2].params[1].declaration(), "other: money");
    assert_eq!(draft.functions[3].params[1].declaration(), "on: bool()");
    assert_eq!(draft.skipped, [("Money".into(), "its constructor is private".into())]);
}
