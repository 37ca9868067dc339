//! The four kinds of `MODEL`.

use std::path::PathBuf;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub enum Model {
    Hosted(Api, String),
    /// A program and its arguments.
    Command(Vec<String>),
    Folder(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Anthropic,
    OpenAi,
}

impl FromStr for Model {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let expected = "expected anthropic:NAME, openai:NAME, 'command:PROGRAM ARGS' or folder:DIR";
        let (kind, rest) =
            text.split_once(':').filter(|(_, rest)| !rest.trim().is_empty()).ok_or(expected)?;
        Ok(match kind {
            "anthropic" => Self::Hosted(Api::Anthropic, rest.trim().into()),
            "openai" => Self::Hosted(Api::OpenAi, rest.trim().into()),
            "command" => {
                let words = shlex::split(rest).filter(|words| !words.is_empty());
                Self::Command(words.ok_or("a quote in the command is not closed")?)
            }
            "folder" => Self::Folder(rest.into()),
            _ => return Err(expected.into()),
        })
    }
}
