//! `mumt failures --emit`.

use std::path::Path;

use super::args::{Failures, TestFramework};
use super::saved::{self, Saved};
use super::{Exit, Refusal, note, say, test_files, write_file};
use crate::emit::{JUNIT, PYTEST, TestFile, VITEST};
use crate::engine::Session;
use crate::report::style::counted;
use crate::target::Cancel;

pub fn run(options: &Failures, framework: TestFramework, cancel: &Cancel) -> Result<Exit, Refusal> {
    let output = options.output.as_deref();
    if let Some(path) = output.filter(|path| path.is_file()) {
        return Err(Refusal::new(
            format!("{} exists already", path.display()),
            "name another file".to_string(),
        ));
    }
    let framework = match framework {
        TestFramework::Pytest => &PYTEST,
        TestFramework::Vitest => &VITEST,
        TestFramework::Junit => &JUNIT,
    };
    let folder =
        output.and_then(Path::parent).filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = TestFile::new(framework, folder);
    for (path, stored) in saved::stored(&options.path)? {
        if test_files::is_test_file(&path) {
            note(format!("note: {} is left out: its tests replay their own failures", path.display()));
            continue;
        }
        let Saved { spec, relations } = saved::load(&path, &stored, |_| true)?;
        let (mut fitting, mut left_out) = (Vec::new(), Vec::new());
        for (relation, groups) in &relations {
            let mut functions = relation.functions.iter().map(|&function| &spec.functions[function]);
            match functions.find(|it| it.location.runtime != framework.runtime) {
                Some(other) => {
                    left_out.push((
                        relation,
                        format!("`{}` is not `{}` code", other.name, framework.runtime.key()),
                    ));
                }
                None => fitting.extend(groups.iter().map(|vars| (relation, vars))),
            }
        }
        let functions = fitting.iter().flat_map(|(relation, _)| relation.functions.iter().copied());
        let mut session = Session::start(&spec, functions, (0, 1), cancel)?;
        for (relation, vars) in fitting {
            left_out.extend(file.add(&mut session, relation, vars).err().map(|cause| (relation, cause)));
        }
        left_out
            .iter()
            .for_each(|(relation, cause)| note(format!("note: `{}` is left out: {cause}", relation.name())));
    }
    if cancel.is_requested() {
        return Ok(Exit::Interrupted);
    }
    if file.count() == 0 {
        let help = "`mumt check` saves failures, and `mumt discover` suspects".to_string();
        return Err(Refusal::new("there is no saved failure to write as such a test", help));
    }
    let text =
        file.text(&output.and_then(Path::file_stem).unwrap_or("FailuresTest".as_ref()).to_string_lossy());
    match output {
        Some(path) => {
            write_file(path, &text)?;
            note(format!("Wrote {} to {}.", counted(file.count() as u64, "test"), path.display()));
        }
        None => say(text.trim_end()),
    }
    Ok(Exit::Clean)
}
