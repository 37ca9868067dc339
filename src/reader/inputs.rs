//! Asks a model for calls that reach the changed lines which `mumt diff` did not.

use super::privacy::{Privacy, is_ignored};
use super::prompts::{self, INPUTS, clipped, fenced, filled};
use crate::diff::{Compared, Standing};
use crate::languages::reading::regex;
use crate::model::{Asker, Unanswered, tokens_in};
use crate::sorting::Sorting;
use crate::target::Cancel;
use crate::threads::share_out;

const MOST_FUNCTIONS: usize = 12;
const AT_ONCE: usize = 6;
const LONGEST_CODE: usize = 16_000;

/// Each with its id.
pub struct Questions(Vec<(String, String)>);

impl Questions {
    /// About the shallow ones of `functions`, those that changed themselves first.
    pub fn about(functions: &[Compared]) -> Self {
        let mut open =
            Vec::from_iter(functions.iter().filter(|function| function.standing == Standing::Shallow));
        open.order_by_key(|function| function.is_caller);
        let question = |function: &Compared| {
            let public = function.excerpts.iter().filter(|(file, _)| !is_ignored(file));
            let code = Vec::from_iter(public.map(|(_, text)| text.as_str())).join("\n\n");
            let hidden = clipped(&Privacy::new(&code, |_| false).hide(&code), LONGEST_CODE);
            // Which lines a run reaches may vary, and must not make a new question.
            let id = prompts::id(&function.name, "inputs", &[INPUTS, &code.replace(">> ", "   ")]);
            (!code.is_empty()).then(|| {
                (id, filled(INPUTS, &[("function", &function.name), ("code", &fenced("", &hidden))]))
            })
        };
        Self(open.into_iter().filter_map(question).take(MOST_FUNCTIONS).collect())
    }

    /// Those that have no reply yet, and about how many tokens they have.
    pub fn unasked(&self, asker: &Asker) -> (usize, u64) {
        let unasked = self.0.iter().filter(|(id, _)| !asker.has_reply(id));
        unasked.fold((0, 0), |(count, tokens), (_, prompt)| (count + 1, tokens + tokens_in(prompt)))
    }

    /// The code of each reply.
    pub fn ask(&self, asker: &Asker, cancel: &Cancel) -> Vec<Result<String, Unanswered>> {
        share_out(&mut [(); AT_ONCE], self.0.iter(), |(), (id, prompt)| {
            let reply = asker.ask(id, prompt, cancel)?;
            let block = regex!(r"(?s)```\w*\r?\n(.*?)(?:```|\z)").captures_iter(&reply).last();
            Ok(clipped(block.as_ref().map_or(reply.as_str(), |block| &block[1]), LONGEST_CODE))
        })
    }
}
