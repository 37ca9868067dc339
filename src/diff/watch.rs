//! Which of the changed lines a function's calls run.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::changes::{Changes, Id};
use super::concerns::Concerns;
use super::dependence::{never_given, rests_on};
use super::result::ChangedLine;
use crate::domain::Hints;
use crate::lang::{FunctionId, Value};
use crate::languages::{Language, syntax::Topic};
use crate::sorting::Sorting;
use crate::source::Tracer;
use crate::spec::Spec;
use crate::target::{Body, Halt, Lab};

/// In most languages, each file that is traced needs a process of its own.
const MOST_TRACED_FILES: usize = 3;

/// A line of a definition.
pub type Line = (Id, usize);

pub struct Watch<'a> {
    changes: &'a Changes,
    function: FunctionId,
    own: Vec<Id>,
    /// The changes that the function may lead to, the nearest first.
    pub near: Vec<Id>,
    tracers: Vec<Tracer>,
    known: HashMap<Vec<Value>, BTreeSet<Line>>,
    entered: BTreeSet<Id>,
    reached: BTreeSet<Line>,
}

impl<'a> Watch<'a> {
    /// `file` has the function's code.
    pub fn new(changes: &'a Changes, (spec, function): (&Spec, FunctionId), file: Option<&Path>) -> Self {
        let symbol = &spec.functions[function].location.symbol;
        let mut own = file.map(|file| changes.find(file, symbol)).unwrap_or_default();
        // A package may pass on, from one file, a function that is written in another.
        if own.iter().all(|&id| !changes.definition(id).is_routine) && symbol != "default" {
            let named = changes.files.iter().flat_map(|file| changes.find(&file.source.path, symbol));
            let name = symbol.rsplit('.').next().unwrap_or_default();
            own.extend(
                named.filter(|&id| changes.definition(id).is_routine && changes.definition(id).name == name),
            );
        }
        Self { near: changes.reachable(&own), own, ..Self::blank(changes, function) }
    }

    /// For a function that may run any change in its language.
    pub fn of_all(changes: &'a Changes, function: FunctionId, language: &Language) -> Self {
        let is_its = |id: &Id| changes.files[id.0].source.language.runtime == language.runtime;
        Self {
            near: changes.changed.keys().copied().filter(is_its).collect(),
            ..Self::blank(changes, function)
        }
    }

    fn blank(changes: &'a Changes, function: FunctionId) -> Self {
        Self {
            changes,
            function,
            own: Vec::new(),
            near: Vec::new(),
            tracers: Vec::new(),
            known: HashMap::new(),
            entered: BTreeSet::new(),
            reached: BTreeSet::new(),
        }
    }

    /// A file that cannot be traced has no line that is seen to run.
    pub fn start(&mut self, lab: &Lab, spec: &Spec) -> Result<(), Halt> {
        let with_lines = self.near.iter().filter(|id| !self.changes.changed[*id].lines.is_empty());
        for file in with_lines.map(|id| id.0).collect::<IndexSet<_>>().into_iter().take(MOST_TRACED_FILES) {
            let source = &self.changes.files[file].source;
            match Tracer::start(source, lab.twin(), spec, [self.function]) {
                Ok(tracer) => self.tracers.push(tracer),
                Err(Halt::CannotLoad(_)) => {}
                Err(halt) => return Err(halt),
            }
            if source.traces_itself() {
                break;
            }
        }
        Ok(())
    }

    pub fn has_lines(&self) -> bool {
        self.near.iter().any(|id| !self.changes.changed[id].lines.is_empty())
    }

    pub fn constants(&self) -> Hints {
        let mut hints = Hints::default();
        self.near.iter().for_each(|id| hints.merge(&self.changes.changed[id].constants));
        hints
    }

