//! A JSON Schema of specs, for editors. Its keys come from the lists that the reader itself uses.

use serde_json::{Map, Value as Json, json};

use super::{ROOT_KEYS, laws, operators, read_function, read_location, relation, runtime};

/// Each key with its kind of value and its meaning.
const MEANINGS: &[(&str, &str, &str)] = &[
    ("python", "text", "A Python function: \"file.py:function\" or \"module:function\"."),
    ("node", "text", "A JavaScript function: \"file.js:export\" or \"package:export\"."),
    ("java", "text", "A Java method: \"File.java:method\" or \"package.Class:method\"."),
    ("c", "text", "A C function: \"file.c:function\" or \"libm.so.6:sin\"."),
    ("rust", "text", "A Rust function: \"crate::module::function\" or \"crate::Type::method\"."),
    ("command", "texts", "A program and its arguments, with {parameter} holes."),
    ("worker", "texts", "The command of your own worker."),
    ("wsdl", "text", "The file or URL of a WSDL."),
    ("openapi", "text", "The file or URL of an OpenAPI description."),
    ("http", "text", "A method and a URL template: \"GET /posts/{id}\"."),
    ("bigint", "flag", "Pass integers to JavaScript as BigInt."),
    ("classpath", "texts", "Jars and folders of classes."),
    ("project", "text", "The folder of the crate or its workspace, if the spec is not in it."),
    ("features", "texts", "The crate's features to turn on."),
    ("default_features", "flag", "With false, the crate's default features are off."),
    ("link", "texts", "Libraries and further files to link."),
    ("cflags", "texts", "Flags for the C compiler."),
    ("signature", "text", "The C prototype."),
    ("symbol", "text", "The function's name in the worker."),
    ("stdin", "text", "A template for the command's input, or \"json\"."),
    ("files", "table", "Templates of files to write for the command, by name."),
    ("output", "text", "The file that the command writes its result to."),
    ("parse", "text", "How to read the command's output, or the service's reply."),
    ("pattern", "text", "A regular expression that finds the result in the output."),
    ("env", "table", "Environment variables for the command."),
    ("exit_codes", "list", "Exit codes beside 0 that give a result."),
    ("cache", "flag", "Keep the command's results on disk."),
    ("operation", "text", "The operation's name in the description."),
    ("port", "text", "The WSDL's port."),
    ("select", "text", "The part of the reply that is the result: \"data.items\"."),
    (
        "pages",
        "text table",
        "How to find the next page: \"link\", or next, cursor, number, first and offset.",
    ),
    ("nil", "texts", "Optional fields whose None is sent as nil or null."),
    ("url", "text", "The service's base URL, or its SOAP endpoint."),
    ("headers", "table", "Headers for every request. ${NAME} is an environment variable."),
    ("query", "table", "Query parameters for every request."),
    ("soap_headers", "table", "Values for SOAP header parts, or XML."),
    ("ca", "text", "A PEM file of the authorities to trust."),
    ("rate", "number", "Requests a second."),
    ("start", "texts", "The command that starts the service."),
    ("ready", "text", "A path that answers once the service is ready."),
    ("ignore", "texts", "Fields to drop from replies."),
    ("params", "texts", "Ordered \"name: domain\" strings."),
    ("requires", "texts", "Constraints over the parameters."),
    ("validate", "flag", "With false, the domains of `params` only guide the draws, and discard no call."),
    ("reference", "flag", "It is only compared with, so it is not explored or mutated."),
    ("like", "texts", "Entries of the catalog whose relations it must keep."),
    ("seeds", "text list table", "Your own inputs, which run first."),
    ("fixed", "table", "Arguments for every call."),
    ("rejects", "text list whole", "Errors that mean that an input is not valid."),
    ("stateful", "flag", "Calls run in order on one worker."),
    ("reset", "text", "What clears a stateful function before each group."),
    ("batch", "flag whole", "The function takes many calls at once."),
    ("timeout", "number", "Seconds for one call."),
    ("load_timeout", "number", "Seconds to start and load."),
    ("memory", "whole", "Megabytes that a worker may grow by."),
    ("workers", "whole", "The most workers or requests at once."),
    (
        "confine",
        "flag",
        "Whether code is kept from changing files, starting programs and using the network. By default Python, JavaScript, Java and C are.",
    ),
    ("holds", "text", "What must be true."),
    ("when", "text", "A guard: where it is false the group is discarded."),
    ("vars", "texts", "\"name: domain\" strings."),
    ("let", "texts", "\"name = expression\" strings, evaluated before `holds`."),
    ("rel_tol", "number", "The relative gap that ~= allows."),
    ("abs_tol", "number", "The absolute gap that ~= allows."),
    ("allow_nan", "flag", "Lets a NaN equal another NaN."),
    ("min_pass_rate", "number", "The share of groups that must hold."),
    ("xfail", "text", "Why it is known to fail. Its failure is then no finding."),
    ("why", "text", "The evidence for it, which a failure shows."),
    ("apply", "text", "The new value of x."),
    ("on", "text", "What it changes: number, list, text, datetime or any."),
    ("class", "text", "What kind of change it is: symmetry, translation, scaling, growth or respelling."),
    ("inverse", "text", "The operator that undoes it."),
    ("implies", "texts", "The operators whose relations say little once its own is known."),
    ("fit", "text", "An expression whose commonest value is k."),
    ("result", "text", "The kind of result that a function must have."),
    ("partner", "text", "Which functions may be g: undoes, alike or any."),
    ("of", "text", "What it is about: functions, objects, comparable objects or changed objects."),
    ("telling", "text", "What must be true of some groups that pass."),
    ("strength", "text", "What it means if it holds in part: structure, arithmetic, fact or detail."),
    ("names", "text", "Words in a function's name that suggest it."),
    ("unless", "text", "Words in a function's name that speak against it."),
    ("pairs", "text", "The words by which the names of f and g differ: \"encode/decode\"."),
    ("needs_name", "flag", "Try it only where names suggest it."),
    ("least", "number", "The share of groups in which it must hold to be a suspect."),
    ("because", "text", "The reason that a suspect shows."),
    ("operator", "text", "What reports call it, if not by its name."),
    ("catalogs", "texts", "Your own catalog files."),
];

