//! What a REST request looks like on the wire, and what is made of its reply.

use serde_json::json;

use crate::support::server::{Seen, Server, json as json_reply};
use crate::support::{Project, assert_has};

/// The request of `call`, for an operation with this path and content.
fn sent(path: &str, operation: serde_json::Value, keys: &str, call: &str) -> Seen {
    let server = Server::new(|_| json_reply(1));
    let api = json!({"openapi": "3.0.3", "paths": {path: {"post": operation}}}).to_string();
    let spec = format!(
        "[functions.f]\nopenapi = 'api.json'\noperation = 'POST {path}'\nurl = '{}/'\n{keys}\n[relations]\n\
            r = '''{call} == 1'''",
        server.url
    );
    Project::new(&[("api.json", &api), ("a.mumt.toml", &spec)]).expect("holds", "--groups 1");
    server.take().remove(0)
}

#[test]
fn styles_are_written_as_openapi_says() {
    let (list, record) = ("[\"a b\", \"c,d\"]", "{\"x\": 1, \"y\": 2}");
    for (place, style, explode, value, expected) in [
        ("query", "form", true, list, "/p?v=a%20b&v=c%2Cd"),
        ("query", "form", false, list, "/p?v=a%20b,c%2Cd"),
        ("query", "form", true, record, "/p?x=1&y=2"),
        ("query", "form", false, record, "/p?v=x,1,y,2"),
        ("query", "pipeDelimited", false, list, "/p?v=a%20b%7Cc%2Cd"),
        ("query", "deepObject", true, record, "/p?v%5Bx%5D=1&v%5By%5D=2"),
        ("query", "form", true, "True", "/p?v=true"),
        ("query", "form", true, "1e21", "/p?v=1000000000000000000000"),
        ("path", "simple", true, record, "/p/x=1,y=2"),
        ("path", "simple", false, "\"../a?b#c\"", "/p/..%2Fa%3Fb%23c"),
        ("path", "label", true, list, "/p/.a%20b.c%2Cd"),
        ("path", "matrix", true, list, "/p/;v=a%20b;v=c%2Cd"),
        ("path", "matrix", false, record, "/p/;v=x,1,y,2"),
    ] {
        let operation = json!({"parameters": [{"name": "v", "in": place, "style": style, "explode": explode, "schema": {}}]});
        let path = if place == "path" { "/p/{v}" } else { "/p" };
        assert_eq!(
            sent(path, operation, &format!("params = ['v: one_of({value})']"), "f(v)").line,
            format!("POST {expected}")
        );
    }
}

