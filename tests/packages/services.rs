//! Real servers, written by others.

use std::process::Command;

use crate::install::{npm, pip};
use crate::support::server::{Running, free_port};
use crate::support::{Project, assert_has, found};

pub const SERVERS: &str = "spyne==2.14.0 lxml==6.* fastapi==0.* uvicorn==0.*";

fn serve(project: &Project, arguments: &str, port: u16) -> Running {
    let mut python = Command::new("python3");
    python.args(arguments.replace("PORT", &port.to_string()).split(' ')).current_dir(project.path(""));
    Running::listening(python.env("PYTHONPATH", pip(SERVERS)).env("PYTHONDONTWRITEBYTECODE", "1"), port)
}

fn table_4_is_found_and_catches_a_fault(arguments: &str, description: &str) {
    let (project, port) = (Project::example("services"), free_port());
    let server = serve(&project, arguments, port);
    assert_eq!(
        project.run(&format!("init http://127.0.0.1:{port}/{description} --operation transfer")).code,
        0
    );
    let relations = project.discover("service.mumt.toml --operators paper --all --calls 4000 --time 10m");
    let table_4 = [
        "transfer(mode, amount + 1).payee > transfer(mode, amount).payee",
        "transfer(mode, amount - 1).payee < transfer(mode, amount).payee",
        "transfer(mode, 2 * amount).payee >= 2 * transfer(mode, amount).payee",
        "transfer(mode, amount / 2).payee <= transfer(mode, amount).payee / 2",
    ];
    // `--write` would first check dozens of other relations.
    let written = table_4.map(|holds| {
        let relation = found(&relations, "holds", holds);
        let guard = relation["when"].as_str().unwrap_or("True");
        format!("[relations.{}]\nholds = {holds:?}\nwhen = {guard:?}\n", relation["name"])
    });
    project.write("service.mumt.toml", project.read("service.mumt.toml") + &written.concat());
    let flags = "service.mumt.toml --groups 200";
    assert_eq!(project.expect_all_hold(flags).len(), 4);
    drop(server);
    project.replace("ledger.py", "\"payee\": amount", "\"payee\": min(amount, 20000)");
    let _server = serve(&project, arguments, port);
    for relation in project.check(flags) {
        assert_eq!(relation["status"], "violated", "{relation:#}");
        assert_has(relation["counterexample"]["curl"][1].as_str().unwrap(), "curl ");
    }
}

#[test]
fn the_transfer_behind_spyne_with_soap_11() {
    table_4_is_found_and_catches_a_fault("soap_bank.py PORT 1.1", "?wsdl");
}

#[test]
fn the_transfer_behind_spyne_with_soap_12() {
    table_4_is_found_and_catches_a_fault("soap_bank.py PORT 1.2", "?wsdl");
}

#[test]
fn the_transfer_behind_fastapi() {
    table_4_is_found_and_catches_a_fault("-m uvicorn rest_bank:app --port PORT", "openapi.json");
}

#[test]
fn the_example_starts_its_own_server() {
    assert_eq!(
        Project::example("services").with("PYTHONPATH", pip(SERVERS)).expect_all_hold("--groups 100").len(),
        2
    );
}

#[test]
fn json_server_keeps_the_list_relations_until_its_paging_is_broken() {
    let posts: Vec<_> = (1..=30)
        .map(|id| serde_json::json!({"id": id, "views": id * 7 % 11, "draft": id % 4 == 0}))
        .collect();
    let serve = "const s = require('json-server'); const app = s.create();\n/* fault */\n\
        app.use(s.router('db.json')).listen(process.argv[2], '127.0.0.1');";
    let spec = "[functions.posts]\nhttp = 'GET /posts?_sort={sort}&_limit={limit}'\n\
        url = 'http://127.0.0.1:{port}'\nstart = ['node', 'serve.js', '{port}']\n\
        params = ['draft: optional(bool())', 'sort: one_of(\"id\", \"views\")', 'limit: int(4, 30)']\n\
        pages = { number = '_page' }";
    let db = serde_json::json!({"posts": posts}).to_string();
    let project = Project::new(&[("db.json", &db), ("serve.js", serve), ("a.mumt.toml", spec)])
        .with("NODE_PATH", npm("json-server@0.17.4"));
    let relations = project.discover("--operators sort,page,filter,partition --write");
    let operators: Vec<_> = relations
        .iter()
        .map(|relation| (relation["operator"].as_str().unwrap(), relation["status"].as_str().unwrap()))
        .collect();
    assert_eq!(operators, ["sort", "page", "filter", "partition", "partition"].map(|name| (name, "holds")));
    project.expect_all_hold("--groups 20");
    project.replace(
        "serve.js",
        "/* fault */",
        "app.use((request, _, next) => { if (request.query._page > 2) request.query._page++; next(); });",
    );
    assert_eq!(project.check("--groups 50 --only page_size")[0]["status"], "violated");
}
