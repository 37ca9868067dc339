//! Which definitions differ between two copies of some files, and which others lead to them. No code runs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::setup::Setup;
use crate::domain::Hints;
use crate::source::{Definition, Source};

/// Past this many bytes, the files that have not changed are not searched for callers.
const MOST_TEXT: u64 = 16 << 20;

/// A definition, by the place of its file and its own place there.
pub type Id = (usize, usize);

pub struct File {
    pub source: Source,
    pub definitions: Vec<Definition>,
    pub setup: Setup,
    names: BTreeSet<String>,
}

#[derive(Default)]
pub struct Change {
    /// The first lines of the statements that changed, or that stand where one was removed.
    pub lines: BTreeSet<usize>,
    pub first_line: usize,
    /// The constants on the changed lines of both versions, with those that it is passed on load; and those in
    /// all of the definition.
    pub constants: Hints,
    pub surroundings: Hints,
}

#[derive(Default)]
pub struct Changes {
    pub files: Vec<File>,
    pub changed: IndexMap<Id, Change>,
    /// The files that had a function which is gone, or that are gone themselves.
    pub shrunk: Vec<PathBuf>,
    /// Those that differ and cannot be read, each with the reason.
    pub unread: Vec<(PathBuf, String)>,
    /// By name, the definitions that a mention of it may stand for.
    named: HashMap<String, Vec<Id>>,
}

impl Changes {
    /// Each pair is a source file, and its old copy. Either may be missing.
    pub fn between(pairs: &[(PathBuf, PathBuf)]) -> Self {
        let mut changes = Self::default();
        let size: u64 = pairs.iter().filter_map(|(new, _)| new.metadata().ok()).map(|file| file.len()).sum();
        let differs = |(new, old): &(PathBuf, PathBuf)| std::fs::read(new).ok() != std::fs::read(old).ok();
        let differing: Vec<bool> = pairs.iter().map(differs).collect();
        for ((new, old), &differs) in pairs.iter().zip(&differing).filter(|_| differing.contains(&true)) {
            match (differs || size <= MOST_TEXT).then(|| Source::read(new)) {
                Some(Ok(source)) => changes.add(source, differs.then_some(old)),
                Some(Err(_)) if differs && !new.exists() => changes.shrunk.push(new.clone()),
                Some(Err(cause)) if differs => changes.unread.push((new.clone(), cause)),
                _ => {}
            }
        }
        changes
    }

