//! `mumt expr`.

use super::Exit;
use super::args::{Expr, Format};
use super::console::{note, say};
use super::output::Output;
use crate::commands::Refusal;
use crate::commands::expr::{self, Analysed, Request};
use crate::diamond::Analysis;
use crate::report::{diamond, html, json};
use crate::target::Cancel;

pub fn run(mut options: Expr, cancel: &Cancel) -> Result<Exit, Refusal> {
    let formulas = options.take_formulas().map_err(Refusal::new)?;
    let output = Output::new(&options.common, &options.page, cancel);
    let Expr { at, over, runtime, spec, .. } = options;
    let request = Request { formulas, at, over, runtime, spec, max_ulps: options.max_ulps as f64 };
    let run = expr::run(&request, &output.context)?;
    let Analysed { analyses, notes } = &run.found;
    if output.format == Format::Json {
        say(json::expressions(&run));
    } else {
        diamond::listing(analyses).into_iter().for_each(say);
        notes.iter().for_each(|text| note(format!("note: {text}")));
        (analyses.len() > 1).then(|| say(format!("\n{}", diamond::summary(analyses))));
    }
    output.write_page("expr", run.seed, || html::with_extent(&run, html::diamond::run(analyses, notes)))?;
    Ok(output.exit(analyses.iter().any(Analysis::is_finding)))
}
