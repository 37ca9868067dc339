//! A function's parameters and their domains.

use super::Text;
use super::domains::Domains;
use super::reader::Reader;
use super::runtime::Clock;
use crate::domain::{Purpose, Template, domain_arguments};
use crate::lang::resolve::Scope;
use crate::lang::{Expr, Kind, Value};

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub text: Text,
    /// The domain with its names unbound, for relations to inherit. `None` only in a spec with mistakes.
    pub written: Option<Expr>,
    pub domain: Template,
    /// A call may leave it out.
    pub is_optional: bool,
}

impl Param {
    /// Whether its domain has this constructor in it, such as `array`.
    pub fn uses_domain(&self, constructor: &str) -> bool {
        self.written.as_ref().is_some_and(|written| written.calls(constructor))
    }
}

/// The domain with its datetimes and durations in whole milliseconds, unless it gives their `places`.
fn in_milliseconds(domain: &mut Expr) {
    match &mut domain.kind {
        Kind::If(parts) => parts.iter_mut().step_by(2).for_each(in_milliseconds),
        Kind::Record(parts) | Kind::List(parts) => parts.iter_mut().for_each(in_milliseconds),
        Kind::Call(call) if domain_arguments(&call.name) > 0 => {
            call.args.iter_mut().take(domain_arguments(&call.name)).for_each(in_milliseconds)
        }
        Kind::Call(call) => {
            let before_places = match call.name.as_str() {
                "datetime" => 3,
                "duration" => 2,
                _ => return,
            };
            if call.positional_count() <= before_places
                && call.keywords.iter().all(|(name, _)| name != "places")
            {
                call.keywords.push(("places".into(), domain.span));
                call.args.push(Expr { kind: Kind::Literal(Value::Int(3)), span: domain.span });
            }
        }
        _ => {}
    }
}

pub(super) fn read_params(
    reader: &mut Reader<'_>,
    texts: Vec<Text>,
    domains: &Domains,
    clock: Clock,
) -> Vec<Param> {
    let (mut params, mut names) = (Vec::new(), Vec::new());
    for text in texts {
        let (name, mut written) = match reader.keep(text.declaration(':', "x: float(0, 100)")) {
            Some((name, written)) => (name, reader.keep(written).map(|expr| domains.expanded(&expr))),
            // The first word is the best guess at the name, and spares the relations a mistake each.
            None => (text.content.split([' ', '=']).next().unwrap_or_default().to_string(), None),
        };
        written.iter_mut().filter(|_| clock == Clock::Milliseconds).for_each(in_milliseconds);
        if names.contains(&name) {
            reader.report(text.place(), format!("there is already a parameter `{name}`"));
        }
        let scope = Scope {
            variables: &names,
            advice: Some("a domain may use only earlier parameters"),
            ..Scope::default()
        };
        let compiled =
            written.as_ref().map(|expr| Template::compile_from(expr, scope, domains, Purpose::Parameter));
        let domain =
            compiled.and_then(|result| result.map_err(|mistakes| reader.report_in(&text, mistakes)).ok());
        names.push(name.clone());
        let written = written.filter(|_| domain.is_some());
        params.push(Param {
            name,
            is_optional: text.declares_optional(),
            text,
            written,
            domain: domain.unwrap_or_default(),
        });
    }
    params
}

/// What a function's calls are given.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub params: Option<&'a [Param]>,
    pub fixed: &'a Value,
}
