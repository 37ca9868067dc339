//! The designer's server. `tests/browser` has what needs a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::support::server::Running;
use crate::support::{Project, assert_has, repository};

struct Designer {
    _server: Running,
    host: String,
    token: String,
}

impl Designer {
    fn start(project: &Project) -> Self {
        let mut server = Running(
            project.command("design --seed 1").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(),
        );
        let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = url.trim_start_matches("http://").split_once("/?token=").unwrap();
        Self { _server: server, host: host.into(), token: token.into() }
    }

    fn send(&self, line: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut reply) = (std::net::TcpStream::connect(&self.host).unwrap(), String::new());
        let (headers, length) = (headers.replace('\n', "\r\n"), body.len());
        write!(
            stream,
            "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }

    fn ask(&self, action: &str, request: Json) -> Result<Json, String> {
        let headers = format!("Host: {}\nX-Mumt-Token: {}", self.host, self.token);
        let reply = self.send(&format!("POST /api/{action}"), &headers, &request.to_string());
        let body = reply.split_once("\r\n\r\n").unwrap().1;
        if &reply[9..12] == "200" { Ok(serde_json::from_str(body).unwrap()) } else { Err(body.into()) }
    }

    fn form(&self, name: &str) -> Json {
        let spec = self.ask("spec", json!({})).unwrap();
        spec["relations"].as_array().unwrap().iter().find(|it| it["form"]["name"] == name).unwrap()["form"]
            .clone()
    }

    /// Saves the relation with `old` replaced by `new` in one field.
    fn edit(&self, name: &str, [field, old, new]: [&str; 3]) -> Result<Json, String> {
        let (original, mut form) = (self.form(name), self.form(name));
        form[field] = original[field].as_str().unwrap().replacen(old, new, 1).into();
        assert_ne!(form, original);
        self.ask("save", json!({"form": form, "original": original}))
    }

    fn names(&self) -> Vec<Json> {
        let relations = self.ask("spec", json!({})).unwrap()["relations"].take();
        relations.as_array().unwrap().iter().map(|it| it["form"]["name"].clone()).collect()
    }

    fn result(&self, id: &Json) -> Json {
        loop {
            match self.ask("poll", json!({"id": id})).unwrap()["result"].take() {
                Json::Null => std::thread::sleep(std::time::Duration::from_millis(20)),
                result => return result,
            }
        }
    }

    fn run(&self, request: Json) -> Json {
        self.result(&self.ask("start", request).unwrap())
    }
}

const COMMENTED: &str = r#"params = ['x: int(0, 99)']

# About the first.
[relations.first]
holds = "f(x + k) >= base"
when = """
x > 0  # not at zero
and x < 50"""
vars = [
    "k: int(1, 5)",  # the step
    # Spare.
    "j: int(0, 1)"  # last
]
let = ["""base = (f(x)  # the source
+ 0)"""]
abs_tol = 0  # exact

# About the rest.
[relations.second]
holds = 'f(x) == x'
"#;

#[test]
fn a_save_changes_only_what_was_edited() {
    let project = Project::python("def f(x): return x", COMMENTED);
    let (designer, before) = (Designer::start(&project), project.read("a.mumt.toml"));
    for (edit, [old, new]) in [
        (["holds", ">=", ">"], [">= base", "> base"]),
        (["when", "50", "60"], ["50", "60"]),
        (["vars", "5", "6"], ["1, 5", "1, 6"]),
        (["vars", "1)", "1)\ni: bool()"], ["\"  # last\n", "\",  # last\n    \"i: bool()\",\n"]),
        (["vars", "\nj: int(0, 1)", ""], ["    # Spare.\n    \"j: int(0, 1)\"  # last\n", ""]),
        (
            ["vars", "j: int(0, 1)", "i: bool()\nj: int(0, 2)"],
            [
                "    # Spare.\n    \"j: int(0, 1)\"  # last",
                "    \"i: bool()\",\n    # Spare.\n    \"j: int(0, 2)\",  # last",
            ],
        ),
        (["lets", "+ 0", "- 0"], ["+ 0", "- 0"]),
        (["abs_tol", "", "0.5"], ["= 0  # exact", "= 0.5  # exact"]),
        (["name", "first", "renamed"], [".first", ".renamed"]),
    ] {
        project.write("a.mumt.toml", &before);
        designer.edit("first", edit).unwrap();
        // A string that is written anew starts on the line after its quotes.
        let saved = project.read("a.mumt.toml").replace("[\"\"\"\nbase", "[\"\"\"base");
        assert_eq!(saved, before.replace(old, new), "{edit:?}");
    }
    assert_has(&designer.edit("renamed", ["name", "renamed", "second"]).unwrap_err(), "already has");
    designer.ask("remove", json!({"original": designer.form("renamed")})).unwrap();
    let left = project.read("a.mumt.toml");
    assert!(!left.contains("first") && left.contains("# About the rest.\n[relations.second]"), "{left}");
    assert_eq!(project.expect("holds", "--groups 5")["name"], "second");
}

#[test]
fn a_catalog_relation_is_overridden_and_a_repeated_save_adds_nothing() {
    let project =
        Project::python("import math\nf = math.sin", "params = ['x: float(-9, 9)']\nlike = ['sin']\n");
    let designer = Designer::start(&project);
    let relations = || designer.ask("spec", json!({})).unwrap()["relations"].as_array().unwrap().clone();
    let (count, name) = (relations().len(), relations()[0]["form"]["name"].as_str().unwrap().to_string());
    designer.edit(&name, ["rel_tol", "", "0.125"]).unwrap();
    assert_eq!((relations().len(), designer.form(&name)["rel_tol"].as_str()), (count, Some("0.125")));
    let save = || designer.ask("save", json!({"form": {"name": name, "holds": "f(x) <= 1"}})).unwrap();
    assert_eq!(save(), save());
    assert_eq!(relations().len(), count + 1);
}

#[test]
fn a_read_only_spec_is_left_alone_with_a_clear_message() {
    let project = Project::python("def f(x): return x", COMMENTED);
    let (designer, before) = (Designer::start(&project), project.read("a.mumt.toml"));
    std::fs::set_permissions(
        project.path("a.mumt.toml"),
        std::os::unix::fs::PermissionsExt::from_mode(0o444),
    )
    .unwrap();
    assert_has(&designer.edit("first", ["holds", ">=", ">"]).unwrap_err(), "read-only");
    assert_eq!(project.read("a.mumt.toml"), before);
}

#[test]
fn each_request_gets_its_own_result() {
    let project = Project::python("def f(x): return x", COMMENTED);
    let designer = Designer::start(&project);
    let start = |holds: &str| {
        designer
            .ask("start", json!({"job": "try", "keeps_others": true, "form": {"name": "r", "holds": holds}}))
            .unwrap()
    };
    for (id, verdict) in [(start("f(x) != x"), "violated</span>"), (start("f(x) == x"), "holds</span>")] {
        assert_has(designer.result(&id)["html"].as_str().unwrap(), verdict);
    }
}

#[test]
fn a_proposal_that_was_edited_is_not_offered_again() {
    let project = Project::python("def f(x): return 3 * x", "params = ['x: int(-99, 99)']\n");
    let designer = Designer::start(&project);
    let proposals = || designer.run(json!({"job": "discover"}))["forms"].as_array().unwrap().clone();
    let proposed = proposals().remove(0);
    let form = json!({"name": "mine", "holds": "f(x) % 3 == 0"});
    designer.ask("save", json!({"form": form, "proposed": proposed})).unwrap();
    let is_gone = |proposed: &Json| proposals().iter().all(|form| form["holds"] != proposed["holds"]);
    assert!(is_gone(&proposed));

    // This one is saved as it is, and edited afterwards.
    let proposed = proposals().remove(0);
    let name = designer.ask("save", json!({"form": proposed, "proposed": proposed})).unwrap();
    designer
        .edit(name.as_str().unwrap(), ["holds", proposed["holds"].as_str().unwrap(), "f(x) < 999"])
        .unwrap();
    assert!(is_gone(&proposed));
}

#[test]
fn changes_to_the_page_and_the_file_are_merged_by_entry() {
    let relation = "params = ['x: int(0, 9)']\n[relations.r]\nholds = 'f(x) <= a + b + j + k'\n\
        vars = ['j: int(0, 1)', 'k: int(0, 2)']\nlet = ['a = 10', 'b = 20']\n";
    let project = Project::python("def f(x): return x", relation);
    let designer = Designer::start(&project);
    let (original, mut form) = (designer.form("r"), designer.form("r"));
    project.replace("a.mumt.toml", "a = 10", "a = 11");
    project.replace("a.mumt.toml", "j: int(0, 1)", "j: int(0, 5)");
    (form["lets"], form["vars"]) = ("a = 10\nb = 22".into(), "j: int(0, 1)\nk: int(0, 7)".into());
    let merge = |form: &Json| designer.ask("merge", json!({"form": form, "original": original})).unwrap();
    let merged = merge(&form);
    assert_eq!(
        [&merged["form"]["lets"], &merged["form"]["vars"], &merged["conflicts"]],
        [&json!("a = 11\nb = 22"), &json!("j: int(0, 5)\nk: int(0, 7)"), &json!([])]
    );
    form["lets"] = "a = 12\nb = 20".into();
    assert_eq!(
        merge(&form)["conflicts"],
        json!([{"field": "lets", "in_file": "a = 11", "in_page": "a = 12"}])
    );
}

#[test]
fn the_relation_of_a_seeds_file_cannot_be_saved() {
    let project = Project::python("def f(x): return x", "params = ['x: int(0, 9)']\nseeds = 'cases.csv'\n");
    project.write("cases.csv", "x,expected\n1,1\n");
    let (designer, before) = (Designer::start(&project), project.read("a.mumt.toml"));
    let form = designer.form("f_expected");
    assert_eq!(form["vars"], "");
    assert_has(&designer.ask("save", json!({"form": form})).unwrap_err(), "seeds file");
    assert_eq!(project.read("a.mumt.toml"), before);
}

#[test]
fn a_claim_is_added_once_under_any_name_and_its_failures_follow_a_rename() {
    let project = Project::python("def f(x): return x", "params = ['x: int(0, 99)']\n");
    let designer = Designer::start(&project);
    for name in ["small", "again"] {
        designer.ask("save", json!({"form": {"name": name, "holds": "f(x) < 50"}})).unwrap();
    }
    assert_eq!(designer.names(), ["small"]);
    project.expect("violated", "");
    designer.edit("small", ["name", "small", "renamed"]).unwrap();
    assert_has(&project.run("check --no-explain").stdout, "saved by an earlier run");
    assert!(!project.run("failures").stdout.contains("small"));
}

#[test]
fn a_method_of_the_result_is_an_output() {
    let source = "class Disc:\n    def __init__(self, r): self._r = r\n    def width(self): return 2 * self._r\ndef f(r): return Disc(r)";
    let project = Project::python(source, "params = ['r: int(1, 99)']\n");
    let designer = Designer::start(&project);
    let outputs = designer.run(json!({"job": "menu", "function": "f"}))["menu"]["outputs"].take();
    let output = outputs.as_array().unwrap().iter().position(|it| it["name"] == "output.width()");
    let choice = json!({"function": "f", "operator": "double", "inputs": [0], "output": output.unwrap_or_else(|| panic!("{outputs}")), "rule": "equal", "k": ""});
    assert_has(
        designer.ask("compose", choice).unwrap()["form"]["holds"].as_str().unwrap(),
        "f(2 * r).width()",
    );
}

#[test]
fn the_designer_answers_only_its_own_page() {
    let project = Project::example("triangle");
    let designer = Designer::start(&project);
    let (host, token) = (&designer.host, &designer.token);
    let status = |line: &str, headers: String| designer.send(line, &headers, "{}")[9..12].to_string();
    let own = format!("Host: {host}\nX-Mumt-Token: {token}");
    assert!(host.starts_with("127.0.0.1:"));
    assert_eq!(status(&format!("GET /?token={token}"), format!("Host: {host}")), "200");
    assert_eq!(status("POST /api/spec", format!("{own}\nOrigin: http://{host}")), "200");
    for line in ["GET /", "GET /base.js", "POST /api/spec"] {
        for headers in [
            format!("Host: {host}"),
            format!("{own}0"),
            own.replace("127.0.0.1", "other.example"),
            format!("{own}\nOrigin: http://other.example"),
            format!("{own}\nOrigin: null"),
        ] {
            assert_eq!(status(line, headers.clone()), "403", "{headers}");
        }
    }
}

#[test]
fn relations_are_designed_for_objects_and_for_each_kind_of_input() {
    let subject = std::fs::read_to_string(repository("tests/verdicts/objects/subject.py")).unwrap();
    let cases = [
        (
            "subject.py:widen",
            "'s: result_of(Span)', 'by: int(0, 5)'",
            ["increment", "hi of s", "output"],
            "f(Span(lo, hi + 1), by)",
        ),
        (
            "subject.py:difference",
            "'a: int(0, 9)', 'b: int(0, 9)'",
            ["double", "a", "output.amount"],
            "f(2 * a, b).amount",
        ),
        ("builtins:str", "'d: duration(0, 9999)'", ["double", "d", "output"], "f(2 * d)"),
        ("builtins:str", "'x: json()'", ["reverse", "x", "output"], "f(x[::-1])"),
        ("builtins:str", "'s: files(\"corpus/*.json\")'", ["reverse", "s", "output"], "f(s[::-1])"),
        (
            "builtins:str",
            "'t: datetime(\"2020-01-01\", \"2030-01-01\")'",
            ["next_day", "t", "output"],
            "f(t + ",
        ),
    ];
    for (place, params, [operator, input, output], start) in cases {
        let spec = format!(
            "[functions]\nSpan = {{ python = 'subject.py:Span', params = ['lo: int(0, 20)', 'hi: int(lo, 30)'] }}\n\
             f = {{ python = '{place}', params = [{params}] }}"
        );
        let own = Project::new(&[
            ("a.mumt.toml", &spec),
            ("subject.py", &subject),
            ("corpus/one.json", "[1]"),
            ("corpus/two.json", "[2]"),
        ]);
        let designer = Designer::start(&own);
        let menu = designer.run(json!({"job": "menu", "function": "f"}))["menu"].take();
        let place = |list: &str, name: &str| {
            menu[list]
                .as_array()
                .unwrap()
                .iter()
                .position(|it| it["name"] == name)
                .unwrap_or_else(|| panic!("no {name} in {menu}"))
        };
        let (input, output) = (place("inputs", input), place("outputs", output));
        assert!(
            menu["operators"][place("operators", operator)]["inputs"]
                .as_array()
                .unwrap()
                .contains(&json!(input))
        );
        let choice = json!({"function": "f", "operator": operator, "inputs": [input], "output": output, "rule": "equal", "k": ""});
        let form = designer.ask("compose", choice).unwrap()["form"].take();
        assert!(form["holds"].as_str().unwrap().starts_with(start), "{form}");
        assert_has(
            designer.run(json!({"job": "try", "form": form}))["html"].as_str().unwrap(),
            "violated</span>",
        );
    }
}

#[test]
fn a_rejected_relation_does_not_return_as_its_mirror() {
    let project = Project::python("def f(x): return x * x", "params = ['x: float(0, 99)']\n");
    let designer = Designer::start(&project);
    let is_offered =
        || designer.run(json!({"job": "discover"}))["forms"].to_string().contains("f(2 * x) ~= 4 * f(x)");
    for (rejected, remains) in [("f(x / 2) ~= f(x) / 2", true), ("f(x / 2) ~= f(x) / 4", false)] {
        designer.ask("reject", json!({"form": {"name": "r", "holds": rejected}})).unwrap();
        assert_eq!(is_offered(), remains);
    }
}
