//! `mumt expr`.

use std::path::Path;

use super::args::{Expr, Format, RuntimeName};
use super::{Exit, Refusal, note, outputs, progress, say};
use crate::diamond::{self, Part, Problem, split};
use crate::domain::Template;
use crate::engine::Session;
use crate::lang::resolve::Scope;
use crate::lang::{Formula, FunctionId, Mistake, Value, is_identifier};
use crate::languages::LoadError;
use crate::report;
use crate::spec::{Diagnostic, Function, Runtime, Spec, SpecError, Text, read_text};
use crate::target::{Cancel, Halt};

type Point = Vec<(String, f64)>;

pub fn run(options: &Expr, cancel: &Cancel) -> Result<Exit, Refusal> {
    let start = std::time::Instant::now();
    let (formula, jobs) = options.formula_and_jobs().map_err(|cause| Refusal::new(cause, None))?;
    let own = options.spec.as_deref().map(Spec::load).transpose()?;
    outputs::spare(&[options.page.output()], outputs::read_by(&own).chain(options.file.clone()))?;
    let (at, over) = (point(&options.at)?, domains(&options.over)?);
    let functions = own.as_ref().map_or(&[][..], |spec| &spec.functions);
    let mut problems = problems(options.file.as_deref(), formula, (&at, &over), functions)?;
    let calls = problems
        .iter()
        .flat_map(|it| it.nodes.iter())
        .filter_map(|node| if let Part::Call(name) = &node.part { Some(name.as_str()) } else { None });
    let runtime = match options.runtime {
        RuntimeName::Python => Runtime::Python,
        RuntimeName::Node => Runtime::Node,
        RuntimeName::Java => Runtime::Java,
        RuntimeName::C => Runtime::C,
    };
    let (spec, lacking) = diamond::assemble(&calls.collect(), runtime, own.as_ref(), cancel)?;
    let seed = options.common.run.seed();
    let mut session = Session::start(&spec, FunctionId::all(&spec.functions), (seed, jobs), cancel)?;
    let analysed = progress::showing(
        "analysing",
        None,
        || 0,
        || {
            for problem in problems.iter_mut().filter(|_| !over.is_empty()) {
                *problem = diamond::worst_point(&mut session, problem, &over)?;
            }
            diamond::analyse(&mut session, &problems, options.max_ulps as f64)
        },
    );
    if session.take_haste() {
        super::note("note: time ran out in the search, so there may be a worse point");
    }
    let analyses = match analysed {
        Err(Halt::CannotLoad(LoadError { diagnostic, .. })) => {
            return Err(spec.error(vec![diagnostic]).into());
        }
        analyses => analyses.unwrap_or_default(),
    };
    let mut notes: Vec<String> = lacking
        .iter()
        .map(|name| format!("{} has no `{name}`, so mumt supplies a correct one", runtime.key()))
        .collect();
    notes.extend(
        cancel.is_requested().then(|| {
            format!("interrupted, with {} of {} expressions analysed", analyses.len(), problems.len())
        }),
    );
    let arguments = |it: &diamond::Analysis, node: &diamond::NodeReport| {
        node.children.iter().map(|&child| Value::Float(it.nodes[child].value)).collect::<Vec<_>>()
    };
    for (problem, analysis) in problems.iter().zip(&analyses) {
        for (node, report) in problem.nodes.iter().zip(&analysis.nodes) {
            let refuses = |it: &&Function| {
                node.part == Part::Call(it.name.clone())
                    && it.validate(&mut arguments(analysis, report)).is_err()
            };
            notes.extend(functions.iter().find(refuses).map(|it| {
                format!(
                    "the spec's `{}` was not run for `{}`, which is outside its `params`",
                    it.name, node.text
                )
            }));
        }
    }
    diamond::store::save(spec.folder(), &analyses)
        .err()
        .into_iter()
        .for_each(|warning| note(format!("warning: {warning}")));
    if options.common.format == Format::Json {
        say(report::diamond::json(&analyses, seed, &notes));
    } else {
        analyses.iter().for_each(|it| say(report::diamond::human(it, analyses.len() == 1)));
        report::diamond::legend(&analyses).into_iter().for_each(say);
        notes.iter().for_each(|it| note(format!("note: {it}")));
        (analyses.len() > 1).then(|| say(format!("\n{}", report::diamond::summary(&analyses))));
    }
    let extent = report::html::Extent { is_interrupted: cancel.is_requested(), shard: None };
    options.page.write("expr", (seed, start.elapsed()), || {
        extent.above(report::html::diamond::run(&analyses, &notes))
    })?;
    Ok(Exit::after(analyses.iter().any(diamond::Analysis::is_finding), cancel))
}

fn number(value: &Value) -> Option<f64> {
    let of_text = |text: &str| {
        text.trim().parse().ok().or_else(|| Formula::new(&text.replace('^', "**"), &[])?.value(&[])?.as_f64())
    };
    value.as_text().map_or(value.as_f64(), of_text).filter(|x: &f64| x.is_finite())
}

