//! All mutants of a compiled language's file in one text, so that it is compiled once.

use tree_sitter::Node;

use super::{Mutation, Part, Routine, Source, children, descendants, heads};
use crate::languages::syntax::{CANARY, Edit, Hook, Schemata, Switch, Syntax};

/// `mutations` come with their switch positions.
pub fn schemata(
    source: &Source,
    switch: Switch,
    routines: &[Routine<'_>],
    mutations: &[(usize, &Mutation)],
) -> Schemata {
    match switch {
        Switch::Copies(hook) => with_copies(source, hook, routines, mutations),
        Switch::Own(join) => {
            let edits = mutations.iter().map(|&(switch, Mutation { range, replacement, .. })| Edit {
                switch,
                range: range.clone(),
                replacement,
            });
            join(source.root(), &source.text, &Vec::from_iter(edits))
        }
    }
}

/// Each is a renamed copy of its routine, and the original starts with a switch that hands the call to the copy that is on.
fn with_copies(
    source: &Source,
    hook: Hook,
    routines: &[Routine<'_>],
    mutations: &[(usize, &Mutation)],
) -> Schemata {
    let Syntax { failure, needs_prototypes, .. } = source.language.syntax;
    let mut text = String::from(hook.prelude);
    let (mut spans, mut done) = (Vec::new(), 0);
    for (number, routine) in routines.iter().enumerate() {
        let Some(name) = source.name_node(routine.node) else { continue };
        let (start, body) = (routine.node.start_byte(), routine.body.byte_range());
        text += &source.text[done..start];
        let before = source.text[start..name.start_byte()].replace("@Override", "");
        let after = &source.text[name.end_byte()..body.start];
        if needs_prototypes {
            text += &format!("{};", &source.text[start..body.start]);
        }
        let is_void =
            routine.node.child_by_field_name("type").is_some_and(|result| source.of(result) == "void")
                && !before.contains('*');
        let (arguments, mut cases) = (parameters(source, routine.node).join(", "), String::new());
        for (switch, mutation) in mutations.iter().filter(|(_, mutation)| mutation.routine == number) {
            let (copy, from) = (format!("{}_mumt{switch}", routine.name), text.len() + 1);
            text += &format!("\n{before}{copy}{after}{}\n", mutation.applied(source, body.clone()));
            spans.push((from, text.len() - 1, *switch));
            cases += &match is_void {
                true => format!("case {switch}: {copy}({arguments}); return; "),
                false => format!("case {switch}: return {copy}({arguments}); "),
            };
        }
        let switch = hook.name;
        text += &format!(
            "{}switch ({switch}) {{ {cases}case {CANARY}: {failure}; }}",
            &source.text[start..=body.start]
        );
        done = body.start + 1;
    }
    text += &source.text[done..];
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |at: usize| 1 + breaks.partition_point(|&end| end < at);
    Schemata {
        copies: spans.into_iter().map(|(from, to, switch)| (line(from)..=line(to), switch)).collect(),
        text,
        ..Schemata::default()
    }
}

fn parameters<'a>(source: &'a Source, routine: Node<'_>) -> Vec<&'a str> {
    let list = heads(routine).filter_map(|head| head.child_by_field_name("parameters")).last();
    let name = |param: Node<'_>| {
        let holder =
            param.child_by_field_name("name").or(param.child_by_field_name("declarator")).unwrap_or(param);
        descendants(holder)
            .into_iter()
            .find(|node| source.is(*node, Part::Variable))
            .map(|name| source.of(name))
    };
    list.into_iter().flat_map(children).filter_map(name).collect()
}
