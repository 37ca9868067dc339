//! Where a function's code is.

use std::path::PathBuf;
use std::sync::Arc;

use super::Text;
use super::command::CommandLine;
use super::runtime::Runtime;
use crate::lang::Value;

/// Among a crate's `options`, for `default_features = false`.
pub const NO_DEFAULT_FEATURES: &str = "--no-default-features";

/// A crate's features, for code that has no spec yet.
#[derive(Clone, Debug, Default)]
pub struct Features {
    pub names: Vec<String>,
    pub are_defaults_off: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Location {
    pub runtime: Runtime,
    /// A file, a module, a class or a library.
    pub container: String,
    pub symbol: String,
    pub text: Text,
    /// What its process is built or started with: the class path, the compiler's flags, a crate's features, or the
    /// worker's or the interpreter's command.
    pub options: Vec<String>,
    /// The folder or the manifest of its project, from the spec's folder, if that is not within the project.
    pub project: Option<PathBuf>,
    /// Pass integers to JavaScript as `BigInt`.
    pub bigint: bool,
    /// As the spec has it, if it says: for this function, or at its top.
    pub confine: Option<bool>,
    /// Code from different roots never shares a process, since two may have a module or a class of one name.
    pub root: PathBuf,
    /// A C prototype.
    pub signature: Option<String>,
    pub command: Option<Arc<CommandLine>>,
    #[cfg(feature = "cli")]
    pub endpoint: Option<Arc<crate::service::Endpoint>>,
}

impl Location {
    /// Whether the two functions run in one process, and so share their state.
    pub fn shares_process(&self, other: &Self) -> bool {
        (self.runtime, &self.options, &self.project, &self.root, self.is_confined())
            == (other.runtime, &other.options, &other.project, &other.root, other.is_confined())
    }

    pub fn is_confined(&self) -> bool {
        match self.runtime {
            Runtime::Command | Runtime::Worker => self.confine == Some(true),
            Runtime::Service | Runtime::Closure => false,
            _language => self.confine != Some(false),
        }
    }
}

#[cfg(feature = "cli")]
impl Location {
    pub fn follows_pages(&self) -> bool {
        self.endpoint.as_ref().is_some_and(|endpoint| endpoint.reading.pages.is_some())
    }

    /// Whether it was called, and its `pages` never led past the first.
    pub fn read_only_first_pages(&self) -> bool {
        self.endpoint.as_ref().is_some_and(|endpoint| {
            endpoint.reading.most_pages.load(std::sync::atomic::Ordering::Relaxed) == 1
        })
    }

    /// Whether it is a service, and this reply has only empty lists.
    pub fn found_nothing(&self, reply: &Value) -> bool {
        self.runtime == Runtime::Service && crate::service::found_nothing(reply)
    }

    /// The shell command that makes this call, if it is to a service.
    pub fn command_for(&self, args: &[Value]) -> Option<String> {
        self.endpoint.as_ref()?.curl(args)
    }
}

#[cfg(not(feature = "cli"))]
impl Location {
    pub fn read_only_first_pages(&self) -> bool {
        false
    }

    pub fn follows_pages(&self) -> bool {
        false
    }

    pub fn found_nothing(&self, _: &Value) -> bool {
        false
    }

    pub fn command_for(&self, _: &[Value]) -> Option<String> {
        None
    }
}
