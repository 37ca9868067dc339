//! A description and what it imports: files for a file, and the same server for a URL. Nothing else is read.

use std::io::Read;
use std::path::Path;

use url::Url;

use super::Access;
use super::http::{Client, MOST_REDIRECTS, Request, decoded};

const LARGEST_DOCUMENT: u64 = 64 << 20;
pub const MOST_DOCUMENTS: usize = 5000;
const PATIENCE: std::time::Duration = std::time::Duration::from_secs(30);

pub struct Documents<'a> {
    pub root: Url,
    access: &'a Access,
}

fn is_url(location: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| location.to_lowercase().starts_with(scheme))
}

/// Whether `target` names a description, and not code.
pub fn is_description(target: &str) -> bool {
    let extension = Path::new(target).extension().unwrap_or_default().to_string_lossy().to_lowercase();
    is_url(target) || ["wsdl", "xml", "json", "yaml", "yml"].contains(&extension.as_str())
}

impl<'a> Documents<'a> {
    pub fn new(location: &str, access: &'a Access) -> Result<Self, String> {
        let location = access.expand(location)?;
        let root = if is_url(&location) {
            Url::parse(&location).map_err(|error| error.to_string())?
        } else {
            let path = access.folder.join(location).canonicalize().map_err(|error| error.to_string())?;
            Url::from_file_path(path).map_err(|()| "it is not a file's path")?
        };
        Ok(Self { root, access })
    }

    pub fn is_remote(&self) -> bool {
        self.root.scheme() != "file"
    }

    pub fn text(&self, url: &Url) -> Result<String, String> {
        match (self.is_remote(), url.to_file_path().ok().filter(|_| url.scheme() == "file")) {
            (false, Some(path)) if path.is_file() => {
                let mut bytes = Vec::new();
                let read = std::fs::File::open(path)
                    .and_then(|file| file.take(LARGEST_DOCUMENT + 1).read_to_end(&mut bytes));
                if read.map_err(|error| error.to_string())? as u64 > LARGEST_DOCUMENT {
                    return Err(format!("it is larger than the limit of {} MB", LARGEST_DOCUMENT >> 20));
                }
                Ok(decoded(&bytes, None))
            }
            (false, Some(_)) => Err("there is no such file".into()),
            (true, None) if url.origin() == self.root.origin() => self.fetch(url),
            _ => Err("mumt fetches nothing from an address that you did not give; save a copy beside the \
                description"
                .into()),
        }
    }

    fn fetch(&self, url: &Url) -> Result<String, String> {
        let mut request = Request::new("GET", url.to_string());
        // Credentials are for the service, and a description may be kept elsewhere.
        let base = self.access.url.as_ref().and_then(|url| Url::parse(&self.access.expand(url).ok()?).ok());
        if base.is_none_or(|base| base.origin() == url.origin()) {
            self.access.authorize(&mut request, &|text| self.access.expand(text))?;
        }
        let client = Client::new(url, self.access.ca().as_deref(), PATIENCE)?;
        for _ in 0..=MOST_REDIRECTS {
            let reply = client.send(&request, LARGEST_DOCUMENT).map_err(|trouble| trouble.to_string())?;
            match request.redirected(&reply)? {
                Some(next) => request = next,
                None if reply.is_success() => return Ok(reply.text()),
                None => return Err(format!("the server answered HTTP {}", reply.status)),
            }
        }
        Err("it is redirected too often".into())
    }
}
