//! Answers each request.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::os::fd::FromRawFd;
use std::sync::atomic::Ordering::Relaxed;

use crate::failure::{caught, record_panics};
use crate::recipes::{Builder, Function};
use crate::sites::Sites;
use crate::table::{Entry, Table};
use crate::value::Value;
use crate::{kept, packed};

struct Worker<'t> {
    table: &'t Table,
    functions: Vec<Option<Function<'t>>>,
    sites: Sites<'t>,
}

/// The program's arguments are the crate's real folder, and what the spec calls the crate.
pub fn serve(table: Table) -> std::io::Result<()> {
    record_panics();
    // SAFETY: mumt opens these two for the worker, and nothing else in it knows of them.
    let (mut requests, mut replies) = unsafe { (BufReader::new(File::from_raw_fd(3)), File::from_raw_fd(4)) };
    let sites = Sites::new(&table, std::env::args_os().nth(1).unwrap_or_default().into());
    let (mut worker, mut header) = (Worker { table: &table, functions: Vec::new(), sites }, [0; 5]);
    while requests.read_exact(&mut header).is_ok() {
        let mut payload = vec![0; u32::from_le_bytes([header[0], header[1], header[2], header[3]]) as usize];
        requests.read_exact(&mut payload)?;
        let reply = worker.answer(&packed::read(&mut &payload[..]).unwrap_or(Value::None));
        replies.write_all(&[&(reply.len() as u32).to_le_bytes()[..], b"P", &reply].concat())?;
    }
    Ok(())
}

fn write_plain(value: &Value, out: &mut Vec<u8>) {
    packed::write(value, &|_| Value::None, out);
}

fn refusal(message: String) -> Value {
    Value::record(vec![("error", Value::Text(message))])
}

impl<'t> Worker<'t> {
    fn answer(&mut self, request: &Value) -> Vec<u8> {
        let reply = match request.get("op").as_text().unwrap_or_default() {
            op @ ("call" | "do") => return self.calls(request, op == "do"),
            "load" => self.load(request),
            "vary" => self.vary(request),
            "hits" => self.sites.traces(),
            "files" => Value::record(vec![(
                "files",
                Value::List((0..self.table.files.len()).map(|at| self.sites.file(at)).collect()),
            )]),
            other => refusal(format!("a Rust worker has no `{other}`")),
        };
        let mut out = Vec::new();
        write_plain(&reply, &mut out);
        out
    }

    fn vary(&mut self, request: &Value) -> Value {
        let traces = request.get("traces").is_true();
        match self.table.mutant {
            Some(mutant) => mutant.store(request.get("switch").as_place().unwrap_or(0) as u32, Relaxed),
            None if traces => {
                return refusal(format!("`{}` does not compile with marks on its lines", self.table.name))
            }
            None => {}
        }
        self.sites.traced = traces.then(Vec::new);
        Value::record(Vec::new())
    }