    fn add(&mut self, source: Source, old: Option<&PathBuf>) {
        let (place, definitions) = (self.files.len(), source.outline());
        for (at, definition) in definitions.iter().enumerate() {
            // To mention a class may be to call its constructor, or its operators.
            let is_implicit = definition.is_implicit || definition.is_constructor || !definition.is_routine;
            for name in [&definition.name].into_iter().chain(definition.class.iter().filter(|_| is_implicit))
            {
                self.named.entry(name.clone()).or_default().push((place, at));
            }
        }
        if let Some(old) = old {
            let old = Source::read(old).ok();
            let earlier = old.as_ref().map(Source::outline).unwrap_or_default();
            let namesakes = |own: &Definition, all: &'_ [Definition]| -> Vec<usize> {
                (0..all.len()).filter(|&at| all[at].is_namesake(own)).collect()
            };
            let old_text = old.as_ref().map_or("", |old| &old.text);
            for (at, own) in definitions.iter().enumerate() {
                let theirs = namesakes(own, &earlier);
                if theirs.iter().all(|&other| earlier[other].fingerprint != own.fingerprint) {
                    let turn =
                        namesakes(own, &definitions).iter().position(|&other| other == at).unwrap_or(0);
                    let was = theirs.get(turn).or(theirs.last()).map(|&other| &earlier[other]);
                    let mut change = change((&source.text, own), (old_text, was));
                    for caller in definitions
                        .iter()
                        .filter(|other| own.is_routine && other.run_on_load.contains(&own.name))
                    {
                        change.constants.read_source(&lines(&source.text, caller).join("\n"));
                    }
                    self.changed.insert((place, at), change);
                }
            }
            let is_gone =
                |routine: &Definition| routine.is_routine && namesakes(routine, &definitions).is_empty();
            self.shrunk.extend(earlier.iter().any(is_gone).then(|| source.path.clone()));
        }
        let names = definitions
            .iter()
            .filter(|definition| definition.is_routine && definition.class.is_none())
            .map(|definition| definition.name.clone());
        self.files.push(File { names: names.collect(), setup: Setup::of(&definitions), source, definitions });
    }

    pub fn definition(&self, (file, at): Id) -> &Definition {
        &self.files[file].definitions[at]
    }

    /// What may run, or be read, when this definition does.
    fn uses(&self, id: Id) -> impl Iterator<Item = Id> {
        let (own, file) = (self.definition(id), &self.files[id.0]);
        // Across files, only names tell what is meant, so the file must name a member's class too.
        let is_visible = move |other: &Id| match (other.0 == id.0, self.definition(*other)) {
            (true, _) => true,
            (_, Definition { class: Some(class), .. }) => file.source.text.contains(class.as_str()),
            (_, Definition { name, mentions, .. }) => !file.names.contains(name) && !mentions.is_empty(),
        };
        let mentioned =
            own.mentions.iter().flat_map(|name| self.named.get(name)).flatten().copied().filter(is_visible);
        // A method works on what its constructor made. A statement with no name may set anything up.
        let is_setup = move |other: &Definition| {
            (other.class.is_some() && other.class == own.class && other.is_constructor)
                || (other.name.is_empty() && own.is_routine && !other.mentions.is_disjoint(&own.mentions))
        };
        let is_variable = !own.is_routine && own.class.is_none() && !own.mentions.is_empty();
        let setups = (0..file.definitions.len()).filter(move |&at| is_setup(&file.definitions[at]));
        let fillers = file.setup.fillers(&own.name).filter(move |_| is_variable);
        mentioned.chain(setups.chain(fillers).map(move |at| (id.0, at)))
    }

    /// The definitions that lead to a change, with the number of steps to it, the nearest first.
    pub fn affected(&self) -> IndexMap<Id, usize> {
        let mut users = HashMap::<Id, BTreeSet<Id>>::new();
        for (place, file) in self.files.iter().enumerate() {
            for id in (0..file.definitions.len()).map(|at| (place, at)) {
                self.uses(id).for_each(|used| users.entry(used).or_default().extend([id]));
            }
        }
        let (mut all, mut done) = (IndexMap::from_iter(self.changed.keys().map(|&id| (id, 0))), 0);
        while let Some((id, &steps)) = all.get_index(done) {
            for &user in users.get(id).into_iter().flatten() {
                all.entry(user).or_insert(steps + 1);
            }
            done += 1;
        }
        all
    }

    /// The definitions of `Class.member`, `Class` or `function` in a file.
    pub fn find(&self, path: &Path, symbol: &str) -> Vec<Id> {
        let real = path.canonicalize().unwrap_or_default();
        let Some(place) = self.files.iter().position(|file| file.source.path == real) else {
            return Vec::new();
        };
        let (mut parts, all) = (symbol.rsplit('.'), &self.files[place].definitions);
        let (name, owner) = (parts.next().unwrap_or_default(), parts.next());
        let matching = |test: &dyn Fn(&Definition) -> bool| -> Vec<Id> {
            (0..all.len()).filter(|&at| test(&all[at])).map(|at| (place, at)).collect()
        };
        let is_constructor = |definition: &Definition| {
            definition.class.as_deref() == Some(name) && (definition.is_constructor || !definition.is_routine)
        };
        let choices = [
            matching(&|definition| {
                (definition.name == name && definition.class.as_deref() == owner)
                    || is_constructor(definition)
            }),
            matching(&|definition| definition.name == name),
            // JavaScript exports a value under another name, or wraps all of a file in one function.
            matching(&|definition| {
                definition.class.is_none()
                    && (name == "default" || ["default", "exports"].contains(&definition.name.as_str()))
            }),
        ];
        choices.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The changed definitions that these lead to, the nearest first.
    pub fn reachable(&self, start: &[Id]) -> Vec<Id> {
        let (mut all, mut done) = (IndexSet::<Id>::from_iter(start.iter().copied()), 0);
        while let Some(&id) = all.get_index(done) {
            all.extend(self.uses(id).collect::<BTreeSet<_>>());
            done += 1;
        }
        all.into_iter().filter(|id| self.changed.contains_key(id)).collect()
    }
}

fn lines<'t>(text: &'t str, of: &Definition) -> Vec<&'t str> {
    text.lines().take(*of.lines.end()).skip(of.lines.start() - 1).map(str::trim_end).collect()
}

fn change((text, own): (&str, &Definition), (old_text, was): (&str, Option<&Definition>)) -> Change {
    let (new, old) = (lines(text, own), was.map(|was| lines(old_text, was)).unwrap_or_default());
    let mut change = Change::default();
    change.surroundings.read_source(&[new.join("\n"), old.join("\n")].join("\n"));
    for edit in
        capture_diff_slices(Algorithm::Myers, &old, &new).iter().filter(|edit| edit.tag() != DiffTag::Equal)
    {
        change.constants.read_source(&[&new[edit.new_range()], &old[edit.old_range()]].concat().join("\n"));
        let first = own.lines.start() + edit.new_range().start;
        change.first_line =
            if change.first_line == 0 { first.min(*own.lines.end()) } else { change.first_line };
        let holding = |line: usize| {
            own.statements
                .iter()
                .rfind(|statement| statement.contains(&line))
                .map(|statement| *statement.start())
        };
        let mut starts: Vec<usize> = (first..first + edit.new_range().len()).filter_map(holding).collect();
        if starts.is_empty() && edit.tag() != DiffTag::Insert {
            let next =
                own.statements.iter().find(|statement| *statement.start() >= first).or(own.statements.last());
            starts.extend(next.map(|statement| *statement.start()));
        }
        change.lines.extend(starts);
    }
    change.first_line = change.first_line.max(*own.lines.start());
    change
}
