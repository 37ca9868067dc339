//! What a spec's domains can name: those of `[domains]`, its functions, and its files.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use indexmap::{IndexMap, IndexSet};

use super::reader::{Reader, Table};
use super::{Text, corpus};
use crate::domain::{Corpus, CorpusRequest, Maker, Purpose, Recursion, Sources, Template, is_constructor};
use crate::lang::resolve::Scope;
use crate::lang::suggest::closest_or_all;
use crate::lang::{Expr, Fallible, Fault, FunctionId, Kind, Mistake, Span, is_identifier};

/// The parts of one named domain, once the names in it are written out.
const LARGEST: usize = 10_000;

#[derive(Debug, Default)]
pub struct Domains {
    /// Each with the names in it written out.
    named: IndexMap<String, Expr>,
    /// Those that use themselves. Their names stay as they are.
    recursive: IndexMap<String, (Expr, Arc<Recursion>)>,
    /// Those of `[vars]`. A domain is `None` if it has mistakes.
    pub(super) variables: IndexMap<String, (Text, Option<Expr>)>,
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
        let is_recursive = |name: &str| {
            let mut reached = IndexSet::from([name]);
            let mut done = 0;
            while let Some(&next) = reached.get_index(done) {
                let own = waiting.iter().filter(|(own, ..)| *own == next);
                let named =
                    own.flat_map(|(_, expr, _)| waiting.iter().filter(|(other, ..)| names(expr, other)));
                let named = Vec::from_iter(named.map(|(other, ..)| *other));
                if named.contains(&name) {
                    return true;
                }
                reached.extend(named);
                done += 1;
            }
            false
        };
        let (recursive, mut waiting): (Vec<_>, Vec<_>) =
            waiting.iter().cloned().partition(|(name, ..)| is_recursive(name));
        for (name, expr, _) in &recursive {
            domains.recursive.insert(name.to_string(), (expr.clone(), Arc::new(Recursion::new(name))));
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
        domains.close_recursions(reader, &recursive);
        for entry in reader.entries(root, "vars") {
            match reader.entry_text(&entry).filter(|_| is_identifier(entry.name)) {
                None => reader.report(
                    entry.place,
                    "expected a variable's name and its domain in quotes, as in `n = \"int(0, 9)\"`",
                ),
                Some(text) => {
                    let written = reader.keep(text.parse()).map(|expr| domains.expanded(&expr));
                    domains.texts.push(text.content.clone());
                    domains.variables.insert(entry.name.into(), (text, written));
                }
            }
        }
        domains
    }

    fn close_recursions(&mut self, reader: &mut Reader<'_>, recursive: &[(&str, Expr, Text)]) {
        for (name, expr, text) in recursive {
            let expr = self.expanded(expr);
            match Template::compile_from(&expr, Scope::default(), self, Purpose::Variable)
                .map(|template| template.build(&[]).map(|domain| domain.into_owned()))
            {
                Ok(Ok(domain)) => drop(self.recursive[*name].1.domain.set(domain)),
                Ok(Err(fault)) => reader.report_in(text, vec![fault.into_mistake(expr.span)]),
                Err(mistakes) => reader.report_in(text, mistakes),
            }
            self.recursive[*name].0 = expr;
            self.texts.push(text.content.clone());
        }
        let all = Vec::from_iter(self.recursive.values().map(|(_, recursion)| recursion.clone()));
        for (name, reason) in Recursion::settle(&all) {
            let text = recursive.iter().find(|(own, ..)| *own == name).map(|(.., text)| text);
            reader.report(text.and_then(Text::place), format!("`{name}` {reason}"));
        }
    }

    /// Reports the mistakes in `[vars]`, whose domains may use each other and these parameters.
    pub(super) fn check_variables(&self, reader: &mut Reader<'_>, params: impl Iterator<Item = String>) {
        let names = Vec::from_iter(self.variables.keys().cloned().chain(params));
        for (text, written) in self.variables.values() {
            let scope = Scope { variables: &names, ..Scope::default() };
            let compiled =
                written.as_ref().map(|expr| Template::compile_from(expr, scope, self, Purpose::Variable));
            reader.report_in(text, compiled.and_then(Result::err).unwrap_or_default());
        }
    }

    /// The names of those that are sequences of calls.
    pub fn sequences(&self) -> impl Iterator<Item = &str> {
        let is_sequence = |expr: &Expr| expr.as_call().is_some_and(|call| call.name == "calls");
        self.named.iter().filter(move |(_, expr)| is_sequence(expr)).map(|(name, _)| name.as_str())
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
        let (mut found, mut reached) = (IndexSet::new(), IndexSet::from([expr]));
        let mut done = 0;
        while let Some(&next) = reached.get_index(done) {
            next.walk(&mut |part| {
                reached.extend(part.as_name().and_then(|name| Some(&self.recursive.get(name)?.0)))
            });
            done += 1;
        }
        reached.into_iter().for_each(|expr| {
            expr.walk(&mut |part| {
                if let Some(call) = part.as_call()
                    && let ("result_of", [only]) = (call.name.as_str(), &call.args[..])
                {
                    let name =
                        if let Kind::Literal(name) = &only.kind { name.as_text() } else { only.as_name() };
                    found.extend(name.and_then(|name| self.makers.get(name)).map(|maker| maker.function));
                }
            })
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
pub(super) fn for_each_domain_name(expr: &mut Expr, visit: &mut impl FnMut(&mut Expr)) {
    match &mut expr.kind {
        Kind::Name(..) => visit(expr),
        Kind::If(parts) => {
            [0, 2].into_iter().for_each(|branch| for_each_domain_name(&mut parts[branch], visit))
        }
        Kind::Record(parts) => {
            parts.iter_mut().skip(1).step_by(2).for_each(|part| for_each_domain_name(part, visit))
        }
        Kind::List(params) => params.iter_mut().for_each(|param| for_each_domain_name(param, visit)),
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
        self.named.keys().chain(self.recursive.keys()).map(String::as_str).collect()
    }

    fn recursion(&self, name: &str) -> Option<Arc<Recursion>> {
        self.recursive.get(name).map(|(_, recursion)| recursion.clone())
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
