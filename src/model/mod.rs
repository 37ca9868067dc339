//! Puts prompts to a language model, and keeps its replies. It knows nothing of what they say.

#[cfg(feature = "cli")]
mod api;
#[cfg(feature = "cli")]
mod asker;
#[cfg(feature = "cli")]
mod budget;
#[cfg(feature = "cli")]
mod kind;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "cli")]
mod sending;
#[cfg(feature = "cli")]
mod store;
mod usage;

pub use usage::{Usage, tokens_in};
#[cfg(feature = "cli")]
pub use {
    asker::{Asker, Options, USUAL_TOKENS},
    kind::Model,
    sending::Unanswered,
};
