//! `mumt init`.

use std::path::{Path, PathBuf};

use super::args::{Format, Init};
use super::{Exit, Refusal, all_known, note, outputs, progress, say, write_file};
use crate::engine::Progress;
use crate::init::service::Wishes;
use crate::init::{self, Draft, Learning, Loading};
use crate::report::drafts;
use crate::service::{Access, is_description};
use crate::spec::Spec;
use crate::target::Cancel;

pub fn run(options: &Init, cancel: &Cancel) -> Result<Exit, Refusal> {
    let is_printed = options.output.as_deref() == Some(Path::new("-"));
    let path =
        options.output.clone().filter(|_| !is_printed).unwrap_or_else(|| init::usual_path(&options.targets));
    let is_written = !options.list && !is_printed;
    if is_written && path.metadata().is_ok_and(|file| file.len() > 0) && !options.force {
        let help = "name another with `--output`, or replace it with `--force`".to_string();
        return Err(Refusal::new(format!("{} already exists", path.display()), help));
    }
    let named = options.targets.iter().flat_map(|it| [it.as_str(), init::Target::parse(it).container]);
    let inputs =
        named.chain(options.classpath.iter().chain(&options.ca).map(String::as_str)).map(PathBuf::from);
    outputs::spare(&[("--output", is_written.then_some(&path))], inputs)?;
    let draft = match &options.targets[..] {
        [location] if is_description(location) => of_service(options, location, &path)?,
        several if several.iter().any(|it| is_description(it)) => {
            return Err(Refusal::new("name one description, and nothing else", None));
        }
        _ => of_code(options, &path, cancel)?,
    };
    drafts::skipped(&draft).into_iter().for_each(note);
    if is_written {
        write_file(&path, &Spec::parse(&path, draft.to_toml())?.source)?;
    }
    say(match options.common.format {
        _ if is_printed => draft.to_toml().trim_end().to_string(),
        Format::Json => drafts::json(&draft, is_written),
        Format::Human if is_written => drafts::written(&draft),
        Format::Human => drafts::functions(&draft),
    });
    Ok(Exit::Clean)
}

fn of_code(options: &Init, path: &Path, cancel: &Cancel) -> Result<Draft, Refusal> {
    if options.url.is_some() || options.ca.is_some() || options.port.is_some() || !options.header.is_empty() {
        let help = "a description is a URL, or a file that ends in .wsdl, .xml, .json or .yaml".to_string();
        return Err(Refusal::new(
            "`--url`, `--header`, `--ca` and `--port` are for a service's description",
            help,
        ));
    }
    let loading = Loading {
        classpath: &options.classpath,
        is_confined: options.confinement.is_on(),
        tests: options.tests.as_deref(),
        ..Loading::default()
    };
    let mut draft = init::draft(&options.targets, loading, path, cancel)?;
    all_known(
        &options.operation,
        "function",
        &draft.functions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
    )?;
    draft.keep_only(&options.operation);
    // Only confinement makes it safe to call code that the user has not looked at.
    if loading.is_confined && !options.list {
        let progress = Progress::default();
        let (seed, jobs) = (options.common.run.seed.unwrap_or(0), options.common.run.jobs());
        let learning = Learning { seed, jobs, calls: u64::MAX, cancel, progress: &progress };
        let count = draft.functions.len() as u64;
        let learnt = progress::showing(
            "learning inputs",
            Some(count),
            || progress.done(),
            || init::learn(&mut draft, learning),
        );
        draft.notes.extend(
            learnt.effects.into_iter().map(|(name, effect)| format!("`{name}` could not be tried: {effect}")),
        );
    }
    if cancel.is_requested() {
        return Err(Refusal::new("interrupted; nothing was written", None));
    }
    Ok(draft)
}

fn of_service(options: &Init, location: &str, path: &Path) -> Result<Draft, Refusal> {
    let header = |text: &String| {
        let (name, value) =
            text.split_once(':').ok_or_else(|| Refusal::new("a header is a name, `:` and a value", None))?;
        let is_secret = ["auth", "key", "token", "cookie", "secret"]
            .iter()
            .any(|word| name.to_lowercase().contains(word));
        if is_secret && !value.contains("${") && !options.list {
            let help =
                format!("name an environment variable, in single quotes: --header '{name}: ${{TOKEN}}'");
            return Err(Refusal::new(format!("the value of `{name}` would be written into the spec"), help));
        }
        Ok((name.trim().to_string(), value.trim().to_string()))
    };
    let headers = options.header.iter().map(header).collect::<Result<_, _>>()?;
    let access = Access {
        folder: ".".into(),
        url: options.url.clone(),
        headers,
        ca: options.ca.clone(),
        ..Access::default()
    };
    let wishes = Wishes { location, access, operations: &options.operation, port: options.port.as_deref() };
    (if options.list { init::service::list(&wishes) } else { init::service::draft(&wishes, path) })
        .map_err(|cause| Refusal::new(cause, None))
}
