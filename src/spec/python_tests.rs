//! A Python test file as a spec. The `mumt` package describes the file's relations; this reads its description.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use toml_edit::{Array, DocumentMut};

use super::{Relation, Spec, SpecError, confine_by_default, read_source};
use crate::domain::{Guesser, Type, Usual};
use crate::lang::Value;

#[derive(Deserialize)]
pub struct TestFile {
    /// TOML, with a function and a relation for each test.
    spec: String,
    /// The parameters of each function, which the TOML lacks, with their types.
    params: HashMap<String, IndexMap<String, Type>>,
    relations: HashMap<String, Shown>,
    /// The command that stands for Python when a worker starts.
    interpreter: Vec<String>,
    #[serde(default)]
    import_roots: Vec<PathBuf>,
    #[serde(default)]
    subjects: Vec<PathBuf>,
    /// As at the top of a spec.
    confine: Option<bool>,
    /// Which tests are left out, and why.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// What a report says of a test, in place of the expression that runs it.
#[derive(Deserialize)]
struct Shown {
    line: usize,
    holds: String,
}

impl TestFile {
    fn spec_with_params(&self) -> Result<String, String> {
        let mut spec: DocumentMut = self.spec.parse().map_err(|error| format!("{error}"))?;
        for (function, params) in &self.params {
            let declaration = |(name, kind): (&String, &Type)| {
                let domain = Guesser::new(&|_| None).with(Usual::IN_TESTS).domain(name, kind, &Value::None);
                domain
                    .map(|domain| format!("{name}: {domain}"))
                    .map_err(|_| format!("mumt has no domain for `{name}`"))
            };
            spec["functions"][function]["params"] =
                params.iter().map(declaration).collect::<Result<Array, _>>()?.into();
            let constraints =
                params.iter().filter_map(|(name, kind)| Some(kind.constraint(name)?.to_string()));
            spec["functions"][function]["requires"] = Array::from_iter(constraints).into();
        }
        Ok(spec.to_string())
    }

    pub fn into_spec(self, path: &Path) -> Result<Spec, SpecError> {
        let refuse = |cause| SpecError::of_file(path, cause);
        let mut spec = Spec::parse(path, self.spec_with_params().map_err(refuse)?).map_err(|mut error| {
            // A test's domains are declared twice.
            let mut seen = HashSet::new();
            error.diagnostics.retain(|diagnostic| seen.insert(diagnostic.message.clone()));
            SpecError { path: format!("{}, as a spec", path.display()).into(), ..error }
        })?;
        spec.source = read_source(path).unwrap_or_default();
        spec.line_ends = spec.source.match_indices('\n').map(|(at, _)| at).collect();
        confine_by_default(&mut spec.functions, self.confine);
        for function in &mut spec.functions {
            function.location.options.clone_from(&self.interpreter);
            // Its place was in the TOML, which no report shows.
            function.location.text = function.location.text.content.clone().into();
        }
        for Relation { text, has_recipes, .. } in &mut spec.relations {
            // Only the test reads its objects, so their recipes go to it as they are: one call for a group.
            *has_recipes = false;
            let Some(shown) = self.relations.get(&text.name) else { continue };
            let previous_end = shown.line.checked_sub(2).and_then(|line| spec.line_ends.get(line));
            let start = previous_end.map_or(0, |end| end + 1);
            (text.place, text.holds) = (Some(start..start), shown.holds.clone().into());
        }
        Ok(Spec { import_roots: self.import_roots, tested_files: Some(self.subjects), ..spec })
    }
}
