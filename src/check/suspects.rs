//! The suspects of the last discovery: `.mumt/suspects/SPEC.json` beside the spec.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::store::{VERSION, read_all, read_versioned, stored_path, write_json};
use crate::lang::Value;
use crate::lang::compare::Tolerance;
use crate::spec::{Relation, RelationText, Spec, Text, read_source};

#[derive(Default, Serialize, Deserialize)]
pub struct Suspects {
    version: u32,
    /// The name of the spec's file.
    pub spec: String,
    /// The spec's text, if it has no file, or declares more than its file does.
    pub draft: Option<String>,
    pub suspects: Vec<Suspect>,
}

#[derive(Serialize, Deserialize)]
pub struct Suspect {
    pub name: String,
    pub function: String,
    pub holds: String,
    when: Option<String>,
    vars: Vec<String>,
    lets: Vec<String>,
    tolerance: Tolerance,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    /// A record of the variables.
    pub inputs: Value,
}

impl Suspect {
    pub fn new(function: &str, text: &RelationText, inputs: &[(String, Value)]) -> Self {
        let contents = |texts: &[Text]| texts.iter().map(|text| text.content.clone()).collect();
        Self {
            name: text.name.clone(),
            function: function.into(),
            holds: text.holds.content.clone(),
            when: text.when.as_ref().map(|when| when.content.clone()),
            vars: contents(&text.vars),
            lets: contents(&text.lets),
            tolerance: text.tolerance,
            why: text.why.clone(),
            inputs: Value::record(inputs.iter().map(|(name, value)| (name.as_str().into(), value.clone()))),
        }
    }

    pub fn text(&self) -> RelationText {
        RelationText {
            name: self.name.clone(),
            holds: self.holds.as_str().into(),
            when: self.when.as_deref().map(Text::from),
            vars: self.vars.iter().map(Text::from).collect(),
            lets: self.lets.iter().map(Text::from).collect(),
            tolerance: self.tolerance,
            why: self.why.clone(),
            ..RelationText::default()
        }
    }
}

/// `found` replaces the suspects of the functions that were explored.
pub fn save_suspects(
    spec: &Spec,
    is_explored: impl Fn(&str) -> bool,
    found: Vec<Suspect>,
) -> Result<(), String> {
    let path = stored_path(spec.folder(), &["suspects", &spec.name()]);
    let (old, file) = (read_versioned::<Suspects>(&path)?, read_source(&spec.path));
    let draft = (file.as_ref() != Some(&spec.source)).then(|| spec.source.clone());
    let is_replaced =
        |old: &Suspect| is_explored(&old.function) || found.iter().any(|new| new.name == old.name);
    let mut suspects = old.suspects;
    let still_fits =
        |suspect: &Suspect| file.is_some() && Relation::compile(suspect.text(), &spec.functions).is_ok();
    suspects.retain(|suspect| (old.draft == draft || still_fits(suspect)) && !is_replaced(suspect));
    suspects.extend(found);
    let name = spec.path.file_name().unwrap_or_default().to_string_lossy().into();
    let written = match suspects.is_empty() {
        true if path.exists() => std::fs::remove_file(&path),
        true => Ok(()),
        false => write_json(&path, &Suspects { version: VERSION, spec: name, draft, suspects }),
    };
    written.map_err(|error| format!("cannot save the suspects in {}: {error}", path.display()))
}

/// Each file of suspects in `folder`. `warn` is told of those that cannot be read.
pub fn saved_suspects(folder: &Path, warn: impl Fn(String)) -> Vec<(PathBuf, Suspects)> {
    read_all(folder, "suspects/*.json", warn)
}
