//! Which scripts of a change's tests say something of what today's callers would meet.

use std::collections::HashSet;

use super::changes::Changes;
use super::result::Side;
use super::versions::Version;
use crate::lang::Value;
use crate::languages::reading::regex;
use crate::target::{Halt, Outcome};

/// What a script came to in one version.
pub enum Ending {
    Done(Side),
    Unready(String),
}

impl Ending {
    pub fn of(outcome: &Outcome) -> Self {
        let side = |result| Self::Done(Side { result, after: Vec::new(), effects: Vec::new() });
        match outcome.value().and_then(Value::as_list) {
            Some([stage, value]) if stage.as_text() == Some("value") => side(Ok(value.clone())),
            Some([stage, error]) if stage.as_text() == Some("error") => side(Err(error.to_python_str())),
            Some([_, cause]) => Self::Unready(cause.to_python_str()),
            _ => Self::Unready(outcome.failure().map(ToString::to_string).unwrap_or_default()),
        }
    }
}

pub enum Ruling {
    Comparable,
    /// It is about new code, or fails alike in both versions.
    Settled,
    Doubtful(String),
}

#[derive(Default)]
pub struct Screen<'a> {
    new_names: HashSet<&'a str>,
    /// Those of `new_names` that are no members of a class.
    new_globals: HashSet<&'a str>,
    private_routines: HashSet<&'a str>,
    /// The words in the texts that the change adds or removes.
    reworded: HashSet<&'a str>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"[\w$]+").find_iter(text).map(|word| word.as_str())
}

impl<'a> Screen<'a> {
    pub fn of(changes: &'a Changes) -> Self {
        let mut screen = Self::default();
        for (id, change) in &changes.changed {
            let own = changes.definition(*id);
            let name = Some(own.name.as_str());
            screen.new_names.extend(name.filter(|_| change.is_new));
            screen.new_globals.extend(name.filter(|_| change.is_new && own.class.is_none()));
            screen
                .private_routines
                .extend(name.filter(|name| own.is_routine && name.starts_with('_') && !own.is_implicit));
            let texts = change.old_texts.values().chain([&change.new_text]).flat_map(|code| {
                regex!(r#""[^"\n]*"|'[^'\n]*'|`[^`]*`"#).find_iter(code).map(|text| text.as_str())
            });
            screen.reworded.extend(texts.flat_map(words));
        }
        screen
    }

    /// `run` runs the script in one version.
    pub fn ruling(
        &self,
        script: &str,
        mut run: impl FnMut(Version) -> Result<Ending, Halt>,
    ) -> Result<Ruling, Halt> {
        let members =
            Vec::from_iter(regex!(r"\.([\w$]+)").find_iter(script).map(|member| &member.as_str()[1..]));
        // What a private function takes and gives may change freely, and so may a private field.
        if words(script).any(|name| self.private_routines.contains(name))
            || members.iter().any(|name| name.starts_with('_') && !name.ends_with("__"))
        {
            return Ok(Ruling::Doubtful("it uses a private name".into()));
        }
        let new = match run(Version::New)? {
            Ending::Unready(cause) => return Ok(Ruling::Doubtful(cause)),
            Ending::Done(side) => side.result,
        };
        let is_about_new_code = words(script).any(|name| self.new_names.contains(name));
        Ok(match (run(Version::Old)?, new) {
            (Ending::Unready(_) | Ending::Done(Side { result: Err(_), .. }), _) if is_about_new_code => {
                Ruling::Settled
            }
            (Ending::Unready(cause), _) => Ruling::Doubtful(format!("in the old version, {cause}")),
            (Ending::Done(Side { result: Err(old), .. }), Err(new)) if self.are_one_error(&old, &new) => {
                Ruling::Settled
            }
            _ if let Some(name) = members.iter().find(|name| self.new_globals.contains(*name)) => {
                Ruling::Doubtful(format!("only the new code has `{name}`"))
            }
            _ => Ruling::Comparable,
        })
    }

    /// The wording of an interpreter's messages follows the code's, so only the change's own words count.
    fn are_one_error(&self, old: &str, new: &str) -> bool {
        let [old_words, new_words] = [old, new].map(|error| HashSet::<&str>::from_iter(words(error)));
        words(old).next() == words(new).next()
            && old_words.symmetric_difference(&new_words).all(|word| !self.reworded.contains(word))
    }
}
