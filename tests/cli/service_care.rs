//! What mumt owes a service, and what it makes of one that misbehaves.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::support::server::{Server, free_port, json, reply};
use crate::support::{Project, assert_has};

fn project(url: &str, keys: &str) -> Project {
    let spec = format!(
        "[functions.f]\nhttp = 'GET /f'\nurl = '{url}'\nparams = ['n: int(0, 1000)']\n{keys}\n[relations]\n\
            r = 'f(n) == f(n + 1)'"
    );
    Project::new(&[("a.mumt.toml", &spec)])
}

#[test]
fn a_bad_reply_is_an_error_that_names_its_cause() {
    let elsewhere = Server::new(|_| json(1));
    for (answer, cause) in [
        (reply("500 Oops", "no\ndatabase"), "HTTP 500: no database"),
        (json("{\"a\":"), "malformed reply"),
        (json("[".repeat(100_000)), "malformed reply"),
        ("nonsense\r\n\r\n".into(), "malformed reply"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n".into(), "oversized reply"),
        (String::new(), "no reply"),
        (reply(&format!("307 Moved\nLocation: {}/f", elsewhere.url), ""), "not the address that you gave"),
        (reply("302 Moved\nLocation: /f", ""), "the limit is 5 in a row"),
    ] {
        let server = Server::new(move |_| answer.clone());
        assert_has(
            project(&server.url, "").expect("error", "--groups 5")["message"].as_str().unwrap(),
            cause,
        );
    }
    assert!(elsewhere.take().is_empty());
    let late = Server::new(|_| (std::thread::sleep(Duration::from_secs(600)), json(1)).1);
    assert_has(
        project(&late.url, "timeout = 0.1").expect("error", "--groups 2")["message"].as_str().unwrap(),
        "timed out",
    );
}

#[test]
fn a_service_that_is_down_is_exit_2() {
    let project = project(&format!("http://127.0.0.1:{}", free_port()), "");
    for command in ["check", "discover", "score"] {
        assert_has(&project.refusal(command), "is not available");
    }
}

#[test]
fn a_run_that_is_nearly_all_refused_or_empty_is_untested() {
    let picky = Server::new(|seen| {
        if seen.number("n").unwrap() % 200 < 2 && seen.number("n") > Some(5) {
            json(1)
        } else {
            reply("422 No", "bad n")
        }
    });
    assert_has(
        project(&picky.url, "").expect("untested", "")["message"].as_str().unwrap(),
        "HTTP 422: bad n",
    );
    assert!(picky.take().len() < 2000);
    project(&picky.url, "rejects = [404]").expect("error", "--groups 5");
    assert_has(
        project(&Server::new(|_| json("[]")).url, "").expect("untested", "--groups 20")["message"]
            .as_str()
            .unwrap(),
        "only empty lists",
    );
}

#[test]
fn secrets_are_sent_but_never_shown_or_saved_and_curl_repeats_the_failure() {
    let server =
        Server::new(|seen| json(serde_json::json!([seen.line, seen.header("authorization"), seen.body])));
    let spec = format!(
        "[functions.f]\nhttp = 'POST /f/{{s}}'\nurl = '{}'\n\
            headers = {{ Authorization = 'Bearer ${{TOKEN}}' }}\nquery = {{ key = '${{KEY}}' }}\n\
         params = ['s: one_of(\"$(id) x\")', \"t: one_of(\\\"it's\\\")\"]\n[relations]\nr = 'f(s, t) == 0'",
        server.url
    );
    let project = Project::new(&[("a.mumt.toml", &spec)]).with("TOKEN", "hunter2$x").with("KEY", "swordfish");
    let runs = ["check --junit out.xml", "check --format json", "cases --results --groups 1"]
        .map(|command| project.run(command));
    let sent = server.take().remove(0);
    assert_eq!(
        (sent.header("authorization"), sent.query("key")),
        (Some("Bearer hunter2$x"), Some("swordfish"))
    );
    let files = ["out.xml", ".mumt/failures/a/r.json"].map(|name| project.read(name));
    for text in runs.iter().flat_map(|run| [&run.stdout, &run.stderr]).chain(&files) {
        assert!(!text.contains("hunter2") && !text.contains("swordfish"), "{text}");
    }
    let command = runs[1].json()["relations"][0]["counterexample"]["curl"][0].as_str().unwrap().to_string();
    assert_has(&runs[0].stdout, &command);
    let mut shell = std::process::Command::new("sh");
    assert!(
        shell
            .args(["-c", &command])
            .envs([("TOKEN", "hunter2$x"), ("KEY", "swordfish"), ("no_proxy", "*")])
            .output()
            .unwrap()
            .status
            .success()
    );
    let repeated = server.take().remove(0);
    assert_eq!(
        (&repeated.line, &repeated.body, repeated.header("authorization")),
        (&sent.line, &sent.body, sent.header("authorization"))
    );
}

#[test]
fn connections_are_kept_and_bounded_and_the_rate_is_kept() {
    let server = Server::new(|_| json(1));
    project(&server.url, "workers = 2").expect("holds", "--groups 500 --jobs 8");
    assert!(server.take().iter().all(|seen| seen.connection < 2));
    let start = Instant::now();
    project(&server.url, "rate = 40").expect("holds", "--groups 20 --jobs 4");
    let seen = server.take();
    // It is counted from before the run, so a busy machine can only make it longer.
    assert!(seen[seen.len() - 1].time - start >= Duration::from_millis(25) * (seen.len() as u32 - 1));
}

#[test]
fn retry_after_is_obeyed() {
    let count = AtomicUsize::new(0);
    let server = Server::new(move |_| {
        if count.fetch_add(1, SeqCst) == 0 { reply("429 Slow\nRetry-After: 1", "") } else { json(1) }
    });
    project(&server.url, "").expect("holds", "--groups 2 --jobs 1");
    let seen = server.take();
    assert!(seen[1].line == seen[0].line && seen[1].time - seen[0].time >= Duration::from_secs(1));
    assert_has(
        &project(&Server::new(|_| reply("429 Slow\nRetry-After: 86400", "")).url, "").refusal("check"),
        "a pause of 86400 s",
    );
}

#[test]
fn an_operation_resets_a_stateful_service_before_each_group() {
    let total = AtomicUsize::new(0);
    let server = Server::new(move |seen| match seen.number("n") {
        Some(n) => json(total.fetch_add(n, SeqCst) + n),
        None => (total.store(0, SeqCst), reply("204 Done", "")).1,
    });
    let spec = format!(
        "[functions.add]\nhttp = 'POST /add?n={{n}}'\nurl = '{}'\nparams = ['n: int(1, 99)']\n\
            stateful = true\nreset = 'DELETE /total'\n\
        [relations]\nr = '[add(n), add(n)] == [n, 2 * n]'",
        server.url
    );
    let project = Project::new(&[("a.mumt.toml", &spec)]);
    project.expect("holds", "--groups 50");
    project.replace("a.mumt.toml", "2 * n", "n");
    let commands = project.expect("violated", "")["counterexample"]["curl"].clone();
    assert_eq!(
        (commands.as_array().unwrap().len(), &commands[0]),
        (3, &format!("curl -X DELETE {}/total", server.url).into())
    );
}

const FILES: &str = "import http.server as h, ssl, sys, time\ntime.sleep(0.3)\n\
    s = h.ThreadingHTTPServer(('127.0.0.1', int(sys.argv[1])), h.SimpleHTTPRequestHandler)\n\
    if sys.argv[2:]:\n    c = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER); c.load_cert_chain('cert.pem', 'key.pem')\n    \
    s.socket = c.wrap_socket(s.socket, server_side=True)\ns.serve_forever()";

#[test]
fn a_service_is_started_awaited_and_stopped() {
    let port = free_port();
    let project = project(
        &format!("http://127.0.0.1:{port}"),
        &format!("start = ['python3', 'serve.py', '{port}']\nready = '/f'"),
    );
    project.write("f", "1");
    assert_has(&project.refusal("check"), "`start` ended with exit code 2");
    project.write("serve.py", FILES);
    project.expect("holds", "--groups 10");
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn a_private_authority_is_trusted_only_when_named() {
    let project = project("https://127.0.0.1:PORT", "ca = 'ca.pem'");
    let make = "K='-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes'; openssl req -x509 $K -keyout \
        ca.key -out ca.pem -subj /CN=ca && \
        openssl req -x509 $K -keyout key.pem -out cert.pem -subj /CN=s -CA ca.pem -CAkey ca.key \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert!(
        std::process::Command::new("sh")
            .args(["-c", make])
            .current_dir(project.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    let port = free_port();
    project.replace("a.mumt.toml", "PORT", &port.to_string());
    project.write("f", "1");
    let mut python = std::process::Command::new("python3");
    let _server = crate::support::server::Running::listening(
        python.args(["-c", FILES, &port.to_string(), "tls"]).current_dir(project.path("")),
        port,
    );
    project.expect("holds", "--groups 5");
    project.replace("a.mumt.toml", "ca = 'ca.pem'", "");
    assert_has(&project.refusal("check"), "`ca` names");
}

#[test]
fn a_secret_is_hidden_however_it_is_echoed() {
    let (keys, text) = ("query = { key = '${KEY}' }", "abcd/ef+g<é");
    for (secret, answer) in [
        (text, reply("500 No", r#"{"key": "abcd\/ef\u002Bg\u003c\u00e9"}"#)),
        (text, reply("500 No", "abcd%2fef%2Bg%3C%C3%A9")),
        (text, reply("500 No", "abcd&#x2F;ef&#43;g&lt;é")),
        ("1234567890", json(r#"{"key": 1234567890}"#)),
    ] {
        let server = Server::new(move |_| answer.clone());
        let project = project(&server.url, keys).with("KEY", secret);
        project.replace("a.mumt.toml", "f(n + 1)", "0");
        let shown = project.run("check --groups 2").stdout;
        assert!(!shown.contains(&secret[..4]) && shown.matches("${KEY}").count() > 1, "{shown}");
    }
}

#[test]
fn curl_escapes_a_secret_as_the_request_did() {
    let (server, secret) = (Server::new(|_| json(1)), r#"a+b/c="d\&"#);
    let project =
        project(&server.url, "query = { key = '${KEY}' }\nfixed = { code = '${KEY}' }").with("KEY", secret);
    project.replace("a.mumt.toml", "GET", "POST");
    project.replace("a.mumt.toml", "f(n + 1)", "0");
    let command = project.expect("violated", "")["counterexample"]["curl"][0].clone();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", command.as_str().unwrap()]).envs([("KEY", secret), ("no_proxy", "*")]);
    server.take();
    assert!(shell.output().unwrap().status.success());
    let seen = server.take().remove(0);
    assert_eq!(percent_encoding::percent_decode_str(seen.query("key").unwrap()).decode_utf8_lossy(), secret);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&seen.body).unwrap()["code"], secret);
}

#[test]
fn replies_that_say_nothing_do_not_pass() {
    let page = reply("200 OK\nContent-Type: text/html", "<!DOCTYPE html><title>Log in</title>");
    for (answer, keys, status) in [
        (json(r#"{"items": [], "meta": {"total": 0, "limit": 20, "next": null}}"#), "", "untested"),
        (json(r#"{"price": 12, "discounts": []}"#), "", "holds"),
        (page.clone(), "", "error"),
        (page, "headers = { Accept = 'text/html' }", "holds"),
    ] {
        project(&Server::new(move |_| answer.clone()).url, keys).expect(status, "--groups 5");
    }
}
