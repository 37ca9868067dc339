//! Relations from a reader: a model proposes them from the documentation, and only a run decides.
//! The README here explains the stages.

mod assembly;
mod brief;
mod choice;
mod conversation;
mod excerpts;
mod expressions;
mod feedback;
mod findings;
mod folding;
mod harden;
mod inputs;
mod library;
mod loading;
mod privacy;
mod prompts;
mod proposal;
mod reading;
mod record;
mod reply;
mod review;
mod second_opinion;
mod subject;
mod table;
mod trial;
mod verdict;
mod vetting;

pub use brief::briefs;
pub use choice::{Chosen, Scope, subjects};
pub use inputs::Questions;
pub use prompts::{card, skill};
pub use reading::{Reader, Settings};
