//! Which definitions differ between two copies of some files, and which others lead to them. No code runs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};

use super::edits::{Change, digest, lines};
use super::files::differs;
use super::setup::Setup;
use crate::source::{Definition, Source};

/// Past this many bytes, the files that have not changed are not searched for callers.
const MOST_TEXT: u64 = 16 << 20;

/// A definition, by the place of its file and its own place there.
pub type Id = (usize, usize);

pub struct File {
    pub source: Source,
    pub definitions: Vec<Definition>,
    pub setup: Setup,
    /// The old version has no such file.
    pub is_new: bool,
    names: BTreeSet<String>,
}

#[derive(Default)]
pub struct Changes {
    pub files: Vec<File>,
    pub changed: IndexMap<Id, Change>,
    /// The files that had a function which is gone, or that are gone themselves.
    pub shrunk: Vec<PathBuf>,
    /// The public constants that are gone, each with a digest of its old code.
    pub lost_constants: Vec<(String, u64)>,
    /// Those that cannot be read, or that have lost something which no call shows; each with the reason.
    pub unread: Vec<(PathBuf, String)>,
    /// By a changed file of data, the definitions that name it.
    pub readers: HashMap<PathBuf, Vec<Id>>,
    /// By name, the definitions that a mention of it may stand for.
    named: HashMap<String, Vec<Id>>,
}

impl Changes {
    /// Each pair is a source file, and its old copy. Either may be missing.
    pub fn between(pairs: &[(PathBuf, PathBuf)]) -> Self {
        Self::with_data(pairs, &[])
    }

    /// `data` are the changed files that are no source.
    pub fn with_data(pairs: &[(PathBuf, PathBuf)], data: &[&(PathBuf, PathBuf)]) -> Self {
        let mut changes = Self::default();
        let size: u64 = pairs.iter().filter_map(|(new, _)| new.metadata().ok()).map(|file| file.len()).sum();
        let differing: Vec<bool> = pairs.iter().map(differs).collect();
        for ((new, old), &differs) in
            pairs.iter().zip(&differing).filter(|_| differing.contains(&true) || !data.is_empty())
        {
            match (differs || size <= MOST_TEXT).then(|| Source::read(new)) {
                Some(Ok(source)) => changes.add(source, differs.then_some(old)),
                Some(Err(_)) if differs && !new.exists() => changes.shrunk.push(new.clone()),
                Some(Err(cause)) if differs => changes.unread.push((new.clone(), cause)),
                _ => {}
            }
        }
        data.iter().for_each(|pair| changes.add_data(pair));
        changes
    }

    /// Whether some code puts together names of files with this one's extension.
    pub fn may_read(&self, file: &Path) -> bool {
        let Some(extension) = file.extension().map(|own| own.to_string_lossy()) else { return false };
        let is_suffix = |text: &str| {
            let suffix = format!(".{extension}");
            text.match_indices(&suffix).any(|(at, _)| {
                text[..at].ends_with(['}', '"', '\'', '*'])
                    && text[at + suffix.len()..].starts_with(['"', '\'', '`'])
            })
        };
        self.files.iter().any(|own| is_suffix(&own.source.text))
    }

