//! How well each function was tested.

use indexmap::IndexMap;

use super::style::{NAME, QUIET, UNSURE, paint, plain};
use crate::engine::{Depth, Exploration};
use crate::target::Body;

/// Of those that were skipped for one reason, this many are named.
const MOST_NAMED: usize = 8;

/// `parse.py:4-6, 9`.
pub fn lines(Body { file, lines }: &Body) -> String {
    let spans = lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let here = std::env::current_dir().unwrap_or_default();
    let shown = if file.is_absolute() || file.starts_with("..") {
        file.strip_prefix(here).ok().or(file.file_name().map(AsRef::as_ref))
    } else {
        None
    };
    format!("{}:{}", shown.unwrap_or(file).display(), spans.collect::<Vec<_>>().join(", "))
}

/// A line for each function of which something was left untested.
pub fn listing(functions: &[Exploration]) -> Vec<String> {
    let (mut all, mut skipped) = (Vec::new(), IndexMap::<&str, Vec<&str>>::new());
    for Exploration { name, depth, reason, unreached, .. } in functions {
        let never = unreached.as_ref().map(|body| plain(format!("never ran {}", lines(body))));
        match (depth, never) {
            (Depth::Skipped, _) => skipped.entry(reason).or_default().push(name),
            (Depth::Shallow, never) => {
                let never = never.map(|never| format!("; {never}")).unwrap_or_default();
                all.push(format!(
                    "{} {}: {}{never}",
                    paint(UNSURE, "shallow "),
                    paint(NAME, name),
                    plain(reason)
                ));
            }
            (Depth::Explored, never) => {
                all.extend(
                    never.map(|never| format!("{} {}: {never}", paint(QUIET, "explored"), paint(NAME, name))),
                );
            }
        }
    }
    for (at, (reason, names)) in skipped.iter().enumerate() {
        // Advice that several reasons end with is given once, after the last.
        let is_repeated = |advice: &str| skipped.keys().skip(at + 1).any(|later| later.ends_with(advice));
        let own = reason
            .rsplit_once(". ")
            .filter(|(_, advice)| is_repeated(advice))
            .map_or(*reason, |(own, _)| own);
        all.push(format!("{} {}: {}", paint(UNSURE, "skipped "), first_names(names), plain(own)));
    }
    all
}

pub fn first_names(names: &[&str]) -> String {
    let more = names.len().checked_sub(MOST_NAMED + 1).map(|more| format!(" and {} more", more + 1));
    format!("{}{}", paint(NAME, names[..names.len().min(MOST_NAMED)].join(", ")), more.unwrap_or_default())
}
