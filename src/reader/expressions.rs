//! The expressions in an entry of a reply. What does not parse here does not load either.

use indexmap::IndexSet;
use toml_edit::Value as Toml;

use crate::lang::{Expr, parse};

/// Those that are evaluated, and those that are domains.
pub fn expressions_of(section: &str, entry: &Toml) -> (Vec<Expr>, Vec<Expr>) {
    let Some(table) = entry.as_inline_table() else {
        let own = parsed(entry, None);
        return if section == "relations" { (own, Vec::new()) } else { (Vec::new(), own) };
    };
    let under = |key: &str, separator| table.get(key).map(|own| parsed(own, separator)).unwrap_or_default();
    (
        [under("holds", None), under("when", None), under("requires", None), under("let", Some('='))]
            .concat(),
        [under("params", Some(':')), under("vars", Some(':'))].concat(),
    )
}

/// Of a text or a list of them, each after the name that `separator` ends.
fn parsed(given: &Toml, separator: Option<char>) -> Vec<Expr> {
    let texts = given.as_array().map_or(vec![given], |items| items.iter().collect());
    let expression = |text: &str| {
        let after_name = separator.map_or(Some(text), |mark| Some(text.split_once(mark)?.1))?;
        parse(after_name.trim_start()).ok()
    };
    texts.into_iter().filter_map(|text| expression(text.as_str()?)).collect()
}

#[derive(Default)]
pub struct Mentions {
    /// What is called, or named as the maker of a domain's values.
    pub calls: IndexSet<String>,
    pub names: IndexSet<String>,
}

pub fn mentions(section: &str, entry: &Toml) -> Mentions {
    let ((evaluated, domains), mut found) = (expressions_of(section, entry), Mentions::default());
    let mut note = |part: &Expr| {
        found.names.extend(part.as_name().map(String::from));
        if let Some(call) = part.as_call().filter(|call| !call.is_method) {
            let makers = call.args.iter().filter(|_| call.name == "result_of").filter_map(Expr::as_name);
            found.calls.extend([call.name.as_str()].into_iter().chain(makers).map(String::from));
        }
    };
    evaluated.iter().chain(&domains).for_each(|expr| expr.walk(&mut note));
    found
}
