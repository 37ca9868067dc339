//! `mumt cases`.

use std::io::Write;
use std::path::Path;

use super::Exit;
use super::args::{self, CasesFormat};
use super::console::written;
use crate::check::{Case, Cases};
use crate::commands::cases::{self, Columns, Request};
use crate::commands::outputs::write_file;
use crate::commands::{Refusal, specs};
use crate::report::{self, json};
use crate::target::Cancel;

pub fn run(options: args::Cases, cancel: &Cancel) -> Result<Exit, Refusal> {
    let context = options.run.context(cancel).writing("--output", options.output.as_deref());
    let specs = specs::load(&options.paths, &context)?;
    let format = options.format.map_or_else(|| format_for(options.output.as_deref()), Ok)?;
    let kind = if options.results || options.failures { Cases::Judged } else { Cases::Drawn };
    let request =
        Request { only: options.only, groups: options.groups, kind, keeps_only_failures: options.failures };
    let (mut file, mut stdout) = (Vec::new(), std::io::BufWriter::new(std::io::stdout().lock()));
    let out: &mut dyn Write = if options.output.is_some() { &mut file } else { &mut stdout };
    let mut put = |bytes: &[u8]| written(out.write_all(bytes));
    let head = |columns: &Columns| match format {
        CasesFormat::Csv => report::cases::header(columns),
        CasesFormat::Json => json::start_of_cases(context.seed).into_bytes(),
        CasesFormat::Jsonl => Vec::new(),
    };
    // The head waits for the first case, so that a refused run prints nothing.
    let mut has_head = false;
    let each = |columns: &Columns, relation: &str, case: &Case| {
        if !std::mem::replace(&mut has_head, true) {
            put(&head(columns));
        } else if format == CasesFormat::Json {
            put(b",");
        }
        put(&match format {
            CasesFormat::Csv => report::cases::row(columns, relation, case),
            CasesFormat::Json | CasesFormat::Jsonl => (json::case(relation, case) + "\n").into_bytes(),
        });
    };
    let exported = cases::run(&specs, &request, each, &context)?;
    if !has_head {
        put(&head(&exported.columns));
    }
    if format == CasesFormat::Json {
        put(json::END_OF_CASES.as_bytes());
    }
    written(out.flush());
    options.output.iter().try_for_each(|path| write_file(path, &String::from_utf8_lossy(&file)))?;
    Ok(Exit::after(exported.has_failure, cancel))
}

/// By the file's extension. Text under the name of a binary format would open in nothing.
fn format_for(output: Option<&Path>) -> Result<CasesFormat, Refusal> {
    match output.and_then(|path| path.extension()?.to_str()).map(str::to_ascii_lowercase).as_deref() {
        Some("jsonl" | "ndjson") => Ok(CasesFormat::Jsonl),
        Some("json") => Ok(CasesFormat::Json),
        Some(binary @ ("xlsx" | "xlsm" | "xlsb" | "xls" | "ods" | "parquet" | "gz" | "zip")) => {
            let help = "name a .csv file, which a spreadsheet opens, or a .json or .jsonl file";
            Err(Refusal::with_help(format!("`mumt cases` cannot write a .{binary} file"), help))
        }
        _ => Ok(CasesFormat::Csv),
    }
}
