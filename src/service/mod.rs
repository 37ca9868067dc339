//! Web services: reads their descriptions, and turns values into requests and replies into values.

mod access;
mod complaint;
mod curl;
mod description;
mod documents;
mod domains;
mod endpoint;
mod envelope;
mod formats;
pub mod http;
mod openapi;
mod operation;
mod plain;
mod reply;
mod rest;
mod secrets;
mod shape;
mod soap;
mod wsdl;
mod xml;

pub use access::{Access, Launch, OVERRIDE};
pub use complaint::Complaint;
pub use description::Description;
pub use documents::is_description;
pub use domains::Parameters;
pub use endpoint::{Endpoint, Library, Source};
pub use envelope::found_nothing;
pub use operation::{Credential, Operation};
pub use reply::{Pages, Reading, path_of};
pub use secrets::Secrets;
