//! `[relations]`: expressions that must hold, and the variables that they range over.

use indexmap::{IndexMap, IndexSet};

use super::diagnostic::Place;
use super::domains::Domains;
use super::makers::with_makers;
use super::reader::{Reader, Table};
use super::{Diagnostic, Function, Text, signatures};
use crate::domain::{Purpose, Template};
use crate::lang::ast::{Binding, Callee, Stance};
use crate::lang::compare::Tolerance;
use crate::lang::resolve::{Scope, Signatures, called_names, free_names, resolve};
use crate::lang::{Expr, FunctionId, Kind, Mistake, Value};

pub(super) const KEYS: &[&str] =
    &["holds", "when", "vars", "let", "rel_tol", "abs_tol", "allow_nan", "min_pass_rate", "xfail", "why"];

/// A relation as written.
#[derive(Clone, Debug, Default)]
pub struct RelationText {
    pub name: String,
    /// Where the name stands in the file.
    pub place: Place,
    pub holds: Text,
    pub when: Option<Text>,
    pub vars: Vec<Text>,
    pub lets: Vec<Text>,
    pub tolerance: Tolerance,
    /// The share of groups that must hold, for code that is noisy by design.
    pub min_pass_rate: Option<f64>,
    /// Why it is known to fail.
    pub xfail: Option<String>,
    /// The evidence for it.
    pub why: Option<String>,
    pub is_from_catalog: bool,
    /// It compares its one function with the `expected` column of its seeds, and draws nothing.
    pub is_expectation: bool,
}

/// A relation ready to run.
#[derive(Clone, Debug)]
pub struct Relation {
    pub text: RelationText,
    /// Each domain depends only on earlier variables.
    pub variables: Vec<Variable>,
    pub lets: Vec<Expr>,
    /// The guard, and how many of the `lets` it needs first.
    pub when: Option<(Expr, usize)>,
    pub holds: Expr,
    /// The functions that it calls, in order of appearance; and then those that make its variables.
    pub functions: Vec<FunctionId>,
    /// Whether a variable may hold a recipe, which is built when the relation reads it.
    pub has_recipes: bool,
    /// Call sites numbered below this are in `lets`.
    pub let_sites: usize,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub domain: Template,
    pub text: Text,
}

impl RelationText {
    /// Whether it calls a name that is neither one of `functions` nor a built-in.
    pub fn calls_beyond(&self, functions: &[Function]) -> bool {
        has_unknown_call(&[(&self.holds, self.holds.parse().ok())], &signatures(functions))
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = &Text> {
        self.vars.iter().chain(&self.lets).chain(&self.when).chain([&self.holds])
    }
}

pub(super) fn read_all(reader: &mut Reader<'_>, root: &Table<'_>) -> Vec<RelationText> {
    let entries = reader.entries(root, "relations");
    let relations = entries.into_iter().filter_map(|entry| {
        let named =
            RelationText { name: entry.name.into(), place: entry.place.clone(), ..RelationText::default() };
        if let Some(holds) = reader.entry_text(&entry) {
            if KEYS.contains(&entry.name) {
                let help = "give the relation a table of its own, `[relations.NAME]`".to_string();
                reader.advise(
                    entry.place,
                    format!("`{}` is a key of a relation, not its name", entry.name),
                    help,
                );
                return None;
            }
            return Some(RelationText { holds, ..named });
        }
        let Some(keys) = entry.item.as_table_like() else {
            reader.report(entry.place, format!("the relation `{}` must be a string or a table", entry.name));
            return None;
        };
        let table = reader.table(entry.item, &format!("`[relations.{}]`", entry.name), KEYS);
        if table.get("holds").is_none() && keys.iter().all(|(key, _)| KEYS.contains(&key)) {
            reader.report(entry.place, format!("the relation `{}` has no `holds`", entry.name));
        }
        Some(RelationText {
            when: reader.text(&table, "when"),
            min_pass_rate: reader.typed(&table, "min_pass_rate", "a number above 0 and below 1", |it| {
                it.as_float().filter(|rate| 0.0 < *rate && *rate < 1.0)
            }),
            xfail: reader.typed(&table, "xfail", "the reason why it fails, as text", |it| {
                it.as_str().filter(|it| !it.trim().is_empty()).map(String::from)
            }),
            why: reader.string(&table, "why"),
            vars: reader.texts(&table, "vars").unwrap_or_default(),
            lets: reader.texts(&table, "let").unwrap_or_default(),
            tolerance: Tolerance { allow_nan: reader.flag(&table, "allow_nan"), ..reader.tolerance(&table) },
            holds: reader.text(&table, "holds")?,
            ..named
        })
    });
    relations.collect()
}

/// A variable's domain as written; `None` if it has mistakes, which are reported where it stands.
type Declared<'a> = IndexMap<String, (&'a Text, Option<Expr>)>;

