//! Saved failures as tests that need no mumt.

use std::path::Path;

use super::saved::{self, Saved, WHERE_FROM};
use crate::commands::{Context, Refusal, test_files};
use crate::emit::TestFile;
use crate::engine::Session;
use crate::languages::framework::Framework;
use crate::spec::Relation;

/// The tests for what is saved at `path`, for a file that will be in `folder`.
pub fn emit(
    path: &Path,
    framework: &'static Framework,
    folder: &Path,
    context: &Context<'_>,
) -> Result<TestFile, Refusal> {
    let mut file = TestFile::new(framework, folder);
    let leave_out =
        |relation: &Relation, cause| context.note(format!("`{}` is left out: {cause}", relation.name()));
    for (path, stored) in saved::stored(path, context)? {
        if test_files::is_test_file(&path) {
            context.note(format!("{} is left out: its tests replay their own failures", path.display()));
            continue;
        }
        let Saved { spec, mut relations } = saved::load(&path, &stored, |_| true, context)?;
        relations.retain(|(relation, _)| {
            let mut functions = relation.functions.iter().map(|&function| &spec.functions[function]);
            let foreign = functions.find(|function| function.location.runtime != framework.runtime);
            if let Some(function) = foreign {
                leave_out(relation, format!("`{}` is not `{}` code", function.name, framework.runtime.key()));
            }
            foreign.is_none()
        });
        let functions = relations.iter().flat_map(|(relation, _)| relation.functions.iter().copied());
        let mut session = Session::start(&spec, functions, (0, 1), &context.cancel)?;
        for (relation, groups) in &relations {
            for vars in groups {
                file.add(&mut session, relation, vars).unwrap_or_else(|cause| leave_out(relation, cause));
            }
        }
    }
    if file.count() == 0 && !context.cancel.is_requested() {
        return Err(Refusal::with_help("there is no saved failure to write as such a test", WHERE_FROM));
    }
    Ok(file)
}
