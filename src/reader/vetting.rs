//! What a reply may say. It is untrusted, as is the documentation that shaped it, so all else is refused before it is loaded.

use toml_edit::{InlineTable, Value as Toml};

use super::expressions::expressions_of;
use super::library::Offer;
use super::proposal::Entry;
use crate::groups::is_forbidden;
use crate::lang::suggest::did_you_mean;
use crate::lang::{Expr, Kind};
use crate::languages;
use crate::sorting::Sorting;

const OF_FUNCTIONS: [&str; 6] = ["params", "requires", "rejects", "validate", "fixed", "bigint"];
const OF_RELATIONS: [&str; 8] = ["holds", "when", "vars", "let", "rel_tol", "abs_tol", "allow_nan", "why"];
/// The domains that read the user's files.
const CORPORA: [&str; 2] = ["files", "column"];

/// The entry as it is to be loaded.
pub fn vetted((section, name): &Entry, given: &Toml, offers: &[Offer]) -> Result<Toml, String> {
    let (evaluated, domains) = expressions_of(section, given);
    evaluated.iter().try_for_each(has_no_way_out)?;
    domains.iter().try_for_each(reads_no_file)?;
    if *section == "functions" {
        return function(name, given, offers).map(Toml::from);
    }
    let mut keys = given.as_inline_table().into_iter().flat_map(InlineTable::iter);
    match keys.find(|(key, _)| !OF_RELATIONS.contains(key)) {
        Some((key, _)) => Err(format!("`{key}` is not allowed in a reply")),
        None => Ok(given.clone()),
    }
}

/// Where its code is, and how it runs, come from the offer alone.
fn function(name: &str, given: &Toml, offers: &[Offer]) -> Result<InlineTable, String> {
    let given = given.as_inline_table().ok_or("it must be a table")?;
    let is_location = |key: &str| languages::ALL.iter().any(|language| language.runtime.key() == key);
    let location = given.iter().find(|(key, _)| is_location(key));
    let is_meant = |offer: &&Offer| match location {
        Some((key, own)) => {
            let own = own.as_str().map(|own| own.trim().trim_start_matches("./"));
            offer.keys.contains_key(key)
                && offer.location.as_deref().map(|known| known.trim_start_matches("./")) == own
        }
        None => offer.name == name,
    };
    let mut meant = Vec::from_iter(offers.iter().filter(is_meant));
    meant.order_by_key(|offer| offer.name != name);
    let Some(offer) = meant.first() else {
        let wanted = location.and_then(|(_, own)| own.as_str()).unwrap_or(name);
        let help = did_you_mean(wanted, offers.iter().filter_map(|offer| offer.location.as_deref()));
        let help = help.map(|help| format!("; {help}")).unwrap_or_default();
        return Err(format!(
            "`{wanted}` is not allowed: it is none of the target's public functions, nor a reference{help}"
        ));
    };
    let mut table = offer.keys.clone();
    for (key, own) in given.iter().filter(|(key, _)| !is_location(key)) {
        match key {
            "confine" if own.as_bool() == Some(true) => {}
            _ if OF_FUNCTIONS.contains(&key) => drop(table.insert(key, own.clone())),
            _ => return Err(format!("`{key}` is not allowed in a reply")),
        }
    }
    Ok(table)
}

fn reads_no_file(domain: &Expr) -> Result<(), String> {
    match CORPORA.iter().find(|name| domain.calls(name)) {
        Some(name) => Err(format!("`{name}(...)` is not allowed in a reply, since it reads files")),
        None => has_no_way_out(domain),
    }
}

fn has_no_way_out(expr: &Expr) -> Result<(), String> {
    let mut forbidden = None;
    expr.walk(&mut |part| {
        let member = match &part.kind {
            Kind::Field(_, name) => name,
            Kind::Call(call) if call.is_method => &call.name,
            _ => return,
        };
        forbidden = forbidden.or(is_forbidden(member).then_some(member));
    });
    forbidden.map_or(Ok(()), |member| Err(format!("the member `{member}` is not allowed in a reply")))
}
