//! What the page can ask for. The spec is read afresh each time, since its file is the only store.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::form::Form;
use super::jobs::{Jobs, lock};
use crate::discover::design::{Choice, Outputs};
use crate::discover::reject;
use crate::report::diagnostics;
use crate::spec::{Relation, RelationText, Spec, SpecError, add_relations, replace_relation};
use crate::target::Cancel;

pub struct Designer {
    pub path: PathBuf,
    /// Without one, each run has its own.
    pub seed: Option<u64>,
    pub workers: usize,
    pub cancel: Cancel,
    jobs: Jobs,
    /// By function.
    pub(super) outputs: Mutex<HashMap<String, Outputs>>,
}

/// Each action reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub job: String,
    pub function: String,
    pub form: Form,
    /// The relation of the spec that `form` replaces, as the page last saw it.
    pub original: Option<Form>,
}

pub fn explained(error: SpecError) -> String {
    anstream::adapter::strip_str(&diagnostics::render(&error)).to_string()
}

fn is_editable(text: &RelationText) -> bool {
    !text.is_from_catalog && !text.is_expectation
}

impl Request {
    fn base<'s>(&self, spec: &'s Spec) -> Option<&'s RelationText> {
        let original = self.original.as_ref()?;
        spec.relations.iter().map(|it| &it.text).find(|it| it.name == original.name && is_editable(it))
    }

    pub fn relation(&self, spec: &Spec) -> Result<Relation, String> {
        self.form
            .compile(spec, self.base(spec).cloned().unwrap_or_default())
            .map_err(|mut mistakes| mistakes.remove(0).message)
    }
}

impl Designer {
    pub fn new(path: PathBuf, (seed, workers): (Option<u64>, usize), cancel: Cancel) -> Self {
        Self { path, seed, workers, cancel, jobs: Jobs::default(), outputs: Mutex::default() }
    }

    pub(super) fn spec(&self) -> Result<Spec, String> {
        Spec::load(&self.path).map_err(explained)
    }

    /// The error is for the user to read.
    pub(super) fn act(self: Arc<Self>, action: &str, body: &[u8]) -> Result<Json, String> {
        let invalid = |error: serde_json::Error| format!("the request is not valid: {error}");
        let request: Request = serde_json::from_slice(body).map_err(invalid)?;
        match action {
            "spec" => Ok(outline(&self.spec()?)),
            "compose" => self.compose(&serde_json::from_slice(body).map_err(invalid)?),
            "validate" => Ok(json!(
                request.form.compile(&self.spec()?, RelationText::default()).err().unwrap_or_default()
            )),
            "save" => self.save(&request),
            "reject" => {
                let spec = self.spec()?;
                reject(&spec, &request.relation(&spec)?.text).map(|()| Json::Null)
            }
            "start" => {
                let (designer, kind) = (self.clone(), request.job.clone());
                self.jobs
                    .start(&kind, &self.cancel, move |job| designer.work(&request, job))
                    .map(|()| Json::Null)
            }
            "poll" => self.jobs.poll(&request.job),
            "cancel" => {
                self.jobs.cancel(&request.job);
                Ok(Json::Null)
            }
            _ => Err(format!("there is no action `{action}`")),
        }
    }

    fn compose(&self, choice: &Choice) -> Result<Json, String> {
        let spec = self.spec()?;
        let function = spec.functions.iter().find(|it| it.name == choice.function);
        let (function, outputs) = function
            .zip(lock(&self.outputs).get(&choice.function).cloned())
            .ok_or("the spec has changed: reload the page")?;
        Ok(match outputs.relation(&spec, function, choice) {
            Ok(text) => json!({"form": Form::from(&text)}),
            Err(hint) => json!({"hint": hint}),
        })
    }

    fn save(&self, request: &Request) -> Result<Json, String> {
        let spec = self.spec()?;
        let text = request.relation(&spec)?.text;
        let Some(original) = &request.original else {
            return add_relations(&self.path, "", &[text]).map(|names| json!(names[0])).map_err(explained);
        };
        if request.base(&spec).is_none_or(|now| Form::from(now) != *original) {
            return Err(format!(
                "`{}` was changed in the file meanwhile, so nothing was saved. Pick it again to see it as it is now.",
                original.name
            ));
        }
        replace_relation(&spec, &RelationText { name: original.name.clone(), ..text })
            .map(|()| json!(original.name))
            .map_err(explained)
    }
}

fn outline(spec: &Spec) -> Json {
    let functions = spec.functions.iter().filter(|it| !it.params().is_empty()).map(|function| {
        let params: Vec<String> = function.params().iter().map(|it| it.text.one_line()).collect();
        json!({"name": function.name, "params": params})
    });
    let relations = spec
        .relations
        .iter()
        .map(|it| json!({"form": Form::from(&it.text), "editable": is_editable(&it.text)}));
    json!({"functions": functions.collect::<Vec<_>>(), "relations": relations.collect::<Vec<_>>()})
}
