//! The members that a relation from an untrusted source may not use, since they lead from an object to its runtime.

use crate::lang::{Recipe, Step, Value};

/// Those of Python's special methods that only stand for an operator or a built-in.
const OPERATORS: &str = "getitem setitem delitem contains len iter next reversed call eq ne lt le gt ge hash bool \
    str repr int float index round abs neg pos invert copy add sub mul truediv floordiv mod pow and or xor \
    radd rsub rmul iadd isub imul iand ior ixor";
const OF_NAMED_TUPLES: [&str; 3] = ["_replace", "_asdict", "_fields"];
const WAYS_OUT: &str = "constructor prototype caller callee getClass getDeclaringClass getClassLoader mro \
    gi_frame gi_code cr_frame ag_frame tb_frame f_globals f_builtins f_locals f_back";

pub fn is_forbidden(member: &str) -> bool {
    let special = member.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    match special {
        Some(name) => OPERATORS.split(' ').all(|operator| operator != name),
        None if member.starts_with('_') => !OF_NAMED_TUPLES.contains(&member),
        None => WAYS_OUT.split(' ').any(|name| name == member),
    }
}

/// A name may be computed, so it is checked here, just before a worker gets it.
pub(super) fn forbidden_member(args: &[Value]) -> Option<String> {
    let in_text = |text: &str| {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.filter(|word| word.len() > 2).find(|word| is_forbidden(word)).map(String::from)
    };
    let named_by = |recipe: &Recipe| match (recipe.step, &*recipe.name) {
        (Step::Lambda, text) => in_text(text),
        (Step::Builtin, "setattr") => in_text(recipe.args.get(1)?.as_text()?),
        // The fields of Python's format strings read attributes.
        (Step::PlainMethod, "format" | "format_map") => in_text(recipe.args.first()?.as_text()?),
        (Step::Method | Step::PlainMethod | Step::After | Step::Attribute | Step::Planned, name) => {
            is_forbidden(name).then(|| name.into())
        }
        _ => None,
    };
    Value::recipes(args).into_iter().find_map(named_by)
}
