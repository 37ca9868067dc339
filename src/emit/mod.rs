//! Writes failures as tests that need no mumt. What a relation computes from its variables alone becomes a literal,
//! and the rest is translated.

mod calls;
mod translate;

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::engine::Session;
use crate::groups::{Evaluation, Group};
use crate::lang::Value;
use crate::lang::compare::{Tolerance, alike};
use crate::lang::rewrite::{identifier, unused_name};
use crate::languages::framework::{Framework, Imports, Test};
use crate::spec::Relation;
use crate::target::Halt;
use translate::Translator;

/// A plain test has no second look, so it allows this gap where that would not hide the failure.
const ROUNDING_NEAR_ZERO: f64 = 1e-12;

pub struct TestFile {
    framework: &'static Framework,
    imports: Imports,
    tests: Vec<Test>,
}

impl TestFile {
    /// `folder` is where the file will be.
    pub fn new(framework: &'static Framework, folder: &Path) -> Self {
        let folder =
            folder.canonicalize().or_else(|_| std::path::absolute(folder)).unwrap_or(PathBuf::from(folder));
        Self { framework, imports: Imports::new(folder), tests: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.tests.len()
    }

    /// Adds a test of one group, or says why there can be none.
    pub fn add(
        &mut self,
        session: &mut Session<'_>,
        relation: &Relation,
        vars: &[Value],
    ) -> Result<(), String> {
        let tolerance = tolerance_for(session, relation, vars).map_err(|_| "its calls could not be made")?;
        let mut imports = self.imports.clone();
        let translator = Translator {
            framework: self.framework,
            spec: session.spec,
            calling: &|function| session.calling(function),
            imports: &mut imports,
            relation,
            vars,
            tolerance,
            lets: Vec::new(),
            locals: Vec::new(),
        };
        let (setup, guard, claim) = translator.translate()?;
        let functions = relation.functions.iter().map(|&function| &session.spec.functions[function]);
        let rejects: IndexSet<String> =
            functions.flat_map(|function| function.rejects.iter().cloned()).collect();
        let name =
            unused_name(&identifier(relation.name()), |name| self.tests.iter().any(|test| test.name == name));
        let values = relation
            .variables
            .iter()
            .zip(vars)
            .map(|(variable, value)| format!("{} = {}", variable.name, value.abridged(80)));
        let about = format!("{}, at {}", relation.text.holds.one_line(), Vec::from_iter(values).join(", "));
        self.tests.push(Test { name, about, setup, guard, claim, rejects: Vec::from_iter(rejects) });
        self.imports = imports;
        Ok(())
    }

    /// `name` is the file's, without its extension.
    pub fn text(&self, name: &str) -> String {
        let tests: Vec<String> = self.tests.iter().map(self.framework.test).collect();
        let uses = format!(
            "{}\n{}",
            Vec::from_iter(self.imports.lines.iter().cloned()).join("\n"),
            tests.join("\n")
        );
        (self.framework.file)(name, &self.imports, &self.framework.helpers_for(&uses), &tests)
    }
}

fn tolerance_for(session: &mut Session<'_>, relation: &Relation, vars: &[Value]) -> Result<Tolerance, Halt> {
    let own = relation.text.tolerance;
    let wider = Tolerance { absolute: own.absolute.max(ROUNDING_NEAR_ZERO), ..own };
    let mut is_approximate = false;
    relation.holds.walk(&mut |expr| {
        is_approximate |= matches!(&expr.kind, crate::lang::Kind::Compare(_, rest, _)
            if rest.iter().any(|(op, _)| *op == crate::lang::ast::CompareOp::Close));
    });
    if !is_approximate {
        return Ok(own);
    }
    let (judge, mut group) =
        (session.judge(relation, session.draws(relation.name())), [Group::new(vars.into())]);
    if !matches!(judge.plan.evaluate(&mut session.labs()[0], &mut group)?[..], [Evaluation::False]) {
        return Ok(own);
    }
    let comparisons = group[0].trace(relation, &session.spec.functions).comparisons;
    let would_pass = comparisons.iter().filter(|sides| !sides.held).any(|sides| {
        alike(&sides.values[0], &sides.values[1], &mut |a, b| {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| wider.close(a, b))
        })
    });
    let is_hidden = would_pass && session.first_finding(&judge, vec![vars.into()])?.is_some();
    Ok(if is_hidden { own } else { wider })
}
