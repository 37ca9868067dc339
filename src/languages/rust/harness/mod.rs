//! The source of a crate's worker: a table with a line for each function, and for each type whose state is read.
//! A line that does not compile is left out, and the rest stay.

mod give;
mod take;

use std::collections::BTreeMap;
use std::path::Path;

use super::api::{Api, Borrow, Callable, Layout, Type, escaped};
pub use take::callbacks_for;

/// The number of the line that has the first part.
const FIRST_LINE: usize = 2;

pub struct Harness<'a> {
    api: &'a Api,
    /// For each of the API's callables, and then each of its layouts: its statement, or why there is none.
    parts: Vec<Result<String, String>>,
    /// The table's other fields.
    rest: String,
}

/// Why no call of it can be written.
pub fn obstacle(callable: &Callable) -> Option<String> {
    callable.params.iter().find_map(|(name, param)| {
        Some(format!("no value stands for `{name}`, of type {}", take::take(param, "").err()?))
    })
}

pub fn compiler_reason(message: &str) -> String {
    format!("a call of it with plain types does not compile: {message}")
}

impl<'a> Harness<'a> {
    /// `files` are from `folder`, where the compiler sees the package. Each site is the place of a file, and a line.
    pub fn new(api: &'a Api, (folder, files): (&Path, &[&Path]), sites: Option<&[(usize, usize)]>) -> Self {
        let entries = api.callables.iter().map(|own| entry(own, api.is_constructor(own), files));
        let parts = entries.chain(api.layouts.iter().map(|layout| Ok(reader(layout)))).collect();
        let hooks = match sites {
            Some(_) => format!("hits: &{0}::__mumt::HITS, mutant: Some(&{0}::__mumt::MUTANT)", api.name),
            None => "hits: &[], mutant: None".into(),
        };
        let (name, sites) = (&api.name, sites.unwrap_or_default());
        Self {
            api,
            parts,
            rest: format!(
                "name: {name:?}, folder: {folder:?}, files: &{files:?}, sites: &{sites:?}, {hooks}"
            ),
        }
    }

    pub fn part_at(&self, line: usize) -> Option<usize> {
        line.checked_sub(FIRST_LINE).filter(|part| *part < self.parts.len())
    }

    /// Without these parts, each of which has the compiler's reason.
    pub fn text(&self, left_out: &BTreeMap<usize, String>) -> String {
        let mut lines = vec!["use mumt_worker::*;".to_string()];
        let mut reasons =
            Vec::from_iter(self.api.uncallable.iter().map(|own| (&own.symbols[..], own.reason.clone())));
        for (at, part) in self.parts.iter().enumerate() {
            let part = left_out.get(&at).map_or(part.clone(), |message| Err(compiler_reason(message)));
            lines.push(format!(
                "fn part{at}(table: &mut Table) {{ {} }}",
                part.as_deref().unwrap_or_default()
            ));
            reasons.extend(self.api.callables.get(at).map(|own| &own.symbols[..]).zip(part.err()));
        }
        let reasons = Vec::from_iter(
            reasons.iter().flat_map(|(symbols, why)| symbols.iter().map(move |symbol| (symbol, why))),
        );
        let calls = String::from_iter((0..self.parts.len()).map(|at| format!("part{at}(&mut table); ")));
        lines.push("fn main() -> std::io::Result<()> {".into());
        lines.push(format!("let mut table = Table {{ entries: Vec::new(), readers: Vec::new(), left_out: &{reasons:?}, {} }};", self.rest));
        lines.push(format!("{calls}serve(table) }}\n"));
        lines.join("\n")
    }
}

fn type_id(own: &Type) -> Option<String> {
    Some(format!("std::any::TypeId::of::<{}>", own.referent().written()?))
}

fn entry(callable: &Callable, is_constructor: bool, files: &[&Path]) -> Result<String, String> {
    obstacle(callable).map_or(Ok(()), Err)?;
    let (mut before, mut after, mut args) = (Vec::new(), String::new(), Vec::new());
    for (at, (_, param)) in callable.params.iter().enumerate() {
        let value = format!("(&a[{at}])");
        let statement = match param {
            Type::Ref(Borrow::Mutable, inner)
                if !matches!(**inner, Type::Items(_) | Type::Callback(..) | Type::Reader)
                    && inner.class().is_none() =>
            {
                after += &format!("a[{at}] = {}; ", give::borrowed(&inner.owned(), &format!("w{at}()")));
                let lent = take::borrowed_from(&format!("k{at}"), Borrow::Mutable, inner);
                format!(
                    "let (k{at}, w{at}) = watch({}); let p{at} = {lent}; ",
                    take::take(&inner.owned(), &value)?
                )
            }
            _ => format!("let p{at} = {}; ", take::take(param, &value)?),
        };
        // An overload that does not fit must leave the objects for the next, so all are checked before one is moved.
        let is_moved = matches!(param, Type::Own(_)) && param.class().is_some();
        before.extend(is_moved.then(|| {
            (
                0,
                take::take(&Type::Ref(Borrow::Shared, param.clone().into()), &value).unwrap_or_default()
                    + "; ",
            )
        }));
        before.push((u8::from(is_moved), statement));
        args.push(format!("p{at}"));
    }
    before.sort_by_key(|(turn, _)| *turn);
    let before = String::from_iter(before.into_iter().map(|(_, statement)| statement));
    let (call, result) = (callable.written(&args), give::result(&callable.result, "r"));
    let receiver = callable.receiver().filter(|own| own.class().is_some()).and_then(type_id);
    let receiver = receiver.map_or("None".into(), |id| format!("Some({id})"));
    let file = files.iter().position(|file| *file == callable.file);
    let Callable { symbols, operations, .. } = callable;
    Ok(format!(
        "table.entries.push(Entry {{ symbols: &{symbols:?}, operations: &{operations:?}, receiver: {receiver}, params: &{:?}, \
         result: {:?}, hands_on: {}, is_constructor: {is_constructor}, file: {}, lines: {:?}, \
         call: |a| {{ {before}let r = {call}; let v = (move || Ok({result}))(); {after}v }} }});",
        Vec::from_iter(callable.params.iter().map(|(name, _)| name)),
        callable.result.success().referent().owned().to_string(),
        callable.hands_on(),
        file.unwrap_or_default(),
        file.and(callable.lines),
    ))
}

fn reader(Layout { own, variants }: &Layout) -> String {
    let arm = |variant: &super::api::Variant| {
        let path =
            if own.is_enum { format!("{}::{}", own.path, escaped(&variant.name)) } else { own.path.clone() };
        let fields = variant.fields.iter().enumerate();
        let pattern =
            String::from_iter(fields.clone().map(|(at, field)| format!("{}: f{at}, ", escaped(&field.name))));
        let values = fields.map(|(at, field)| {
            format!("({:?}, {}), ", field.name, give::borrowed(&field.kind, &format!("f{at}")))
        });
        let name = own.is_enum.then(|| format!("(\"variant\", Value::text({:?})), ", variant.name));
        format!("{path} {{ {pattern}.. }} => vec![{}], ", String::from_iter(name.into_iter().chain(values)))
    };
    let written = Type::Own(own.clone()).written().unwrap_or_default();
    format!(
        "table.readers.push((std::any::TypeId::of::<{written}>(), |own| Ok(match own.downcast_ref::<{written}>() {{ \
         Some(own) => match own {{ {}_ => Vec::new() }}, None => Vec::new() }})));",
        String::from_iter(variants.iter().map(arm)),
    )
}
