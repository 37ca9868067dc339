//! `discover --model`, with models that are mock servers, programs and folders.

mod agents;
mod apis;
mod costs;
mod languages;
mod privacy;
mod stages;
mod untrusted;

use serde_json::{Value as Json, json};

use crate::support::server::{Seen, Server, json};
use crate::support::{Project, Run};

const KEY: &str = "a-key-that-only-tests-have";

/// It is wrong for lists of even length.
const MEDIAN: &str = r#"
def median(xs: list[int]):
    """The middle value, or the mean of the two middle values. The list must not be empty."""
    return sorted(xs)[len(xs) // 2]
"#;

const DECLARATION: &str = "[functions]\n\
    median = { python = 'code.py:median', params = ['xs: list(int(-50, 50), 1, 8)'], validate = false }\n";
const BETWEEN: &str = "between = { holds = 'min(xs) <= median(xs) <= max(xs)', why = 'law: definition' }\n";
const OF_TWO: &str =
    "of_two = { holds = 'median([a, b]) == (a + b) / 2', vars = ['a: int(0, 9)', 'b: int(0, 9)'] }\n";
const BUG: &str = "[verdicts]\n1 = { verdict = 'bug', quote = 'the mean of the two middle values', reason = 'it takes the upper' }\n";

fn fenced(toml: &str) -> String {
    format!("Here it is.\n\n```toml\n{toml}```\n")
}

fn proposal(relations: &[&str]) -> String {
    fenced(&format!("{DECLARATION}[relations]\n{}", relations.concat()))
}

fn prompt_of(request: &Seen) -> String {
    let body: Json = serde_json::from_str(&request.body).unwrap();
    body["messages"][0]["content"].as_str().unwrap().into()
}

fn is_first(prompt: &str) -> bool {
    prompt.starts_with("Write tests")
}

/// The prompt about the suspects of fixed laws.
fn is_about_laws(prompt: &str) -> bool {
    prompt.contains("Fixed laws proposed")
}

fn completion(text: &str, finish_reason: &str) -> String {
    let choice = json!({"message": {"content": text, "refusal": null}, "finish_reason": finish_reason});
    json(json!({"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}))
}

/// A server with OpenAI's API.
fn model(reply: impl Fn(&str) -> String + Send + Sync + 'static) -> Server {
    Server::new(move |request| completion(&reply(&prompt_of(request)), "stop"))
}

/// It proposes `first`, and answers each review with `later`.
fn scripted(first: String, later: &str) -> Server {
    let later = fenced(later);
    model(move |prompt| match is_first(prompt) {
        _ if is_about_laws(prompt) => fenced(""),
        true => first.clone(),
        false => later.clone(),
    })
}

/// Both APIs lead to the mock, and no key of the person who runs the tests is used.
fn served_by(project: Project, server: &Server) -> Project {
    let variables = [
        ("OPENAI_BASE_URL", format!("{}/v1", server.url)),
        ("ANTHROPIC_BASE_URL", server.url.clone()),
        ("OPENAI_API_KEY", KEY.into()),
        ("ANTHROPIC_API_KEY", KEY.into()),
        ("ANTHROPIC_AUTH_TOKEN", String::new()),
    ];
    variables.into_iter().fold(project, |project, (name, value)| project.with(name, value))
}

fn median(server: &Server) -> Project {
    served_by(Project::new(&[("code.py", MEDIAN)]), server)
}

/// The fixed laws get few calls, since they are not what is tested.
fn read(project: &Project, arguments: &str) -> Run {
    let model = if arguments.contains("--model") { "" } else { "--model openai:mock" };
    project.run(&format!("discover {arguments} {model} --operators permute --format json"))
}

/// Those of a report's `relations` or `questions` that the model proposed, by name.
fn of_model<'a>(report: &'a Json, list: &str) -> Vec<(&'a str, &'a Json)> {
    let own = report[list].as_array().unwrap().iter().filter(|relation| relation["origin"] == "model");
    own.map(|relation| (relation["name"].as_str().unwrap(), relation)).collect()
}

fn statuses(report: &Json) -> Vec<(&str, &str)> {
    let all = of_model(report, "relations").into_iter().chain(of_model(report, "questions"));
    let mut all = Vec::from_iter(all.map(|(name, relation)| (name, relation["status"].as_str().unwrap())));
    all.sort();
    all
}

/// The prompts since the last call, but for that about the fixed laws.
fn prompts(server: &Server) -> Vec<String> {
    server.take().iter().map(prompt_of).filter(|prompt| !is_about_laws(prompt)).collect()
}
