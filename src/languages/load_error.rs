//! Why code could not be built or loaded.

use crate::spec::Diagnostic;

#[derive(Clone, Debug)]
pub struct LoadError {
    pub cause: LoadCause,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum LoadCause {
    /// It is not valid in its language. With the lines that a compiler blames.
    Malformed(Vec<usize>),
    TimedOut,
    #[default]
    Other,
}

impl From<Diagnostic> for LoadError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { cause: LoadCause::Other, diagnostic }
    }
}
