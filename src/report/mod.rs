//! Views of results: terminal, JSON, JUnit and HTML. They compute nothing and know nothing of targets.

#[cfg(feature = "cli")]
pub mod annotations;
#[cfg(feature = "cli")]
pub mod brief;
#[cfg(feature = "cli")]
pub mod cases;
mod contrast;
mod counterexample;
pub mod diagnostics;
#[cfg(feature = "cli")]
pub mod diamond;
#[cfg(feature = "cli")]
pub mod diff;
pub mod discovery;
#[cfg(feature = "cli")]
pub mod drafts;
mod excerpts;
pub mod exploration;
#[cfg(feature = "cli")]
pub mod failures;
#[cfg(feature = "cli")]
pub mod hosted;
#[cfg(feature = "cli")]
pub mod html;
pub mod json;
#[cfg(feature = "cli")]
pub mod junit;
#[cfg(feature = "cli")]
pub mod markdown;
#[cfg(feature = "cli")]
pub mod score;
pub mod style;
mod table;
pub mod terminal;
