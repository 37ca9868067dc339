//! The JSON Schema, as a real validator reads it.

use crate::install::pip;
use crate::support::repository;

const SCRIPT: &str = "
import glob, json, jsonschema, tomli
schema = json.load(open('mumt.schema.json'))
specs = glob.glob('examples/**/*.mumt.toml', recursive=True)
assert len(specs) > 10
for path in specs:
    jsonschema.validate(tomli.load(open(path, 'rb')), schema)
for wrong in [{'functions': {'f': {'pyhton': 'a:f'}}}, {'relations': {'r': {'when': 'x'}}}, {'service': {'rate': 'fast'}}]:
    assert not jsonschema.Draft7Validator(schema).is_valid(wrong), wrong
";

#[test]
fn the_schema_takes_every_example_and_refuses_mistakes() {
    let mut python = std::process::Command::new("python3");
    let output = python
        .args(["-c", SCRIPT])
        .current_dir(repository(""))
        .env("PYTHONPATH", pip("jsonschema==4.* tomli"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
