//! A request as a shell command. It names the environment's secrets, and has none of their values.

use base64::Engine;
use regex::bytes::regex;

use super::http::{Request, encoded};
use super::secrets::VARIABLE;
use crate::quoting::shell_word;

const FOR_URL: &str = r"od -An -vtx1 | tr -d ' \n' | sed 's/../%&/g'";
const FOR_JSON: &str = r#"sed 's/["\\]/\\&/g'"#;
const FOR_XML: &str = r#"sed 's/&/\&amp;/g; s/</\&lt;/g; s/"/\&quot;/g'"#;

/// `text` with a stand-in for each variable. If the value needs escapes, the stand-in has a quote, whose
/// spelling in the request then shows which.
pub fn with_stand_ins(text: &str) -> String {
    let stand_in = |variable: &regex::Captures<'_>| {
        let value = std::env::var(&variable[1]).unwrap_or_default();
        format!(
            "MUMTVARIABLE{}{}X",
            const_hex::encode(&variable[1]),
            if encoded(&value) == value { "" } else { "\"" }
        )
    };
    VARIABLE.replace_all(text, stand_in).into()
}

/// Each stretch of `bytes`, and the shell's word for the variable after it. That is empty after the last.
fn pieces(bytes: &[u8]) -> Vec<(&[u8], String)> {
    let stand_in = regex!(r#"MUMTVARIABLE([0-9a-f]+)(|"|\\"|&quot;|%22|%5C%22)X"#);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for found in stand_in.captures_iter(bytes) {
        let variable =
            format!("${{{}}}", String::from_utf8_lossy(&const_hex::decode(&found[1]).unwrap_or_default()));
        if VARIABLE.find(&variable).is_none_or(|name| name.len() != variable.len()) {
            continue;
        }
        let through = |filter: &str| format!("\"$(printf %s \"{variable}\" | {filter})\"");
        let word = match &found[2] {
            b"%22" => through(FOR_URL),
            b"\\\"" => through(FOR_JSON),
            b"%5C%22" => through(&format!("{FOR_JSON} | {FOR_URL}")),
            b"&quot;" => through(FOR_XML),
            _ => format!("\"{variable}\""),
        };
        pieces.push((&bytes[done..found.get_match().start()], word));
        done = found.get_match().end();
    }
    pieces.push((&bytes[done..], String::new()));
    pieces
}

fn word(text: &str) -> String {
    let piece = |(literal, variable): (&[u8], String)| match literal {
        [] if !text.is_empty() => variable,
        _ => shell_word(&String::from_utf8_lossy(literal)) + &variable,
    };
    pieces(text.as_bytes()).into_iter().map(piece).collect()
}

/// A command that writes bytes which no word can hold.
fn writer(bytes: &[u8]) -> String {
    let mut steps = Vec::new();
    for (literal, variable) in pieces(bytes) {
        steps.push(format!("echo {} | base64 -d", base64::prelude::BASE64_STANDARD.encode(literal)));
        steps.extend((!variable.is_empty()).then(|| format!("printf %s {variable}")));
    }
    if steps.len() == 1 { steps.remove(0) } else { format!("({})", steps.join("; ")) }
}

pub fn command(request: &Request, ca: Option<&std::path::Path>) -> String {
    let mut words = vec!["curl".to_string()];
    words.extend(request.url.contains(['[', '{']).then(|| "--globoff".into()));
    match (request.method.as_str(), &request.body) {
        ("GET", None) | ("POST", Some(_)) => {}
        ("HEAD", _) => words.push("--head".into()),
        (method, _) => words.push(format!("-X {}", word(method))),
    }
    words.push(word(&request.url));
    words.extend(ca.map(|path| format!("--cacert {}", word(&path.to_string_lossy()))));
    for (name, value) in &request.headers {
        // With a colon and nothing after it, curl would leave the header out.
        words.push(format!(
            "-H {}",
            word(&if value.is_empty() { format!("{name};") } else { format!("{name}: {value}") })
        ));
    }
    let command = words.join(" ");
    let Some(body) = &request.body else { return command };
    match std::str::from_utf8(body).ok().filter(|text| !text.contains(char::is_control)) {
        Some(text) => format!("{command} --data-raw {}", word(text)),
        None => format!("{} | {command} --data-binary @-", writer(body)),
    }
}
