//! Why a command cannot run.

use crate::lang::suggest::closest_or_all;
use crate::spec::{Diagnostic, Spec, SpecError};
use crate::target::Halt;

/// Bad usage, a bad spec, or code that does not load.
pub struct Refusal(pub Vec<SpecError>);

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(None, message).into()
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::new(None, message).help(help.into()).into()
    }
}

impl From<SpecError> for Refusal {
    fn from(error: SpecError) -> Self {
        Self(vec![error])
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        SpecError::new("".as_ref(), String::new(), vec![diagnostic]).into()
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

/// Refuses the first of `given` that is not `known`. `noun` is the word for one of them.
pub fn all_known<'a>(
    given: &[String],
    noun: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<(), Refusal> {
    let known = Vec::from_iter(known);
    let Some(name) = given.iter().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };
    let help = closest_or_all(name, &format!("{noun}s"), known.iter().copied());
    Err(Diagnostic::new(None, format!("there is no {noun} `{name}`")).help(help).into())
}

/// All the values, or all the errors.
pub fn gather<T>(results: impl Iterator<Item = Result<T, SpecError>>) -> Result<Vec<T>, Refusal> {
    let mut errors = Vec::new();
    let values = results.filter_map(|result| result.map_err(|error| errors.push(error)).ok()).collect();
    if errors.is_empty() { Ok(values) } else { Err(Refusal(errors)) }
}

/// `None` if the work on this spec was cancelled. Code that does not load is refused.
pub fn unless_cancelled<T>(spec: &Spec, result: Result<T, Halt>) -> Result<Option<T>, Refusal> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Halt::Cancelled) => Ok(None),
        Err(Halt::CannotLoad(error)) => Err(spec.error(vec![error.diagnostic]).into()),
    }
}
