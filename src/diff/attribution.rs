//! Gives what the change's own tests showed to the functions that it is about.

use super::changes::{Changes, Id};
use super::replay::{Found, Replays};
use super::result::{Compared, Standing};

fn last_name(function: &Compared) -> &str {
    function.name.rsplit('.').next().unwrap_or_default()
}

pub fn add_differences(functions: &mut Vec<Compared>, replays: &Replays, changes: &Changes) {
    for Found { callee, ran, difference } in &replays.found {
        let is_called = |function: &Compared| {
            Some(last_name(function)) == callee.as_deref()
                && (ran.is_empty()
                    || function.near.is_empty()
                    || ran.iter().any(|id| function.near.contains(id)))
        };
        let changed = ran.first().map(|&id| changes.definition(id).full_name());
        let test =
            difference.test.as_ref().map(|test| format!("{}:{}", test.file, test.line)).unwrap_or_default();
        let name = changed.or(callee.clone()).unwrap_or(test.clone());
        let known =
            functions.iter().position(is_called).or(functions.iter().position(|own| own.name == name));
        let at = known.unwrap_or_else(|| {
            functions.push(Compared::skipped(&name, ""));
            functions.len() - 1
        });
        // It ran the same lines, on inputs that could not show what the test does.
        let is_doubted = |other: &&mut Compared| {
            other.standing == Standing::Same && ran.iter().any(|id| other.vouched.contains(id))
        };
        for other in functions.iter_mut().filter(is_doubted) {
            other.standing = Standing::Shallow;
            other.reason += &format!(", but a change that it runs differs in {test}");
        }
        let function = &mut functions[at];
        function.vouched.extend(ran);
        if function.has_example_from_tests
            || matches!(function.standing, Standing::Removed | Standing::Incompatible)
        {
            continue;
        }
        if function.standing != Standing::Differs {
            // Lines that only other calls ran showed no difference, and are no less compared for this one.
            let causes: Vec<Id> = if ran.is_empty() {
                changes.changed.keys().copied().collect()
            } else {
                changes.reachable(ran)
            };
            function.digest = function.digest.or(changes.digest_of(&causes));
            (function.standing, function.reason) = (Standing::Differs, format!("its call in {test} differs"));
            (function.unreached, function.excerpts) = Default::default();
        }
        (function.has_example_from_tests, function.has_passed_by) = (true, false);
        function
            .differences
            .insert(0, super::Difference { function: function.name.clone(), ..difference.clone() });
    }
}

/// A test that comes with a change shows an input that matters, so a function is not the same until that was tried.
pub fn add_doubts(functions: &mut [Compared], replays: &Replays) {
    for function in functions.iter_mut().filter(|function| function.standing == Standing::Same) {
        if let Some((_, doubt)) = replays.doubts.iter().find(|(callee, _)| callee == last_name(function)) {
            function.standing = Standing::Shallow;
            function.reason += &format!(", but {doubt}");
        }
    }
}
