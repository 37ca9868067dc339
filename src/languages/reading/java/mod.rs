//! How Java's examples and documentation are read.

mod declarations;
mod javadoc;
mod lowering;

use super::Reading;

pub static JAVA: Reading = Reading {
    module_noun: "a class",
    complete: declarations::complete,
    example: |text| {
        lowering::read(&format!("class Example {{ void run() {{\n{}\n}} }}", lowering::with_semicolons(text)))
    },
    function: |text| lowering::read(&format!("class Example {{\n{text}\n}}")),
    fences: &["java"],
    searches: &[
        "startsWith",
        "endsWith",
        "split",
        "indexOf",
        "lastIndexOf",
        "contains",
        "containsKey",
        "get",
        "replace",
    ],
    ..Reading::PLAIN
};
