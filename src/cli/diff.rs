//! `mumt diff`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::args::{Diff, Format};
use super::{Exit, Refusal, outputs, progress, say, specs, write_file};
use crate::diff::{self, DiffRun, Revision, Settings, Standing};
use crate::engine::Progress;
use crate::init::Loading;
use crate::report::{diff as report, html, junit};
use crate::spec::{Elsewhere, Spec};
use crate::target::Cancel;

pub fn run(options: &Diff, cancel: &Cancel) -> Result<Exit, Refusal> {
    let (start, seed, progress) = (Instant::now(), options.common.run.seed(), Progress::default());
    let (revision, elsewhere) = old_version(&options.against)?;
    let (paths, targets): (Vec<&String>, Vec<&String>) =
        options.targets.iter().partition(|it| specs::is_spec_or_has_one(it.as_ref()));
    let (paths, targets): (Vec<PathBuf>, Vec<String>) =
        (paths.into_iter().map(PathBuf::from).collect(), targets.into_iter().cloned().collect());
    let is_whole = options.targets.is_empty() && !matches!(elsewhere, Elsewhere::Url(_));
    let mut notes = Vec::new();
    let specs: Vec<Spec> = match (is_whole, paths.is_empty() && !targets.is_empty()) {
        (true, _) => {
            let load = |path: PathBuf| {
                Spec::load(&path)
                    .map_err(|_| notes.push(format!("{} has mistakes, so it was not used", path.display())))
                    .ok()
            };
            specs::search(".".as_ref()).into_iter().filter_map(load).collect()
        }
        (_, true) => Vec::new(),
        _ => specs::load(&paths)?,
    };
    let written = [
        options.page.output(),
        ("--junit", options.junit.as_deref()),
        ("--markdown", options.markdown.as_deref()),
    ];
    outputs::spare(&written, outputs::read_by(&specs))?;
    let settings = Settings {
        elsewhere: &elsewhere,
        seed,
        jobs: options.common.run.jobs(),
        groups: options.groups as usize,
        time: options.time.map(|time| time / (specs.len() + usize::from(!targets.is_empty())).max(1) as u32),
        cancel,
        progress: &progress,
    };
    let loading = Loading { is_confined: options.confinement.is_on(), ..Loading::default() };
    let compare = || match is_whole {
        true => diff::of_project(
            (revision.as_ref(), &specs),
            loading,
            Settings { time: options.time, ..settings },
        ),
        false => {
            let drafted =
                (!targets.is_empty()).then(|| diff::of_targets(&targets, loading, settings)).transpose()?;
            Ok(specs
                .iter()
                .flat_map(|spec| diff::of_spec(spec, settings))
                .chain(drafted.into_iter().flatten())
                .collect())
        }
    };
    let mut functions = progress::showing("comparing functions", None, || progress.done(), compare)?;
    functions.sort_by_key(|it| it.standing);
    let run = DiffRun {
        against: options.against.clone(),
        seed,
        interrupted: cancel.is_requested(),
        functions,
        notes,
    };
    say(match options.common.format {
        Format::Human => report::listing(&run, start.elapsed()),
        Format::Json => report::json(&run),
    });
    if let Some(path) = &options.junit {
        let xml = junit::diff(&run)
            .map_err(|error| Refusal::new(format!("cannot make the JUnit report: {error}"), None))?;
        write_file(path, &xml)?;
    }
    options
        .markdown
        .as_ref()
        .map_or(Ok(()), |path| write_file(path, &crate::report::markdown::diff(&run)))?;
    options.page.write("diff", (seed, start.elapsed()), || html::versions::run(&run))?;
    let has = |standing: Standing| run.functions.iter().any(|it| it.standing == standing);
    let was_called = [Standing::Differs, Standing::Same, Standing::Shallow].into_iter().any(has);
    if !was_called && (has(Standing::Skipped) || (!is_whole && run.functions.is_empty())) && !run.interrupted
    {
        return Err(Refusal::new("no function could be compared, so nothing was tested", None));
    }
    Ok(Exit::after(has(Standing::Differs), cancel))
}

/// A name that is both a commit and a folder is the commit, as it is for git. `./name` is the folder.
fn old_version(name: &str) -> Result<(Option<Revision>, Elsewhere), Refusal> {
    if name.starts_with("http://") || name.starts_with("https://") {
        return Ok((None, Elsewhere::Url(name.into())));
    }
    let folder = Path::new(name).canonicalize().ok().filter(|it| it.is_dir());
    let revision = if folder.is_some() && name.starts_with(['.', '/']) {
        Err(String::new())
    } else {
        Revision::check_out(name)
    };
    match (revision, folder) {
        (Ok(revision), _) => {
            let elsewhere = revision.elsewhere();
            Ok((Some(revision), elsewhere))
        }
        (_, Some(there)) => {
            let here = Path::new(".")
                .canonicalize()
                .map_err(|error| Refusal::new(format!("cannot find the current folder: {error}"), None))?;
            Ok((None, Elsewhere::Folder { here, there }))
        }
        (Err(cause), None) => {
            let help =
                "`--against` takes a commit of this git repository, a folder with another copy, or a URL"
                    .to_string();
            Err(Refusal::new(format!("there is no old version `{name}`: {cause}"), help))
        }
    }
}
