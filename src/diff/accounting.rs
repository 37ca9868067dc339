//! Says of every changed file of a project whether its change was compared.

use std::path::{Path, PathBuf};

use super::changes::{Changes, Id};
use super::result::{Compared, FileReport, FileStatus, Standing};
use super::survey::Survey;

pub struct Ledger<'a> {
    pub changes: &'a Changes,
    pub functions: &'a [Compared],
    /// The files that a spec's command runs, each with whether that command was compared.
    pub commands: &'a [(PathBuf, bool)],
}

impl Ledger<'_> {
    pub fn files(&self, survey: &Survey) -> Vec<FileReport> {
        let sources = survey
            .sources
            .iter()
            .filter(|pair| survey.changed.contains(pair))
            .map(|(path, _)| self.source(path));
        let data = survey.data.iter().map(|((path, _), unnamed)| {
            let readers = self.changes.readers.get(path).filter(|readers| !readers.is_empty());
            let gap = readers.map(|readers| readers.iter().find_map(|&id| self.gap(id)));
            let is_doubtful = unnamed.status == FileStatus::Inert
                && survey.loose_data.contains(path)
                && self.changes.may_read(path);
            let doubt = is_doubtful.then(|| Some("the code puts together names of such files".into()));
            self.command(path).or(gap.or(doubt).map(|gap| report(path, gap))).unwrap_or(unnamed.clone())
        });
        sources.chain(data).chain(survey.settled.iter().cloned()).collect()
    }

    fn command(&self, path: &Path) -> Option<FileReport> {
        let real = path.canonicalize().ok()?;
        let own =
            self.commands.iter().filter(|(file, _)| *file == real).map(|(_, was_compared)| *was_compared);
        let was_compared = own.reduce(|a, b| a && b)?;
        Some(report(path, (!was_compared).then(|| "a command that runs it was not compared in full".into())))
    }

    fn source(&self, path: &Path) -> FileReport {
        let (real, changes) = (path.canonicalize().unwrap_or(path.into()), self.changes);
        let own = Vec::from_iter(changes.changed.keys().filter(|id| changes.files[id.0].source.path == real));
        let lost = changes
            .unread
            .iter()
            .find(|(file, _)| file == path || *file == real)
            .map(|(_, cause)| cause.clone());
        if own.is_empty() && lost.is_none() && !changes.shrunk.contains(&real) {
            return FileReport::new(path, FileStatus::Inert, "no definition changed");
        }
        self.command(path)
            .unwrap_or_else(|| report(path, lost.or(own.into_iter().find_map(|&id| self.gap(id)))))
    }

    /// Why the change of a definition is not known to be harmless, nor shown by an example.
    fn gap(&self, id: Id) -> Option<String> {
        let (own, change) = (self.changes.definition(id), &self.changes.changed[&id]);
        let vouches = |standing: Standing| {
            self.functions
                .iter()
                .any(|function| function.standing == standing && function.vouched.contains(&id))
        };
        // Lines show whether a routine's change ran. Any reader of a value may be the one that it matters to.
        let is_doubted = change.lines.is_empty()
            && self
                .functions
                .iter()
                .any(|function| function.standing == Standing::Shallow && function.near.contains(&id));
        let name = own.full_name();
        let has_lost_callers = self
            .functions
            .iter()
            .any(|function| function.standing == Standing::Incompatible && function.name == name);
        // What is new runs only through changed code, unless the language itself calls it. `__all__` and its like never run.
        let is_idle = match own.is_implicit {
            true => !own.is_routine && own.class.is_none(),
            false => change.is_new && !own.name.is_empty(),
        };
        let is_in_new_scope = self.changes.files[id.0].is_new
            || self
                .changes
                .head_of(id)
                .is_some_and(|head| self.changes.changed.get(&head).is_some_and(|own| own.is_new));
        if is_idle
            || is_in_new_scope
            || self.changes.only_holds_changes(id)
            || has_lost_callers
            || vouches(Standing::Differs)
        {
            return None;
        }
        Some(match own.name.as_str() {
            _ if own.is_class_head => {
                format!("the bases, decorators or members of `{name}` changed, and no call showed how")
            }
            "" if own.mentions.contains("__name__")
                || (own.mentions.contains("require") && own.mentions.contains("main")) =>
            {
                format!("line {} runs only when the file is a script", change.first_line)
            }
            _ if vouches(Standing::Same) && !is_doubted => return None,
            "" => format!(
                "line {} runs as the file loads, and no function that was compared rests on it",
                change.first_line
            ),
            _ => format!("the change of `{name}` at line {} was not compared in full", change.first_line),
        })
    }
}

fn report(path: &Path, gap: Option<String>) -> FileReport {
    match gap {
        Some(gap) => FileReport::new(path, FileStatus::Uncompared, gap),
        None => FileReport::new(path, FileStatus::Compared, ""),
    }
}
