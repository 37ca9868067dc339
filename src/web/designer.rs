//! What the page can ask for. The spec is read afresh each time, since its file is the only store.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::form::Form;
use super::jobs::{Jobs, Kind, lock};
use super::merge::merge;
use crate::check::rename_failures;
use crate::commands::Context;
use crate::discover::design::{Choice, Outputs};
use crate::discover::reject;
use crate::report::diagnostics::explained;
use crate::spec::{
    Relation, RelationText, Spec, add_declarations, add_relations, is_read_only, lock_for_writing,
    remove_relation, replace_relation, with_declarations,
};
use crate::target::Cancel;

#[derive(Default)]
pub struct Designer {
    pub path: PathBuf,
    /// Without one, each run has its own.
    pub seed: Option<u64>,
    pub workers: usize,
    pub cancel: Cancel,
    pub(super) model: Option<crate::model::Options>,
    /// The last proposals, and the spec with the declarations that they need.
    pub(super) proposals: Mutex<Option<(Spec, Vec<RelationText>)>>,
    jobs: Jobs,
    /// For each menu, the job that made it and the function.
    pub(super) outputs: Mutex<Vec<(u64, String, Outputs)>>,
}

/// Each action reads the fields that it needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    job: Option<Kind>,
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

#[derive(Serialize)]
struct Outline<'a> {
    functions: Vec<OutlinedFunction<'a>>,
    relations: Vec<OutlinedRelation>,
    is_read_only: bool,
}

#[derive(Serialize)]
struct OutlinedFunction<'a> {
    name: &'a str,
    params: Vec<String>,
}

#[derive(Serialize)]
struct OutlinedRelation {
    form: Form,
    editable: bool,
    is_from_catalog: bool,
}

/// The relation that the user's choices make, or what they lack.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Composed {
    Form(Form),
    Hint(&'static str),
}

fn reply(answer: impl Serialize) -> Result<String, String> {
    serde_json::to_string(&answer).map_err(|error| error.to_string())
}

fn texts(spec: &Spec) -> impl Iterator<Item = &RelationText> {
    spec.relations.iter().map(|relation| &relation.text)
}

fn is_editable(text: &RelationText) -> bool {
    !text.is_expectation
}

impl Request {
    fn base<'s>(&self, spec: &'s Spec) -> Option<&'s RelationText> {
        let original = self.original.as_ref()?;
        texts(spec).find(|text| text.name == original.name && is_editable(text))
    }

    /// The base, unless the file has changed it since the page read it.
    fn unchanged_base<'s>(&self, spec: &'s Spec) -> Result<&'s RelationText, String> {
        let original = self.original.as_ref().ok_or("the request names no relation")?;
        self.base(spec).filter(|now| Form::from(*now) == *original).ok_or_else(|| {
            format!("`{}` was changed in the file meanwhile, so nothing was saved.", original.name)
        })
    }
}

impl Designer {
    pub fn new(path: PathBuf, model: Option<crate::model::Options>, context: &Context<'_>) -> Self {
        let cancel = context.cancel.clone();
        Self { path, model, seed: context.given_seed, workers: context.jobs, cancel, ..Self::default() }
    }

    pub(super) fn spec(&self) -> Result<Spec, String> {
        Spec::load(&self.path).map_err(explained)
    }

    /// The spec, with what the proposals need. Its file gets that only when one of them is saved.
    pub(super) fn spec_with_proposals(&self) -> Result<Spec, String> {
        let spec = self.spec()?;
        let proposals = lock(&self.proposals);
        proposals
            .as_ref()
            .map_or(Ok(spec.clone()), |(own, texts)| with_declarations(&spec, own, texts).map_err(explained))
    }

    /// The form's relation. One that was proposed keeps what the form has no field for, such as its evidence.
    pub(super) fn relation(&self, request: &Request, spec: &Spec) -> Result<Relation, String> {
        let (proposals, name) =
            (lock(&self.proposals), &request.proposed.as_ref().unwrap_or(&request.form).name);
        let proposed = || proposals.iter().flat_map(|(_, texts)| texts).find(|text| text.name == *name);
        let base = RelationText {
            is_from_catalog: false,
            ..request.base(spec).or_else(proposed).cloned().unwrap_or_default()
        };
        request.form.compile(spec, base).map_err(|mut mistakes| mistakes.remove(0).message)
    }

