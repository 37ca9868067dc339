//! The runtime under test: a spec with a function for each operation, and evaluation node by node.

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexSet;

use super::operations::{self, join_relations};
use super::split::{Node, Part};
use crate::engine::Session;
use crate::lang::{FunctionId, Value};
use crate::languages;
use crate::languages::build::{cached, fingerprint, write};
use crate::spec::{Catalog, Relation, RelationText, Runtime, SUFFIX, Spec, SpecError};
use crate::target::{Cancel, Halt, Lab};

const ARITHMETIC: [&str; 6] = ["add", "sub", "mul", "div", "neg", "fmod"];

/// One expression at one point.
pub struct Problem {
    pub nodes: std::sync::Arc<[Node]>,
    pub at: Vec<(String, f64)>,
}

/// The spec for these operations, with the functions of `own` in place of those of the same name; and
/// the operations that the runtime lacks.
pub fn assemble(
    names: &IndexSet<&str>,
    runtime: Runtime,
    own: Option<&Spec>,
    cancel: &Cancel,
) -> Result<(Spec, Vec<String>), SpecError> {
    let own_math = languages::of(runtime).and_then(|language| Some((language, language.math?)));
    let (language, (file, text)) = own_math.expect("`--runtime` names a language that has operations");
    let mut spec =
        own.cloned().unwrap_or(Spec { path: format!("expression{SUFFIX}").into(), ..Spec::default() });
    let folder = cached(&fingerprint([text]), |folder| write(folder, file, text).map(drop))
        .map_err(|it| spec.error(vec![it.diagnostic]))?;
    let is_own = |name: &&str| spec.functions.iter().any(|it| it.name == *name);
    let wanted: IndexSet<&str> =
        ARITHMETIC[..4].iter().chain(names).copied().filter(|name| !is_own(name)).collect();
    let declaration = |operation: &operations::Operation| {
        let location = (language.math_location)(operation.name)
            .unwrap_or_else(|| format!("{}:op_{}", folder.join(file).display(), operation.name));
        let params: Vec<String> = ["x", "y", "z"][..operation.arity]
            .iter()
            .map(|name| format!("{name}: float(-inf, inf)"))
            .collect();
        format!(
            "[functions.{}]\n{} = {}\nparams = {params:?}\n",
            operation.name,
            runtime.key(),
            toml_edit::Value::from(location)
        )
    };
    let mut supplied = Spec::parse(
        Path::new(SUFFIX),
        wanted.iter().filter_map(|name| operations::find(name)).map(declaration).collect(),
    )?;
    // A replacement with no `params` takes those of the function that it replaces, and so its relations.
    for function in spec.functions.iter_mut().filter(|it| it.params.is_none()) {
        if let Some(operation) = operations::find(&function.name) {
            let usual = Spec::parse(Path::new(SUFFIX), declaration(operation))?;
            function.params = usual.functions.into_iter().next().and_then(|it| it.params);
        }
    }
    // Their places are in no file of the user's.
    supplied.functions.iter_mut().for_each(|it| it.location.text = it.location.text.content.as_str().into());
    let mut lacking = Vec::new();
    // A program for each file is built with all of its functions, or not at all.
    if !matches!(language.launch.imports, languages::Imports::OneFile) {
        let mut lab = Lab::new(&supplied, cancel.clone());
        for (at, function) in FunctionId::each(&supplied.functions) {
            match lab.load(at) {
                Err(Halt::CannotLoad(cause))
                    if at.place() < 4 && ARITHMETIC.contains(&function.name.as_str()) =>
                {
                    return Err(spec.error(vec![cause.diagnostic]));
                }
                Err(_) => lacking.push(function.name.clone()),
                Ok(_) => {}
            }
        }
    }
    spec.functions.extend(supplied.functions.into_iter().filter(|it| !lacking.contains(&it.name)));
    let catalog = Catalog::built_in();
    let mut texts = Vec::new();
    for function in spec.functions.iter().filter(|it| names.contains(it.name.as_str()) && it.like.is_empty())
    {
        let Some(operation) =
            operations::find(&function.name).filter(|it| it.arity == function.params().len())
        else {
            continue;
        };
        if let Some(entry) = catalog.find(operation.like) {
            texts.extend(entry.relations_for(function, &Vec::from_iter(0..entry.params.len()), &[]));
        }
        let joins = join_relations(operation.name).iter();
        texts.extend(joins.map(|(name, holds)| RelationText {
            name: format!("{}_{name}", operation.name),
            holds: (*holds).into(),
            ..RelationText::default()
        }));
    }
    // A defect of a few thousand ulp is far inside the usual tolerance.
    texts.iter_mut().for_each(|text| text.tolerance.relative = 1e-13);
    // A relation may name an operation that the formulas do not use, or that the runtime lacks.
    texts.retain(|text| !text.calls_beyond(&spec.functions));
    let relations = texts.into_iter().map(|text| Relation::compile(text, &spec.functions));
    let relations: Vec<Relation> =
        relations.collect::<Result<_, _>>().map_err(|mistakes| spec.error(mistakes))?;
    spec.relations.retain(|it| !it.text.is_expectation && it.text.min_pass_rate.is_none());
    spec.relations.extend(relations);
    Ok((spec, lacking))
}

