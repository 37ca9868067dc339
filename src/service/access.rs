//! How a service is reached. Its texts may name environment variables, whose values are secrets.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use super::http::Request;
use super::secrets::{Secrets, VARIABLE};

/// The `url` of every service, if its variable is set.
pub const OVERRIDE: &str = "${MUMT_URL}";

/// A `start` command and its folder.
pub type Launch = (PathBuf, Vec<String>);

/// Fills in a text's variables: with their values, or with stand-ins for a report.
pub type Expand<'a> = &'a dyn Fn(&str) -> Result<String, String>;

#[derive(Clone, Debug, Default)]
pub struct Access {
    /// Where its paths start.
    pub folder: PathBuf,
    pub url: Option<String>,
    /// `url` replaces even the address that a function writes out.
    pub is_redirected: bool,
    pub headers: Vec<(String, String)>,
    pub query: Vec<(String, String)>,
    pub ca: Option<String>,
    /// Requests a second.
    pub rate: Option<f64>,
    /// The command that starts it, and the path that answers once it is ready.
    pub start: Vec<String>,
    pub ready: Option<String>,
}

impl Access {
    pub fn expand(&self, text: &str) -> Result<String, String> {
        if let Some(unset) = VARIABLE.captures_iter(text).find(|it| std::env::var(&it[1]).is_err()) {
            return Err(format!("the environment variable {} is not set", &unset[1]));
        }
        let text = self.with_port(text);
        Ok(VARIABLE
            .replace_all(&text, |it: &regex::Captures<'_>| {
                std::env::var(&it[1]).unwrap_or_default().trim().to_string()
            })
            .into())
    }

    /// `{port}` is a port that was free, the same for all that name this `start`.
    pub fn with_port(&self, text: &str) -> String {
        static PORTS: LazyLock<Mutex<HashMap<Launch, u16>>> = LazyLock::new(Mutex::default);
        if self.start.is_empty() || !text.contains("{port}") {
            return text.into();
        }
        let free = || {
            std::net::TcpListener::bind("127.0.0.1:0")
                .and_then(|it| it.local_addr())
                .map_or(0, |it| it.port())
        };
        let mut ports = PORTS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        text.replace("{port}", &ports.entry(self.launch()).or_insert_with(free).to_string())
    }

    pub fn launch(&self) -> Launch {
        (self.folder.clone(), self.start.clone())
    }

    pub fn ca(&self) -> Option<PathBuf> {
        self.ca.as_ref().map(|file| self.folder.join(self.expand(file).unwrap_or_else(|_| file.clone())))
    }

    pub fn authorize(&self, request: &mut Request, expand: Expand<'_>) -> Result<(), String> {
        for (name, value) in &self.headers {
            let value = expand(value)?;
            if value.contains(|c: char| c.is_control() || !c.is_ascii())
                || ureq::http::HeaderName::from_bytes(name.as_bytes()).is_err()
            {
                return Err(format!(
                    "`{name}` cannot be sent as a header: it has a character that HTTP does not allow there"
                ));
            }
            if name.eq_ignore_ascii_case("cookie") {
                request.add_cookies(&value)
            } else {
                request.set_header(name, value)
            }
        }
        self.query
            .iter()
            .try_for_each(|(name, value)| expand(value).map(|value| request.set_query(name, &value)))
    }

    /// The variables that it and `more` name.
    pub fn secrets<'a>(&'a self, more: impl Iterator<Item = &'a str>) -> Secrets {
        let texts = self
            .headers
            .iter()
            .chain(&self.query)
            .map(|(_, value)| value)
            .chain(&self.url)
            .map(String::as_str);
        Secrets::of(texts.chain(more))
    }
}
