//! WSDL into domains, and what a SOAP request looks like on the wire.

use serde_json::{Value as Json, json};

use crate::support::server::{Seen, Server, reply};
use crate::support::{Project, assert_has};

const WSDL: &str = r#"<definitions xmlns="http://schemas.xmlsoap.org/wsdl/" xmlns:s="http://schemas.xmlsoap.org/wsdl/soap/"
  xmlns:x="http://www.w3.org/2001/XMLSchema" xmlns:t="urn:t" targetNamespace="urn:t">
<types><x:schema targetNamespace="urn:t" elementFormDefault="qualified">
  <x:import namespace="http://www.w3.org/XML/1998/namespace" schemaLocation="FAR/xml.xsd"/>
  <x:include schemaLocation="money.xsd"/>
  <x:element name="f"><x:complexType><x:sequence>FIELDS</x:sequence></x:complexType></x:element>
  <x:element name="key" type="x:string"/>
  <x:element name="fResponse"><x:complexType><x:sequence><x:element name="result"><x:complexType><x:sequence>
    <x:element name="n" type="x:int" minOccurs="0" nillable="true"/><x:element name="s" type="x:string" minOccurs="0"/>
    <x:element name="all" type="x:double" minOccurs="0" maxOccurs="unbounded"/>
  </x:sequence></x:complexType></x:element></x:sequence></x:complexType></x:element>
</x:schema></types>
<message name="in"><part name="body" element="t:f"/><part name="auth" element="t:key"/></message>
<message name="out"><part name="body" element="t:fResponse"/></message>
<portType name="P"><operation name="f"><input message="t:in"/><output message="t:out"/></operation></portType>
<binding name="B" type="t:P"><s:binding style="document"/><operation name="f"><s:operation soapAction="urn:do"/>
  <input><s:body use="literal"/><s:header message="t:in" part="auth"/></input><output><s:body use="literal"/></output></operation></binding>
<service name="S"><port name="Main" binding="t:B"><s:address location="FAR"/></port></service></definitions>"#;
const MONEY: &str = r#"<schema xmlns="http://www.w3.org/2001/XMLSchema"><simpleType name="Money"><restriction base="decimal">
  <minExclusive value="0"/><maxInclusive value="99"/><fractionDigits value="8"/></restriction></simpleType></schema>"#;
const INT: &str = r#"<x:element name="a" type="x:int"/>"#;

fn envelope(content: &str) -> String {
    format!(
        r#"<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/" xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><e:Body>{content}</e:Body></e:Envelope>"#
    )
}

fn result(content: &str) -> String {
    reply("200 OK", envelope(&format!("<fResponse xmlns='urn:t'><result>{content}</result></fResponse>")))
}

/// Checks `holds` on the WSDL with these edits, against a server with one answer.
fn run(
    fields: &str,
    edits: &[(&str, &str)],
    (keys, holds): (&str, &str),
    answer: String,
) -> (Json, Vec<Seen>) {
    let (server, far) = (Server::new(move |_| answer.clone()), Server::new(|_| String::new()));
    let wsdl =
        edits.iter().fold(WSDL.replace("FIELDS", fields).replace("FAR", &far.url), |text, (old, new)| {
            text.replace(old, new)
        });
    let spec = format!(
        "[functions.f]\nwsdl = 'a.wsdl'\nurl = '{}'\n{keys}\n[relations]\nr = '''{holds}'''",
        server.url
    );
    let relation = Project::new(&[("a.wsdl", &wsdl), ("money.xsd", MONEY), ("a.mumt.toml", &spec)])
        .with("KEY", "s3<ret")
        .check("--groups 40")
        .remove(0);
    assert!(far.take().is_empty());
    (relation, server.take())
}

fn request(fields: &str, edits: &[(&str, &str)], keys: &str, call: &str) -> Seen {
    run(fields, edits, (keys, &format!("{call} is not None")), result("")).1.remove(0)
}

