//! What the page can ask for. The spec is read afresh each time, since its file is the only store.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::form::Form;
use super::jobs::{Jobs, lock};
use crate::discover::design::{Choice, Outputs};
use crate::discover::reject;
use crate::report::diagnostics;
use crate::spec::{
    Relation, RelationText, Spec, SpecError, add_relations, is_read_only, remove_relation, replace_relation,
};
use crate::target::Cancel;

pub struct Designer {
    pub path: PathBuf,
    /// Without one, each run has its own.
    pub seed: Option<u64>,
    pub workers: usize,
    pub cancel: Cancel,
    jobs: Jobs,
    /// For each menu, the job that made it and the function.
    pub(super) outputs: Mutex<Vec<(u64, String, Outputs)>>,
    /// Held from reading the spec to writing it.
    writing: Mutex<()>,
}

/// Each action reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    pub job: String,
    /// Of a job that was started. Without it, the latest of the kind in `job` is meant.
    id: Option<u64>,
    /// Otherwise a job that starts ends the last of its kind.
    keeps_others: bool,
    pub function: String,
    pub form: Form,
    /// The relation of the spec that `form` replaces, as the page last saw it.
    pub original: Option<Form>,
    /// The discovered relation that `form` was made from.
    proposed: Option<Form>,
}

pub fn explained(error: SpecError) -> String {
    anstream::adapter::strip_str(&diagnostics::render(&error)).to_string()
}

fn is_editable(text: &RelationText) -> bool {
    !text.is_expectation
}

impl Request {
    fn base<'s>(&self, spec: &'s Spec) -> Option<&'s RelationText> {
        let original = self.original.as_ref()?;
        spec.relations.iter().map(|it| &it.text).find(|it| it.name == original.name && is_editable(it))
    }

    /// The base, unless the file has changed it since the page read it.
    fn unchanged_base<'s>(&self, spec: &'s Spec) -> Result<&'s RelationText, String> {
        let original = self.original.as_ref().ok_or("the request names no relation")?;
        self.base(spec).filter(|now| Form::from(*now) == *original).ok_or_else(|| {
            format!("`{}` was changed in the file meanwhile, so nothing was saved.", original.name)
        })
    }

    pub fn relation(&self, spec: &Spec) -> Result<Relation, String> {
        let base = RelationText { is_from_catalog: false, ..self.base(spec).cloned().unwrap_or_default() };
        self.form.compile(spec, base).map_err(|mut mistakes| mistakes.remove(0).message)
    }
}

impl Designer {
    pub fn new(path: PathBuf, (seed, workers): (Option<u64>, usize), cancel: Cancel) -> Self {
        Self {
            path,
            seed,
            workers,
            cancel,
            jobs: Jobs::default(),
            outputs: Mutex::default(),
            writing: Mutex::default(),
        }
    }

    pub(super) fn spec(&self) -> Result<Spec, String> {
        Spec::load(&self.path).map_err(explained)
    }

    /// The error is for the user to read.
    pub(super) fn act(self: Arc<Self>, action: &str, body: &[u8]) -> Result<Json, String> {
        let invalid = |error: serde_json::Error| format!("the request is not valid: {error}");
        let request: Request = serde_json::from_slice(body).map_err(invalid)?;
        let job = || self.jobs.find(request.id, &request.job);
        let _writing = ["save", "remove", "reject"].contains(&action).then(|| lock(&self.writing));
        match action {
            "spec" => Ok(outline(&self.spec()?)),
            "compose" => self.compose(&serde_json::from_slice(body).map_err(invalid)?, request.id),
            "validate" => Ok(json!(
                request.form.compile(&self.spec()?, RelationText::default()).err().unwrap_or_default()
            )),
            "save" => self.save(&request),
            "reject" => {
                let spec = self.spec()?;
                reject(&spec, &request.relation(&spec)?.text).map(|()| Json::Null)
            }
            "remove" => {
                let spec = self.spec()?;
                let name = &request.unchanged_base(&spec)?.name;
                remove_relation(&spec, name).map(|()| json!(name)).map_err(explained)
            }
            "start" => {
                job()
                    .into_iter()
                    .filter(|_| !request.keeps_others)
                    .for_each(|earlier| earlier.cancel.request());
                let (designer, kind) = (self.clone(), request.job.clone());
                self.jobs.start(&kind, &self.cancel, move |job| designer.work(&request, job)).map(Json::from)
            }
            "poll" => self.jobs.poll(&*job()?),
            "cancel" => {
                job().iter().for_each(|job| self.jobs.cancel(job));
                Ok(Json::Null)
            }
            "drop" => {
                job()?.cancel.request();
                Ok(Json::Null)
            }
            _ => Err(format!("there is no action `{action}`")),
        }
    }

    fn compose(&self, choice: &Choice, menu: Option<u64>) -> Result<Json, String> {
        let spec = self.spec()?;
        let function = spec.functions.iter().find(|it| it.name == choice.function);
        let is_it = |(id, name, _): &&(u64, String, Outputs)| {
            *name == choice.function && menu.is_none_or(|it| it == *id)
        };
        let (function, outputs) = function
            .zip(lock(&self.outputs).iter().rfind(is_it).map(|(.., outputs)| outputs.clone()))
            .ok_or("the spec has changed: reload the page")?;
        Ok(match outputs.relation(&spec, function, choice) {
            Ok(text) => json!({"form": Form::from(&text)}),
            Err(hint) => json!({"hint": hint}),
        })
    }

    /// Returns the name that the relation has in the spec.
    fn save(&self, request: &Request) -> Result<Json, String> {
        let spec = self.spec()?;
        let text = request.relation(&spec)?.text;
        if request.original.is_some() {
            replace_relation(&spec, request.unchanged_base(&spec)?, &text).map_err(explained)?;
            return Ok(json!(text.name));
        }
        // A request that comes twice adds one relation, even if the first had to take another name.
        let is_copy = |known: &&RelationText| {
            let numbered = known.name.strip_prefix(&text.name).map(|rest| rest.trim_start_matches('_'));
            numbered.is_some_and(|number| number.chars().all(|c| c.is_ascii_digit()))
                && Form::from(&RelationText { name: known.name.clone(), ..text.clone() })
                    == Form::from(*known)
        };
        let name = match spec.relations.iter().map(|it| &it.text).find(is_copy) {
            Some(known) => known.name.clone(),
            None => add_relations(&self.path, "", std::slice::from_ref(&text)).map_err(explained)?.remove(0),
        };
        // The user has put another in its place, so the proposal is settled.
        if let Some(proposed) = request.proposed.as_ref().filter(|it| it.holds != request.form.holds) {
            reject(
                &spec,
                &RelationText { holds: proposed.holds.as_str().into(), ..RelationText::default() },
            )?;
        }
        Ok(json!(name))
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
        .map(|it| json!({"form": Form::from(&it.text), "editable": is_editable(&it.text), "is_from_catalog": it.text.is_from_catalog}));
    json!({"functions": functions.collect::<Vec<_>>(), "relations": relations.collect::<Vec<_>>(), "is_read_only": is_read_only(&spec.path)})
}