impl Relation {
    pub fn name(&self) -> &str {
        &self.text.name
    }

    /// The function's call on its own parameters, which are the variables. `None` if it declares none.
    pub fn of_call(function: FunctionId, functions: &[Function]) -> Option<Self> {
        functions[function].params().first()?;
        let holds = Expr::list([functions[function].source_call()]).is_present().to_string().into();
        let text = RelationText { holds, ..RelationText::default() };
        Some(Self::compile(text, functions).expect("a loaded function can be called"))
    }

    pub fn variable_names(&self) -> Vec<String> {
        self.variables.iter().map(|variable| variable.name.clone()).collect()
    }

    pub fn compile(text: RelationText, functions: &[Function]) -> Result<Self, Vec<Diagnostic>> {
        Self::compile_among(text, functions, &signatures(functions))
    }

    /// As [`Self::compile`], for a caller that compiles many relations and so makes the `signatures` once.
    pub(super) fn compile_among(
        text: RelationText,
        functions: &[Function],
        signatures: &Signatures,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut reader = Reader::new("");
        let no_domains = Domains::default();
        let domains = functions.first().map_or(&no_domains, |function| &function.domains);
        let mut own = declarations(&mut reader, &text.vars, ':', "k: float(0.5, 4)");
        own.values_mut()
            .flat_map(|(_, written)| written)
            .for_each(|written| *written = domains.expanded(written));
        let lets = declarations(&mut reader, &text.lets, '=', "base = f(x)");
        let let_names: Vec<String> = lets.keys().cloned().collect();
        let mut parts: Vec<(&Text, Option<Expr>)> = lets.into_values().collect();
        parts.extend(text.when.iter().chain([&text.holds]).map(|text| (text, reader.keep(text.parse()))));

        let called = call_names(parts.iter().filter_map(|(_, expr)| expr.as_ref()));
        let called: Vec<FunctionId> =
            called.into_iter().filter_map(|name| signatures.get_index_of(name)).map(FunctionId::at).collect();
        let mut used = IndexSet::new();
        for (at, expr) in parts.iter().enumerate().filter_map(|(at, (_, expr))| Some((at, expr.as_ref()?))) {
            let visible = &let_names[..at.min(let_names.len())];
            used.extend(free_names(expr).into_iter().filter(|name| !visible.contains(name)));
        }
        // With a misspelt function the parameters are unknown; any function's will do to avoid more noise.
        let others = 0..if has_unknown_call(&parts, signatures) { functions.len() } else { 0 };
        let donors = called.iter().copied().chain(others.map(FunctionId::at));
        let declared =
            with_inherited(with_shared(own, &used, domains), donors.map(|function| &functions[function]));
        let variables = order_variables(&mut reader, &declared, &used, domains);
        let makers_of = |variable: &Variable| {
            declared[&variable.name].1.as_ref().map(|written| domains.makers_in(written)).unwrap_or_default()
        };
        let mut objects = Vec::<String>::new();
        for variable in &variables {
            let is_edit =
                |written: &Expr| written.calls("edit_of") && objects.iter().any(|name| written.uses(name));
            if !makers_of(variable).is_empty() || declared[&variable.name].1.as_ref().is_some_and(is_edit) {
                objects.push(variable.name.clone());
            }
        }
        let makers = with_makers(variables.iter().flat_map(makers_of).collect(), functions);
        let called = Vec::from_iter(called.into_iter().chain(makers).collect::<IndexSet<_>>());

        // The unused parameters come last: they are here only to be suggested for a misspelt name.
        let mut names: IndexSet<String> = variables.iter().map(|variable| variable.name.clone()).collect();
        names.extend(declared.keys().cloned());
        let names = Vec::from_iter(names);
        let advice = Some("give it a domain, as in `vars = [\"NAME: float(0, 1)\"]`");
        let last = parts.len() - 1;
        for (at, (text, expr)) in parts.iter_mut().enumerate() {
            let lets = &let_names[..at.min(let_names.len())];
            let scope =
                Scope { variables: &names, lets, functions: Some(signatures), objects: &objects, advice };
            let stance = if at == last { Stance::Claim } else { Stance::Neutral };
            let mistakes = expr.as_mut().map(|expr| resolve(expr, scope, stance)).unwrap_or_default();
            reader.report_in(text, mistakes);
        }
        if let (text, Some(holds)) = &parts[last] {
            reader.report_in(text, claims_nothing(holds).into_iter().collect());
        }
        let exprs: Option<Vec<Expr>> = parts.into_iter().map(|(_, expr)| expr).collect();
        let Some(mut lets) = exprs.filter(|_| reader.diagnostics.is_empty()) else {
            return Err(reader.diagnostics);
        };
        let mut holds = lets.remove(last);
        let when = text.when.as_ref().and_then(|_| lets.pop()).map(|when| {
            let needed = lets_needed(&when);
            (when, needed)
        });
        let mut sites = IndexSet::new();
        lets.iter_mut().for_each(|expr| number_sites(expr, &mut sites, 0));
        let let_sites = sites.len();
        number_sites(&mut holds, &mut sites, 0);
        Ok(Self {
            text,
            variables,
            lets,
            when,
            holds,
            functions: called,
            has_recipes: !objects.is_empty(),
            let_sites,
        })
    }

