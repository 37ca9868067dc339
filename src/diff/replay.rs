//! Runs the calls of the tests that a change adds in both versions, each with the statements that it needs. So the
//! inputs may be anything that a test can build: a project's objects, callbacks, a text of a thousand letters.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexSet;

use super::changes::{Changes, Id};
use super::compare::Settings;
use super::likeness::{Comparison, Likeness};
use super::result::{Difference, Replayed, Side, shown};
use super::screen::{Ending, Ruling, Screen};
use super::shadow::Shadow;
use super::survey::Survey;
use super::versions::{BothVersions, Version};
use super::watch::Watch;
use crate::lang::{FunctionId, Value};
use crate::languages::testing::{Host, Script, Testing};
use crate::sorting::Sorting;
use crate::source::{AddedTests, Additions, Definition, Origin, Source};
use crate::spec::{Elsewhere, SUFFIX, Spec};
use crate::target::{Cancel, Halt, Lab, Target};

const REPLAY: FunctionId = FunctionId::at(0);
const USUAL_TIME: Duration = Duration::from_secs(30);
/// For one script, with its imports.
const TIMEOUT_SECONDS: i64 = 10;
/// Of one file. Each costs three fresh processes.
const MOST_EXAMPLES: usize = 3;
const MOST_TRACED: usize = 40;
const MOST_FATAL: usize = 2;

#[derive(Clone, Default)]
pub struct Replays {
    pub found: Vec<Found>,
    /// The name that a test calls, and why that call was not compared.
    pub doubts: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct Found {
    pub callee: Option<String>,
    /// The definitions whose changed lines it ran.
    pub ran: Vec<Id>,
    pub difference: Difference,
}

pub fn replay(
    (survey, edited): (&Survey, &[(Source, Additions)]),
    changes: &Changes,
    is_confined: bool,
    settings: Settings<'_>,
) -> Replays {
    let mut replays = Replays::default();
    let (Elsewhere::Mirror { here, there, .. } | Elsewhere::Folder { here, there }) = settings.elsewhere
    else {
        return replays;
    };
    if edited.is_empty() || changes.changed.is_empty() {
        return replays;
    }
    let package =
        |(file, _): &(PathBuf, PathBuf)| (crate::languages::of_source(file)?.syntax.testing?.package)(file);
    let packages = Vec::from_iter(survey.sources.iter().filter_map(package));
    // A helper of the tests may call the code too.
    let helpers = survey
        .tests()
        .filter_map(|test| test.strip_prefix(here).ok())
        .flat_map(|test| [test.iter().next(), test.file_stem()]);
    let helpers = helpers.flatten().map(|name| name.to_string_lossy().into());
    let names = HashSet::from_iter(packages.iter().map(|(_, name)| name.clone()).chain(helpers));
    let roots =
        IndexSet::<&Path>::from_iter(packages.iter().filter_map(|(root, _)| root.strip_prefix(here).ok()));
    let shadows = std::cell::LazyCell::new(|| {
        let tests = Vec::from_iter(survey.tests().filter_map(|file| file.strip_prefix(here).ok()));
        [Shadow::of(here, (here, &tests)), Shadow::of(there, (here, &tests))]
            .into_iter()
            .collect::<Result<Vec<_>, _>>()
            .map_err(|error| error.to_string())
    });
    let cancel = settings.cancel.within(Some(settings.time.unwrap_or(USUAL_TIME)));
    for (test, added) in edited {
        let tests = test.scripts(added, &names);
        let mut faults = vec![Some("it was not run".to_string()); tests.scripts.len()];
        if let Some(testing) = test.syntax().testing.filter(|_| !faults.is_empty()) {
            let file = File { test, testing, tests: &tests, changes, cancel: &cancel };
            let run = |shadows: &Vec<Shadow>| {
                let spec = |shadow| file.spec((shadow, here), &roots, is_confined);
                let (new, mut old) = (spec(&shadows[0])?, spec(&shadows[1])?);
                let moved = Spec::default().moved(settings.elsewhere);
                (old.import_roots, old.mirror) = (moved.import_roots, moved.mirror);
                let folders = vec![[&shadows[1].root, &shadows[0].root], [there, here]];
                file.compare([&new, &old], folders, &mut faults, &mut replays.found).map_err(
                    |halt| match halt {
                        Halt::CannotLoad(error) => error.diagnostic.message,
                        Halt::Cancelled => "time ran out".into(),
                    },
                )
            };
            if let Err(cause) = shadows.as_ref().map_err(String::clone).and_then(run) {
                faults.iter_mut().flatten().for_each(|fault| *fault = cause.clone());
            }
        }
        replays.doubts.extend(doubts(test, &tests, &faults));
    }
    let behind = doubts_behind_helpers(&replays.doubts, survey);
    replays.doubts.extend(behind);
    replays
}

/// A call of a test's helper that was not compared stands for the calls which that helper makes.
fn doubts_behind_helpers(doubts: &[(String, String)], survey: &Survey) -> Vec<(String, String)> {
    let tests = survey.tests().filter(|_| !doubts.is_empty()).filter_map(|test| Source::read(test).ok());
    let behind = |helper: Definition| {
        let (_, reason) = doubts.iter().find(|(callee, _)| *callee == helper.name && helper.is_routine)?;
        Some(Vec::from_iter(helper.mentions.into_iter().map(|name| (name, reason.clone()))))
    };
    tests.flat_map(|test| test.outline()).filter_map(behind).flatten().collect()
}

/// One for each added call that no script has compared.
fn doubts(test: &Source, tests: &AddedTests, faults: &[Option<String>]) -> Vec<(String, String)> {
    let doubt = |call: &crate::source::AddedCall| {
        let runs_it =
            |(origin, _): &(&Origin, _)| origin.bytes.iter().any(|bytes| bytes.contains(&call.byte));
        let own = Vec::from_iter(tests.scripts.values().zip(faults).filter(runs_it).map(|(_, fault)| fault));
        let cause = own.first().map_or(Some("it needs the test runner"), |fault| fault.as_deref())?;
        let reason =
            format!("its call in {}:{} could not be compared: {cause}", shown(&test.path), call.line);
        own.iter().all(|fault| fault.is_some()).then(|| (call.callee.clone(), reason))
    };
    tests.calls.iter().filter_map(doubt).collect()
}

/// One file of tests.
struct File<'a> {
    test: &'a Source,
    testing: &'a Testing,
    tests: &'a AddedTests,
    changes: &'a Changes,
    cancel: &'a Cancel,
}

