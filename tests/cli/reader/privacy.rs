//! What is never sent, and where a key never goes.

use std::path::Path;

use super::*;
use crate::support::{assert_has, git};

const LABEL: &str = r#"
import os

from local_settings import salt

API_TOKEN = "t0ken-in-the-s0urce"
REGION = os.environ["SHOP_REGION"]


def label(name: str):
    """The name, then the region."""
    if name == API_TOKEN:
        return salt()
    return name + REGION + os.environ["DB_PASSWORD"] + os.environ.get("OPENAI_API_KEY", "keyless")


def load(path: str):
    """The text of a file."""
    return open(path).read()
"#;

fn texts_below(path: &Path) -> String {
    let entries = path.read_dir().into_iter().flatten().flatten();
    let own = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).to_string();
    entries.map(|entry| texts_below(&entry.path())).chain([own]).collect()
}

fn shop(server: &Server) -> Project {
    let project = Project::new(&[
        ("code.py", LABEL),
        ("local_settings.py", "def salt():\n    return 'from an ignored module'\n"),
        (".env", "from an ignored file"),
        (".gitignore", ".env\nlocal_settings.py\n"),
    ]);
    git(&project, "init -q");
    served_by(project, server).with("SHOP_REGION", "somewhere-private").with("DB_PASSWORD", "open sesame")
}

#[test]
fn no_secret_setting_or_ignored_file_is_sent() {
    let relations = "[relations]\n\
        same = { holds = 'label(s) == s', vars = ['s: text(0, 3)'] }\n\
        sliced = { holds = 'label(s)[-18:-9] == s', vars = ['s: text(0, 3)'] }\n\
        fetched = { holds = 'load(p) == \"\"', vars = ['p: one_of(\".env\")'] }\n\
        pieced = { holds = 'load(\".e\" + p)[:12] == \"\"', vars = ['p: one_of(\"nv\")'] }\n";
    let server = scripted(fenced(relations), "");
    let report = read(&shop(&server), "code.py:label code.py:load").json();
    let sent = Vec::from_iter(server.take().iter().map(prompt_of)).concat();
    assert_has(&sent, "The name, then the region.");
    for private in ["t0ken-in", "somewhere-private", "sesame", "from an ignor", KEY] {
        assert!(!sent.contains(private), "{private} is in:\n{sent}");
    }
    assert_eq!(statuses(&report).iter().filter(|(_, status)| *status == "question").count(), 4);
}

#[test]
fn a_secret_is_hidden_however_its_literal_is_written() {
    let lines = [
        "password = 'LEAK with spaces'",
        "secret = '''LEAKtriple'''",
        "TOKEN = b'LEAKbytes5'",
        "SECRET_KEY: str = (\n        'LEAKwrapped'\n    )",
        "login = os.environ.get('DB_PASSWORD', 'LEAKdefault')",
        "login = os.environ.get('API_KEY') or 'LEAKdefault2'",
        "headers = {'Authorization': 'Bearer LEAKheader'}",
    ];
    let source = format!(
        "import os\n\ndef size(n: int):\n    token = 'identifier'\n    {}\n    return n\n",
        lines.join("\n    ")
    );
    let brief = Project::new(&[("code.py", &source)]).run("brief code.py:size").stdout;
    assert_has(&brief, "token = 'identifier'");
    assert!(!brief.contains("LEAK"), "{brief}");
}

#[test]
fn the_prose_of_ignored_files_is_not_sent() {
    let project = Project::new(&[
        (
            "code.py",
            "from base import Base\n\nclass Box(Base):\n    def size(self, n: int):\n        return n\n",
        ),
        ("base.py", "class Base:\n    def size(self, n: int):\n        \"\"\"A LEAK in a docstring.\"\"\"\n"),
        ("README.md", "# Box\n\nA LEAK about `Box` and `size`.\n"),
        (".gitignore", "base.py\nREADME.md\n"),
    ]);
    git(&project, "init -q");
    let brief = project.run("brief code.py:Box").stdout;
    assert_has(&brief, "return n");
    assert!(!brief.contains("LEAK"), "{brief}");
}

#[test]
fn a_key_reaches_no_worker_log_or_file() {
    let relation =
        "[relations]\nkeyless = { holds = 'label(s).endswith(\"keyless\")', vars = ['s: text(0, 3)'] }\n";
    let server = model(|_| format!("Your key is {KEY}.\n{}", fenced(relation)));
    let project = shop(&server).with("MUMT_LOG", "trace");
    let run = read(&project, "code.py:label --write --html page.html");
    assert_eq!(statuses(&run.json()), [("keyless", "holds")]);
    assert!(![run.stdout, run.stderr, texts_below(&project.path(""))].concat().contains(KEY));
}
