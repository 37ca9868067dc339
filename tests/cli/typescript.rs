//! Domains from TypeScript's types.

use crate::support::{Project, assert_has};

#[test]
fn a_package_gets_its_domains_from_its_declarations() {
    let types = "export interface Item { price: number; gift: boolean }
        export declare function total(items: Item[], ship: 'std' | 'fast'): number;";
    let project = Project::new(&[
        ("node_modules/cart/package.json", r#"{"name": "cart", "main": "index.js", "types": "index.d.ts"}"#),
        ("node_modules/cart/index.js", "exports.total = (a, b) => a.length;"),
        ("node_modules/cart/index.d.ts", types),
    ]);
    assert_has(
        &project.run("init cart --list").stdout,
        r#"total(items: list(record(price=float(0, 50000), gift=bool()), 1, 12), ship: one_of("std", "fast"))"#,
    );
}

#[test]
fn a_class_that_only_the_types_mention_becomes_a_helper() {
    let code =
        "exports.Box = class Box { constructor(a) {} }; exports.open = (a) => a; exports.other = (a) => a;";
    let types = "export class Box { constructor(full: boolean) } export function open(box: Box): boolean;";
    let project = Project::new(&[("boxes.js", code), ("boxes.d.ts", types)]);
    assert_eq!(
        project.run("init boxes.js:open --list").stdout.trim(),
        "box = result_of(Box)\nopen(box: box)\nBox(full: bool())"
    );
}
