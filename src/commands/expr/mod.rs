//! Says which part of a formula is inaccurate.

mod reading;

use std::path::PathBuf;

use super::refusal::unless_cancelled;
use super::{Context, Refusal, Run, outputs};
use crate::diamond::{self, Analysis, Part, Problem};
use crate::lang::{FunctionId, Value};
use crate::spec::{Function, Runtime, Spec};
use reading::Reader;

pub struct Request {
    pub formulas: Formulas,
    /// Each is a variable's name, `=` and its value.
    pub at: Vec<String>,
    /// Each is a variable's name, `:` and a domain in which to search for the worst point.
    pub over: Vec<String>,
    /// What evaluates each node.
    pub runtime: Runtime,
    /// A spec whose functions replace the runtime's.
    pub spec: Option<PathBuf>,
    /// A result that is further from the true value is inaccurate.
    pub max_ulps: f64,
}

pub enum Formulas {
    One(String),
    /// A formula on each line, or JSON Lines with `expr` and `at`.
    InFile(PathBuf),
}

pub struct Analysed {
    pub analyses: Vec<Analysis>,
    pub notes: Vec<String>,
}

pub fn run(request: &Request, context: &Context<'_>) -> Result<Run<Analysed>, Refusal> {
    let own = request.spec.as_deref().map(Spec::load).transpose()?;
    let file = if let Formulas::InFile(path) = &request.formulas { Some(path.clone()) } else { None };
    outputs::spare(&context.outputs, outputs::read_by(&own).chain(file))?;
    let functions = own.as_ref().map_or(&[][..], |spec| &spec.functions);
    let reader = Reader::new(&request.at, &request.over, functions)?;
    let mut problems = match &request.formulas {
        Formulas::One(text) => vec![reader.formula(text)?],
        Formulas::InFile(path) => reader.file(path)?,
    };
    let nodes = problems.iter().flat_map(|problem| problem.nodes.iter());
    let calls =
        nodes.filter_map(|node| if let Part::Call(name) = &node.part { Some(name.as_str()) } else { None });
    let (spec, lacking) =
        diamond::assemble(&calls.collect(), request.runtime, own.as_ref(), &context.cancel)?;
    let mut session = context.open(&spec, FunctionId::all(&spec.functions))?;
    let analysed = context.during("analysing", None, |_| {
        for problem in problems.iter_mut().filter(|_| !reader.over.is_empty()) {
            *problem = diamond::worst_point(&mut session, problem, &reader.over)?;
        }
        diamond::analyse(&mut session, &problems, request.max_ulps)
    });
    if session.take_haste() {
        context.note("time ran out in the search, so there may be a worse point".into());
    }
    let analyses = unless_cancelled(&spec, analysed)?.unwrap_or_default();
    let supplied =
        |name| format!("{} has no `{name}`, so mumt supplies a correct one", request.runtime.key());
    let mut notes: Vec<String> = lacking.iter().map(supplied).collect();
    if context.cancel.is_requested() {
        notes.push(format!(
            "interrupted, with {} of {} expressions analysed",
            analyses.len(),
            problems.len()
        ));
    }
    for (problem, analysis) in problems.iter().zip(&analyses) {
        notes.extend(calls_outside_params(problem, analysis, functions));
    }
    diamond::store::save(spec.folder(), &analyses).unwrap_or_else(|warning| context.warn(warning));
    Ok(context.report(Analysed { analyses, notes }))
}

/// A note for each node whose arguments the spec's function does not take.
fn calls_outside_params(problem: &Problem, analysis: &Analysis, functions: &[Function]) -> Vec<String> {
    let notes = problem.nodes.iter().zip(&analysis.nodes).filter_map(|(node, report)| {
        let is_called = |function: &&Function| node.part == Part::Call(function.name.clone());
        let function = functions.iter().find(is_called)?;
        let args = report.children.iter().map(|&child| Value::Float(analysis.nodes[child].value));
        function.validate(&mut Vec::from_iter(args)).err()?;
        Some(format!(
            "the spec's `{}` was not run for `{}`, which is outside its `params`",
            function.name, node.text
        ))
    });
    notes.collect()
}