/// The computed value of every node of every problem. All calls of one function at one height go in one batch.
pub fn evaluate(session: &mut Session<'_>, problems: &[Problem]) -> Result<Vec<Vec<f64>>, Halt> {
    let mut values: Vec<Vec<f64>> = Vec::new();
    let mut batches = BTreeMap::<(usize, &str), Vec<(usize, usize)>>::new();
    for (number, Problem { nodes, at }) in problems.iter().enumerate() {
        let mut heights = Vec::new();
        values.push(Vec::new());
        for (place, node) in nodes.iter().enumerate() {
            heights.push(node.children.iter().map(|&child| heights[child] + 1).max().unwrap_or(0));
            values[number].push(match &node.part {
                Part::Literal(text) => text.parse().unwrap_or(f64::NAN),
                Part::Pi => std::f64::consts::PI,
                Part::E => std::f64::consts::E,
                Part::Variable(name) => at.iter().find(|(own, _)| own == name).map_or(f64::NAN, |(_, x)| *x),
                Part::Call(name) => {
                    batches.entry((heights[place], name)).or_default().push((number, place));
                    f64::NAN
                }
            });
        }
    }
    for ((_, name), places) in batches {
        let args = |&(number, place): &(usize, usize)| {
            problems[number].nodes[place].children.iter().map(|&child| values[number][child]).collect()
        };
        let results = call(session, name, &places.iter().map(args).collect::<Vec<_>>())?;
        places.iter().zip(results).for_each(|(&(number, place), x)| values[number][place] = x);
    }
    Ok(values)
}

/// A call that raises, or that its function's domain does not allow, gets the IEEE result; or NaN if there is none.
fn call(session: &mut Session<'_>, name: &str, rows: &[Vec<f64>]) -> Result<Vec<f64>, Halt> {
    let own = |row: &Vec<f64>| {
        operations::find(name).filter(|it| it.arity == row.len()).map_or(f64::NAN, |it| (it.own)(row))
    };
    let mut results: Vec<f64> = rows.iter().map(own).collect();
    let Some((id, function)) = FunctionId::each(&session.spec.functions).find(|(_, it)| it.name == name)
    else {
        return Ok(results);
    };
    let valid = rows.iter().enumerate().filter_map(|(at, row)| {
        let mut args: Vec<Value> = row.iter().copied().map(Value::Float).collect();
        function.validate(&mut args).is_ok().then_some((at, args))
    });
    let valid: Vec<(usize, Vec<Value>)> = valid.collect();
    let mut done = 0;
    while done < valid.len() {
        for outcome in
            session.labs()[0].call(id, &valid[done..].iter().map(|it| &it.1[..]).collect::<Vec<_>>())?
        {
            let result = &mut results[valid[done].0];
            *result = match outcome.value() {
                Some(value) => value.as_f64().unwrap_or(f64::NAN),
                // An error where a finite value exists is the function's own fault.
                _ if result.is_finite() => f64::NAN,
                _ => *result,
            };
            done += 1;
        }
    }
    Ok(results)
}
