//! A service's description, read from WSDL or from OpenAPI.

use std::sync::Arc;

use super::documents::Documents;
use super::operation::{Binding, Operation, Unread, unknown};
use super::{openapi, wsdl};

#[derive(Debug)]
pub struct Description {
    /// `wsdl` or `openapi`.
    pub language: &'static str,
    pub operations: Vec<Arc<Operation>>,
    pub unread: Unread,
}

impl Description {
    pub fn read(documents: &Documents) -> Result<Self, String> {
        let (text, mut unread) = (documents.text(&documents.root)?, Unread::new());
        let (language, operations) = match text.trim_start().chars().next() {
            None => return Err("it is empty".into()),
            Some('<') => ("wsdl", wsdl::read(documents, text, &mut unread)?),
            Some(_) => ("openapi", openapi::read(documents, &text, &mut unread)?),
        };
        if operations.is_empty() {
            let cause = unread.first().map(|(name, cause)| format!("`{name}`: {cause}"));
            return Err(cause.unwrap_or("it describes no operation".into()));
        }
        Ok(Self { language, operations: operations.into_iter().map(Arc::new).collect(), unread })
    }

    /// One of each name: that of `port`, or of the first port that has it.
    pub fn offered(&self, port: Option<&str>) -> Result<Vec<&Arc<Operation>>, String> {
        let mut seen = std::collections::HashSet::new();
        let all = self.operations.iter().filter(|it| port.is_none() || it.port() == port);
        let offered: Vec<_> = all.filter(|it| seen.insert(&it.name)).collect();
        if offered.is_empty() {
            let ports: indexmap::IndexSet<&str> = self.operations.iter().filter_map(|it| it.port()).collect();
            return Err(unknown("port", port.unwrap_or_default(), ports));
        }
        Ok(offered)
    }

    /// `name` is the operation's own, the function's name for it, or its method and path.
    pub fn find(&self, name: &str, port: Option<&str>) -> Result<&Arc<Operation>, String> {
        let offered = self.offered(port)?;
        let is_alias = |it: &Operation| {
            it.function_name() == name
                || matches!(&it.binding, Binding::Rest(rest) if format!("{} {}", it.method, rest.path) == name)
        };
        let found =
            offered.iter().find(|it| it.name == name).or_else(|| offered.iter().find(|it| is_alias(it)));
        found.copied().ok_or_else(|| unknown("operation", name, offered.iter().map(|it| it.name.as_str())))
    }
}
