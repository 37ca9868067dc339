//! Pages, and the relations of list and search operations.

use serde_json::{Value as Json, json};

use crate::support::server::{Seen, Server, json as json_reply, reply};
use crate::support::{Project, assert_has, found};

/// 23 items. A page after the first starts `slip` items too late.
fn shop(seen: &Seen, slip: usize) -> String {
    let mut items: Vec<Json> = (0..23)
        .map(|id| json!({"id": id, "red": id % 3 == 0, "price": id * seen.number("rate").unwrap_or(1)}))
        .collect();
    items.retain(|it| seen.query("red").is_none_or(|red| it["red"] == (red == "true")));
    if seen.query("sort") == Some("down") {
        items.reverse();
    }
    let size = seen.number("limit").unwrap_or(5);
    let start = seen.number("offset").or(seen.number("page").map(|page| (page - 1) * size)).unwrap_or(0);
    let next = Some(start + size).filter(|next| *next < items.len());
    let link = next.map(|next| format!("http://public.example/?limit={size}&offset={next}"));
    let page: Vec<&Json> = items.iter().skip(if start > 0 { start + slip } else { 0 }).take(size).collect();
    let header = link
        .iter()
        .map(|link| format!("\nLink: </>; rel=\"first\", <{link}>; rel=\"next\""))
        .collect::<String>();
    reply(&format!("200 OK{header}"), json!({"items": page, "next": next, "link": link}))
}

fn project(slip: usize, keys: &str) -> Project {
    let server = Server::new(move |seen| shop(seen, slip));
    Project::new(&[("a.mumt.toml", &format!("[functions.f]\nhttp = 'GET {}/'\n{keys}", server.url))])
}

#[test]
fn every_kind_of_paging_reads_the_whole_list() {
    for pages in [
        "'link'",
        "{ next = 'link' }",
        "{ next = 'next', cursor = 'offset' }",
        "{ number = 'page' }",
        "{ offset = 'offset' }",
    ] {
        let keys = format!(
            "params = ['limit: int(1, 30)']\nselect = 'items.id'\npages = {pages}\n[relations]\n\
                r = 'f(limit) == range(23)'"
        );
        project(0, &keys).expect("holds", "--groups 20");
    }
}

#[test]
fn pages_that_never_end_are_an_error() {
    let server = Server::new(|_| json_reply(r#"{"items": [1], "next": "/"}"#));
    for pages in ["{ next = 'next' }", "{ number = 'page' }"] {
        let spec = format!(
            "[functions.f]\nhttp = 'GET {}/'\nselect = 'items'\npages = {pages}\n[relations]\nr = 'f() == []'",
            server.url
        );
        assert_has(
            Project::new(&[("a.mumt.toml", &spec)]).expect("error", "--groups 2")["message"]
                .as_str()
                .unwrap(),
            "endless pages",
        );
    }
}

const WHOLE: &str = "params = ['red: optional(bool())', 'sort: one_of(\"up\", \"down\")', 'limit: int(3, \
    30)', 'rate: int(1, 9)']\nselect = 'items'\npages = { number = 'page' }\n";

#[test]
fn the_catalog_takes_parameters_by_name_and_catches_a_paging_fault() {
    let keys = format!(
        "{WHOLE}like = ['all_pages(size=limit)', 'ordered_list(order=sort)', 'filtered_list', \
            'partitioned_list(kind=red)']"
    );
    assert_eq!(project(0, &keys).expect_all_hold("--groups 40").len(), 5);
    assert_eq!(project(1, &keys).check("--groups 40 --only f_page_size")[0]["status"], "violated");
    assert_has(
        &project(0, &format!("{WHOLE}like = 'all_pages(size=lmt)'")).refusal("check"),
        "no parameter `lmt`",
    );
}

#[test]
fn discovery_finds_the_relations_of_a_list() {
    let relations = project(0, WHOLE).discover("--operators sort,page,filter,partition,fields");
    for holds in [
        "same_items(f(red, other, limit, rate), f(red, sort, limit, rate))",
        "same_items(f(red, sort, other, rate), f(red, sort, limit, rate))",
        "issubset(f(red, sort, limit, rate), f(None, sort, limit, rate))",
        "isdisjoint(f(other, sort, limit, rate), f(red, sort, limit, rate))",
        "same_items([item for value in [False, True] for item in f(value, sort, limit, rate)], f(None, \
            sort, limit, rate))",
        "without(f(red, sort, limit, other), [\"price\"]) == without(f(red, sort, limit, rate), [\"price\"])",
    ] {
        found(&relations, "holds", holds);
    }
    assert!(relations.iter().all(|it| it["status"] == "holds"));
}

#[test]
fn discovery_suspects_pages_that_do_not_join_and_nothing_else_of_one_page() {
    let keys = "params = ['red: optional(bool())', 'sort: one_of(\"up\", \"down\")', 'offset: \
        optional(int(0, 30))', 'limit: optional(int(1, 20))']";
    let holds = "f(red, sort, offset, limit).items + f(red, sort, offset + limit, limit).items == f(red, \
        sort, offset, 2 * limit).items";
    found(&project(1, keys).discover("--operators page"), "suspect", holds);
    let relations = project(0, keys).discover("");
    found(&relations, "holds", holds);
    assert!(relations.iter().all(|it| it["status"] == "holds"), "{relations:#?}");
}

#[test]
fn an_update_that_changes_another_field_is_caught() {
    let code = "rows = {}\ndef clear(): rows.clear()\ndef read(id): return rows.get(id, {'name': 'a', \
        'age': 3})\ndef f(id, changes): rows[id] = read(id) | changes\n";
    let project = Project::python(
        code,
        "like = 'update(read)'\nstateful = true\nreset = 'clear'\n[functions.read]\npython = 'code.py:read'\n\
            stateful = true",
    );
    project.expect("holds", "--groups 50");
    project.replace("code.py", "read(id) | changes", "{'age': 0} | changes");
    project.expect("violated", "--groups 50");
}

#[test]
fn paging_that_never_finds_a_second_page_is_pointed_out() {
    for (field, is_wrong) in [("link", false), ("lnik", true)] {
        let keys = format!(
            "params = ['rate: int(1, 9)']\nselect = 'items.id'\npages = {{ next = '{field}' }}\n\
            [relations]\nr = 'f(rate) == f(rate + 1)'"
        );
        let run = project(0, &keys).run("check --groups 5");
        assert_eq!((run.code, run.stderr.contains("only first pages")), (0, is_wrong), "{}", run.stderr);
    }
}
