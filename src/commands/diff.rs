//! Compares code with an earlier version of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Context, Refusal, Run, outputs, specs};
use crate::diff::{self, Comparisons, Revision, Settings, Standing};
use crate::init::Loading;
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
    let loading = Loading { is_confined: request.is_confined, ..Loading::default() };
    let mut functions = context.during("comparing functions", None, |progress| {
        let Request { groups, time, .. } = *request;
        let settings =
            Settings { elsewhere: &elsewhere, seed, jobs: context.jobs, groups, time, cancel, progress };
        if request.is_of_project() {
            return diff::of_project((revision.as_ref(), &specs), loading, settings);
        }
        let parts = (specs.len() + usize::from(!code.is_empty())).max(1) as u32;
        let settings = Settings { time: time.map(|time| time / parts), ..settings };
        let drafted = if code.is_empty() { Vec::new() } else { diff::of_targets(&code, loading, settings)? };
        Ok::<_, SpecError>(
            specs.iter().flat_map(|spec| diff::of_spec(spec, settings)).chain(drafted).collect(),
        )
    })?;
    functions.sort_by_key(|function| function.standing);
    Ok(context.report(Comparisons { against: request.against.clone(), functions, notes }))
}

/// Whether some function differs. A run that should have compared something, and did not, is refused.
pub fn has_finding(request: &Request, run: &DiffRun) -> Result<bool, Refusal> {
    let has = |standing: Standing| run.found.functions.iter().any(|function| function.standing == standing);
    let has_called = [Standing::Differs, Standing::Same, Standing::Shallow].into_iter().any(has);
    let had_work = has(Standing::Skipped) || (!request.is_of_project() && run.found.functions.is_empty());
    if had_work && !has_called && !run.interrupted {
        return Err(Refusal::new("no function could be compared, so nothing was tested"));
    }
    Ok(has(Standing::Differs))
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