#[test]
fn element_form_default_decides_the_namespace_of_fields() {
    assert_has(
        &request(INT, &[], "", "f(1)").body,
        r#"<soap:Body><f xmlns="urn:t"><a>1</a></f></soap:Body>"#,
    );
    assert_has(
        &request(INT, &[(r#" elementFormDefault="qualified""#, "")], "", "f(1)").body,
        r#"<f xmlns="urn:t"><a xmlns="">1</a></f>"#,
    );
}

#[test]
fn the_action_is_quoted_or_empty_or_in_the_content_type() {
    assert_eq!(request(INT, &[], "", "f(1)").header("SOAPAction"), Some("\"urn:do\""));
    assert_eq!(request(INT, &[("urn:do", "")], "", "f(1)").header("SOAPAction"), Some("\"\""));
    let seen = request(INT, &[("wsdl/soap/", "wsdl/soap12/")], "", "f(1)");
    assert_eq!(
        (seen.header("content-type"), seen.header("SOAPAction")),
        (Some("application/soap+xml; charset=utf-8; action=\"urn:do\""), None)
    );
    assert_has(&seen.body, "http://www.w3.org/2003/05/soap-envelope");
}

#[test]
fn omitted_nil_and_empty_are_kept_apart_and_text_stays_text() {
    let fields = r#"<x:element name="gone" type="x:string" minOccurs="0"/><x:element name="nil" type="x:string" nillable="true"/>
        <x:element name="empty" type="x:string"/><x:element name="text" type="x:string"/><x:element name="sum" type="t:Money"/>"#;
    let seen =
        request(fields, &[], "soap_headers = { auth = '${KEY}' }", r#"f(None, None, "", "</a>&\r", 1e-8)"#);
    assert_has(
        &seen.body,
        r#"<nil xsi:nil="true"/><empty></empty><text>&lt;/a&gt;&amp;&#13;</text><sum>0.00000001</sum></f>"#,
    );
    assert_has(&seen.body, r#"<soap:Header><key xmlns="urn:t">s3&lt;ret</key></soap:Header>"#);
    assert!(!seen.body.contains("gone"));
    for (content, expected) in [
        ("<n i:nil='true'/><s/>", json!({"n": null, "s": "", "all": []})),
        ("<all>1.5</all>", json!({"all": [1.5]})),
    ] {
        assert_eq!(
            run(INT, &[], ("", "f(1) == 0"), result(content)).0["counterexample"]["calls"][0]["result"],
            expected
        );
    }
}

#[test]
fn exactly_one_branch_of_a_choice_is_sent() {
    let choice = r#"<x:choice><x:element name="p" type="x:int"/><x:sequence><x:element name="q" type="x:int"/><x:element name="r" type="x:int"/></x:sequence></x:choice>"#;
    let nested = format!(
        r#"<x:element name="o"><x:complexType>{choice}<x:attribute name="k" type="x:boolean" use="required"/></x:complexType></x:element>"#
    );
    for (fields, call) in [(choice, "f(p, q, r)"), (&nested, "f(o)")] {
        let (_, seen) = run(fields, &[], ("", &format!("{call} is not None")), result(""));
        let ways: std::collections::BTreeSet<_> =
            seen.iter().map(|it| ["<p>", "<q>", "<r>"].map(|tag| it.body.contains(tag))).collect();
        assert_eq!(Vec::from_iter(ways), [[false, true, true], [true, false, false]]);
        assert!(call != "f(o)" || seen.iter().any(|it| it.body.contains("<o k=\"true\">")));
    }
}

#[test]
fn bare_and_rpc_bodies_have_their_own_wrappers() {
    assert_has(
        &request("", &[(r#"name="body" element="t:f""#, r#"name="body" element="t:key""#)], "", "f('a')")
            .body,
        r#"<soap:Body><key xmlns="urn:t">a</key>"#,
    );
    let rpc = [
        ("document", "rpc"),
        (r#"name="body" element="t:f""#, r#"name="n" type="x:int""#),
        ("<s:body ", r#"<s:body namespace="urn:rpc" "#),
        (r#"element="t:fResponse""#, r#"type="x:int""#),
    ];
    let (relation, seen) = run(
        "",
        &rpc,
        ("", "f(n=2) == 7"),
        reply("200 OK", envelope("<r:fResponse xmlns:r='urn:rpc'><body>7</body></r:fResponse>")),
    );
    assert_eq!(relation["status"], "holds");
    assert_has(&seen[0].body, r#"<f xmlns="urn:rpc"><n xmlns="">2</n></f>"#);
}

#[test]
fn a_clients_fault_is_a_refusal_and_all_else_an_error() {
    let fault = |code: &str| {
        reply(
            "500 No",
            envelope(&format!(
                "<e:Fault><faultcode>e:{code}</faultcode><faultstring>too \
                    poor</faultstring><detail><Funds/></detail></e:Fault>"
            )),
        )
    };
    let entity = format!("<!DOCTYPE a [<!ENTITY e SYSTEM 'file:///etc/hostname'>]>{}", envelope("&e;"));
    for (keys, answer, status, message) in [
        ("", fault("Client.Validation"), "untested", "too poor"),
        ("", fault("Server"), "error", "SOAP fault Server: too poor"),
        ("rejects = ['Funds']", fault("Server"), "untested", "refused"),
        ("", reply("502 Bad", "<html/>"), "error", "HTTP 502"),
        ("", result("<n>x</n>"), "error", "not an integer"),
        ("", reply("200 OK", entity), "error", "DOCTYPE"),
        ("", reply("200 OK", "<a>".repeat(100_000)), "error", "nested deeper"),
    ] {
        let (relation, _) = run(INT, &[], (keys, "f(a) is not None"), answer);
        assert_eq!(relation["status"], status, "{relation:#}");
        assert_has(relation["message"].as_str().unwrap(), message);
    }
}

#[test]
fn a_soap_operation_is_listed_but_included_only_by_name() {
    let fields = format!(r#"{INT}<x:element name="m" type="t:Money"/><x:any minOccurs="0"/>"#);
    let project = Project::new(&[("a.wsdl", &WSDL.replace("FIELDS", &fields)), ("money.xsd", MONEY)]);
    assert_eq!(
        project.run("init a.wsdl --list --format json").json()["operations"],
        json!([{"name": "f", "params": ["a", "m", "_value_1"]}])
    );
    assert_has(&project.refusal("init a.wsdl"), "`--operation` names it: f");
    let run = project.run("init a.wsdl --operation f");
    assert_has(&run.stdout, "m: decimal(1e-8, 99, 8)");
    assert_has(&run.stderr, "`f._value_1` is left out: it has an `xsd:any`");
    assert_has(&run.stderr, "`soap_headers = { auth = ... }`");
}

#[test]
fn facets_are_kept_in_the_terms_of_their_type() {
    for (base, facets, expected) in [
        ("hexBinary", "<x:length value='16'/>", "[0-9A-F]{32}"),
        ("base64Binary", "<x:length value='4'/>", "[^=]{6}=="),
        ("base64Binary", "<x:minLength value='2'/><x:maxLength value='6'/>", "([^=]{4}){1,2}"),
        ("int", "<x:pattern value='[1-9][0-9]{4}'/>", "[1-9][0-9]{4}"),
        ("dateTime", "<x:pattern value='.*Z'/>", "20..-..-..T..:..:..Z"),
        (
            "dateTime",
            "<x:minInclusive value='1990-01-01T00:00:00Z'/><x:maxExclusive value='1991-01-01T00:00:00Z'/>",
            "1990-.*",
        ),
        ("gYear", "<x:minInclusive value='1950'/><x:maxExclusive value='1960'/>", "195."),
    ] {
        let field = format!(
            "<x:element name='a'><x:simpleType><x:restriction base='x:{base}'>{facets}\
            </x:restriction></x:simpleType></x:element>"
        );
        let (relation, seen) = run(&field, &[], ("", "f(a) is not None"), result(""));
        let expected = regex::Regex::new(&format!("<a>{expected}</a>")).unwrap();
        assert_eq!(relation["status"], "holds");
        assert!(seen.iter().all(|it| expected.is_match(&it.body)), "{facets}: {seen:#?}");
    }
}

#[test]
fn a_list_in_one_text_is_a_list_both_ways() {
    let field = "<x:element name='a'><x:simpleType><x:restriction><x:simpleType><x:list itemType='x:string'/>\
        </x:simpleType><x:length value='2'/></x:restriction></x:simpleType></x:element>";
    let output = [(
        r#"<x:element name="s" type="x:string" minOccurs="0"/>"#,
        "<x:element name='s'><x:simpleType><x:list itemType='x:int'/></x:simpleType></x:element>",
    )];
    let (relation, seen) = run(field, &output, ("", "f(a).s == [1, 20]"), result("<s> 1\n20 </s>"));
    assert_eq!((&relation["status"], &relation["discarded"]), (&json!("holds"), &json!(0)));
    let two_words = regex::Regex::new(r"<a>[\w-]+ [\w-]+</a>").unwrap();
    assert!(seen.iter().all(|it| two_words.is_match(&it.body)), "{seen:#?}");
    let (relation, _) = run(field, &[], ("params = ['a: one_of([\"x y\"])']", "f(a) == 1"), result(""));
    assert_has(relation["message"].as_str().unwrap(), "an `xsd:list` cannot carry");
}

#[test]
fn a_port_with_no_binding_is_named_and_the_operations_still_work() {
    let wsdl = WSDL.replace("FIELDS", INT).replace(r#"binding="t:B""#, r#"binding="t:Gone""#);
    let run = Project::new(&[("a.wsdl", &wsdl), ("money.xsd", MONEY)]).run("init a.wsdl --operation f");
    assert_has(&run.stdout, "f(a: int(");
    assert_has(&run.stderr, "`Main` is left out: it has the binding `Gone`, which is not defined");
}

#[test]
fn addressing_headers_are_sent_only_where_the_wsdl_asks() {
    assert!(!request(INT, &[], "", "f(1)").body.contains("addressing"));
    let asking = r#"<UsingAddressing xmlns="http://www.w3.org/2006/05/addressing/wsdl"/><s:binding "#;
    let body = request(INT, &[("<s:binding ", asking)], "", "f(1)").body;
    let document = roxmltree::Document::parse(&body).unwrap();
    let header = |name| {
        document.descendants().find(|it| it.has_tag_name(("http://www.w3.org/2005/08/addressing", name)))
    };
    assert_eq!(header("Action").unwrap().text(), Some("urn:do"));
    assert!(header("To").is_some() && header("MessageID").is_some(), "{body}");
}
