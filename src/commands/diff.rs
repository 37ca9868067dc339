//! Compares code with an earlier version of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Context, Refusal, Run, outputs, specs};
use crate::diff::{
    self, Accepted, Compared, Comparisons, Deadline, FileStatus, Revision, Settings, Standing,
};
use crate::init::Loading;
use crate::model::{self, Asker};
use crate::reader::Questions;
use crate::sorting::Sorting;
use crate::spec::{Elsewhere, Spec, SpecError};

pub struct Request {
    /// Functions, modules or specs. With none: the functions that changed, and their public callers.
    pub targets: Vec<String>,
    /// A commit, a folder with another copy, or a service's URL.
    pub against: String,
    /// For each function.
    pub groups: usize,
    /// For all of them.
    pub time: Option<Duration>,
    pub is_confined: bool,
    pub features: crate::spec::Features,
    /// Record the differences as meant.
    pub accepts: bool,
    /// The command whose calls are recorded as inputs.
    pub tests: Option<String>,
    /// It is asked for inputs that reach what nothing else did.
    pub model: Option<model::Options>,
}

impl Request {
    fn is_of_project(&self) -> bool {
        self.targets.is_empty() && !is_url(&self.against)
    }
}

pub type DiffRun = Run<Comparisons>;

pub fn run(request: &Request, context: &Context<'_>) -> Result<DiffRun, Refusal> {
    let (revision, elsewhere) = old_version(&request.against)?;
    let (paths, code): (Vec<String>, Vec<String>) =
        request.targets.iter().cloned().partition(|target| specs::is_spec_or_has_one(target.as_ref()));
    let (mut specs, mut notes) = (Vec::new(), Vec::new());
    if request.is_of_project() {
        for path in specs::search(".".as_ref()) {
            match Spec::load(&path) {
                Ok(spec) => specs.push(spec),
                Err(_) => notes.push(format!("{} has mistakes, so it was not used", path.display())),
            }
        }
    } else if !paths.is_empty() || code.is_empty() {
        specs = specs::load(&Vec::from_iter(paths.into_iter().map(PathBuf::from)), context)?;
    }
    outputs::spare(&context.outputs, outputs::read_by(&specs))?;
    let (seed, cancel) = (context.seed, &context.cancel);
    let here = std::env::current_dir().and_then(|folder| folder.canonicalize()).unwrap_or_default();
    let root = revision.as_ref().map_or(&here, |revision| &revision.root);
    let mut accepted = Accepted::read(root)?;
    let asker = request.model.as_ref().map(|options| Asker::new(options, root)).transpose()?;
    let compare = |shown: &[String]| {
        context.during("comparing functions", None, |progress| {
            let loading = Loading {
                is_confined: request.is_confined,
                tests: request.tests.as_deref(),
                shown,
                features: &request.features.names,
                without_default_features: request.features.are_defaults_off,
                ..Loading::default()
            };
            let Request { groups, time, .. } = *request;
            let (jobs, deadline) = (context.jobs, &Deadline::after(time));
            let settings =
                Settings { elsewhere: &elsewhere, seed, jobs, groups, time, deadline, cancel, progress };
            if request.is_of_project() {
                return diff::of_project((revision.as_ref(), &specs), loading, settings);
            }
            let parts = (specs.len() + usize::from(!code.is_empty())).max(1) as u32;
            let settings = Settings { time: time.map(|time| time / parts), ..settings };
            let drafted =
                if code.is_empty() { Vec::new() } else { diff::of_targets(&code, loading, settings)? };
            let of_specs =
                specs.iter().map(|spec| diff::of_spec(spec, settings)).collect::<Result<Vec<_>, _>>()?;
            Ok::<_, SpecError>(([of_specs.concat(), drafted].concat(), Vec::new()))
        })
    };
    let (mut functions, mut files) = compare(&[])?;
    let calls = asker.map(|asker| ask_for_calls(&asker, &functions, &mut notes, context)).unwrap_or_default();
    if !calls.is_empty() {
        (functions, files) = compare(&calls)?;
    }
    if request.accepts && !cancel.is_requested() {
        let count = accepted.add(&functions)?;
        notes.extend((count > 0).then(|| {
            format!("accepted {count} more in {}; commit it with the change", accepted.path.display())
        }));
        let is_untied =
            |function: &&Compared| function.standing.needs_acceptance() && function.digest.is_none();
        let untied = functions.iter().filter(is_untied);
        notes
            .extend(untied.map(|own| {
                format!("`{}` cannot be accepted, since its changed code is not known", own.name)
            }));
    }
    accepted.mark(&mut functions);
    functions.order_by_key(|function| (function.standing, function.is_caller));
    let folder = here.strip_prefix(root).map(PathBuf::from).unwrap_or_default();
    Ok(context.report(Comparisons { against: request.against.clone(), functions, files, notes, folder }))
}