fn key(name: &str) -> Json {
    let Some((_, kinds, meaning)) = MEANINGS.iter().find(|(key, ..)| *key == name) else { return Json::Null };
    let types = kinds.split(' ').flat_map(|kind| match kind {
        "text" => &["string"][..],
        "texts" => &["string", "array"],
        "flag" => &["boolean"],
        "whole" => &["integer"],
        "number" => &["number"],
        "list" => &["array"],
        _ => &["object"],
    });
    let mut schema = json!({"description": meaning, "type": types.collect::<Vec<_>>()});
    match *kinds {
        "texts" => schema["items"] = json!({"type": "string"}),
        "whole" | "number" => schema["minimum"] = 0.into(),
        _ => {}
    }
    schema
}

fn table<'k>(keys: impl IntoIterator<Item = &'k &'k str>) -> Json {
    let properties: Map<_, _> = keys.into_iter().map(|name| (name.to_string(), key(name))).collect();
    json!({"type": "object", "additionalProperties": false, "properties": properties})
}

fn named(meaning: &str, entry: Json) -> Json {
    json!({"description": meaning, "type": "object", "additionalProperties": entry})
}

/// Entries with names of the user's choosing, each a table or a string that stands for its first key.
fn entries(meaning: &str, keys: &[&str]) -> Json {
    let mut entry = table(keys);
    (entry["type"], entry["required"]) = (json!(["string", "object"]), json!([keys[0]]));
    named(meaning, entry)
}

pub fn schema() -> Json {
    let function_keys: Vec<&str> = read_location::keys().chain(read_function::KEYS.iter().copied()).collect();
    let section = |name: &str| match name {
        "functions" => named("The code under test.", table(&function_keys)),
        "domains" => named("Domains with names, for parameters and variables.", json!({"type": "string"})),
        "vars" => named("Variables for all relations, each with its domain.", json!({"type": "string"})),
        "relations" => entries("What must hold between runs.", relation::KEYS),
        "operators" => entries("Your own ways to make follow-ups, for discovery.", operators::OPERATOR_KEYS),
        "rules" => entries("Your own claims about outputs, for discovery.", operators::RULE_KEYS),
        "laws" => {
            named("Your own laws, which discovery tries on each function that fits.", table(laws::KEYS))
        }
        "equivalent" => {
            named("Mutants that change nothing, each with the reason.", json!({"type": "string"}))
        }
        "service" => table(runtime::SHARED_SERVICE_KEYS),
        other => key(other),
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "mumt spec",
        "type": "object",
        "additionalProperties": false,
        "properties": ROOT_KEYS.iter().map(|name| (name.to_string(), section(name))).collect::<Map<_, _>>(),
    })
}

#[test]
fn every_key_has_a_meaning_and_every_meaning_a_key() {
    let text = schema().to_string();
    assert!(!text.contains(":null"), "{text}");
    assert_eq!(MEANINGS.iter().find(|(key, ..)| !text.contains(&format!("\"{key}\":{{"))), None);
}
