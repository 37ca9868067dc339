//! Web services: reads their descriptions, and turns values into requests and replies into values.

mod access;
mod curl;
mod description;
mod documents;
mod domains;
mod endpoint;
mod formats;
pub mod http;
mod openapi;
mod plain;
mod reply;
mod rest;
mod secrets;
mod shape;
mod soap;
mod wsdl;
mod xml;

pub use access::{Access, Launch, OVERRIDE};
pub use description::{Credential, Description, Operation};
pub use documents::is_description;
pub use domains::Parameters;
pub use endpoint::{Endpoint, Library, Source};
pub use reply::{Complaint, Format, Pages, Reading, path_of};
pub use secrets::Secrets;
