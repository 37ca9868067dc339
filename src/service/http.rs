//! One exchange with a server, on a connection that is kept alive. The HTTP library is used here alone.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::fmt;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use url::{Host, Url};

pub const MOST_REDIRECTS: usize = 5;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
}

pub struct Reply {
    pub status: u16,
    headers: ureq::http::HeaderMap,
    pub body: Vec<u8>,
}

/// Why there is no reply.
pub enum Trouble {
    /// No request can be made.
    Unreachable(String),
    /// The connection ended before the reply did.
    Dropped(String),
    Malformed(String),
    Late,
    Oversized(u64),
}

pub struct Client {
    agent: ureq::Agent,
    timeout: Duration,
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// Text in the encoding that its byte-order mark, `charset` or its XML declaration gives; else UTF-8.
pub fn decoded(bytes: &[u8], charset: Option<&str>) -> String {
    let declaration = regex::bytes::regex!(
        r#"(?i-u)\A<\?xml[^>]*encoding=["']((?:iso|windows|shift|euc|gb|koi|big)[\w-]*)"#
    );
    let label = charset.map(str::as_bytes).or_else(|| Some(declaration.captures(bytes)?.get(1)?.as_bytes()));
    label
        .and_then(encoding_rs::Encoding::for_label)
        .unwrap_or(encoding_rs::UTF_8)
        .decode(bytes)
        .0
        .into_owned()
}

impl Request {
    pub fn new(method: &str, url: String) -> Self {
        Self { method: method.into(), url, headers: Vec::new(), body: None }
    }

    pub fn set_header(&mut self, name: &str, value: String) {
        self.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value));
    }

    /// Adds to the cookies that it has. One of the same name is replaced.
    pub fn add_cookies(&mut self, cookies: &str) {
        let header = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("cookie"));
        let old = header.map_or("", |(_, value)| value);
        let name = |pair: &str| pair.split('=').next().unwrap_or_default().trim().to_string();
        let is_kept = |pair: &&str| !pair.is_empty() && cookies.split(';').all(|new| name(new) != name(pair));
        let all: Vec<&str> = old.split(';').map(str::trim).filter(is_kept).chain([cookies]).collect();
        self.set_header("Cookie", all.join("; "));
    }

    /// Puts `name=value` in the query in place of any other value. Both are encoded here.
    pub fn set_query(&mut self, name: &str, value: &str) {
        let (path, query) = self.url.split_once('?').unwrap_or((&self.url, ""));
        let is_other =
            |pair: &&str| url::form_urlencoded::parse(pair.as_bytes()).any(|(known, _)| known != name);
        let new = format!("{}={}", encoded(name), encoded(value));
        let pairs: Vec<&str> = query.split('&').filter(is_other).chain([new.as_str()]).collect();
        self.url = format!("{path}?{}", pairs.join("&"));
    }

    /// The request that `reply` asks for instead. One to another server is an error.
    pub fn redirected(&self, reply: &Reply) -> Result<Option<Self>, String> {
        let Some(location) =
            reply.header("location").filter(|_| matches!(reply.status, 301..=303 | 307 | 308))
        else {
            return Ok(None);
        };
        let from = Url::parse(&self.url).map_err(|error| error.to_string())?;
        let to =
            from.join(location).map_err(|error| format!("the redirect has no valid address: {error}"))?;
        if to.origin() != from.origin() {
            return Err(format!(
                "it redirects to {}, which is not the address that you gave",
                to.origin().ascii_serialization()
            ));
        }
        let mut next = Self { url: to.into(), ..self.clone() };
        if reply.status == 303 || (reply.status < 303 && self.method == "POST") {
            (next.method, next.body) = ("GET".into(), None);
        }
        Ok(Some(next))
    }

    /// The same request at the path and query of `link`. Its host is ignored: behind a proxy it is often another.
    pub fn following(&self, link: &str) -> Option<Self> {
        let mut url = Url::parse(&self.url).ok()?;
        let to = url.join(link).ok()?;
        url.set_path(to.path());
        url.set_query(to.query());
        Some(Self { url: url.into(), ..self.clone() })
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// In lower case, without its parameters.
    pub fn media_type(&self) -> String {
        self.header("content-type")
            .and_then(|header| header.split(';').next())
            .unwrap_or_default()
            .trim()
            .to_lowercase()
    }

    pub fn text(&self) -> String {
        let parameters = self.header("content-type").into_iter().flat_map(|header| header.split(';'));
        let charset = parameters
            .filter_map(|pair| pair.split_once('='))
            .find(|(key, _)| key.trim().eq_ignore_ascii_case("charset"));
        decoded(&self.body, charset.map(|(_, name)| name.trim_matches(['"', ' '])))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?.trim();
        let until = || {
            Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
        };
        text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
    }

    /// The target of the `Link` header's `rel="next"`.
    pub fn next_link(&self) -> Option<&str> {
        let next =
            regex::regex!(r#"(?i)<([^>]*)>[^<]*;\s*rel\s*=\s*(?:"(?:[^"]* )?next[ "]|next\s*(?:[;,]|$))"#);
        let mut links = self.headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
        links.find_map(|links| Some(next.captures(links)?.get(1)?.as_str()))
    }
}

impl Client {
    /// `ca` is a PEM file, whose certificates replace the usual roots.
    pub fn new(server: &Url, ca: Option<&Path>, timeout: Duration) -> Result<Self, String> {
        #[allow(
            deprecated,
            reason = "the provider that replaces it is a large C build for all who install mumt"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(ca.map_or(Ok(RootCerts::WebPki), roots)?);
        // A limit for the whole call would cost a thread for each request, to time the name's look-up.
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(server)))
            .user_agent(concat!("mumt/", env!("CARGO_PKG_VERSION")))
            .tls_config(tls.build())
            .allow_non_standard_methods(true)
            .timeout_connect(Some(timeout))
            .timeout_send_request(Some(timeout))
            .timeout_send_body(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_recv_body(Some(timeout));
        Ok(Self { agent: config.build().into(), timeout })
    }

    /// `largest` is in bytes, after any compression is undone.
    pub fn send(&self, request: &Request, largest: u64) -> Result<Reply, Trouble> {
        let start = Instant::now();
        let bare = ureq::http::Request::builder().method(request.method.as_str()).uri(&request.url);
        let head = request.headers.iter().fold(bare, |head, (name, value)| head.header(name, value));
        let wants_body = matches!(request.method.as_str(), "POST" | "PUT" | "PATCH");
        let sent = match request.body.as_deref().or(wants_body.then_some(&[])) {
            Some(body) => head.body(body).map(|whole| self.agent.run(whole)),
            None => head.body(()).map(|whole| self.agent.run(whole)),
        };
        let (head, mut content) = sent.map_err(ureq::Error::from)??.into_parts();
        let mut body = Vec::new();
        if content.content_length() > Some(largest)
            || content.as_reader().take(largest + 1).read_to_end(&mut body).map_err(ureq::Error::from)? as u64
                > largest
        {
            return Err(Trouble::Oversized(largest));
        }
        if start.elapsed() > self.timeout {
            return Err(Trouble::Late);
        }
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }
}