    /// Whether `values` are in the variables' domains; if so they are converted to the domains' types.
    pub fn admit(&self, values: &mut [Value]) -> bool {
        values.len() == self.variables.len()
            && self.variables.iter().enumerate().all(|(at, variable)| {
                let (earlier, rest) = values.split_at_mut(at);
                variable.domain.build(earlier).is_ok_and(|domain| domain.admit(&mut rest[0]))
            })
    }

    /// `values` with each moved into its domain, or `None` if a domain is empty.
    pub fn fit(&self, mut values: Vec<Value>) -> Option<Vec<Value>> {
        for (at, variable) in self.variables.iter().enumerate() {
            let domain = variable.domain.build(&values[..at]).ok()?;
            values[at] = domain.fit(std::mem::take(&mut values[at]));
        }
        Some(values)
    }
}

fn declarations<'a>(
    reader: &mut Reader<'_>,
    texts: &'a [Text],
    separator: char,
    example: &str,
) -> Declared<'a> {
    let mut declared = Declared::new();
    for text in texts {
        let Some((name, expr)) = reader.keep(text.declaration(separator, example)) else { continue };
        if declared.insert(name.clone(), (text, reader.keep(expr))).is_some() {
            reader.report(text.place(), format!("`{name}` is declared twice"));
        }
    }
    declared
}

/// The names called, in the order in which the calls are made: in `g(f(x))`, `f` first.
fn call_names<'a>(exprs: impl Iterator<Item = &'a Expr>) -> IndexSet<&'a str> {
    let mut names = IndexSet::new();
    for expr in exprs {
        names.extend(call_names(expr.children().into_iter()));
        if let Kind::Call(call) = &expr.kind {
            names.extend(called_names(call));
        }
    }
    names
}

fn has_unknown_call(parts: &[(&Text, Option<Expr>)], functions: &Signatures) -> bool {
    let is_known = |name: &str| crate::lang::builtins::find(name).is_some() || functions.contains_key(name);
    parts.iter().any(|(_, expr)| expr.is_none() || !call_names(expr.iter()).into_iter().all(is_known))
}

/// The relation's `own` variables, after those of the spec's `[vars]` that it needs.
fn with_shared<'a>(own: Declared<'a>, used: &IndexSet<String>, domains: &'a Domains) -> Declared<'a> {
    let (mut needed, mut done) = (used.clone(), 0);
    while let Some(name) = needed.get_index(done) {
        let written = own
            .get(name)
            .map(|(_, written)| written)
            .or(domains.variables.get(name).map(|(_, written)| written));
        let names = written.into_iter().flatten().flat_map(free_names).collect::<Vec<_>>();
        needed.extend(names);
        done += 1;
    }
    let shared = domains.variables.iter().filter(|(name, _)| needed.contains(*name));
    shared.map(|(name, (text, written))| (name.clone(), (text, written.clone()))).chain(own).collect()
}

