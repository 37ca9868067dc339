//! A model's verdict on a failure, and whether it has the evidence that makes the failure a suspect.

use serde::Deserialize;
use toml_edit::Value as Toml;

use super::prompts::clipped;

/// What code may be held to with no word in its documentation.
pub const LAWS: [&str; 10] = [
    "round trip",
    "symmetry",
    "idempotence",
    "order",
    "definition",
    "equality and hash",
    "container protocol",
    "two routes to one answer",
    "unchanged input",
    "no crash on valid input",
];
/// What a model writes in a field that it means to leave empty.
const NO_STANDARD: [&str; 5] = ["", "none", "null", "n a", "unknown"];
/// Fewer words would be found in any text.
const SHORTEST_QUOTE: usize = 3;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Verdict {
    verdict: String,
    reason: String,
    quote: String,
    law: String,
    standard: String,
    /// The number of an earlier failure that shows the same bug.
    pub same_as: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bug,
    /// The input is not valid, or the relation was never promised.
    NoBug,
    Unsure,
}

/// Letters and digits alone, so that a quotation is found across line breaks, comment marks and markup.
fn words(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" ").to_lowercase())
}

impl Verdict {
    pub fn read(entry: &Toml) -> Option<Self> {
        match entry.as_str() {
            Some(verdict) => Some(Self { verdict: verdict.into(), ..Self::default() }),
            None => Self::deserialize(serde::de::IntoDeserializer::into_deserializer(entry.clone())).ok(),
        }
    }

    pub fn kind(&self) -> Kind {
        match words(&self.verdict).trim() {
            "bug" => Kind::Bug,
            "invalid input" | "never promised" => Kind::NoBug,
            _ => Kind::Unsure,
        }
    }

    /// As a relation's `why`. `prose` is the documentation.
    fn evidence(&self, prose: &str) -> Option<String> {
        let parts = Vec::from_iter(self.quote.split("...").map(words).filter(|part| !part.trim().is_empty()));
        let (prose, length) = (words(prose), parts.iter().map(|part| part.split_whitespace().count()).max());
        if length >= Some(SHORTEST_QUOTE) && parts.iter().all(|part| prose.contains(part)) {
            return Some(format!("\"{}\"", clipped(self.quote.trim().trim_matches('"'), 400)));
        }
        let law = LAWS.iter().find(|law| words(law) == words(&self.law)).map(|law| format!("law: {law}"));
        let standard = Some(self.standard.trim()).filter(|name| !NO_STANDARD.contains(&words(name).trim()));
        law.or(standard.map(|name| format!("standard: {}", clipped(name, 120))))
    }

    /// For a suspect, its evidence and the reason. For a question, why it is no more.
    pub fn weigh(verdict: Option<&Self>, prose: &str) -> Result<(String, String), String> {
        let Some(verdict) = verdict else { return Err("the model gave no verdict on it".into()) };
        let reason = Some(verdict.reason.trim()).filter(|reason| !reason.is_empty());
        let reason = reason.map(|reason| format!(": {}", clipped(reason, 400))).unwrap_or_default();
        match (verdict.kind(), verdict.evidence(prose)) {
            (Kind::Bug, Some(evidence)) => Ok((evidence, format!("the model calls it a bug{reason}"))),
            (Kind::Bug, None) if verdict.quote.is_empty() => {
                Err(format!("the model calls it a bug, with no evidence{reason}"))
            }
            (Kind::Bug, None) => Err(format!(
                "the model calls it a bug, but its quotation is not in the documentation{reason}"
            )),
            (Kind::NoBug, _) => Err(format!("the model calls it no bug{reason}")),
            (Kind::Unsure, _) => Err(format!("the model is unsure{reason}")),
        }
    }
}
