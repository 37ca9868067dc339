//! A summary of `mumt diff` for a pull request. All that comes from the code stands in code spans, so it stays text.

use super::diff::{call, remarks, sides, tally, uncompared, unreached};
use super::style::cut;
use crate::commands::diff::DiffRun;
use crate::diff::Standing;

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_LETTERS: usize = 60_000;
const MOST_FILES: usize = 30;

fn code(text: &str) -> String {
    let text = cut(&text.replace(char::is_control, " "), 600);
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    format!("{fence} {text} {fence}")
}

pub fn diff(run: &DiffRun) -> String {
    let mut text = format!(
        "### mumt diff: {}\n\nAgainst {}, with seed {}.\n",
        tally(run),
        code(&run.found.against),
        run.seed
    );
    for file in uncompared(run).take(MOST_FILES) {
        text += &format!("\n- **uncompared** {}: {}", code(&file.path), code(&file.reason));
    }
    for (at, function) in run.found.functions.iter().enumerate() {
        let reason = if function.standing == Standing::Same || function.standing == Standing::Differs {
            function.reason.clone()
        } else {
            code(&function.reason)
        };
        let mut entry = format!("\n- **{}** {}: {reason}", function.standing.name(), code(&function.name));
        for difference in &function.differences {
            let [old, new] = sides(difference);
            entry += &format!("\n  - {}", Vec::from_iter(call(difference).lines().map(code)).join("<br>"));
            for (label, remark) in [("old", old), ("new", new)].into_iter().chain(remarks(difference)) {
                entry += &format!("\n    - {label}: {}", code(&remark));
            }
        }
        entry.extend(unreached(function).map(|places| format!("\n  - never ran: {}", code(&places))));
        if text.len() + entry.len() > MOST_LETTERS {
            text += &format!("\n- and {} more, in the JSON report", run.found.functions.len() - at);
            break;
        }
        text += &entry;
    }
    text + "\n"
}
