//! Why a reply is no result.

use super::http::Reply;

/// A reply that is no result.
#[derive(Debug)]
pub struct Complaint {
    pub title: String,
    pub message: String,
    /// The words by which `rejects` can name it.
    pub names: Vec<String>,
}

impl Complaint {
    pub fn new(title: &str, message: impl Into<String>) -> Self {
        Self { title: title.into(), message: message.into(), names: Vec::new() }
    }

    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::new("malformed reply", cause)
    }

    pub fn of_status(reply: &Reply) -> Self {
        let mut names = vec![reply.status.to_string()];
        // These two say that the service is too busy, not that the input is wrong.
        names.extend((!matches!(reply.status, 408 | 429)).then(|| format!("{}xx", reply.status / 100)));
        Self { title: format!("HTTP {}", reply.status), message: reply.text(), names }
    }
}