impl File<'_> {
    /// Writes its scripts beside the test's copy.
    fn spec(
        &self,
        (shadow, here): (&Shadow, &Path),
        roots: &IndexSet<&Path>,
        is_confined: bool,
    ) -> Result<Spec, String> {
        let (scripts, test) = (Vec::from_iter(self.tests.scripts.keys()), &self.test.path);
        let roots = Vec::from_iter(roots.iter().map(|root| shadow.root.join(root).components().collect()));
        let host = Host { scripts: &scripts, test, has_imports: self.tests.has_imports, roots: &roots };
        let (extension, text) = (self.testing.host)(&host);
        let path = test.strip_prefix(here).map_err(|error| error.to_string())?;
        let path = shadow.root.join(path).with_file_name(format!("mumt_replay.{extension}"));
        std::fs::write(&path, text).map_err(|error| error.to_string())?;
        let mut keys = toml_edit::InlineTable::new();
        keys.insert(self.test.language.runtime.key(), format!("{}:replay", path.display()).into());
        keys.insert("params", toml_edit::Array::from_iter([format!("n: int(0, {})", scripts.len())]).into());
        keys.insert("timeout", TIMEOUT_SECONDS.into());
        keys.insert("confine", is_confined.into());
        Spec::parse(&shadow.root.join(format!("replay{SUFFIX}")), format!("functions.replay = {keys}"))
            .map_err(|mut error| error.diagnostics.remove(0).message)
    }

    /// Clears the fault of each script that it compares, or that has nothing to be compared with.
    fn compare(
        &self,
        [new, old]: [&Spec; 2],
        folders: Vec<[&PathBuf; 2]>,
        faults: &mut [Option<String>],
        found: &mut Vec<Found>,
    ) -> Result<(), Halt> {
        let [lab, old_lab] = [new, old].map(|spec| Lab::new(spec, self.cancel.clone()));
        let (mut watch, traced) = (Watch::of_all(self.changes, REPLAY, self.test.language), lab.twin());
        let again = old_lab.twin_imported_again();
        let mut versions = BothVersions {
            targets: [lab, old_lab, again].map(Lab::into_target),
            function: REPLAY,
            declared: new.functions[REPLAY].clone(),
            pairs: Vec::new(),
            folders: folders
                .into_iter()
                .map(|pair| pair.map(|folder| folder.display().to_string()))
                .collect(),
            compared: HashMap::new(),
        };
        let ready = self.ready(&mut versions, faults)?;
        let rows = Vec::from_iter(ready.iter().map(|&at| row(at)));
        let (comparisons, _) =
            versions.comparisons(&Vec::from_iter(rows.iter().map(Vec::as_slice)), self.cancel)?;
        let (mut alike, mut differing) = (IndexSet::new(), Vec::new());
        for (at, Comparison { likeness, new, old, .. }) in ready.into_iter().zip(comparisons) {
            faults[at] = match likeness {
                Likeness::Alike if new == old => {
                    alike.insert(row(at));
                    None
                }
                Likeness::Alike => Some("its results are close, and may differ by rounding alone".into()),
                Likeness::Unknown => Some("the old code does not repeat its result".into()),
                Likeness::Unread(what) => Some(format!("mumt cannot compare {what}")),
                _ => {
                    differing.push(at);
                    Some("it gave another result".into())
                }
            };
        }
        if differing.is_empty() {
            return Ok(());
        }
        watch.start(&traced, new)?;
        alike.iter().take(MOST_TRACED).try_for_each(|row| watch.lines_run(row).map(drop))?;
        // A call shows more than a comparison with its result does.
        differing.order_by_key(|&at| {
            (self.script(at).1.callee.is_none(), (self.testing.written)(self.script(at).0).len())
        });
        let (mut causes, known) = (Vec::<BTreeSet<Id>>::new(), found.len());
        for at in differing.into_iter().take(MOST_TRACED) {
            let lines = watch.lines_run(&row(at))?;
            let ran = BTreeSet::from_iter(lines.iter().map(|(id, _)| *id));
            if causes.iter().any(|cause| cause.is_subset(&ran) && (!cause.is_empty() || ran.is_empty())) {
                continue;
            }
            let Some([new, old]) = self.sides(&mut versions, at)? else { continue };
            let (script, Origin { line, callee, .. }) = self.script(at);
            let test = Replayed {
                file: shown(&self.test.path),
                line: *line,
                script: (self.testing.written)(script),
            };
            let lines = watch.shown(&lines, &alike);
            let difference = Difference {
                test: Some(test),
                lines,
                ..Difference::new(String::new(), Vec::new(), [new, old])
            };
            found.push(Found { callee: callee.clone(), ran: ran.iter().copied().collect(), difference });
            causes.push(ran);
            if found.len() == known + MOST_EXAMPLES {
                break;
            }
        }
        Ok(())
    }

    fn script(&self, at: usize) -> (&Script, &Origin) {
        self.tests.scripts.get_index(at).expect("a script's number is its place")
    }

    /// The scripts that are worth comparing. This also does their imports, whose output is no part of a call.
    fn ready(&self, versions: &mut BothVersions, faults: &mut [Option<String>]) -> Result<Vec<usize>, Halt> {
        let (screen, mut ready, mut fatal) = (Screen::of(self.changes), Vec::new(), 0);
        for (at, fault) in faults.iter_mut().enumerate() {
            let text = (self.testing.written)(self.script(at).0);
            if fatal == MOST_FATAL {
                break;
            }
            let mut ending = |version| {
                let outcomes = versions.call_in(version, &[&row(at)], self.cancel)?;
                fatal += usize::from(outcomes[0].is_fatal());
                Ok(Ending::of(&outcomes[0]))
            };
            match screen.ruling(&text, &mut ending)? {
                Ruling::Comparable => ready.extend(ending(Version::OldAgain).map(|_| Some(at))?),
                Ruling::Settled => *fault = None,
                Ruling::Doubtful(cause) => *fault = Some(cause),
            }
        }
        Ok(ready)
    }

    /// What the new and the old version do in fresh processes, if that still differs.
    fn sides(&self, versions: &mut BothVersions, at: usize) -> Result<Option<[Side; 2]>, Halt> {
        versions.restart();
        let mut sides = Vec::new();
        for version in [Version::New, Version::Old, Version::OldAgain] {
            let outcomes = versions.call_in(version, &[&row(at)], self.cancel)?;
            let Ending::Done(side) = Ending::of(&outcomes[0]) else { return Ok(None) };
            sides.push(side);
        }
        let differs = |own: &Comparison| matches!(own.likeness, Likeness::OtherResult | Likeness::OtherState);
        let comparison = versions.comparisons(&[&row(at)], self.cancel)?.0.pop().filter(differs);
        let mut sides = [sides.remove(0), sides.remove(0)];
        comparison.iter().filter(|own| own.likeness == Likeness::OtherState).for_each(|own| {
            super::versions::add_effects(&mut sides, own, &["n"]);
        });
        Ok(comparison.map(|_| sides))
    }
}

fn row(at: usize) -> Vec<Value> {
    vec![Value::Int(at as i64)]
}