/// The donors' parameters in their order, with the relation's own `vars` in their place or after them.
fn with_inherited<'a>(own: Declared<'a>, donors: impl Iterator<Item = &'a Function>) -> Declared<'a> {
    let mut declared = Declared::new();
    for param in donors.flat_map(Function::params) {
        declared.entry(param.name.clone()).or_insert_with(|| (&param.text, param.written.clone()));
    }
    declared.extend(own);
    declared
}

/// The used variables and those that their domains need, each after what it depends on.
fn order_variables(
    reader: &mut Reader<'_>,
    declared: &Declared<'_>,
    used: &IndexSet<String>,
    domains: &Domains,
) -> Vec<Variable> {
    fn visit(name: &str, declared: &Declared<'_>, seen: &mut IndexSet<String>, order: &mut Vec<String>) {
        if let Some((_, written)) = declared.get(name)
            && seen.insert(name.into())
        {
            written.iter().flat_map(free_names).for_each(|needed| visit(&needed, declared, seen, order));
            order.push(name.into());
        }
    }
    let (mut seen, mut order) = (IndexSet::new(), Vec::new());
    declared
        .keys()
        .filter(|name| used.contains(*name))
        .for_each(|name| visit(name, declared, &mut seen, &mut order));
    let advice = Some("a domain may use other variables, if they do not depend on it in turn");
    let mut compile = |earlier: &[String], name: &String| {
        let (text, written) = &declared[name];
        let scope = Scope { variables: earlier, advice, ..Scope::default() };
        let compiled =
            written.as_ref().map(|expr| Template::compile_from(expr, scope, domains, Purpose::Variable));
        let domain =
            compiled.and_then(|result| result.map_err(|mistakes| reader.report_in(text, mistakes)).ok());
        Variable { name: name.clone(), domain: domain.unwrap_or_default(), text: (*text).clone() }
    };
    let variables = order.iter().enumerate().map(|(at, name)| compile(&order[..at], name)).collect();
    // An unused variable is not drawn, but its mistakes are still mistakes.
    let all: Vec<String> = declared.keys().cloned().collect();
    all.iter().filter(|name| !seen.contains(*name)).for_each(|name| drop(compile(&all, name)));
    variables
}

/// A `holds` that is a number or a list would be true nearly always, and so test nothing.
fn claims_nothing(holds: &Expr) -> Option<Mistake> {
    use crate::lang::ast::{BinaryOp, Collection, UnaryOp};
    let help = match &holds.kind {
        Kind::Binary(op, _) if op.level() >= BinaryOp::Add.level() => {
            "compare it with something, using `==`, `~=` or `<`"
        }
        Kind::Unary(UnaryOp::Minus, _) => "compare it with something, using `==`, `~=` or `<`",
        Kind::Comprehension(it) if it.collection != Collection::Record => "put it inside `all(...)`",
        Kind::List(_) => "join the parts with `and`",
        _ => return None,
    };
    Some(Mistake::new(holds.span, "a relation must be true or false").help(help.to_string()))
}

fn lets_needed(expr: &Expr) -> usize {
    let mut needed = 0;
    expr.walk(&mut |expr| {
        if let Kind::Name(_, Binding::Let(slot)) = expr.kind {
            needed = needed.max(slot + 1);
        }
    });
    needed
}

/// Numbers the outermost calls by their text, so that a group can tell when calls written differently
/// were one and the same. The two sides of `f(x) == f(x)` count as written differently.
fn number_sites(expr: &mut Expr, sites: &mut IndexSet<(String, usize)>, side: usize) {
    let text = matches!(expr.kind, Kind::Call(_)).then(|| expr.to_string());
    if let Kind::Call(call) = &mut expr.kind
        && let (Callee::Function(site), Some(text)) = (&mut call.callee, text)
    {
        site.compared = Some(sites.insert_full((text, side)).0);
        return;
    }
    let is_mirror =
        matches!(&expr.kind, Kind::Compare(first, rest, _) if first.to_string() == rest[0].1.to_string());
    for (at, child) in expr.children_mut().into_iter().enumerate() {
        number_sites(child, sites, if is_mirror { at } else { side });
    }
}