    /// The error is for the user to read.
    pub(super) fn act(self: Arc<Self>, action: &str, body: &[u8]) -> Result<String, String> {
        let invalid = |error: serde_json::Error| format!("the request is not valid: {error}");
        let request: Request = serde_json::from_slice(body).map_err(invalid)?;
        let job = || self.jobs.find(request.id, request.job);
        let _writing = ["save", "remove", "reject"].contains(&action).then(|| lock_for_writing(&self.path));
        match action {
            "spec" => reply(outline(&self.spec()?)),
            "compose" => reply(self.compose(&serde_json::from_slice(body).map_err(invalid)?, request.id)?),
            "validate" => reply(
                request
                    .form
                    .compile(&self.spec_with_proposals()?, RelationText::default())
                    .err()
                    .unwrap_or_default(),
            ),
            "merge" => {
                let (spec, base) = (self.spec()?, request.original.clone().unwrap_or_default());
                let now = request.base(&spec).ok_or(format!("the file no longer has `{}`", base.name))?;
                reply(merge(&base, &request.form, &Form::from(now)))
            }
            "save" => reply(self.save(&request)?),
            "reject" => {
                let spec = self.spec_with_proposals()?;
                reject(&spec, &self.relation(&request, &spec)?.text).and_then(reply)
            }
            "remove" => {
                let spec = self.spec()?;
                let name = &request.unchanged_base(&spec)?.name;
                remove_relation(&spec, name).map_err(explained)?;
                reply(name)
            }
            "start" => {
                let (designer, kind) = (self.clone(), request.job.ok_or("the request names no job")?);
                job().iter().filter(|_| !request.keeps_others).for_each(|earlier| earlier.cancel.request());
                reply(self.jobs.start(kind, &self.cancel, move |job| designer.work(kind, &request, job))?)
            }
            "poll" => reply(self.jobs.poll(&*job()?)?),
            "cancel" => {
                job().iter().for_each(|job| self.jobs.cancel(job));
                reply(())
            }
            "drop" => job().map(|job| job.cancel.request()).and_then(reply),
            _ => Err(format!("there is no action `{action}`")),
        }
    }

    fn compose(&self, choice: &Choice, menu: Option<u64>) -> Result<Composed, String> {
        let spec = self.spec()?;
        let function = spec.functions.iter().find(|function| function.name == choice.function);
        let is_meant = |(id, name, _): &&(u64, String, Outputs)| {
            *name == choice.function && menu.is_none_or(|menu| menu == *id)
        };
        let (function, outputs) = function
            .zip(lock(&self.outputs).iter().rfind(is_meant).map(|(.., outputs)| outputs.clone()))
            .ok_or("the spec has changed: reload the page")?;
        Ok(match outputs.relation(&spec, function, choice) {
            Ok(text) => Composed::Form(Form::from(&text)),
            Err(hint) => Composed::Hint(hint),
        })
    }

    /// Returns the name that the relation has in the spec.
    fn save(&self, request: &Request) -> Result<String, String> {
        let extended = self.spec_with_proposals()?;
        let named = request.original.as_ref().unwrap_or(&request.form);
        if texts(&extended).any(|known| known.name == named.name && !is_editable(known)) {
            return Err(format!("`{}` comes from a seeds file, and can be changed only there", named.name));
        }
        let text = self.relation(request, &extended)?.text;
        add_declarations(&extended, std::slice::from_ref(&text)).map_err(explained)?;
        let spec = self.spec()?;
        let (name, replaced) = match &request.original {
            Some(_) => {
                let old = request.unchanged_base(&spec)?;
                replace_relation(&spec, old, &text).map_err(explained)?;
                rename_failures(&self.path, &old.name, &text.name)?;
                (text.name.clone(), request.original.as_ref())
            }
            None => {
                let names = add_relations(&self.path, "", std::slice::from_ref(&text)).map_err(explained)?;
                (names.concat(), request.proposed.as_ref())
            }
        };
        // The user has put another in a proposal's place, so that is settled.
        let proposals = lock(&self.proposals);
        let mut proposed = proposals.iter().flat_map(|(_, texts)| texts);
        let settled = proposed.find(|own| replaced.is_some_and(|form| form.holds == own.holds.content));
        settled
            .filter(|own| own.holds.content != text.holds.content)
            .map_or(Ok(()), |own| reject(&spec, own))?;
        Ok(name)
    }
}

fn outline(spec: &Spec) -> Outline<'_> {
    let functions = spec.functions.iter().filter(|function| !function.params().is_empty()).map(|function| {
        let params = function.params().iter().map(|param| param.text.one_line()).collect();
        OutlinedFunction { name: &function.name, params }
    });
    let relations = texts(spec).map(|text| OutlinedRelation {
        form: Form::from(text),
        editable: is_editable(text),
        is_from_catalog: text.is_from_catalog,
    });
    let is_read_only = is_read_only(&spec.path);
    Outline { functions: functions.collect(), relations: relations.collect(), is_read_only }
}
