//! The designer: a local page over one spec. It runs the user's code, so it answers only its own page.

mod designer;
mod form;
mod jobs;
mod merge;
mod page;
mod work;

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Response};
use sha2::{Digest, Sha256};

use crate::target::Cancel;
use crate::threads::STACK_SIZE;
pub use designer::Designer;

pub struct Server {
    listener: TcpListener,
    site: Site,
}

struct Site {
    designer: Arc<Designer>,
    port: u16,
    token: String,
    /// Lets the page's own script run, and no other.
    nonce: String,
}

fn secret() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(const_hex::encode(bytes))
}

impl Server {
    /// Port 0 is any free one.
    pub fn bind(designer: Designer, port: u16) -> std::io::Result<Self> {
        let listener = TcpListener::bind(("127.0.0.1", port))?;
        listener.set_nonblocking(true)?;
        Ok(Self {
            site: Site {
                designer: Arc::new(designer),
                port: listener.local_addr()?.port(),
                token: secret()?,
                nonce: secret()?,
            },
            listener,
        })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.site.port, self.site.token)
    }

    pub fn run(self, cancel: &Cancel) -> std::io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .thread_stack_size(STACK_SIZE)
            .build()?;
        runtime.block_on(async {
            let app = Router::new().fallback(answer).with_state(Arc::new(self.site));
            let serving = tokio::spawn(
                axum::serve(tokio::net::TcpListener::from_std(self.listener)?, app).into_future(),
            );
            while !cancel.is_requested() && !serving.is_finished() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            Ok(())
        })
    }
}

impl Site {
    /// Why the request is not from the page that mumt served.
    fn objection(&self, uri: &Uri, headers: &HeaderMap) -> Option<&'static str> {
        let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        // Another name for this address is a page that has rebound its DNS.
        let host = text("host").filter(|host| {
            ["127.0.0.1", "localhost"].iter().any(|name| *host == format!("{name}:{}", self.port))
        });
        let Some(host) = host else { return Some("the Host header does not name this server") };
        if text("origin").is_some_and(|origin| origin != format!("http://{host}")) {
            return Some("the request comes from another origin");
        }
        let in_query =
            uri.query().and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix("token=")));
        // Digests are compared, so that the time taken says nothing of the token.
        let is_right = text("x-mumt-token")
            .or(in_query)
            .is_some_and(|given| Sha256::digest(given) == Sha256::digest(&self.token));
        (!is_right).then_some("the token is missing or wrong: open the address that `mumt design` printed")
    }
}

async fn answer(
    State(site): State<Arc<Site>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{}'; connect-src 'self'; img-src \
            data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
        site.nonce
    );
    let response = match (site.objection(&uri, &headers), method, uri.path().strip_prefix("/api/")) {
        (Some(objection), ..) => (StatusCode::FORBIDDEN, objection).into_response(),
        (_, Method::GET, None) if uri.path() == "/" => {
            Html(page::page(&site.designer.path, &site.nonce, &site.token).into_string()).into_response()
        }
        (_, Method::GET, None) => match page::SCRIPTS.iter().find(|(path, _)| *path == uri.path()) {
            Some((_, script)) => {
                ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], *script).into_response()
            }
            None => StatusCode::NOT_FOUND.into_response(),
        },
        (_, Method::POST, Some(action)) => {
            let (designer, action) = (site.designer.clone(), action.to_string());
            match tokio::task::spawn_blocking(move || designer.act(&action, &body)).await {
                Ok(Ok(json)) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
                Ok(Err(message)) => (StatusCode::BAD_REQUEST, message).into_response(),
                Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            }
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    };
    let guards = [
        (header::CONTENT_SECURITY_POLICY, policy.as_str()),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (guards, response).into_response()
}