    fn add(&mut self, source: Source, old: Option<&PathBuf>) {
        let (place, definitions) = (self.files.len(), definitions_in(&source));
        let is_new = old.is_some_and(|old| !old.exists());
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
            let earlier = old.as_ref().map(definitions_in).unwrap_or_default();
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
                    let mut change = Change::between((&source, own), (old_text, was));
                    for caller in definitions
                        .iter()
                        .filter(|other| own.is_routine && other.run_on_load.contains(&own.name))
                    {
                        change.constants.read_source(&lines(&source.text, caller).join("\n"));
                    }
                    self.changed.insert((place, at), change);
                }
            }
            self.lost_constants
                .extend(old.iter().flat_map(|old| lost_constants(old, [&definitions, &earlier])));
            let of_files = digest([old_text, &source.text].map(str::as_bytes));
            self.add_removals((place, &source.path), [&definitions, &earlier], of_files);
        }
        let names = definitions
            .iter()
            .filter(|definition| definition.is_routine && definition.class.is_none())
            .map(|definition| definition.name.clone());
        self.files.push(File {
            names: names.collect(),
            setup: Setup::of(&definitions),
            is_new,
            source,
            definitions,
        });
    }

    /// What is gone, or stands in another order, changes the definitions that rested on it.
    fn add_removals(
        &mut self,
        (place, path): (usize, &Path),
        [now, earlier]: [&[Definition]; 2],
        digest: u64,
    ) {
        let gone = Vec::from_iter(earlier.iter().filter(|old| now.iter().all(|new| !new.is_namesake(old))));
        for (at, own) in now.iter().enumerate() {
            let has_lost_member = || {
                // Where a class has bases, one of theirs may take the member's place.
                let is_felt = |old: &Definition| {
                    old.is_implicit || old.is_constructor || !old.is_routine || own.mentions.len() > 1
                };
                gone.iter().any(|old| old.class.as_ref() == Some(&own.name) && is_felt(old))
            };
            let is_reshaped = own.is_class_head
                && (has_lost_member()
                    || shared_fields(&own.name, now, earlier) != shared_fields(&own.name, earlier, now));
            if is_reshaped || gone.iter().any(|old| old.class.is_none() && own.mentions.contains(&old.name)) {
                self.changed.entry((place, at)).or_insert_with(|| Change::of_surroundings(own, digest));
            }
        }
        // An import that is gone may have passed a function on, and `__all__` says which are public.
        let is_listing = |(at, own): (usize, &Definition)| {
            own.is_implicit
                && own.class.is_none()
                && self.changed.get(&(place, at)).is_some_and(|change| !change.old_texts.is_empty())
        };
        self.shrunk.extend(now.iter().enumerate().any(is_listing).then(|| path.into()));
        self.shrunk
            .extend(gone.iter().any(|old| old.is_routine || old.mentions.is_empty()).then(|| path.into()));
        let unnamed = |all: &[Definition]| {
            all.iter().filter(|own| own.name.is_empty() && !own.mentions.is_empty()).count()
        };
        if unnamed(now) < unnamed(earlier) {
            self.unread.push((path.into(), "a statement that ran as the file loaded is gone".into()));
        }
    }

    /// Takes the definitions that name a changed file of data for changed themselves.
    fn add_data(&mut self, (new, old): &(PathBuf, PathBuf)) {
        let name = regex::escape(&new.file_name().unwrap_or_default().to_string_lossy());
        // Node finds a JSON file without its extension.
        let bare = name.strip_suffix(r"\.json").map(|stem| format!(r#"|/{stem}["']"#)).unwrap_or_default();
        let Ok(mention) = regex::Regex::new(&format!(r#"["'`/]{name}["'`]{bare}"#)) else { return };
        let contents = [old, new].map(|path| std::fs::read(path).unwrap_or_default());
        let digest = digest(contents.each_ref().map(Vec::as_slice));
        for (place, file) in
            self.files.iter().enumerate().filter(|(_, file)| mention.is_match(&file.source.text))
        {
            for (at, own) in file.definitions.iter().enumerate() {
                if lines(&file.source.text, own).iter().any(|line| mention.is_match(line)) {
                    self.changed
                        .entry((place, at))
                        .or_insert_with(|| Change::of_surroundings(own, 0))
                        .digest ^= digest;
                    self.readers.entry(new.clone()).or_default().push((place, at));
                }
            }
        }
    }

    /// Whether it is a statement, such as `var f = function () {}`, whose edits are all in routines that answer for themselves.
    pub fn only_holds_changes(&self, id: Id) -> bool {
        let others = self.changed.keys().filter(|other| other.0 == id.0).map(|&other| self.definition(other));
        let is_in_routine =
            |line: &usize| others.clone().any(|routine| routine.is_routine && routine.lines.contains(line));
        let written = &self.changed[&id].written;
        !self.definition(id).is_routine && !written.is_empty() && written.iter().all(is_in_routine)
    }

    /// Of the old and the new code of these changes.
    pub fn digest_of(&self, changed: &[Id]) -> Option<u64> {
        changed.iter().map(|id| self.changed[id].digest).reduce(u64::wrapping_add)
    }

    /// That of a member's class.
    pub fn head_of(&self, id: Id) -> Option<Id> {
        let class = self.definition(id).class.as_ref()?;
        let is_its = |other: &Definition| other.is_class_head && other.name == *class;
        Some((id.0, self.files[id.0].definitions.iter().position(is_its)?))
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
        let is_idle =
            move |at: usize| file.definitions[at].is_export_list && !self.changed.contains_key(&(id.0, at));
        let setups =
            (0..file.definitions.len()).filter(move |&at| is_setup(&file.definitions[at]) && !is_idle(at));
        let fillers = file.setup.fillers(&own.name).filter(move |_| is_variable);
        mentioned.chain(self.head_of(id)).chain(setups.chain(fillers).map(move |at| (id.0, at)))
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
            // The compiler may derive a method from the definition of its type.
            matching(&|definition| {
                let is_its_type =
                    Some(&*definition.name) == owner && !definition.is_routine && !definition.is_class_head;
                definition.name == name || is_its_type
            }),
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

fn definitions_in(source: &Source) -> Vec<Definition> {
    source.outline().into_iter().chain(source.class_heads()).collect()
}

/// Only a value that is written out counts. One that is computed, such as a logger, is seldom meant for others.
fn lost_constants(old: &Source, [now, earlier]: [&[Definition]; 2]) -> Vec<(String, u64)> {
    let is_private_file = old.path.file_stem().is_some_and(|stem| {
        stem.as_encoded_bytes().starts_with(b"_") && !stem.as_encoded_bytes().ends_with(b"__")
    });
    let lost = |own: &Definition| {
        let text = lines(&old.text, own).join("\n");
        let value = text.split_once('=')?.1;
        let is_lost = !own.is_routine
            && own.class.is_none()
            && !own.name.is_empty()
            && own.mentions.contains(&own.name)
            && !value.contains('(')
            && now.iter().all(|new| !new.is_namesake(own));
        (is_lost && (old.syntax().is_public)(&own.name, &text, &old.text))
            .then(|| (own.name.clone(), digest([text.as_bytes()])))
    };
    earlier.iter().filter(|_| !is_private_file).filter_map(lost).collect()
}

/// A class's fields that the `other` version has too, in their order, which a dataclass or an enum goes by.
fn shared_fields<'d>(class: &str, own: &'d [Definition], other: &[Definition]) -> Vec<&'d str> {
    let is_shared = |field: &&Definition| {
        !field.is_routine
            && field.class.as_deref() == Some(class)
            && other.iter().any(|twin| twin.is_namesake(field))
    };
    own.iter().filter(is_shared).map(|field| field.name.as_str()).collect()
}
