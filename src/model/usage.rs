//! What a run has asked of a model.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Usage {
    /// Those that were answered in this run, and those whose replies were kept from an earlier one.
    pub prompts: u64,
    pub cached: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Some tokens were not counted by the model, but by [`tokens_in`].
    pub is_estimate: bool,
    /// The prompts in a folder that have no reply yet.
    pub missing: Vec<PathBuf>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input_tokens + self.output_tokens
    }

    pub fn add(&mut self, other: &Self) {
        self.prompts += other.prompts;
        self.cached += other.cached;
        self.input_tokens += other.input_tokens;
        self.output_tokens += other.output_tokens;
        self.is_estimate |= other.is_estimate;
        self.missing.extend(other.missing.iter().cloned());
    }
}

/// About how many tokens a text of code and English has: one for each 3.5 bytes.
pub fn tokens_in(text: &str) -> u64 {
    (2 * text.len() as u64).div_ceil(7)
}
