//! The C that unpacks one row, calls the user's function and packs its result.

use super::prototype::{Declared, Prototype, Source};

/// Bytes for text that a function writes, beyond four times those of its first input.
const SPARE_TEXT: usize = 4096;

/// A `case` of `mumt_call`. `callee` is the expression to call.
pub fn case(id: usize, callee: &str, prototype: &Prototype, sources: &[Source]) -> String {
    let params = &prototype.params;
    let item =
        |param: &Declared| if param.is_bytes() { "unsigned char".to_string() } else { param.base.clone() };
    let mut given: Vec<(usize, usize)> = (sources.iter().enumerate())
        .filter_map(
            |(at, source)| if let Source::Given(position) = source { Some((*position, at)) } else { None },
        )
        .collect();
    given.sort_unstable();
    let first_length =
        given.iter().find(|(_, at)| params[*at].pointers > 0).map(|(_, at)| format!("mumt_n{at}"));
    let mut lines = Vec::new();
    for &(_, at) in &given {
        let kind = item(&params[at]);
        lines.push(match params[at].pointers {
            0 => format!("{kind} mumt_a{at}; MUMT_TAKE(mumt_a{at});"),
            _ => format!(
                "unsigned mumt_n{at}; int mumt_f{at}; {kind} *mumt_a{at} = mumt_take_sequence(sizeof({kind}), &mumt_n{at}, &mumt_f{at});\n\
                 for (unsigned mumt_i = 0; !mumt_f{at} && mumt_i < mumt_n{at}; mumt_i++) MUMT_TAKE(mumt_a{at}[mumt_i]);"
            ),
        });
    }
    let outputs: Vec<usize> = (0..params.len()).filter(|&at| sources[at] == Source::Output).collect();
    for &at in &outputs {
        let (kind, length) = (item(&params[at]), first_length.as_deref().unwrap_or("1"));
        let room = if params[at].is_text() { format!("4 * {length} + {SPARE_TEXT}") } else { length.into() };
        lines.push(format!(
            "unsigned mumt_n{at} = {room}; {kind} *mumt_a{at} = mumt_allocate(sizeof({kind}) * mumt_n{at});"
        ));
    }
    let argument = |(at, source): (usize, &Source)| match source {
        Source::Length(of) => format!("mumt_n{of}"),
        _ => format!("mumt_a{at}"),
    };
    let call =
        format!("{callee}({})", sources.iter().enumerate().map(argument).collect::<Vec<_>>().join(", "));
    lines.push("if (mumt_unfit) { mumt_put_unfit(); return; }".into());
    let put = |declared: &Declared, name: &str, length: Option<&str>| match length {
        _ if declared.pointers == 0 || declared.is_text() => format!("MUMT_PUT({name});"),
        None => format!("if ({name}) MUMT_PUT(*{name}); else mumt_put_none();"),
        Some(length) if declared.is_bytes() => {
            format!("if ({name}) mumt_put_bytes('y', {name}, {length}); else mumt_put_none();")
        }
        Some(length) => format!(
            "if ({name}) {{ mumt_put_list({length}); for (unsigned mumt_i = 0; mumt_i < {length}; mumt_i++) MUMT_PUT({name}[mumt_i]); }} else mumt_put_none();"
        ),
    };
    let head = &prototype.head;
    // A function that returns nothing, such as a sort, has its result in the arrays that it was given.
    let changed = given.iter().map(|(_, at)| *at).filter(|&at| {
        head.is_void() && outputs.is_empty() && params[at].pointers > 0 && !params[at].is_const
    });
    let written = outputs.iter().copied().chain(changed);
    let written = written.map(|at| {
        put(
            &params[at],
            &format!("mumt_a{at}"),
            first_length.as_ref().map(|_| format!("mumt_n{at}")).as_deref(),
        )
    });
    let returned = (!head.is_void()).then(|| put(head, "mumt_result", first_length.as_deref()));
    lines.push(if head.is_void() {
        format!("{call};")
    } else {
        format!("{}mumt_result = {call};", head.spelt())
    });
    let results: Vec<String> = returned.into_iter().chain(written).collect();
    lines.push(match results.len() {
        0 => "mumt_put_none();".into(),
        1 => String::new(),
        count => format!("mumt_put_list({count});"),
    });
    format!("case {id}: {{\n{}\n{}\nreturn;\n}}\n", lines.join("\n"), results.join("\n"))
}
