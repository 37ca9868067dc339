//! `discover --model` against a real server, whose model is far too small to write a spec.

use std::process::Command;

use crate::install::{ollama, pretrained};
use crate::support::server::{Running, free_port};
use crate::support::{Project, assert_has};

#[test]
fn the_nonsense_of_a_tiny_model_ends_in_a_clear_message_and_no_suspect() {
    let (program, port) = (ollama(), free_port());
    let project = Project::new(&[(
        "code.py",
        "def double(n: int):\n    \"\"\"Twice the number.\"\"\"\n    return 2 * n\n",
    )])
    .with("OPENAI_BASE_URL", format!("http://127.0.0.1:{port}/v1"))
    .with("OPENAI_API_KEY", "");
    // With stops, since it would ramble to the limit on tokens.
    let settings =
        "PARAMETER seed 1\nPARAMETER num_ctx 8192\nPARAMETER stop \".\"\nPARAMETER stop \"\"\"\n\n\"\"\"";
    let weights = pretrained("HuggingFaceTB/SmolLM2-135M-Instruct");
    project.write("Modelfile", format!("FROM {}\n{settings}\n", weights.display()));
    let ollama = |arguments: &[&str]| {
        let mut command = Command::new(&program);
        command.args(arguments).current_dir(project.path("")).env("HOME", project.path("home"));
        command.env("OLLAMA_HOST", format!("127.0.0.1:{port}")).env("OLLAMA_NO_CLOUD", "1");
        command
    };
    let _server = Running::listening(&mut ollama(&["serve"]), port);
    let created = ollama(&["create", "tiny"]).output().unwrap();
    assert!(created.status.success(), "{}", String::from_utf8_lossy(&created.stderr));

    assert_has(&project.refusal("discover code.py:double --model openai:absent"), "not found");
    let run = project.run("discover code.py:double --model openai:tiny --format json");
    let report = run.json();
    assert_has(&run.stderr, "the model gave no usable relation");
    assert_eq!(run.code, 2);
    assert!(report["relations"].as_array().unwrap().iter().all(|relation| relation["status"] == "holds"));
    assert!(report["model"]["input_tokens"].as_u64() > Some(1000) && report["model"]["is_estimate"] == false);
    assert!(ollama(&["stop", "tiny"]).output().unwrap().status.success());
}
