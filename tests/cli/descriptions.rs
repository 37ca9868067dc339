//! `mumt init` on OpenAPI: schemas into domains.

use serde_json::json;

use crate::support::server::{Server, json as json_reply};
use crate::support::{Project, assert_has};

fn with_body(schema: &str, components: &str) -> String {
    format!(
        "openapi: 3.1.0\npaths:\n  /a:\n    post:\n      operationId: f\n      requestBody:\n        \
            required: true\n        \
         content:\n          application/json:\n            schema: {schema}\n      responses:\n        \
         200: {{description: ok}}\n\
         components:\n  schemas: {{{components}}}\n"
    )
}

/// The parameters of a body with one required property `v`, and the notes.
fn drafted(schema: &str, components: &str) -> (String, String) {
    let project = Project::new(&[(
        "api.yaml",
        &with_body(&format!("{{required: [v], properties: {{v: {schema}}}}}"), components),
    )]);
    let run = project.run("init api.yaml --operation f --url http://127.0.0.1:1");
    (run.stdout, run.stderr)
}

#[test]
fn schemas_become_domains() {
    for (schema, domain) in [
        ("{type: integer, minimum: 3.0, exclusiveMaximum: 9}", "int(3, 8)"),
        ("{type: integer, minimum: 0, maximum: 9, exclusiveMinimum: true}", "int(1, 9)"),
        ("{type: integer, format: uint8}", "int(0, 255)"),
        ("{type: integer, minimum: 0, maximum: 50, multipleOf: 5}", "int(0, 50)), requires v % 5 == 0"),
        ("{type: number, minimum: 0.07, maximum: 2, multipleOf: 0.01}", "decimal(0.07, 2, 2)"),
        ("{type: string, enum: [on, off, 1]}", r#"one_of("on", "off", "1")"#),
        ("{type: string, minLength: 2, maxLength: 5}", "text(2, 5)"),
        ("{type: string, pattern: '^[a-z]+$', minLength: 20, maxLength: 22}", r#"regex("^[a-z]+$", 20, 22)"#),
        ("{type: [boolean, 'null']}", "optional(bool())"),
        ("{type: boolean, nullable: true}", "optional(bool())"),
        ("{anyOf: [{type: boolean}, {type: 'null'}]}", "optional(bool())"),
        ("{oneOf: [{type: boolean}, {const: 3}]}", "either(bool(), one_of(3))"),
        ("{type: array, items: {type: boolean}, minItems: 1, maxItems: 3}", "list(bool(), 1, 3)"),
        ("{allOf: [{type: integer, minimum: 1}, {minimum: 4, maximum: 6}]}", "int(4, 6)"),
        (
            "{minProperties: 1, additionalProperties: {type: boolean}}",
            "record(key1=bool(), key2=optional(bool()))",
        ),
        ("{maxProperties: 1, additionalProperties: {type: boolean}}", "record(key1=optional(bool()))"),
        ("{additionalProperties: {type: boolean}, propertyNames: {format: uuid}}", "record()"),
        ("{additionalProperties: false}", "record()"),
        ("{type: string, pattern: '^(?!a)[a-c]$'}", r#"regex("^(?!a)[a-c]$")"#),
        (
            "{type: string, pattern: '^id:', minLength: 9, maxLength: 9}",
            r#"regex("(?:^id:)[a-z0-9]*", 9, 9)"#,
        ),
        ("{anyOf: [{minimum: 1, maximum: 9}, {type: string}]}", "float(1, 9))"),
        (r"{anyOf: [{minimum: 1, maximum: 9}, {pattern: '^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$'}]}", "float(1, 9))"),
        (
            "{anyOf: [{minimum: 1, maximum: 9}, {type: string, enum: [auto]}]}",
            r#"either(float(1, 9), one_of("auto"))"#,
        ),
        (
            "{required: [a, b], properties: {a: {type: boolean}, b: {readOnly: true}, c: {const: 1}}}",
            "record(a=bool(), c=optional(one_of(1)))",
        ),
        ("{$ref: '#/components/schemas/Tree'}", "record(left=optional(record()))"),
        (
            "{$ref: '#/components/schemas/Pet'}",
            r#"either(record(kind=one_of("cat"), lives=bool()), record(kind=one_of("Dog")))"#,
        ),
    ] {
        let components = "Tree: {properties: {left: {$ref: '#/components/schemas/Tree'}}}, \
            Pet: {oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}], \
                  discriminator: {propertyName: kind, mapping: {cat: '#/components/schemas/Cat'}}}, \
            Dog: {properties: {kind: {type: string}}}, \
            Cat: {allOf: [{$ref: '#/components/schemas/Dog'}, {required: [lives], properties: {lives: \
            {type: boolean}}}]}";
        let (listing, notes) = drafted(schema, components);
        assert_has(&(listing + &notes), &format!("f(v: {domain}"));
    }
}

#[test]
fn what_is_not_supported_is_named() {
    for (schema, cause) in [
        ("{type: string, pattern: '(?=a)b'}", "no text was found to match"),
        ("{not: {type: string}}", "the keyword `not`"),
        ("{$ref: '#/components/schemas/Loop'}", "nest without end"),
        ("{$ref: 'gone.yaml#/A'}", "gone.yaml#/A"),
    ] {
        let (_, notes) =
            drafted(schema, "Loop: {required: [a], properties: {a: {$ref: '#/components/schemas/Loop'}}}");
        assert_has(&notes, "`f`: `v` has");
        assert_has(&notes, cause);
    }
}

#[test]
fn a_body_that_is_a_map_is_one_parameter_in_any_spelling_of_json() {
    let server = Server::new(|_| json_reply(1));
    let api =
        with_body("{additionalProperties: {const: 5}}", "").replace("application/json", "application/JSON");
    let spec = format!(
        "[functions.f]\nopenapi = 'api.yaml'\nurl = '{}'\n[relations]\nr = 'f(body) == 1'",
        server.url
    );
    let project = Project::new(&[("api.yaml", &api), ("a.mumt.toml", &spec)]);
    assert_eq!(
        project.run("init api.yaml --list --format json").json()["operations"][0]["params"],
        json!([])
    );
    project.expect("holds", "--groups 200");
    let bodies: std::collections::BTreeSet<String> = server.take().into_iter().map(|it| it.body).collect();
    assert_eq!(Vec::from_iter(bodies), [r#"{"key1":5,"key2":5}"#, r#"{"key1":5}"#, r#"{"key2":5}"#, "{}"]);
}

#[test]
fn a_required_list_has_an_item_where_an_empty_one_would_not_be_sent() {
    let list = "schema: {type: array, items: {type: boolean}, maxItems: 2}";
    let parameter = |rest: &str| format!("parameters: [{{name: v, {rest}}}]");
    let body = |media: &str| {
        let property = list.replace("schema", "v");
        format!(
            "requestBody: {{content: {{{media}: {{schema: {{required: [v], properties: {{{property}}}}}}}}}}}"
        )
    };
    let (filled, any) = ("list(bool(), 1, 2)", "list(bool(), 0, 2)");
    for (inputs, domain) in [
        (parameter(&format!("in: query, required: true, {list}")), filled),
        (parameter(&format!("in: query, required: true, explode: false, {list}")), filled),
        (parameter(&format!("in: cookie, required: true, {list}")), filled),
        (parameter(&format!("in: header, required: true, {list}")), filled),
        (parameter(&format!("in: path, {list}")), filled),
        (body("application/x-www-form-urlencoded"), filled),
        (body("multipart/form-data"), filled),
        (body("application/json"), any),
        (parameter(&format!("in: query, required: true, content: {{application/json: {{{list}}}}}")), any),
        (parameter(&format!("in: query, {list}")), &format!("optional({any})")),
    ] {
        let api = format!("openapi: 3.0.0\npaths: {{/a: {{post: {{operationId: f, {inputs}}}}}}}");
        let run = Project::new(&[("api.yaml", &api)]).run("init api.yaml --operation f");
        assert_has(&run.stdout, &format!("f(v: {domain})"));
    }
}

#[test]
fn a_path_that_cannot_be_read_is_named_and_the_others_work() {
    let api = "openapi: 3.0.0\npaths:\n  /a: {$ref: gone.yaml}\n  /b: {get: {}}";
    let run = Project::new(&[("api.yaml", api)]).run("init api.yaml");
    assert_has(&run.stdout, "get_b()");
    assert_has(&run.stderr, "`/a` is left out: it has `$ref: gone.yaml`");
}

const SHOP: &str = "swagger: 2.0\nhost: HOST\nschemes: [http]\n\
    paths:\n  /items/{id}:\n    parameters: [{$ref: 'parts/shared.yaml#/id'}]\n    \
    get: {parameters: [{name: 'page[size]', in: query, type: integer}, {name: odd, in: query, type: string, \
    pattern: '(?!a)a'}]}\n    \
    delete: {operationId: remove}\n  /far:\n    get: {parameters: [{$ref: 'http://HOST/far.yaml'}]}\n";

#[test]
fn only_gets_are_included_and_no_described_address_is_contacted() {
    let described = Server::new(|_| json_reply(1));
    let api = SHOP.replace("HOST", described.url.trim_start_matches("http://"));
    let project =
        Project::new(&[("api.yaml", &api), ("parts/shared.yaml", "id: {name: id, in: path, type: integer}")]);
    let listing = project.run("init api.yaml --list --format json").json();
    assert_eq!(
        listing["operations"][0],
        json!({"name": "GET /items/{id}", "params": ["id", "page[size]", "odd"]})
    );
    assert_eq!(listing["operations"][1], json!({"name": "remove", "params": ["id"]}));
    let notes = project.run("init api.yaml").stderr;
    for note in
        ["`GET /items/{id}.odd` is left out", "`GET /far` is left out", "`--operation` names it: remove"]
    {
        assert_has(&notes, note);
    }
    let spec = project.read("api.mumt.toml");
    assert!(!spec.contains("remove"));
    project.write(
        "api.mumt.toml",
        spec + "[relations]\nr = 'get_items_id(id) == get_items_id(id, page_size=3)'",
    );
    assert_has(&project.refusal("check"), "has no `url`");
    assert!(described.take().is_empty());
    let given = Server::new(|_| json_reply(1));
    project.with("MUMT_URL", &given.url).expect("holds", "--groups 5");
    assert!(described.take().is_empty() && !given.take().is_empty());
}

#[test]
fn a_description_at_a_url_is_served_from_that_server() {
    let server = Server::new(|seen| match seen.line.as_str() {
        "GET /docs/api.json" => json_reply(
            r#"{"openapi": "3.0.0", "servers": [{"url": "https://api.example/v2"}],
            "paths": {"/a": {"get": {"parameters": [{"$ref": "n.json"}]}}}}"#,
        ),
        _ => json_reply(r#"{"name": "n", "in": "query", "required": true, "schema": {"type": "boolean"}}"#),
    });
    let project = Project::new(&[]);
    assert_has(&project.run(&format!("init {}/docs/api.json", server.url)).stdout, "get_a(n: bool())");
    assert_has(&project.read("service.mumt.toml"), &format!("url = \"{}/v2\"", server.url));
}

#[test]
fn a_file_that_is_no_description_is_refused_with_its_cause() {
    for (content, cause) in [
        ("{\"a\": ", "invalid JSON"),
        ("a: [", "invalid YAML"),
        (" \n", "it is empty"),
        ("a: 1", "no `openapi` or `swagger` key"),
        ("<html/>", "not a WSDL"),
        ("openapi: 3.0.0", "no operation"),
    ] {
        assert_has(&Project::new(&[("api.json", content)]).refusal("init api.json --list"), cause);
    }
    let project = Project::new(&[("api.json", "")]);
    assert_has(
        &project.refusal("init api.json --header Authorization:abc"),
        "would be written into the spec",
    );
}

#[test]
fn densely_linked_schemas_give_a_spec_of_modest_size() {
    let links = |n: usize| {
        (1..12)
            .map(|step| format!("p{step}: {{$ref: '#/components/schemas/S{}'}}", (n + step) % 300))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let components: Vec<String> =
        (0..300).map(|n| format!("S{n}: {{properties: {{{}}}}}", links(n))).collect();
    let (listing, _) = drafted("{$ref: '#/components/schemas/S0'}", &components.join(", "));
    assert!((1000..30_000).contains(&listing.len()), "{}", listing.len());
}

#[test]
fn a_base_path_that_the_url_lacks_is_pointed_out() {
    for server in ["/api/v2", "https://shop.example/api/v2"] {
        let api = json!({"openapi": "3.0.0", "servers": [{"url": server}], "paths": {"/a": {"get": {}}}});
        let run =
            Project::new(&[("api.json", &api.to_string())]).run("init api.json --url http://127.0.0.1:1");
        assert_has(&run.stderr, "under /api/v2;");
    }
}

#[test]
fn numbers_in_a_description_keep_their_meaning() {
    for (schema, domain) in [
        (r#"{type: integer, minimum: "-3", maximum: "1500"}"#, "int(-3, 1500)"),
        ("{type: string, format: int64}", r#"regex("0|[1-9][0-9]{0,17}")"#),
        ("{type: string, enum: [1.10, 1.1]}", r#"one_of("1.10", "1.1")"#),
        ("{type: integer, minimum: 5, maximum: 100000000000000000000000}", "int(5, "),
    ] {
        assert_has(&drafted(schema, "").0, domain);
    }
}

#[test]
fn a_server_that_needs_a_token_is_tested_with_the_header_that_init_suggests() {
    let server = Server::new(|seen| match seen.header("X-Key") {
        Some("s3cret") => json_reply(1),
        _ => crate::support::server::reply("401 Unauthorized", ""),
    });
    let api = json!({
        "openapi": "3.0.3",
        "security": [{"key": []}],
        "paths": {"/a": {"get": {"operationId": "f", "parameters": [{"name": "n", "in": "query", "required": true, "schema": {"type": "integer"}}]}}},
        "components": {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}},
    });
    let project = Project::new(&[("api.json", &api.to_string())]).with("X_KEY", "s3cret");
    let notes = project.run(&format!("init api.json --url {} -o a.mumt.toml", server.url)).stderr;
    let setting = notes.split("add `").nth(1).and_then(|rest| rest.split('`').next()).expect(&notes);
    let draft = project.read("a.mumt.toml").replace("[relations]", "") + "\n[relations]\nr = 'f(n) == 1'\n";
    project.write("a.mumt.toml", &draft);
    assert_ne!(project.run("check --groups 5").code, 0);
    project.write("a.mumt.toml", draft.replace("[functions.f]", &format!("[functions.f]\n{setting}")));
    project.expect("holds", "--groups 5");
}