    pub fn words(&self) -> Vec<&'a str> {
        self.near.iter().flat_map(|id| &self.changes.changed[id].words).map(String::as_str).collect()
    }

    /// The changed lines that this call runs.
    pub fn lines_run(&mut self, row: &[Value]) -> Result<BTreeSet<Line>, Halt> {
        if let Some(known) = self.known.get(row) {
            return Ok(known.clone());
        }
        let mut run = BTreeSet::new();
        for tracer in &mut self.tracers {
            for site in tracer.trace(self.function, &[row])? {
                let site = &tracer.sites[site];
                for &id in self.near.iter().filter(|id| self.changes.files[id.0].source.path == site.path) {
                    self.entered.extend(self.changes.definition(id).lines.contains(&site.line).then_some(id));
                    run.extend(
                        self.changes.changed[&id].lines.contains(&site.line).then_some((id, site.line)),
                    );
                }
            }
        }
        self.reached.extend(&run);
        self.known.insert(row.to_vec(), run.clone());
        Ok(run)
    }

    fn is_direct(&self, id: Id) -> bool {
        let name = &self.changes.definition(id).name;
        self.own
            .iter()
            .any(|&own| own == id || (own.0 == id.0 && self.changes.definition(own).mentions.contains(name)))
    }

    /// Tracing starts after a file has loaded, so it says nothing of a routine that only runs until then.
    fn runs_only_on_load(&self, id: Id) -> bool {
        self.changes.files[id.0].setup.runs(id.1) && !self.entered.contains(&id) && !self.is_direct(id)
    }

    pub fn has_untraced_lines(&self) -> bool {
        self.near.iter().any(|&id| self.runs_only_on_load(id) && !self.changes.changed[&id].lines.is_empty())
    }

    /// The name of a changed macro that the function may use. No call shows which of its lines ran.
    pub fn changed_macro(&self) -> Option<&str> {
        let changed = self.near.iter().filter(|id| !self.changes.changed[*id].is_new);
        changed.map(|&id| self.changes.definition(id)).find(|own| own.is_macro).map(|own| own.name.as_str())
    }

    /// The changed lines that no call has run. Names make more seem reachable than is, so once some changed
    /// function has been entered, those that never were are left out.
    pub fn unreached(&self) -> Vec<Line> {
        let counted = self.near.iter().filter(|&&id| {
            (self.entered.is_empty() || self.entered.contains(&id) || self.is_direct(id))
                && !self.runs_only_on_load(id)
        });
        let lines =
            counted.flat_map(|&id| self.changes.changed[&id].lines.iter().map(move |&line| (id, line)));
        lines.filter(|line| !self.reached.contains(line)).collect()
    }

    pub fn unreached_by_file(&self) -> Vec<Body> {
        let mut lines: Vec<(usize, usize)> =
            self.unreached().into_iter().map(|(id, line)| (id.0, line)).collect();
        lines.sort_unstable();
        let body = |own: &[(usize, usize)]| Body {
            file: self.changes.files[own[0].0].source.shown_from(".".as_ref()).into(),
            lines: own.iter().map(|(_, line)| *line).collect(),
        };
        lines.chunk_by(|a, b| a.0 == b.0).map(body).collect()
    }

    /// The lines of a call that differs, first those that the fewest alike calls `run` too. With no line that ran, the
    /// changed tables and constants that the function reads, and what fills them.
    pub fn shown(&self, run: &BTreeSet<Line>, alike: &IndexSet<Vec<Value>>) -> Vec<ChangedLine> {
        let is_set_on_load =
            |id: &Id| self.changes.changed[id].lines.is_empty() || self.changes.files[id.0].setup.runs(id.1);
        let values = self.near.iter().filter(|id| run.is_empty() && is_set_on_load(id));
        let show = |(id, line): Line| {
            let (source, change) = (&self.changes.files[id.0].source, &self.changes.changed[&id]);
            let own = source.text.lines().nth(line - 1).filter(|_| !change.neighbours.contains(&line));
            let was = change.old_texts.get(&line).map(String::as_str);
            let (line, own) =
                change.inner_texts.get(&line).map_or((line, own), |(at, text)| (*at, Some(text)));
            let [text, was] =
                [own, was].map(|text| text.map(|text| String::from_iter(text.trim().chars().take(200))));
            ChangedLine { file: source.shown_from(".".as_ref()), line, text: text.unwrap_or_default(), was }
        };
        let mut lines = Vec::from_iter(run.iter().copied());
        lines.order_by_key(|line| {
            self.known.iter().filter(|(row, own)| own.contains(line) && alike.contains(*row)).count()
        });
        let lines =
            lines.into_iter().chain(values.map(|&id| (id, self.changes.changed[&id].first_line))).map(show);
        // Several definitions may stand on one line.
        let mut places = BTreeSet::new();
        lines.filter(|line| places.insert((line.file.clone(), line.line))).collect()
    }

    /// The one of the parameters that were `left_out`, or of the inputs that are never drawn, on which a change rests.
    pub fn unvaried(&self, left_out: &[String]) -> Option<String> {
        self.own.iter().find_map(|&own| {
            let mut names = left_out.iter().cloned().chain(never_given(self.changes, own));
            names.find(|name| rests_on(self.changes, own, &self.near, name))
        })
    }

    pub fn asks_for_function(&self) -> bool {
        self.entered.iter().any(|id| self.changes.changed[id].concerns.has(Topic::Functions))
    }

    pub fn concerns(&self) -> Concerns {
        let own = self.near.iter().filter(|id| self.entered.contains(id) || self.own.contains(id));
        let mut all = Concerns::default();
        own.for_each(|id| all.add(&self.changes.changed[id].concerns));
        all
    }

    pub fn is_caller(&self) -> bool {
        !self.own.iter().any(|id| self.changes.changed.contains_key(id))
    }

    pub fn excerpts(&self) -> Vec<(PathBuf, String)> {
        let unreached = self.unreached();
        let excerpt = |&id: &Id| {
            let (source, lines) = (&self.changes.files[id.0].source, &self.changes.definition(id).lines);
            let own = (1..).zip(source.text.lines()).filter(|(number, _)| lines.contains(number));
            let marked = own.map(|(number, line)| {
                format!("{}{line}", if unreached.contains(&(id, number)) { ">> " } else { "   " })
            });
            (source.path.clone(), Vec::from_iter(marked).join("\n"))
        };
        IndexSet::<&Id>::from_iter(self.own.iter().chain(&self.near)).into_iter().map(excerpt).collect()
    }

    pub fn has_pattern(&self) -> bool {
        let is_used = |id: &&Id| {
            self.changes.changed[*id].lines.is_empty() || self.entered.contains(*id) || self.own.contains(*id)
        };
        self.near.iter().filter(is_used).any(|id| self.changes.changed[id].has_pattern)
    }

    /// The changes that the calls have tried. For a difference it is enough that a call entered one.
    pub fn vouched(&self, differs: bool) -> Vec<Id> {
        let has_run =
            |id: &Id| self.changes.changed[id].lines.iter().all(|&line| self.reached.contains(&(*id, line)));
        let is_behind =
            |id: &Id| self.entered.contains(id) || self.own.contains(id) || self.runs_only_on_load(*id);
        self.near.iter().copied().filter(|id| has_run(id) || (differs && is_behind(id))).collect()
    }

    /// Whether the changes are all in other routines, and none of the traced calls entered any.
    pub fn has_passed_by(&self) -> bool {
        let is_elsewhere = |id: &Id| {
            !self.own.contains(id)
                && !self.changes.changed[id].lines.is_empty()
                && !self.runs_only_on_load(*id)
        };
        let mut near = self.near.iter().filter(|id| !self.changes.only_holds_changes(**id));
        !self.tracers.is_empty() && self.entered.is_empty() && near.all(is_elsewhere)
    }

    /// Of the old and the new code of all changes that the function may lead to.
    pub fn digest(&self) -> Option<u64> {
        self.changes.digest_of(&self.near)
    }
}
