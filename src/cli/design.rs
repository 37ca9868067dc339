//! `mumt design`.

use super::args::{Design, Format};
use super::{Exit, Refusal, note, say, specs};
use crate::report::json::VERSION;
use crate::target::Cancel;
use crate::web::{Designer, Server};

pub fn run(options: &Design, cancel: &Cancel) -> Result<Exit, Refusal> {
    let specs = specs::load(options.path.as_slice())?;
    let [spec] = &specs[..] else { return Err(specs::too_many("the designer opens", specs.iter())) };
    if spec.functions.iter().all(|function| function.params().is_empty()) {
        let help = "the designer needs a function with `params`; `mumt init` writes one".to_string();
        return Err(Refusal::new(format!("{} has no function to design for", spec.path.display()), help));
    }
    let designer = Designer::new(
        spec.path.clone(),
        (options.common.run.seed, options.common.run.jobs()),
        cancel.clone(),
    );
    let refuse = |error: std::io::Error| Refusal::new(format!("cannot serve the designer: {error}"), None);
    let server = Server::bind(designer, options.port).map_err(refuse)?;
    match options.common.format {
        Format::Human => say(server.url()),
        Format::Json => say(serde_json::json!({"version": VERSION, "url": server.url()})),
    }
    note(format!(
        "Open this address to design relations for {}. Ctrl-C stops the server.",
        spec.path.display()
    ));
    server.run(cancel).map_err(refuse)?;
    Ok(Exit::Clean)
}
