//! What a spec's domains can name: those of `[domains]`, its functions, and its files.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::{IndexMap, IndexSet};

use super::corpus;
use super::reader::{Reader, Table};
use crate::domain::{Corpus, CorpusRequest, Maker, Purpose, Sources, Template, is_constructor};
use crate::lang::resolve::Scope;
use crate::lang::suggest::closest_or_all;
use crate::lang::{Expr, Fallible, Fault, FunctionId, Kind, Mistake, Span, is_identifier};

/// The parts of one named domain, once the names in it are written out.
const LARGEST: usize = 10_000;

#[derive(Debug, Default)]
pub struct Domains {
    /// Each with the names in it written out.
    named: IndexMap<String, Expr>,
    /// Their texts, for the constants in them.
    pub texts: Vec<String>,
    pub(super) makers: IndexMap<String, Arc<Maker>>,
    folder: PathBuf,
    corpora: Mutex<HashMap<CorpusRequest, Arc<Corpus>>>,
}

impl Domains {
    pub(super) fn read<'n>(
        reader: &mut Reader<'_>,
        root: &Table<'_>,
        functions: impl Iterator<Item = &'n str>,
    ) -> Self {
        let maker = |(place, name): (usize, &str)| {
            let function = FunctionId::at(place);
            (name.into(), Arc::new(Maker { function, name: name.into(), inputs: OnceLock::new() }))
        };
        let mut domains = Self {
            makers: functions.enumerate().map(maker).collect(),
            folder: reader.folder.clone(),
            ..Self::default()
        };
        let mut waiting = Vec::new();
        for entry in reader.entries(root, "domains") {
            match reader.entry_text(&entry) {
                _ if !is_identifier(entry.name) || is_constructor(entry.name) => {
                    let help = "use letters, digits and `_`, and no built-in domain's name".to_string();
                    reader.advise(entry.place, format!("`{}` cannot be a domain's name", entry.name), help);
                }
                None => reader.report(entry.place, "expected a domain in quotes, such as \"int(0, 9)\""),
                Some(text) => waiting.extend(reader.keep(text.parse()).map(|expr| (entry.name, expr, text))),
            }
        }
        // One may use any other, so each waits for those that it names.
        while let Some(ready) =
            waiting.iter().position(|(_, expr, _)| waiting.iter().all(|(other, ..)| !names(expr, other)))
        {
            let (name, expr, text) = waiting.remove(ready);
            let (mut expr, mut size) = (domains.expanded(&expr), 0);
            expr.walk(&mut |_| size += 1);
            let mistakes = match size > LARGEST {
                true => vec![Mistake::new(expr.span, format!("the limit is {LARGEST} parts in a domain"))],
                false => Template::compile_from(&expr, Scope::default(), &domains, Purpose::Variable)
                    .err()
                    .unwrap_or_default(),
            };
            if !mistakes.is_empty() {
                // So that its mistakes are reported here alone.
                expr.kind = Kind::Call(crate::lang::ast::Call::new("json", expr.span, Vec::new()).into());
            }
            reader.report_in(&text, mistakes);
            domains.named.insert(name.into(), expr);
            domains.texts.push(text.content);
        }
        waiting.iter().take(1).for_each(|(name, _, text)| {
            reader.report(text.place(), format!("`{name}` needs a domain that is defined by itself"))
        });
        domains
    }

    /// `expr` with the named domains in it written out.
    pub fn expanded(&self, expr: &Expr) -> Expr {
        fn place_at(expr: &mut Expr, span: Span) {
            expr.span = span;
            expr.children_mut().into_iter().for_each(|child| place_at(child, span));
        }
        let mut expr = expr.clone();
        for_each_domain_name(&mut expr, &mut |part| {
            if let Some(mut own) = part.as_name().and_then(|name| self.named.get(name)).cloned() {
                place_at(&mut own, part.span);
                *part = own;
            }
        });
        expr
    }

    /// The functions whose results a written-out domain has.
    pub fn makers_in(&self, expr: &Expr) -> IndexSet<FunctionId> {
        let mut found = IndexSet::new();
        expr.walk(&mut |part| {
            if let Some(call) = part.as_call()
                && let ("result_of", [only]) = (call.name.as_str(), &call.args[..])
            {
                let name = if let Kind::Literal(name) = &only.kind { name.as_text() } else { only.as_name() };
                found.extend(name.and_then(|name| self.makers.get(name)).map(|maker| maker.function));
            }
        });
        found
    }

    /// The files that its corpora have read.
    pub fn files(&self) -> Vec<PathBuf> {
        let corpora = self.corpora.lock().unwrap_or_else(PoisonError::into_inner);
        let names = corpora.values().flat_map(|corpus| match &corpus.request {
            CorpusRequest::Column { file, .. } => vec![file],
            CorpusRequest::Files { .. } => corpus.items.values().collect(),
        });
        names.map(|name| self.folder.join(name)).collect()
    }
}

/// Visits the bare names that stand where a domain does, and not those in its bounds.
fn for_each_domain_name(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match &mut expr.kind {
        Kind::Name(..) => visit(expr),
        Kind::If(parts) => {
            [0, 2].into_iter().for_each(|branch| for_each_domain_name(&mut parts[branch], visit))
        }
        Kind::Record(parts) => {
            parts.iter_mut().skip(1).step_by(2).for_each(|part| for_each_domain_name(part, visit))
        }
        Kind::Call(call) => {
            let count = crate::domain::domain_arguments(&call.name);
            call.args.iter_mut().take(count).for_each(|arg| for_each_domain_name(arg, visit));
        }
        _ => {}
    }
}

fn names(expr: &Expr, domain: &str) -> bool {
    let mut is_named = false;
    for_each_domain_name(&mut expr.clone(), &mut |part| is_named |= part.as_name() == Some(domain));
    is_named
}

impl Sources for Domains {
    fn names(&self) -> Vec<&str> {
        self.named.keys().map(String::as_str).collect()
    }

    fn maker(&self, function: &str) -> Fallible<Arc<Maker>> {
        self.makers.get(function).cloned().ok_or_else(|| {
            let help = closest_or_all(function, "spec's functions", self.makers.keys().map(String::as_str));
            let help = help.map(|help| format!("; {help}")).unwrap_or_default();
            Fault::new(format!("unknown function `{function}`{help}"))
        })
    }

    fn corpus(&self, request: &CorpusRequest) -> Fallible<Arc<Corpus>> {
        let mut corpora = self.corpora.lock().unwrap_or_else(PoisonError::into_inner);
        if !corpora.contains_key(request) {
            corpora
                .insert(request.clone(), Arc::new(corpus::read(&self.folder, request).map_err(Fault::new)?));
        }
        Ok(corpora[request].clone())
    }
}
