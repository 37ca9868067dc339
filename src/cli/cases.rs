//! `mumt cases`.

use std::io::Write;
use std::path::Path;

use super::args::{Cases, CasesFormat};
use super::{Exit, Refusal, outputs, specs, write_file, written};
use crate::check::Case;
use crate::engine::Session;
use crate::lang::Kind;
use crate::lang::ast::Callee;
use crate::languages::LoadError;
use crate::report::cases::{self, Columns};
use crate::spec::Relation;
use crate::target::{Cancel, Halt};

pub fn run(options: &Cases, cancel: &Cancel) -> Result<Exit, Refusal> {
    let specs = specs::load(&options.paths)?;
    outputs::spare(&[("--output", options.output.as_deref())], outputs::read_by(&specs))?;
    let mut chosen = specs::choose(&specs, &options.only)?;
    chosen.iter_mut().for_each(|(_, relations)| relations.retain(|it| !it.text.is_expectation));
    let (seed, jobs) = (options.run.seed(), options.run.jobs());
    let format = options.format.map_or_else(|| format_for(options.output.as_deref()), Ok)?;
    let relations = || chosen.iter().flat_map(|(_, relations)| relations);
    let variables: indexmap::IndexSet<String> = relations().flat_map(|it| it.variable_names()).collect();
    let columns = Columns {
        variables: Vec::from_iter(variables),
        calls: relations().map(|it| call_sites(it)).fold(1, usize::max),
        has_results: options.results || options.failures,
    };
    let (mut file, mut stdout) = (Vec::new(), std::io::BufWriter::new(std::io::stdout().lock()));
    let out: &mut dyn Write = if options.output.is_some() { &mut file } else { &mut stdout };
    let mut put = |bytes: &[u8]| written(out.write_all(bytes));
    let head = match format {
        CasesFormat::Csv => columns.header(),
        CasesFormat::Json => format!("{{\"version\": 1, \"seed\": {seed}, \"cases\": [\n").into_bytes(),
        CasesFormat::Jsonl => Vec::new(),
    };
    let (mut count, mut has_failure, mut has_group) = (0, false, false);
    for (spec, relations) in &chosen {
        let mut session = Session::start(
            spec,
            relations.iter().flat_map(|it| it.functions.iter().copied()),
            (seed, jobs),
            cancel,
        )?;
        for relation in relations {
            let mut each = |case: Case| {
                let has_failed =
                    case.verdict.is_some_and(|verdict| !["holds", "rounding"].contains(&verdict));
                (has_failure, has_group) = (has_failure || has_failed, true);
                if options.failures && !has_failed {
                    return;
                }
                match format {
                    _ if count == 0 => put(&head),
                    CasesFormat::Json => put(b","),
                    _ => {}
                }
                put(&if format == CasesFormat::Csv {
                    columns.row(relation.name(), &case)
                } else {
                    [cases::json(relation.name(), &case), b"\n".into()].concat()
                });

                count += 1;
            };
            if let Err(Halt::CannotLoad(LoadError { diagnostic, .. })) = crate::check::cases(
                &mut session,
                relation,
                options.groups,
                options.results || options.failures,
                &mut each,
            ) {
                return Err(spec.error(vec![diagnostic]).into());
            }
        }
    }
    if !has_group {
        return Err(Refusal::new(
            "no valid group was found",
            "`mumt check` names the constraint that discards them".to_string(),
        ));
    }
    put(if count == 0 { &head } else { b"" });
    put(if format == CasesFormat::Json { b"]}\n" } else { b"" });
    written(out.flush());
    options.output.iter().try_for_each(|path| write_file(path, &String::from_utf8_lossy(&file)))?;
    Ok(Exit::after(has_failure, cancel))
}

/// By the file's extension. Text under the name of a binary format would open in nothing.
fn format_for(output: Option<&Path>) -> Result<CasesFormat, Refusal> {
    match output.and_then(|it| it.extension()?.to_str()).map(str::to_ascii_lowercase).as_deref() {
        Some("jsonl" | "ndjson") => Ok(CasesFormat::Jsonl),
        Some("json") => Ok(CasesFormat::Json),
        Some(binary @ ("xlsx" | "xlsm" | "xlsb" | "xls" | "ods" | "parquet" | "gz" | "zip")) => {
            Err(Refusal::new(
                format!("`mumt cases` cannot write a .{binary} file"),
                "name a .csv file, which a spreadsheet opens, or a .json or .jsonl file".to_string(),
            ))
        }
        _ => Ok(CasesFormat::Csv),
    }
}

/// The different calls that the relation writes out.
fn call_sites(relation: &Relation) -> usize {
    let mut sites = std::collections::HashSet::new();
    for expr in relation.lets.iter().chain(relation.when.iter().map(|it| &it.0)).chain([&relation.holds]) {
        expr.walk(&mut |it| {
            sites.extend(
                matches!(&it.kind, Kind::Call(call) if matches!(call.callee, Callee::Function(_)))
                    .then(|| it.to_string()),
            )
        });
    }
    sites.len()
}
