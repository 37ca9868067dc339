//! Publicly reported bugs that a spec catches with no wrapper, and with no function declared twice.

use crate::install::{npm, pip};
use crate::support::{Project, assert_has, repository};

/// The buggy release comes first.
fn catches(spec: &str, releases: &[&str], groups_to_hold: u32) {
    for (release, status) in releases.iter().zip(["violated", "holds"]) {
        let project = Project::new(&[("a.mumt.toml", spec)]);
        let project = match release.contains('@') {
            true => project.with("NODE_PATH", npm(release)),
            false => project.with("PYTHONPATH", pip(release)),
        };
        let groups = if status == "holds" { groups_to_hold } else { 3000 };
        project.expect(status, &format!("--seed 1 --groups {groups} --no-explain"));
    }
}

#[test]
fn es_toolkit_leaves_the_wrong_items_in_a_list() {
    let spec = r#"
        [functions.pullAt]
        node = "es-toolkit:pullAt"
        params = ["xs: list(int(-100, 100), 1, 10)", "places: list(int(-len(xs), len(xs) - 1), 0, 4)"]
        [relations]
        from_the_end = "after(pullAt(xs, places), xs) == after(pullAt(xs, [i % len(xs) for i in places]), xs)"
    "#;
    catches(spec, &["es-toolkit@1.50.0", "es-toolkit@1.51.0"], 3000);
}

#[test]
fn tomlkit_moves_a_key_into_a_table_that_an_edit_made() {
    let spec = r#"
        [domains]
        key = "one_of('a', 'b', 'c')"
        value = "either(int(0, 9), dict(key, value, 0, 2))"
        [functions]
        parse = { python = "tomlkit:parse" }
        dumps = { python = "tomlkit:dumps" }
        [relations.saved]
        vars = ["outer: key", "inner: key", "edit: dict(key, value, 1, 2)", "more: dict(key, value, 0, 2)"]
        let = [
            "doc = parse(f'{outer}.{inner} = 1\\n')",
            "edited = after(after(doc[outer].update(edit), doc).update(more))",
        ]
        holds = "parse(dumps(edited)).unwrap() == edited.unwrap()"
    "#;
    catches(spec, &["tomlkit==0.15.0"], 0);
}

#[test]
fn cron_parser_skips_the_day_on_which_the_clocks_go_forward() {
    let spec = r#"
        [functions.parse]
        node = "cron-parser:CronExpressionParser.parse"
        [relations.daily]
        vars = ["hour: int(4, 23)", "t: datetime('2020-01-01', '2030-12-31', zones=['Europe/Paris'], places=0)"]
        holds = "parse(f'0 {hour} * * *', tz='Europe/Paris', currentDate=t).next().getTime() / 1000 - t.timestamp() <= 25 * 3600"
    "#;
    catches(spec, &["cron-parser@5.5.0", "cron-parser@5.6.0"], 40);
}

#[test]
fn boltons_slices_a_set_wrongly_after_a_removal() {
    let spec = r#"
        [functions.IndexedSet]
        python = "boltons.setutils:IndexedSet"
        params = ["other: list(int(0, 50), 0, 20, unique=True)"]
        [relations.slices]
        vars = ["ops: calls(add=[int(0, 50)], discard=[int(0, 50)], max=8)", "i: int(0, 9)", "j: int(i, 20)"]
        let = ["items = apply(IndexedSet(other), ops)"]
        holds = "list(items[i:j]) == list(items)[i:j]"
    "#;
    catches(spec, &["boltons==26.0.0", "boltons==26.1.0"], 3000);
}

#[test]
fn what_pydantic_refuses_is_no_input_and_what_the_code_makes_it_refuse_is_a_failure() {
    let path = format!("{}:{}", repository("python").display(), pip("pydantic==2.14.4").display());
    let project = Project::copy_of("tests/subjects/validated").with("PYTHONPATH", path);
    let draft = project.run("init shop.py --output -").stdout;
    for part in ["qty % 5 == 0", "0, 7)", "999.9, 1)"] {
        assert_has(&draft, part);
    }
    assert!(!draft.contains("not_unlucky"), "{draft}");
    let statuses = project.check("test_shop.py --groups 300 --no-explain");
    assert_eq!(
        Vec::from_iter(statuses.iter().map(|relation| &relation["status"])),
        ["holds", "holds", "error", "holds", "violated"]
    );
}
