//! What the two APIs are sent, and each way in which they can fail.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::*;
use crate::support::assert_has;
use crate::support::server::{free_port, reply};

fn message(text: &str, stop_reason: &str) -> String {
    let content =
        json!([{"type": "thinking", "thinking": "```toml\nno = 1\n```"}, {"type": "text", "text": text}]);
    json(
        json!({"content": content, "stop_reason": stop_reason, "usage": {"input_tokens": 700, "output_tokens": 70}}),
    )
}

fn error(head: &str, error: Json) -> String {
    reply(head, json!({"error": error}))
}

/// It gives the `troubles` first, and then a good reply.
fn after(troubles: Vec<String>) -> Server {
    let count = AtomicUsize::new(0);
    Server::new(move |_| {
        let trouble = troubles.get(count.fetch_add(1, Ordering::SeqCst)).cloned();
        trouble.unwrap_or_else(|| completion(&proposal(&[BETWEEN]), "stop"))
    })
}

#[test]
fn each_api_gets_its_path_its_headers_and_a_limit_on_the_reply() {
    let server = Server::new(|request| match request.line.as_str() {
        "POST /v1/messages" => message(&proposal(&[BETWEEN]), "end_turn"),
        _ => completion(&proposal(&[BETWEEN]), "stop"),
    });
    let bearer = format!("Bearer {KEY}");
    for (model, line, headers, limit, input) in [
        (
            "anthropic:mock",
            "POST /v1/messages",
            vec![("x-api-key", KEY), ("anthropic-version", "2023-06-01")],
            "max_tokens",
            700,
        ),
        (
            "openai:mock",
            "POST /v1/chat/completions",
            vec![("authorization", &*bearer)],
            "max_completion_tokens",
            1000,
        ),
    ] {
        let run = read(&median(&server), &format!("code.py:median --model {model}"));
        let (report, requests) = (run.json(), server.take());
        assert_eq!(statuses(&report), [("between", "holds")]);
        assert_eq!(report["model"]["input_tokens"], input * requests.len());
        let body: Json = serde_json::from_str(&requests[0].body).unwrap();
        assert_eq!(
            (requests[0].line.as_str(), &body["model"], &body[limit]),
            (line, &json!("mock"), &json!(16_000))
        );
        headers.iter().for_each(|(name, value)| assert_eq!(requests[0].header(name), Some(*value)));
    }
}

#[test]
fn a_busy_server_is_asked_again_and_no_sooner_than_it_says() {
    let busy = error("429 Too Many Requests\nRetry-After: 2", json!({"message": "slow down"}));
    let server = after(vec![busy, error("529 Overloaded", json!({"message": "busy"})), String::new()]);
    assert_eq!(statuses(&read(&median(&server), "code.py:median").json()), [("between", "holds")]);
    let requests = server.take();
    assert!(requests[1].time - requests[0].time >= Duration::from_secs(2));
}

#[test]
fn an_error_that_will_not_pass_ends_the_run_with_its_cause() {
    let cases = [
        (error("401 Unauthorized", json!({"message": format!("{KEY} is not valid")})), "is not valid"),
        (error("404 Not Found", json!({"message": "no such model"})), "no such model"),
        (error("429 Too Many", json!({"message": "no credit", "code": "insufficient_quota"})), "no credit"),
        (error("429 Too Many\nRetry-After: 9000", json!({"message": "later"})), "asks to wait 9000 s"),
        (error("400 Bad Request", json!({"message": "the prompt is too long"})), "the prompt is too long"),
        (reply("307 Temporary Redirect\nLocation: /elsewhere", ""), "HTTP 307"),
        (reply("200 OK", "<html>Sign in</html>"), "not one of this API"),
    ];
    for (answer, cause) in cases {
        let server = after(vec![answer]);
        let message = median(&server).refusal("discover code.py:median --model openai:mock");
        assert_has(&message, cause);
        assert!(!message.contains(KEY));
        assert_eq!(server.take().len(), 1, "{cause}");
    }
}

#[test]
fn a_server_that_is_not_there_or_never_answers_is_named() {
    let slow = Server::new(|_| {
        std::thread::sleep(Duration::from_secs(600));
        String::new()
    });
    let command = "discover code.py:median --model openai:mock --reply-time 1s";
    assert_has(&median(&slow).refusal(command), "no reply came within `--reply-time`");
    assert_eq!(slow.take().len(), 1);
    let absent = median(&slow).with("OPENAI_BASE_URL", format!("http://127.0.0.1:{}/v1", free_port()));
    assert_has(&absent.refusal(command), "cannot be reached");
}

#[test]
fn a_model_that_is_named_wrongly_is_refused_before_any_work() {
    let project = Project::new(&[("code.py", MEDIAN)]);
    for model in ["gpt", "openai:", "bard:x", "command:'open"] {
        assert_has(&project.refusal(&format!("discover code.py:median --model {model}")), "--model");
    }
    assert_has(&project.refusal("discover code.py:median --since HEAD"), "--model");
}

#[test]
fn of_a_reply_that_was_cut_short_only_the_whole_entries_count() {
    let text = format!(
        "```toml\n{DECLARATION}[relations]\n{BETWEEN}[relations.cut]\nholds = 'median(xs) == xs[0]'\n"
    );
    let server = Server::new(move |_| message(&text, "max_tokens"));
    let report = read(&median(&server), "code.py:median --model anthropic:mock").json();
    assert_eq!(statuses(&report), [("between", "holds")]);
    assert_has(&prompts(&server)[1], "cut short");
}

#[test]
fn a_refusal_is_told_as_one() {
    let refused = json!({"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"});
    let answers = [
        ("anthropic", message(&proposal(&[BETWEEN]), "refusal")),
        ("openai", completion(&proposal(&[BETWEEN]), "content_filter")),
        ("openai", json(json!({"choices": [refused]}))),
    ];
    for (api, answer) in answers {
        let server = Server::new(move |_| answer.clone());
        let run = read(&median(&server), &format!("code.py:median --model {api}:mock"));
        assert_eq!((run.code, statuses(&run.json())), (2, vec![]));
        assert_has(&run.stdout, "refused to answer");
    }
}