#[test]
fn a_body_keeps_omitted_null_and_empty_apart() {
    let properties = json!({"gone": {"type": "string"}, "null": {"type": "string", "nullable": true}, "empty": {"type": "string"},
        "cleared": {"type": "string", "nullable": true}, "inner": {"properties": {"a": {"type": "boolean"}}}, "id": {"readOnly": true}});
    let body = |media: &str| {
        json!({"requestBody": {"content": {media: {"schema": {"required": ["null"], "properties": properties}}}},
        "parameters": [{"name": "X-Tag", "in": "header", "schema": {"type": "string"}}, {"name": "c", "in": "cookie", "schema": {"type": "string"}}]})
    };
    let seen = sent(
        "/p",
        body("application/json"),
        "nil = ['cleared']",
        r#"f("t", "k", empty="", inner={"a": None})"#,
    );
    assert_eq!(seen.body, r#"{"null":null,"empty":"","cleared":null,"inner":{}}"#);
    assert_eq!((seen.header("x-tag"), seen.header("cookie")), (Some("t"), Some("c=k")));
    assert_eq!(
        sent("/p", body("application/x-www-form-urlencoded"), "", r#"f(gone="a&b=c", empty="")"#).body,
        "gone=a%26b%3Dc&empty="
    );
    assert_has(
        &sent("/p", body("multipart/form-data"), "", r#"f(gone="x")"#).body,
        "name=\"gone\"\r\n\r\nx\r\n--",
    );
}

#[test]
fn a_plain_endpoint_fills_its_template_and_sends_the_rest() {
    let server = Server::new(|_| json_reply(r#"{"data": {"rows": [{"n": 1, "at": 5}], "$int": "x"}}"#));
    let spec = format!(
        "[service]\nurl = '{}/v1'\nignore = ['rows.at']\n[functions.get]\n\
            http = 'GET /a/{{id}}?_sort={{order}}&x=1'\nselect = 'data.rows'\n\
         params = ['id: int(1, 9)', 'order: optional(text(1, 3))', 'more: optional(bool())']\n\
         [functions.put]\nhttp = 'PUT /a/{{id}}'\nparams = ['id: int(1, 9)', 'name: text(0, 3)']\n\
         fixed = {{ kind = 2 }}\n\
         [relations]\nr = 'get(1, \"up\") == get(2, more=True) == [{{\"n\": 1}}] and \
         put(3, \"é\").data[\"$int\"] == \"x\"'",
        server.url
    );
    Project::new(&[("a.mumt.toml", &spec)]).expect("holds", "--groups 1 --jobs 1");
    let seen: Vec<String> = server.take().into_iter().map(|it| it.line + &it.body).collect();
    assert_eq!(
        seen,
        ["GET /v1/a/1?x=1&_sort=up", "GET /v1/a/2?x=1&more=true", r#"PUT /v1/a/3{"name":"é","kind":2}"#]
    );
}

#[test]
fn a_value_that_would_leave_its_place_is_not_sent() {
    let server = Server::new(|_| json_reply(1));
    let api = json!({"openapi": "3.0.3", "paths": {"/a/{id}": {"get": {"operationId": "f", "parameters": [{"name": "h", "in": "header"}]}}}});
    for params in [r#"'id: one_of("..", ".", "")'"#, r#"'id: int(1, 2)', 'h: one_of("a\r\nX-Admin: 1")'"#] {
        let call = if params.contains("h:") { "f(id, h)" } else { "f(id)" };
        let spec = format!(
            "[functions.f]\nopenapi = 'api.json'\nurl = '{}'\nparams = [{params}]\n[relations]\nr = '{call} == 1'",
            server.url
        );
        let relation =
            Project::new(&[("api.json", &api.to_string()), ("a.mumt.toml", &spec)]).expect("untested", "");
        assert_has(relation["message"].as_str().unwrap(), "cannot be sent");
    }
    assert!(server.take().is_empty());
}

#[test]
fn mistakes_in_a_services_keys_are_named() {
    let api = r#"{"openapi": "3.0.0", "paths": {"/a": {"get": {"operationId": "find", "parameters": [{"name": "query", "in": "query", "required": true}]}}}}"#;
    for (keys, message) in [
        ("operation = 'fnid'", "did you mean `find`"),
        ("operation = 'find'\nparams = ['qeury: bool()']", "did you mean `query`"),
        ("operation = 'find'\nparams = []", "needs `query`"),
        ("operation = 'find'\npages = 3", "how to find the next page"),
        ("operation = 'find'\nstart = 'python3 app.py'", "`start` is a list"),
        ("operation = 'find'\nheaders = { A = 'é' }", "`A` cannot be sent as a header"),
        ("operation = 'find'\nheaders = { A = '${MUMT_TEST_UNSET}' }", "MUMT_TEST_UNSET is not set"),
    ] {
        let spec = format!(
            "[functions.f]\nopenapi = 'api.json'\nurl = 'http://127.0.0.1:1'\n{keys}\n[relations]\nr = 'f(*[]) == 1'"
        );
        assert_has(&Project::new(&[("api.json", api), ("a.mumt.toml", &spec)]).refusal("check"), message);
    }
}

#[test]
fn a_body_of_one_of_matches_exactly_one() {
    let schema = json!({"properties": {"email": {"const": "e"}, "phone": {"const": 1}},
        "oneOf": [{"required": ["email"]}, {"required": ["phone"]}]});
    let operation =
        json!({"requestBody": {"required": true, "content": {"application/json": {"schema": schema}}}});
    let server = Server::new(|_| json_reply(1));
    let api = json!({"openapi": "3.1.0", "paths": {"/p": {"post": operation}}}).to_string();
    let spec = format!(
        "[functions.f]\nopenapi = 'api.json'\noperation = 'POST /p'\nurl = '{}'\n[relations]\n\
        r = 'f(body) == f({{\"phone\": 1}})'",
        server.url
    );
    Project::new(&[("api.json", &api), ("a.mumt.toml", &spec)]).expect("holds", "--groups 30");
    let bodies: std::collections::BTreeSet<_> = server.take().into_iter().map(|it| it.body).collect();
    assert_eq!(Vec::from_iter(bodies), [r#"{"email":"e"}"#, r#"{"phone":1}"#]);
}

#[test]
fn plain_text_stays_text_unless_the_spec_says_otherwise() {
    let server = Server::new(|_| crate::support::server::reply("200 OK\nContent-Type: text/plain", "1.10"));
    let api = json!({"openapi": "3.0.3", "paths": {"/a": {"get": {"operationId": "f"}}}}).to_string();
    for (keys, value) in [("", "\"1.10\""), ("parse = 'json'", "1.1")] {
        let spec = format!(
            "[functions.f]\nopenapi = 'api.json'\nurl = '{}'\n{keys}\n[relations]\nr = 'f() == {value}'",
            server.url
        );
        Project::new(&[("api.json", &api), ("a.mumt.toml", &spec)]).expect("holds", "--groups 1");
    }
}
