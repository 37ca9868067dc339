//! The spec: what to call, on which inputs, and which relations must hold. Loading runs nothing.

mod catalog;
mod command;
mod corpus;
mod diagnostic;
mod domains;
mod edit;
mod elsewhere;
mod files;
mod function;
mod grid;
mod laws;
mod location;
mod makers;
mod operators;
mod param;
mod python_tests;
mod read_function;
mod read_location;
mod reader;
mod relation;
mod runtime;
mod schema;
mod seeds;
#[cfg(feature = "cli")]
mod service;
mod text;
mod tree;

use std::path::{Path, PathBuf};

pub use catalog::{Catalog, Entry};
pub use command::{CommandLine, Piece, Reading, Stdin, Template as CommandTemplate};
pub use diagnostic::{Diagnostic, SpecError};
pub use edit::*;
pub use elsewhere::Elsewhere;
pub use files::{lock_for_writing, write_atomically};
pub use function::{Function, Reset, Seed};
pub use laws::{Bearer, Law, Partner, Sort, Strength};
pub use location::{Features, Location, NO_DEFAULT_FEATURES};
pub use makers::with_makers;
pub use operators::{Form, Operator, OperatorClass, OwnRule, Subject};
pub use param::Param;
pub use python_tests::TestFile;
pub use reader::{plain_toml, variant};
pub use relation::{Relation, RelationText, Variable};
pub use runtime::Runtime;
pub use schema::schema;
pub use text::Text;
pub use tree::{Declaration, RelationTree};

use crate::domain::Hints;
use crate::lang::Value;
use crate::lang::resolve::{Signature, Signatures};
use reader::Reader;

pub const SUFFIX: &str = ".mumt.toml";
const ROOT_KEYS: &[&str] = &[
    "functions",
    "domains",
    "vars",
    "relations",
    "operators",
    "rules",
    "laws",
    "catalogs",
    "equivalent",
    "service",
    "confine",
];
const LARGEST_SPEC: u64 = 10 << 20;

#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// As the user named it.
    pub path: PathBuf,
    pub source: String,
    /// Where each line of `source` ends.
    pub line_ends: Vec<usize>,
    pub functions: Vec<Function>,
    pub relations: Vec<Relation>,
    pub operators: Vec<Operator>,
    pub rules: Vec<OwnRule>,
    pub laws: Vec<Law>,
    /// Mutants that the user says change nothing: an id, and the reason.
    pub equivalent: Vec<(String, String)>,
    /// Folders in which modules are looked for before the usual ones.
    pub import_roots: Vec<PathBuf>,
    /// A tree, and the copy from which its modules are imported instead.
    pub mirror: Option<[PathBuf; 2]>,
    /// The time zone of its workers, if it is not the machine's.
    pub zone: Option<&'static str>,
    /// Present if its functions are Python tests: the files of the code that they test.
    pub tested_files: Option<Vec<PathBuf>>,
}

impl Spec {
    /// Its own laws, and then the built-in ones.
    pub fn all_laws(&self) -> impl Iterator<Item = &Law> {
        self.laws.iter().chain(Law::built_in())
    }

    pub fn law(&self, place: usize) -> &Law {
        self.laws.get(place).unwrap_or_else(|| &Law::built_in()[place - self.laws.len()])
    }

    pub fn load(path: &Path) -> Result<Self, SpecError> {
        Self::parse(path, read_text(path)?)
    }

    /// Reads `source` as if it were the file `path`, and reports all of its mistakes at once.
    pub fn parse(path: &Path, source: String) -> Result<Self, SpecError> {
        Self::parse_with(path, source, Vec::new())
    }

