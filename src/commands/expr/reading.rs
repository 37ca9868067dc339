//! Reads formulas, and the values and domains of their variables.

use std::path::Path;

use crate::commands::Refusal;
use crate::diamond::{Problem, split};
use crate::domain::Template;
use crate::lang::resolve::Scope;
use crate::lang::{Formula, Mistake, Value, is_identifier};
use crate::spec::{Diagnostic, Function, SpecError, Text, read_text};

type Point = Vec<(String, f64)>;

pub struct Reader<'a> {
    /// The values for all formulas. A formula's own come first.
    at: Point,
    pub over: Vec<(String, Template)>,
    functions: &'a [Function],
}

impl<'a> Reader<'a> {
    pub fn new(at: &[String], over: &[String], functions: &'a [Function]) -> Result<Self, Refusal> {
        let at = at.iter().map(|text| assignment(text)).collect::<Result<_, _>>()?;
        Ok(Self { at, over: domains(over)?, functions })
    }

    pub fn formula(&self, text: &str) -> Result<Problem, SpecError> {
        self.problem(text, Vec::new()).map_err(|mistake| in_text("expression", text, mistake))
    }

    /// All of the file's mistakes are reported at once.
    pub fn file(&self, path: &Path) -> Result<Vec<Problem>, SpecError> {
        let (source, mut problems, mut mistakes, mut start) = (read_text(path)?, Vec::new(), Vec::new(), 0);
        for line in source.split_inclusive(['\n', '\r']) {
            if !line.trim().is_empty() && !line.trim().starts_with('#') {
                match self.line(line.trim_end(), start) {
                    Ok(problem) => problems.push(problem),
                    Err(mistake) => mistakes.push(mistake),
                }
            }
            start += line.len();
        }
        if problems.is_empty() && mistakes.is_empty() {
            mistakes.push(Diagnostic::new(None, format!("{} has no expressions", path.display())));
        }
        if mistakes.is_empty() { Ok(problems) } else { Err(SpecError::new(path, source, mistakes)) }
    }

    /// `start` is the line's place in its file.
    fn line(&self, line: &str, start: usize) -> Result<Problem, Diagnostic> {
        // A formula may start with a curly bracket too, but has no quotes.
        if !(line.trim().starts_with('{') && line.contains('"')) {
            return self.problem(line, Vec::new()).map_err(|mistake| placed(mistake, start));
        }
        let whole = Some(start..start + line.len());
        let (text, point) = row(line.trim()).map_err(|cause| Diagnostic::new(whole.clone(), cause))?;
        self.problem(&text, point).map_err(|mistake| match line.find(&text) {
            Some(at) => placed(mistake, start + at),
            None => Diagnostic { place: whole, ..placed(mistake, 0) },
        })
    }

    fn problem(&self, text: &str, own: Point) -> Result<Problem, Mistake> {
        let shared = self.at.iter().filter(|(name, _)| own.iter().all(|(other, _)| other != name));
        let mut at: Point = own.iter().chain(shared).cloned().collect();
        let searched: Vec<String> = self.over.iter().map(|(name, _)| name.clone()).collect();
        at.retain(|(name, _)| !searched.contains(name));
        let names: Vec<String> = at.iter().map(|(name, _)| name.clone()).chain(searched).collect();
        split(text, &names, self.functions).map(|nodes| Problem { nodes: nodes.into(), at })
    }
}

/// A mistake in text that starts at `offset`.
fn placed(Mistake { span, message, help }: Mistake, offset: usize) -> Diagnostic {
    Diagnostic { message, help, place: Some(offset + span.start..offset + span.end) }
}

/// `name` stands where a file's would.
fn in_text(name: &str, text: &str, mistake: Mistake) -> SpecError {
    SpecError::new(Path::new(name), text.into(), vec![placed(mistake, 0)])
}

fn number(value: &Value) -> Option<f64> {
    let of_text = |text: &str| {
        text.trim().parse().ok().or_else(|| Formula::new(&text.replace('^', "**"), &[])?.value(&[])?.as_f64())
    };
    value.as_text().map_or(value.as_f64(), of_text).filter(|x: &f64| x.is_finite())
}

fn assignment(text: &str) -> Result<(String, f64), Refusal> {
    let parts = text.split_once('=').filter(|(name, _)| is_identifier(name.trim()));
    parts.and_then(|(name, value)| Some((name.trim().to_string(), number(&value.into())?))).ok_or_else(|| {
        Refusal::with_help(format!("`{text}` is not a name and a finite number"), "write `--at x=1.5`")
    })
}

fn domains(given: &[String]) -> Result<Vec<(String, Template)>, Refusal> {
    let mut all: Vec<(String, Template)> = Vec::new();
    for text in given {
        let refuse = |Diagnostic { message, help, .. }| {
            Diagnostic::new(None, format!("in `--over {text}`: {message}")).help(help)
        };
        let (name, written) = Text::from(text).declaration(':', "x: float(0, 10)").map_err(refuse)?;
        let earlier: Vec<String> = all.iter().map(|(name, _)| name.clone()).collect();
        let compiled =
            Template::compile(&written.map_err(refuse)?, Scope { variables: &earlier, ..Scope::default() });
        let domain = compiled.map_err(|mut mistakes| in_text("--over", text, mistakes.remove(0)))?;
        if domain.fixed().is_some_and(|fixed| !fixed.simplest().is_number()) {
            return Err(refuse(Diagnostic::new(None, "a formula's variables are numbers")).into());
        }
        all.push((name, domain));
    }
    Ok(all)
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
