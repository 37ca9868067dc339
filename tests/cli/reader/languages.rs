//! Each kind of target is briefed, and judged.

use super::*;
use crate::support::{assert_has, repository};

const PROMISE: &str = "The larger of the two numbers.";
const LARGER: &str = "[relations]\nlarger = { holds = 'larger(a, b) == max(a, b)', vars = ['a: int(-9, 9)', 'b: int(-9, 9)'] }\n";
const VERDICT: &str = "[verdicts]\n1 = { verdict = 'bug', quote = 'The larger of the two numbers' }\n";

#[test]
fn each_language_gives_its_documentation_and_its_source() {
    let body = "{ return a * a > b * b ? a : b; }";
    let files = [
        (
            "code.js",
            format!("/** {PROMISE} */\nfunction larger(a, b) {body}\nmodule.exports = {{ larger }};\n"),
        ),
        ("code.mjs", format!("/** {PROMISE} */\nexport function larger(a, b) {body}\n")),
        (
            "Code.java",
            format!(
                "public class Code {{\n/** {PROMISE} */\npublic static int larger(int a, int b) {body}\n}}\n"
            ),
        ),
        ("code.c", format!("/* {PROMISE} */\nint larger(int a, int b) {body}\n")),
    ];
    for (file, source) in files {
        let server = scripted(fenced(LARGER), VERDICT);
        let run = read(&served_by(Project::new(&[(file, &source)]), &server), &format!("{file}:larger"));
        assert_eq!(statuses(&run.json()), [("larger", "suspect")], "{file}: {}", run.stdout);
        let first = prompts(&server).remove(0);
        assert!(first.contains(PROMISE) && first.contains(body), "{first}");
    }
}

#[test]
fn a_service_is_read_from_its_description() {
    let service = Server::new(|request| {
        let number = |name: &str| request.query(name).unwrap().parse::<i64>().unwrap();
        json(if number("a").abs() > number("b").abs() { number("a") } else { number("b") })
    });
    let param = |name: &str| json!({"name": name, "in": "query", "required": true, "schema": {"type": "integer", "minimum": -99, "maximum": 99}});
    let answer =
        json!({"description": "ok", "content": {"application/json": {"schema": {"type": "integer"}}}});
    let operation = json!({"operationId": "larger", "summary": PROMISE, "parameters": [param("a"), param("b")], "responses": {"200": answer}});
    let description = json!({"openapi": "3.0.3", "info": {"title": "t", "version": "1"}, "paths": {"/larger": {"get": operation}}});
    let server = scripted(fenced(LARGER), VERDICT);
    let project = served_by(Project::new(&[("openapi.json", &description.to_string())]), &server);
    let run = read(&project, &format!("openapi.json --url {}", service.url));
    assert_eq!(statuses(&run.json()), [("larger", "suspect")], "{}", run.stdout);
    let first = prompts(&server).remove(0);
    assert_has(&first, PROMISE);
    assert!(!first.contains(&service.url));
}

#[test]
fn every_reference_loads() {
    let listed: toml_edit::DocumentMut =
        std::fs::read_to_string(repository("catalog/references.toml")).unwrap().parse().unwrap();
    let (mut functions, mut relations) = (String::new(), String::new());
    for (language, modules) in listed.iter() {
        for (module, names) in modules.as_table().unwrap() {
            for name in names.as_str().unwrap().split(' ') {
                let own = format!("f{}", functions.lines().count());
                functions += &format!("{own} = {{ {language} = '{module}:{name}' }}\n");
                relations += &format!(
                    "{own}_loads = {{ holds = 'raises({own}(n)) or n == n', vars = ['n: int(1, 9)'] }}\n"
                );
            }
        }
    }
    let project =
        Project::new(&[("a.mumt.toml", &format!("[functions]\n{functions}[relations]\n{relations}"))]);
    let run = project.run("check --groups 5 --no-explain --format json");
    assert_eq!(run.json()["relations"].as_array().unwrap().len(), functions.lines().count());
}