fn point(given: &[String]) -> Result<Point, Refusal> {
    let pair = |text: &String| {
        let (name, value) = text.split_once('=').filter(|(name, _)| is_identifier(name.trim()))?;
        Some((name.trim().to_string(), number(&value.into())?))
    };
    let refuse = |text: &String| {
        Refusal::new(format!("`{text}` is not a name and a finite number"), "write `--at x=1.5`".to_string())
    };
    given.iter().map(|text| pair(text).ok_or_else(|| refuse(text))).collect()
}

fn in_text(path: &Path, source: &str, offset: usize, mistake: Mistake) -> SpecError {
    let place = offset + mistake.span.start..offset + mistake.span.end;
    SpecError::new(
        path,
        source.into(),
        vec![Diagnostic::new(Some(place), mistake.message).help(mistake.help)],
    )
}

fn domains(given: &[String]) -> Result<Vec<(String, Template)>, Refusal> {
    let mut all: Vec<(String, Template)> = Vec::new();
    for text in given {
        let refuse = |it: Diagnostic| Refusal::new(format!("in `--over {text}`: {}", it.message), it.help);
        let (name, written) = Text::from(text).declaration(':', "x: float(0, 10)").map_err(refuse)?;
        let earlier: Vec<String> = all.iter().map(|(name, _)| name.clone()).collect();
        let compiled =
            Template::compile(&written.map_err(refuse)?, Scope { variables: &earlier, ..Scope::default() });
        let domain =
            compiled.map_err(|mut mistakes| in_text(Path::new("--over"), text, 0, mistakes.remove(0)))?;
        if domain.fixed().is_some_and(|it| !it.simplest().is_number()) {
            return Err(refuse(Diagnostic::new(None, "a formula's variables are numbers")));
        }
        all.push((name, domain));
    }
    Ok(all)
}

/// The expression given, or those of the file. All mistakes are reported at once.
fn problems(
    file: Option<&Path>,
    formula: Option<&str>,
    (at, over): (&Point, &[(String, Template)]),
    own: &[Function],
) -> Result<Vec<Problem>, Refusal> {
    let problem = |text: &str, mut point: Point| {
        point.extend(
            at.iter().filter(|(name, _)| point.iter().all(|it| it.0 != *name)).cloned().collect::<Vec<_>>(),
        );
        point.retain(|(name, _)| over.iter().all(|it| it.0 != *name));
        let names: Vec<String> =
            point.iter().map(|it| it.0.clone()).chain(over.iter().map(|it| it.0.clone())).collect();
        split(text, &names, own).map(|nodes| Problem { nodes: nodes.into(), at: point })
    };
    let Some(path) = file else {
        let text = formula.unwrap_or_default();
        return Ok(vec![
            problem(text, Vec::new())
                .map_err(|mistake| in_text(Path::new("expression"), text, 0, mistake))?,
        ]);
    };
    let (source, mut problems, mut mistakes, mut offset) = (read_text(path)?, Vec::new(), Vec::new(), 0);
    for line in source.split_inclusive(['\n', '\r']) {
        let start = offset;
        offset += line.len();
        let whole = || Some(start..start + line.trim_end().len());
        // A formula may start with a curly bracket too, but has no quotes.
        let result = match line.trim() {
            blank if blank.is_empty() || blank.starts_with('#') => continue,
            json if json.starts_with('{') && json.contains('"') => {
                row(json).map_err(|cause| Diagnostic::new(whole(), cause)).and_then(|(text, point)| {
                    let found = line.find(&text).map(|at| start + at);
                    problem(&text, point).map_err(|it| {
                        Diagnostic::new(
                            found.map(|at| at + it.span.start..at + it.span.end).or(whole()),
                            it.message,
                        )
                        .help(it.help)
                    })
                })
            }
            _ => problem(line.trim_end(), Vec::new()).map_err(|it| {
                Diagnostic::new(Some(start + it.span.start..start + it.span.end), it.message).help(it.help)
            }),
        };
        result.map(|it| problems.push(it)).unwrap_or_else(|mistake| mistakes.push(mistake));
    }
    mistakes.extend(
        (problems.is_empty() && mistakes.is_empty())
            .then(|| Diagnostic::new(None, format!("{} has no expressions", path.display()))),
    );
    if mistakes.is_empty() { Ok(problems) } else { Err(SpecError::new(path, source, mistakes).into()) }
}

fn row(line: &str) -> Result<(String, Point), String> {
    #[derive(serde::Deserialize)]
    struct Row {
        expr: String,
        at: Option<indexmap::IndexMap<String, Value>>,
    }
    let Row { expr, at } =
        serde_json::from_str(line).map_err(|error| format!("expected JSON with `expr` and `at`: {error}"))?;
    let pairs = at.into_iter().flatten().map(|(name, value)| {
        number(&value).map(|x| (name.clone(), x)).ok_or(format!("`{name}` is not a finite number"))
    });
    Ok((expr, pairs.collect::<Result<_, _>>()?))
}