    fn load(&mut self, request: &Value) -> Value {
        let (symbol, id) =
            (request.get("symbol").as_text().unwrap_or_default(), request.get("id").as_place().unwrap_or(0));
        let (path, container) =
            (symbol.replace('.', "::"), request.get("container").as_text().unwrap_or_default());
        if container != self.table.name && std::env::args().nth(2).as_deref() != Some(container) {
            return refusal(format!(
                "a function of `{}` cannot be given an object from `{container}`",
                self.table.name
            ));
        }
        let mut entries: Vec<&'t Entry> =
            self.table.entries.iter().filter(|entry| entry.symbols.contains(&symbol)).collect();
        let Some(&first) = entries.first() else { return self.absence(symbol, request) };
        let given = if let Value::Map(fields) = request.get("fixed") { &fields[..] } else { &[] };
        let count = request.get("params").as_list().len() + given.len();
        entries.retain(|entry| entry.params.len() == count || matches!(request.get("params"), Value::None));
        let Some(&first) = entries.first() else {
            return refusal(format!(
                "the spec gives {count} parameters, and `{path}` takes ({})",
                first.params.join(", ")
            ));
        };
        let mut fixed = Vec::new();
        for (name, value) in given.iter().map(|(name, value)| (name.as_text().unwrap_or_default(), value)) {
            let Some(place) = first.params.iter().position(|param| *param == name) else {
                return refusal(format!("`{path}` has no parameter `{name}`, which `fixed` names"));
            };
            fixed.push((place, value.clone()));
        }
        fixed.sort_by_key(|(place, _)| *place);
        self.functions.resize_with(self.functions.len().max(id + 1), || None);
        self.functions[id] = Some(Function {
            entries,
            chosen: first.into(),
            fixed,
            rejects: request.get("rejects").as_list().to_vec(),
        });
        Value::record(vec![
            ("sources", Value::List(vec![self.sites.file(first.file)])),
            ("is_class", Value::Bool(first.is_constructor)),
            ("is_derived", Value::Bool(first.lines.is_none())),
        ])
    }

    fn absence(&self, symbol: &str, request: &Value) -> Value {
        let path = |symbol: &str| {
            format!(
                "{}::{}",
                request.get("container").as_text().unwrap_or_default(),
                symbol.replace('.', "::")
            )
        };
        if let Some((_, reason)) = self.table.left_out.iter().find(|(own, _)| *own == symbol) {
            return refusal(format!("`{}` cannot be called: {reason}", path(symbol)));
        }
        let known = self.table.entries.iter().filter_map(|entry| entry.symbols.first());
        Value::record(vec![
            ("error", Value::Text(format!("the crate exports no function `{}`", path(symbol)))),
            ("wanted", Value::Text(path(symbol))),
            ("known", Value::List(known.map(|symbol| Value::Text(path(symbol))).collect())),
        ])
    }

    fn calls(&mut self, request: &Value, are_recipes: bool) -> Vec<u8> {
        let (id, rows, covers) =
            (request.get("id"), request.get("rows").as_list(), request.get("covers").is_true());
        let (builder, sites) = (Builder { table: self.table, functions: &self.functions }, &mut self.sites);
        let Some(function) = id.as_place().and_then(|id| self.functions.get(id)?.as_ref()) else {
            return Vec::new();
        };
        let is_fresh = request.get("fresh").is_true();
        if is_fresh {
            sites.forget();
        }
        let (mut out, mut reached) = (Vec::new(), Vec::new());
        packed::head(b'l', rows.len(), &mut out);
        for row in rows.iter().map(Value::as_list) {
            if covers || sites.traced.is_some() {
                sites.take();
            }
            let outcome = caught(|| {
                if are_recipes {
                    builder.build(&row[0])
                } else {
                    builder.call(id, &mut builder.build_all(row)?)
                }
            });
            // Before the result is described, which runs the crate's `Debug`.
            if covers {
                reached.push(sites.new_features(function.chosen.get()));
            } else if let Some(path) = sites.traced.is_some().then(|| sites.take()) {
                sites.traced.iter_mut().for_each(|traced| traced.push(path.clone()));
            }
            let before = out.len();
            let written = outcome.and_then(|result| {
                caught(|| {
                    packed::write(&result, &|object| builder.table.describe(object), &mut out);
                    Ok(())
                })
            });
            let dropped = caught(|| {
                kept::drop_all();
                Ok(())
            });
            if let Err(failure) = written.and(dropped) {
                out.truncate(before);
                out.push(b'e');
                write_plain(&failure.described(&function.rejects, &|file| sites.shown(file)), &mut out);
            }
        }
        let mut reply = Vec::new();
        if covers {
            let own = if is_fresh { sites.lines_of(function.chosen.get()) } else { Value::None };
            write_plain(&Value::record(vec![("reached", Value::List(reached)), ("own", own)]), &mut reply);
        }
        reply.append(&mut out);
        reply
    }
}
