//! Drafts a spec from code, or from a service's description.

use std::path::{Path, PathBuf};

use super::refusal::all_known;
use super::specs::is_description;
use super::{Context, Refusal, outputs};
use crate::init::service::{self, Wishes};
use crate::init::{self, Draft, Learning, Loading};
use crate::service::Access;
use crate::spec::Spec;

pub struct Request<'a> {
    /// Functions and modules, or one description.
    pub targets: &'a [String],
    /// Where the spec will stand, if not at the usual path.
    pub path: Option<&'a Path>,
    pub saving: Saving,
    /// The names of functions or operations. With none, all are drafted.
    pub only: &'a [String],
    /// Find only the functions and their parameters, and call nothing.
    pub is_listing: bool,
    pub loading: Loading<'a>,
    pub url: Option<&'a str>,
    /// Each is a name, `:` and a value.
    pub headers: &'a [String],
    pub ca: Option<&'a str>,
    /// Of a WSDL.
    pub port: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Never,
    AsNewFile,
    Overwriting,
}

pub fn run(request: &Request<'_>, context: &Context<'_>) -> Result<Draft, Refusal> {
    let path = &request.path.map_or_else(|| init::usual_path(request.targets), PathBuf::from);
    if request.saving == Saving::AsNewFile && path.metadata().is_ok_and(|file| file.len() > 0) {
        let help = "name another with `--output`, or replace it with `--force`";
        return Err(Refusal::with_help(format!("{} already exists", path.display()), help));
    }
    if request.saving != Saving::Never {
        let named = request.targets.iter().flat_map(|target| [target, init::Target::parse(target).container]);
        let inputs = named.chain(request.loading.classpath.iter().map(String::as_str)).chain(request.ca);
        outputs::spare(&[("--output", path)], inputs.map(PathBuf::from))?;
    }
    let draft = match request.targets {
        [location] if is_description(location) => of_service(request, location, path)?,
        several if several.iter().any(|target| is_description(target)) => {
            return Err(Refusal::new("name one description, and nothing else"));
        }
        _ => of_code(request, path, context)?,
    };
    if request.saving != Saving::Never {
        outputs::write_file(path, &Spec::parse(path, draft.to_toml())?.source)?;
    }
    Ok(draft)
}

fn of_code(request: &Request<'_>, path: &Path, context: &Context<'_>) -> Result<Draft, Refusal> {
    if request.url.or(request.ca).or(request.port).is_some() || !request.headers.is_empty() {
        return Err(Refusal::with_help(
            "`--url`, `--header`, `--ca` and `--port` are for a service's description",
            "a description is a URL, or a file that ends in .wsdl, .xml, .json or .yaml",
        ));
    }
    let cancel = &context.cancel;
    let mut draft = init::draft(request.targets, request.loading, path, cancel)?;
    all_known(request.only, "function", draft.functions.iter().map(|function| function.name.as_str()))?;
    draft.keep_only(request.only);
    // Only confinement makes it safe to call code that the user has not looked at.
    if request.loading.is_confined && !request.is_listing {
        let (seed, jobs) = (context.given_seed.unwrap_or(0), context.jobs);
        let learnt = context.during("learning inputs", Some(draft.functions.len() as u64), |progress| {
            let learning = Learning { seed, jobs, calls: u64::MAX, cancel, progress };
            init::learn(&mut draft, learning).with_sequences(&mut draft, learning)
        });
        for (name, effect) in learnt.effects {
            draft.notes.push(format!("`{name}` could not be tried: {effect}"));
        }
    }
    if cancel.is_requested() {
        return Err(Refusal::new("interrupted; nothing was written"));
    }
    Ok(draft)
}

fn of_service(request: &Request<'_>, location: &str, path: &Path) -> Result<Draft, Refusal> {
    let mut headers = Vec::new();
    for header in request.headers {
        let (name, value) =
            header.split_once(':').ok_or(Refusal::new("a header is a name, `:` and a value"))?;
        let is_secret = ["auth", "key", "token", "cookie", "secret"]
            .iter()
            .any(|word| name.to_lowercase().contains(word));
        if is_secret && !value.contains("${") && !request.is_listing {
            return Err(Refusal::with_help(
                format!("the value of `{name}` would be written into the spec"),
                format!("name an environment variable, in single quotes: --header '{name}: ${{TOKEN}}'"),
            ));
        }
        headers.push((name.trim().to_string(), value.trim().to_string()));
    }
    let (url, ca) = (request.url.map(String::from), request.ca.map(String::from));
    let access = Access { folder: ".".into(), url, headers, ca, ..Access::default() };
    let wishes = Wishes { location, access, operations: request.only, port: request.port };
    Ok(if request.is_listing { service::list(&wishes)? } else { service::draft(&wishes, path)? })
}