    /// As [`Self::parse`], where the functions named in `bound` are the library's closures.
    pub fn parse_with(path: &Path, source: String, bound: Vec<String>) -> Result<Self, SpecError> {
        let line_ends = source.match_indices('\n').map(|(at, _)| at).collect();
        let mut spec = Self { path: path.into(), source, line_ends, ..Self::default() };
        let mut reader = Reader::new(&spec.source);
        (reader.folder, reader.bound) = (spec.folder().into(), bound);
        if let Some(document) = reader.document() {
            let root = reader.table(document.as_item(), "the spec", ROOT_KEYS);
            let seed_sources;
            (spec.functions, seed_sources) = read_function::read_all(&mut reader, &root);
            let confine = reader.typed(&root, "confine", "true or false", toml_edit::Item::as_bool);
            confine_by_default(&mut spec.functions, confine);
            spec.operators = operators::read_operators(&mut reader, &root);
            spec.rules = operators::read_rules(&mut reader, &root);
            spec.laws = laws::read_all(&mut reader, &root);
            for entry in reader.entries(&root, "equivalent") {
                match entry.item.as_str().filter(|reason| !reason.trim().is_empty()) {
                    Some(reason) => spec.equivalent.push((entry.name.into(), reason.into())),
                    None => reader
                        .report(entry.place, "expected the reason why this mutant is equivalent, as text"),
                }
            }
            let (own, files) = (relation::read_all(&mut reader, &root), reader.texts(&root, "catalogs"));
            if files.is_some() || spec.functions.iter().any(|function| !function.like.is_empty()) {
                let catalog =
                    Catalog::load(files.iter().flatten().map(|file| spec.folder().join(&file.content)))?;
                spec.relations = catalog.apply(&mut reader, &mut spec.functions);
                // The user's own relation of the same name replaces the catalog's.
                spec.relations.retain(|known| own.iter().all(|text| text.name != known.name()));
            }
            if let Some(function) = spec.functions.first() {
                let params = spec.functions.iter().filter_map(Function::param_names).flatten();
                function.domains.check_variables(&mut reader, params);
            }
            makers::complete(&mut reader, &spec.functions);
            let mut texts = Vec::new();
            if reader.diagnostics.is_empty() {
                for (function, source) in spec.functions.iter_mut().zip(seed_sources) {
                    texts.extend(source.and_then(|source| seeds::load(&mut reader, &source, function)));
                }
            }
            let signatures = signatures(&spec.functions);
            for text in texts.into_iter().chain(own) {
                match Relation::compile_among(text, &spec.functions, &signatures) {
                    Ok(relation) => spec.relations.push(relation),
                    Err(diagnostics) => reader.diagnostics.extend(diagnostics),
                }
            }
        }
        // A variable of `[vars]` is compiled for each relation that uses it.
        let mut seen = std::collections::HashSet::new();
        reader
            .diagnostics
            .retain(|own| own.place.is_none() || seen.insert((own.place.clone(), own.message.clone())));
        match reader.diagnostics {
            diagnostics if diagnostics.is_empty() => Ok(spec),
            diagnostics => Err(spec.error(diagnostics)),
        }
    }

    /// The same spec, for another copy of the code.
    pub fn moved(&self, elsewhere: &Elsewhere) -> Self {
        let path = elsewhere.folder_for(self.folder()).join(self.path.file_name().unwrap_or_default());
        let mut moved =
            Self { path, import_roots: elsewhere.import_roots(), mirror: elsewhere.mirror(), ..self.clone() };
        moved.functions.iter_mut().for_each(|function| elsewhere.relocate(function, self.folder()));
        moved
    }

    pub fn error(&self, diagnostics: Vec<Diagnostic>) -> SpecError {
        SpecError::new(&self.path, self.source.clone(), diagnostics)
    }

    /// The folder that the spec's paths start from.
    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// `triangle` for `examples/triangle.mumt.toml`.
    pub fn name(&self) -> String {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        file.strip_suffix(SUFFIX).unwrap_or(&file).to_string()
    }

    /// Every string value in the file.
    pub fn strings(&self) -> Vec<String> {
        let document = Reader::new(&self.source).document();
        let data = Vec::from_iter(document.map(|document| reader::data(document.as_item())));
        Value::leaves(&data).into_iter().filter_map(Value::as_text).map(String::from).collect()
    }

    pub fn line_of_relation(&self, relation: &RelationText) -> usize {
        let line_at = |offset: usize| 1 + self.line_ends.partition_point(|&end| end < offset);
        relation.place.as_ref().map_or(0, |place| line_at(place.start))
    }

    /// The constants that `relation` and its functions name in the spec.
    pub fn hints(&self, relation: &Relation) -> Hints {
        let mut hints = Hints::default();
        let functions = relation.functions.iter().map(|&function| &self.functions[function]);
        for text in relation.text.expressions().chain(functions.clone().flat_map(Function::expressions)) {
            hints.read_source(&text.content);
        }
        if let Some(function) = self.functions.first() {
            function.domains.texts.iter().for_each(|text| hints.read_source(text));
        }
        let seeds = functions.flat_map(|function| function.seeds.rows.iter());
        seeds.flat_map(|seed| &seed.args).take(300).for_each(|value| hints.add(value));
        hints
    }
}

/// A file's text without its byte-order mark.
pub fn read_text(path: &Path) -> Result<String, SpecError> {
    let refuse = |cause: String| SpecError::of_file(path, format!("cannot read {}: {cause}", path.display()));
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_SPEC) {
        return Err(refuse(format!("it is larger than the limit of {} MB", LARGEST_SPEC >> 20)));
    }
    let text = std::fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => refuse("TOML must be saved as UTF-8, and this file is not".into()),
        _ => refuse(error.to_string()),
    })?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(&text).to_string())
}

/// The text of a source file that a report shows, if it can be read.
pub fn read_source(path: &Path) -> Option<String> {
    read_text(path).ok()
}

/// Gives `confine` to each function that does not say, and to its reset.
fn confine_by_default(functions: &mut [Function], confine: Option<bool>) {
    for Function { location, reset, .. } in functions {
        location.confine = location.confine.or(confine);
        if let Some(Reset::Call(reset)) = reset {
            reset.confine = reset.confine.or(confine);
        }
    }
}

fn signatures(functions: &[Function]) -> Signatures {
    let signature = |function: &Function| Signature {
        params: function.param_names(),
        omissible: function.omissible(),
        has_objects: function.has_objects(),
    };
    functions.iter().map(|function| (function.name.clone(), signature(function))).collect()
}
