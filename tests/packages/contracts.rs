//! Publicly reported bugs that a spec catches with no wrapper, and with no function declared twice.

use crate::install::{npm, pip};
use crate::support::Project;

/// The buggy release comes first.
fn catches(spec: &str, releases: &[&str]) {
    for (release, status) in releases.iter().zip(["violated", "holds"]) {
        let project = Project::new(&[("a.mumt.toml", spec)]);
        let project = match release.contains('@') {
            true => project.with("NODE_PATH", npm(release)),
            false => project.with("PYTHONPATH", pip(release)),
        };
        project.expect(status, "--seed 1 --groups 3000 --no-explain");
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
    catches(spec, &["es-toolkit@1.50.0", "es-toolkit@1.51.0"]);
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
    catches(spec, &["tomlkit==0.15.0"]);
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
    catches(spec, &["cron-parser@5.5.0", "cron-parser@5.6.0"]);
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
    catches(spec, &["boltons==26.0.0", "boltons==26.1.0"]);
}
