//! The Agent Skill that teaches a coding agent to use mumt.

use std::path::{Path, PathBuf};

use super::{Refusal, outputs};
pub use crate::reader::skill as text;

/// Returns the file. Each skill has a folder of its own name, so one is made in a folder for all of them.
pub fn install(folder: &Path) -> Result<PathBuf, Refusal> {
    let own = if folder.ends_with("skills") { folder.join("mumt") } else { folder.into() };
    let (path, text) = (own.join("SKILL.md"), text());
    let has_same_name = |old: &str| old.lines().take(2).eq(text.lines().take(2));
    if path.exists() && !crate::spec::read_source(&path).is_some_and(|old| has_same_name(&old)) {
        return Err(Refusal::with_help(
            format!("{} is another skill", path.display()),
            "name a folder of mumt's own",
        ));
    }
    outputs::write_file(&path, &text).map(|()| path)
}
