//! `mumt skill` and `mumt brief`, and the examples of the card that both end with.

use super::*;
use crate::support::{assert_has, repository};

fn card() -> String {
    std::fs::read_to_string(repository("prompts/card.md")).unwrap()
}

#[test]
fn the_spec_of_the_card_holds() {
    let (project, card) = (Project::copy_of("tests/subjects/card"), card());
    project.write("a.mumt.toml", card.split("```toml\n").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(project.expect_all_hold("--groups 200").len(), 9);
}

#[test]
fn each_domain_of_the_card_can_be_drawn() {
    let card = card();
    let paragraph = card.split("\n\n").find(|paragraph| paragraph.starts_with("Domains")).unwrap();
    let domains = Vec::from_iter(paragraph.split('`').skip(1).step_by(2));
    let relation = |(at, domain): (usize, &&str)| {
        format!("r{at} = {{ holds = 'f(x) == 1', vars = ['n: int(0, 9)', 'x: {domain}'] }}\n")
    };
    let relations = String::from_iter(domains.iter().enumerate().map(relation));
    let project = Project::python("def f(x): return 1", &format!("[relations]\n{relations}"));
    assert!(domains.len() > 15);
    assert_eq!(project.expect_all_hold("--groups 100").len(), domains.len());
}

#[test]
fn the_skill_is_printed_or_installed_and_replaces_no_other() {
    let project = Project::new(&[("other/SKILL.md", "---\nname: other\n---\n")]);
    let skill = project.run("skill").stdout;
    assert!(skill.starts_with("---\nname: mumt\ndescription: ") && skill.contains(card().trim_end()));
    // The format's own limit.
    assert!(skill.lines().nth(2).unwrap().len() <= 1024);
    for (folder, file) in
        [("agent/skills", "agent/skills/mumt/SKILL.md"), ("own", "own/SKILL.md"), ("own", "own/SKILL.md")]
    {
        assert_eq!(project.run(&format!("skill --output {folder}")).code, 0);
        assert_eq!(project.read(file), skill);
    }
    assert_has(&project.refusal("skill --output other"), "is another skill");
}

#[test]
fn a_brief_has_the_helpers_the_readme_and_the_neighbours_and_is_the_same_each_time() {
    let source = "RATE = 3\n\n\ndef _base(n):\n    return RATE * n\n\n\n\
        def fee(n: int):\n    \"\"\"What an order costs.\"\"\"\n    return _base(n) + 5\n\n\n\
        def refund_fee(n: int):\n    return -fee(n)\n";
    let readme =
        "# Shop\n\n## Fees\n\n`fee` never falls as an order grows.\n\n## Thanks\n\nTo all our friends.\n";
    let project = Project::new(&[
        ("code.py", source),
        ("README.md", readme),
        ("pyproject.toml", "[project]\nname = 'shop'\n"),
    ]);
    let brief = project.run("brief code.py:fee").stdout;
    for part in [
        "What an order costs.",
        "return RATE * n",
        "RATE = 3",
        "never falls",
        "code.py:refund_fee",
        "# The language",
    ] {
        assert_has(&brief, part);
    }
    assert!(!brief.contains("friends"));
    assert_eq!(project.run("brief code.py:fee").stdout, brief);
}

#[test]
fn a_brief_stays_small_however_long_the_code_is() {
    let source = format!(
        "def f(n: int):\n    \"\"\"{}\"\"\"\n{}    return n\n",
        "Words. ".repeat(20_000),
        "    n += 1\n".repeat(20_000)
    );
    let brief = Project::new(&[("code.py", &source)]).run("brief code.py:f").stdout;
    assert!((10_000..30_000).contains(&brief.len()), "{}", brief.len());
}
