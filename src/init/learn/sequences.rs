//! Drafts `calls(...)` for each class that has methods which change its objects.

use std::time::Duration;

use super::trial::{Learning, TIMEOUT};
use crate::domain::DraftDomain;
use crate::engine::Session;
use crate::groups::Evaluation;
use crate::init::draft::{Draft, DraftFunction, DraftParam, NamedDomain, Sequence};
use crate::init::function::last_part;
use crate::lang::rewrite::unused_name;
use crate::lang::{Expr, FunctionId, parse};
use crate::languages::{Parameter, Role};
use crate::spec::{Declaration, Relation, RelationTree, Spec};
use crate::threads::share_out;

/// Those that only read are added up to this number, for comparing with a model.
const MOST_METHODS: usize = 12;
const GROUPS: usize = 24;
const MOST_TIME: Duration = Duration::from_secs(4);
/// Few enough values that keys and items meet again.
pub const ITEM: DraftDomain = DraftDomain::Int(0.0, 9.0);

type Method = (String, Vec<DraftDomain>);

/// No function of `with_effects` is called. Returns the number of calls made.
pub fn add_sequences(draft: &mut Draft, with_effects: &[String], learning: Learning<'_>) -> u64 {
    let classes = Vec::from_iter(draft.domains.iter().filter(|domain| domain.is_class));
    let learning = Learning { calls: learning.calls / classes.len().max(1) as u64, ..learning };
    let found = share_out(&mut vec![(); learning.jobs.max(1)], classes.iter(), |(), class| {
        let methods = methods_of(draft, class, with_effects);
        let (changes, calls) = which_change(draft, class, &methods, learning)?;
        let (changing, reading): (Vec<_>, Vec<_>) =
            methods.into_iter().zip(changes).partition(|(_, changes)| *changes);
        let count = if changing.is_empty() { 0 } else { changing.len().max(MOST_METHODS) };
        let kept = changing.into_iter().chain(reading).take(count).map(|(method, _)| method);
        Some((class.name.clone(), Vec::from_iter(kept), calls))
    });
    let mut all_calls = 0;
    for (of, methods, calls) in found.into_iter().flatten() {
        let is_taken = |name: &str| draft.domains.iter().any(|domain| domain.name == name);
        let name = unused_name(&format!("{of}_calls"), is_taken);
        draft.sequences.extend((!methods.is_empty()).then_some(Sequence {
            name,
            of,
            calls: DraftDomain::Calls(methods),
        }));
        all_calls += calls;
    }
    all_calls
}

/// The methods whose required arguments are plain values, given by position.
fn methods_of(draft: &Draft, class: &NamedDomain, with_effects: &[String]) -> Vec<Method> {
    let method = |function: &DraftFunction| {
        let signature = function.signature.as_ref().filter(|signature| signature.role == Role::Method)?;
        function.params.first().filter(|receiver| receiver.domain.names() == [class.name.clone()])?;
        let argument = |param: &Parameter| {
            let drafted = &function.params[function.position(param).filter(|_| !param.is_keyword_only)?];
            plain_domain(drafted)
        };
        let args = signature.params[1..].iter().filter(|param| !param.optional).map(argument);
        Some((last_part(&signature.name).to_string(), args.collect::<Option<_>>()?))
    };
    let makers = draft.functions.iter().filter(|function| class.makers.contains(&function.name));
    let operators =
        makers.flat_map(|maker| maker.signature.iter().flat_map(|signature| &signature.operators));
    let operators = operators.map(|(name, count)| (name.clone(), vec![ITEM; *count]));
    let harmless = draft.functions.iter().filter(|function| !with_effects.contains(&function.name));
    // Of a method's overloads the first stands for all.
    let mut methods = indexmap::IndexMap::new();
    for (name, args) in operators.chain(harmless.filter_map(method)) {
        methods.entry(name).or_insert(args);
    }
    methods.into_iter().collect()
}

pub fn takes_anything(param: &DraftParam) -> bool {
    let is_number = matches!(param.domain, DraftDomain::Int(..) | DraftDomain::Float(..));
    param.domain == DraftDomain::Json || (param.is_untyped && is_number)
}

fn plain_domain(param: &DraftParam) -> Option<DraftDomain> {
    let stands_alone = param.domain.names().is_empty() && !param.domain.uses_a_length();
    stands_alone.then(|| if takes_anything(param) { ITEM } else { param.domain.clone() })
}

/// For each method, whether it changed an object on which other calls had been made; and the calls that this took.
fn which_change(
    draft: &Draft,
    class: &NamedDomain,
    methods: &[Method],
    learning: Learning<'_>,
) -> Option<(Vec<bool>, u64)> {
    methods.first()?;
    let user = draft.functions.iter().find(|function| function.needs().contains(&class.name));
    let maker = || draft.functions.iter().find(|function| class.makers.contains(&function.name));
    let own = draft.around(user.or_else(maker)?);
    let mut spec = Spec::parse(&own.path, own.to_toml()).ok()?;
    spec.functions.iter_mut().for_each(|function| function.timeout = TIMEOUT);
    let spec = draft.elsewhere.iter().fold(spec, |spec, elsewhere| spec.moved(elsewhere));
    let cancel = learning.cancel.within(Some(MOST_TIME));
    let mut session =
        Session::start(&spec, FunctionId::all(&spec.functions), (learning.seed, 1), &cancel).ok()?;
    session.limit(&cancel, learning.calls);
    let mut changes = |method: &Method| {
        let calls = |methods: &[Method]| parse(&DraftDomain::Calls(methods.into()).to_string()).ok();
        let domains = [
            ("a", Expr::name(&class.name)),
            ("before", calls(methods)?),
            ("own", calls(std::slice::from_ref(method))?),
        ];
        let tree = RelationTree {
            vars: domains.map(|(name, expr)| Declaration { name: name.into(), expr }).into(),
            ..RelationTree::new(Expr::template("apply(apply(a, before), own) == apply(a, before)", &[]))
        };
        let relation = Relation::compile(tree.text(""), &spec.functions).ok()?;
        let judge = session.judge(&relation, session.draws("changes"));
        let evaluations = session.evaluate(&judge, &mut judge.plan.sample(GROUPS)).ok()?;
        Some(evaluations.iter().any(|evaluation| matches!(evaluation, Some(Evaluation::False))))
    };
    let changes = methods.iter().map(|method| changes(method).unwrap_or_default()).collect();
    Some((changes, learning.calls - session.calls_left()))
}