fn roots(path: &Path) -> Result<RootCerts, String> {
    let pem = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let certificates: Vec<_> = parse_pem(&pem)
        .filter_map(|item| if let Ok(PemItem::Certificate(own)) = item { Some(own) } else { None })
        .collect();
    if certificates.is_empty() {
        return Err(format!("{} has no certificate in PEM form", path.display()));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

impl From<ureq::Error> for Trouble {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{BodyStalled, Decompress, Io, LargeResponseHeader, Protocol, Timeout};
        match error {
            Timeout(ureq::Timeout::Connect) => Self::Unreachable("no connection was made in time".into()),
            Timeout(_) => Self::Late,
            Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                Self::Unreachable(format!("{error}; `ca` names a private authority's certificate"))
            }
            Io(error) => match error.kind() {
                ErrorKind::UnexpectedEof
                | ErrorKind::ConnectionReset
                | ErrorKind::ConnectionAborted
                | ErrorKind::BrokenPipe => Self::Dropped(error.to_string()),
                ErrorKind::InvalidData | ErrorKind::InvalidInput => Self::Malformed(error.to_string()),
                _ => Self::Unreachable(error.to_string()),
            },
            Protocol(_) | Decompress(..) | LargeResponseHeader(..) | BodyStalled => {
                Self::Malformed(error.to_string())
            }
            other => Self::Unreachable(other.to_string()),
        }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreachable(cause) | Self::Dropped(cause) | Self::Malformed(cause) => out.write_str(cause),
            Self::Late => out.write_str("no reply came in time"),
            Self::Oversized(largest) => {
                write!(out, "the reply is larger than the limit of {} MB", largest >> 20)
            }
        }
    }
}

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}