/// Code with calls of the functions that stayed shallow.
fn ask_for_calls(
    asker: &Asker,
    functions: &[Compared],
    notes: &mut Vec<String>,
    context: &Context<'_>,
) -> Vec<String> {
    let questions = Questions::about(functions);
    if let (Some(destination), (count @ 1.., tokens)) = (asker.destination(), questions.unasked(asker)) {
        context.remark(format!(
            "Asking {destination} for inputs: {count} new prompts, with about {tokens} tokens of source."
        ));
    }
    let replies = context.during("asking the model", None, |_| questions.ask(asker, &context.cancel));
    notes.extend(replies.iter().filter_map(|reply| reply.as_ref().err()?.note()));
    notes.dedup();
    let usage = asker.usage();
    notes.extend(usage.missing.iter().map(|path| format!("{} has no reply yet", path.display())));
    notes.extend(
        (usage.prompts > 0).then(|| format!("the model's replies took about {} tokens", usage.tokens())),
    );
    replies.into_iter().flatten().collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// All changed code was compared, and each difference is accepted.
    Clean,
    Differs,
    /// No difference was found, but some changed code was not compared.
    Incomplete,
}

/// A run that could compare none of the targets that it was given is refused.
pub fn verdict(request: &Request, run: &DiffRun) -> Result<Verdict, Refusal> {
    let Comparisons { functions, files, .. } = &run.found;
    let has = |standing: Standing| functions.iter().any(|function| function.standing == standing);
    if functions.iter().any(|function| function.standing.is_finding()) {
        return Ok(Verdict::Differs);
    }
    let is_all_skipped = functions.iter().all(|function| function.standing == Standing::Skipped);
    if is_all_skipped && !request.is_of_project() && !run.interrupted {
        return Err(Refusal::new("no function could be compared, so nothing was tested"));
    }
    // In a project the change is what counts, and one caller may have compared what another could not.
    let has_gaps = match request.is_of_project() {
        true => files.iter().any(|file| file.status == FileStatus::Uncompared),
        false => has(Standing::Shallow) || has(Standing::Skipped),
    };
    Ok(if has_gaps || has(Standing::Added) { Verdict::Incomplete } else { Verdict::Clean })
}

fn is_url(name: &str) -> bool {
    name.starts_with("http://") || name.starts_with("https://")
}

/// A name that is both a commit and a folder is the commit, as it is for git. `./name` is the folder.
fn old_version(name: &str) -> Result<(Option<Revision>, Elsewhere), Refusal> {
    if is_url(name) {
        return Ok((None, Elsewhere::Url(name.into())));
    }
    let there = match Path::new(name).canonicalize().ok().filter(|path| path.is_dir()) {
        Some(folder) if name.starts_with(['.', '/']) => folder,
        folder => match Revision::check_out(name) {
            Ok(revision) => {
                let elsewhere = revision.elsewhere();
                return Ok((Some(revision), elsewhere));
            }
            Err(cause) => folder.ok_or(Refusal::with_help(
                format!("there is no old version `{name}`: {cause}"),
                "`--against` takes a commit of this git repository, a folder with another copy, or a URL",
            ))?,
        },
    };
    let here =
        Path::new(".").canonicalize().map_err(|error| format!("cannot find the current folder: {error}"))?;
    Ok((None, Elsewhere::Folder { here, there }))
}
