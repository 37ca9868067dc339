//! `mumt failures`: what `check`, `expr` and `discover` have saved.

use std::path::PathBuf;

use serde_json::json;

use super::args::{Failures, Format};
use super::saved::folders;
use super::{Exit, Refusal, note, say};
use crate::check::{saved_failures, saved_suspects, stored_path};
use crate::diamond::store;
use crate::lang::json::Readable;
use crate::report::json::{VERSION, pretty};
use crate::report::style::{counted, plain};

pub fn run(options: &Failures) -> Result<Exit, Refusal> {
    let (mut rows, mut suspect_rows, mut lines) = (Vec::new(), Vec::new(), Vec::new());
    for folder in folders(&options.path)? {
        let (checks, warnings) = saved_failures(&folder);
        let expressions = store::saved(&folder).inspect_err(|warning| note(format!("warning: {warning}")));
        warnings.iter().for_each(|warning| note(format!("warning: {warning}")));
        for it in &checks {
            lines.push(format!(
                "{}  {}: {}  {}  at {}",
                it.path.display(),
                it.relation,
                it.status,
                it.holds,
                it.vars.abridged(200)
            ));
            rows.push(json!({"command": "check", "file": it.path, "name": it.relation, "status": it.status, "relation": it.holds, "inputs": Readable(&it.vars)}));
        }
        let path = stored_path(&folder, &["expressions"]);
        for it in expressions.iter().flatten() {
            let relation = it
                .relation
                .as_ref()
                .map(|holds| format!("; breaks {holds} at {}", it.inputs))
                .unwrap_or_default();
            lines.push(format!(
                "{}  {} at {}: {} in {} (level {}){relation}",
                path.display(),
                it.expression,
                it.at,
                it.cause,
                it.node,
                it.level
            ));
            rows.push(json!({"command": "expr", "file": path, "expr": it.expression, "at": it.at, "node": it.node, "level": it.level, "cause": it.cause, "relation": it.relation, "inputs": it.inputs}));
        }
        let suspects = saved_suspects(&folder);
        suspects
            .iter()
            .filter_map(|it| it.as_ref().err())
            .for_each(|warning| note(format!("warning: {warning}")));
        for (file, saved) in suspects.iter().flatten() {
            for it in &saved.suspects {
                lines.push(format!(
                    "{}  {}: suspect  {}  at {}",
                    file.display(),
                    it.name,
                    it.holds,
                    it.inputs.abridged(200)
                ));
                suspect_rows.push(json!({"file": file, "name": it.name, "relation": it.holds, "inputs": Readable(&it.inputs)}));
            }
        }
        // Only files that were read are removed: one from a newer mumt stays.
        let files: indexmap::IndexSet<&PathBuf> = checks
            .iter()
            .map(|it| &it.path)
            .chain(expressions.is_ok_and(|all| !all.is_empty()).then_some(&path))
            .chain(suspects.iter().flatten().map(|(file, _)| file))
            .collect();
        for file in files.into_iter().filter(|_| options.clear) {
            std::fs::remove_file(file)
                .map_err(|error| Refusal::new(format!("cannot remove {}: {error}", file.display()), None))?;
        }
    }
    let suspects =
        (!suspect_rows.is_empty()).then(|| format!(" and {}", counted(suspect_rows.len() as u64, "suspect")));
    let total = counted(rows.len() as u64, "saved failure") + &suspects.unwrap_or_default();
    match options.common.format {
        Format::Json => say(pretty(
            &json!({"version": VERSION, "cleared": options.clear, "failures": rows, "suspects": suspect_rows}),
        )),
        Format::Human if options.clear => say(format!("Cleared {total}.")),
        Format::Human => lines.into_iter().map(plain).chain([total]).for_each(say),
    }
    Ok(Exit::Clean)
}
