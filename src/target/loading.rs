//! The request that loads a function, and what to tell the user when that fails.

use std::path::Path;

use super::Halt;
use super::outcome::HOW_TO_ALLOW;
use super::process::{Process, Silence, ending};
use super::wire::{Frame, Load, LoadReply, ReportedCause, Request};
use crate::lang::suggest::{closest_or_all, did_you_mean};
use crate::lang::{FunctionId, Value};
use crate::languages::{self, LoadCause, LoadError};
use crate::spec::{Diagnostic, Function, Location, Param, Reset};

/// What a worker loads and calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(FunctionId),
    /// The `reset` of a stateful function.
    Reset(FunctionId),
}

impl Callee {
    pub fn function(self) -> FunctionId {
        let (Self::Function(function) | Self::Reset(function)) = self;
        function
    }

    /// Its `id` in the protocol, where the resets come after all functions.
    pub(super) fn wire_id(self, functions: &[Function]) -> usize {
        match self {
            Self::Function(function) => function.place(),
            Self::Reset(function) => functions.len() + function.place(),
        }
    }

    pub(super) fn identify(self, functions: &[Function]) -> (&Function, &Location) {
        let function = &functions[self.function()];
        match (self, &function.reset) {
            (Self::Reset(_), Some(Reset::Call(reset))) => (function, reset),
            _ => (function, &function.location),
        }
    }

    /// The arguments that every call of it is given.
    pub(super) fn fixed(self, functions: &[Function]) -> &Value {
        match self {
            Self::Function(function) => &functions[function].fixed,
            Self::Reset(_) => &Value::None,
        }
    }
}

pub fn load_request(functions: &[Function], callee: Callee, folder: &Path) -> Frame {
    let (function, location @ Location { runtime, container, symbol, bigint, .. }) =
        callee.identify(functions);
    let launch = languages::launch(*runtime);
    let mut load = Load {
        id: callee.wire_id(functions),
        container,
        symbol,
        params: Some(Vec::new()),
        fixed: Value::record([]),
        arrays: function.uses_domain("array"),
        class: (launch.class)(folder, location),
        ..Load::default()
    };
    if let Callee::Function(_) = callee {
        let limit = if *bigint { 0 } else { 1 << 53 };
        let is_big =
            |param: &Param| param.domain.fixed().map_or(*bigint, |own| own.has_integers_beyond(limit));
        load = Load {
            params: function.param_names(),
            fixed: function.fixed.clone(),
            rejects: &function.rejects,
            bigint: function.params.as_ref().map_or(vec![*bigint], |own| own.iter().map(is_big).collect()),
            batch: function.batch.is_some(),
            optional: function.params().iter().any(|param| param.is_optional),
            kinds: (launch.kinds)(function),
            objects: runtime.has_objects(),
            frames: function.frame_layouts(),
            ..load
        };
    }
    Frame::request(launch.encoding, &Request::Load(load))
}

pub fn refusal(reply: &LoadReply, location: &Location) -> Option<Halt> {
    let known = reply.known.iter().map(String::as_str);
    let help = match reply.known.len() {
        ..8 if !reply.wanted.contains('.') => closest_or_all(&reply.wanted, "names there", known),
        _ => did_you_mean(&reply.wanted, known),
    };
    let help = reply.help.clone().or(help);
    let is_malformed = matches!(reply.cause, Some(ReportedCause::Malformed));
    let cause = if is_malformed { LoadCause::Malformed(Vec::new()) } else { LoadCause::Other };
    Some(cannot_load(location, cause, reply.error.clone()?, help))
}

pub fn cannot_load(location: &Location, cause: LoadCause, message: String, help: Option<String>) -> Halt {
    Halt::CannotLoad(LoadError {
        cause,
        diagnostic: Diagnostic::new(location.text.place(), message).help(help),
    })
}

pub fn silent_load(silence: Silence, function: &Function, location: &Location, process: &Process) -> Halt {
    let kind = if matches!(silence, Silence::TimedOut) { LoadCause::TimedOut } else { LoadCause::Other };
    let (cause, help) = match silence {
        Silence::Cancelled => return Halt::Cancelled,
        _ if process.effect().is_some() => {
            (format!("it tried to {}", process.effect().unwrap_or_default()), HOW_TO_ALLOW.into())
        }
        Silence::Exited(status) => (format!("the worker ended ({})", ending(status)), process.last_output()),
        Silence::Garbled(cause) => (cause, String::new()),
        _ => {
            let cause = format!("it took more than {} s", function.load_timeout.as_secs_f64());
            (cause, "raise `load_timeout` if it needs longer".into())
        }
    };
    let message = format!("cannot load `{}`: {cause}", location.container);
    cannot_load(location, kind, message, Some(help).filter(|help| !help.is_empty()))
}
