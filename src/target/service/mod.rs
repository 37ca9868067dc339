//! A web service as a [`Target`]. Each thread keeps one connection to it, so `--jobs` bounds the requests in flight.

mod connection;
mod pace;
mod start;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::{Cancel, FailureKind, Halt, Loaded, Outcome, Target, until_fatal};
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, Location, Reset};
use connection::{Clients, Connection};

pub struct Services {
    functions: Arc<[Function]>,
    clients: Clients,
    /// By function, and whether it is for the function's `reset`.
    connections: HashMap<(FunctionId, bool), Connection>,
}

impl Services {
    pub fn new(functions: Arc<[Function]>) -> Self {
        Self { functions, clients: Clients::default(), connections: HashMap::new() }
    }

    fn connection(
        &mut self,
        id: FunctionId,
        reset: Option<&Location>,
        cancel: &Cancel,
    ) -> Result<&Connection, Halt> {
        let function = &self.functions[id];
        let location = reset.unwrap_or(&function.location);
        Ok(match self.connections.entry((id, reset.is_some())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => {
                free.insert(Connection::open(function, location, &mut self.clients, cancel)?)
            }
        })
    }
}

impl Target for Services {
    fn load(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Loaded, Halt> {
        let constants = self.connection(function, None, cancel)?.examples().to_vec();
        if let Some(Reset::Call(reset)) = self.functions[function].reset.clone()
            && reset.endpoint.is_some()
        {
            self.connection(function, Some(&reset), cancel)?;
        }
        Ok(Loaded { constants, ..Loaded::default() })
    }

    fn call(
        &mut self,
        function: FunctionId,
        calls: &[&[Value]],
        cancel: &Cancel,
    ) -> Result<Vec<Outcome>, Halt> {
        let connection = self.connection(function, None, cancel)?;
        until_fatal(calls, |rest| Ok(vec![connection.call(rest[0], cancel)?]))
    }

    fn reset(&mut self, function: FunctionId, cancel: &Cancel) -> Result<Outcome, Halt> {
        let Some(Reset::Call(reset)) = self.functions[function].reset.clone() else {
            return Ok(Outcome::Value(Value::None));
        };
        Ok(match self.connection(function, Some(&reset), cancel)?.call(&[], cancel)? {
            // A reset has no input that could be at fault.
            Outcome::Failed(failure) if failure.kind == FailureKind::Rejected => {
                Outcome::raised(failure.name, failure.message)
            }
            outcome => outcome,
        })
    }

    /// A service is not mumt's to restart.
    fn restart(&mut self) {}
}
