//! Which statements a call runs. Python reports its own lines; in other languages a marker is put before each.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tree_sitter::Node;

use super::{Source, children, descendants, is_block, is_statement, is_super_call, line_of};
use crate::lang::{FunctionId, Value};
use crate::languages::Variant;
use crate::spec::Spec;
use crate::target::{Halt, Hits, Lab};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SiteKind {
    Statement,
    /// The test of an `if` or a loop.
    Branch,
    /// The `else` that an `if` does not have.
    Missing,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub path: PathBuf,
    /// As shown to the user.
    pub file: String,
    pub line: usize,
    pub text: String,
    pub kind: SiteKind,
    /// Its bytes in the file.
    pub range: std::ops::Range<usize>,
    /// In Python, a missing `else` was taken if its line ran and this one did not.
    unless_line: Option<usize>,
}

#[derive(Default)]
pub struct Tracer {
    pub sites: Vec<Site>,
    /// The sites that ran while the code was loaded.
    pub at_load: BTreeSet<usize>,
    /// The files that a worker has loaded, if it can tell.
    pub files: BTreeSet<PathBuf>,
    /// A traced call ended its worker, so what it ran is not known.
    pub has_lost_calls: bool,
    variant: Option<Variant>,
    /// The functions that are in the source's language.
    traced: Vec<FunctionId>,
    folder: PathBuf,
    /// The worker reports lines by itself, for each call of a batch.
    traces_batches: bool,
    /// For each Python file that has been met, its sites by line.
    by_line: HashMap<String, HashMap<usize, Vec<usize>>>,
}

impl Tracer {
    /// From now on `lab` traces the source, in calls to `functions`.
    pub fn start(
        source: &Source,
        lab: &mut Lab,
        spec: &Spec,
        functions: impl IntoIterator<Item = FunctionId>,
    ) -> Result<Self, Halt> {
        let is_traced =
            |&function: &FunctionId| spec.functions[function].location.runtime == source.language.runtime;
        let traced = functions.into_iter().filter(is_traced).collect();
        let traces_batches = source.language.syntax.marker.is_none();
        let mut tracer = Self { traced, traces_batches, folder: spec.folder().into(), ..Self::default() };
        tracer.variant = Some(Variant { traces: true, ..source.variant(tracer.marked(source)) });
        tracer.at_load = tracer.load(lab)?;
        Ok(tracer)
    }

    /// Loads the code as a mutant would be loaded, and gives the sites that this ran.
    pub fn load(&mut self, lab: &mut Lab) -> Result<BTreeSet<usize>, Halt> {
        lab.vary(self.variant.clone());
        let mut sites = BTreeSet::new();
        for function in self.traced.clone() {
            lab.load(function)?;
            sites.extend(self.sites_passed(lab, function)?);
        }
        Ok(sites)
    }

    /// The source with a marker before each statement, if its language needs them.
    fn marked(&mut self, source: &Source) -> String {
        let Some(marker) = source.language.syntax.marker else { return source.text.clone() };
        let mut insertions = Vec::new();
        source.routines().iter().for_each(|routine| self.mark(source, routine.body, &mut insertions));
        insertions.sort_by_key(|(at, _)| *at);
        let mut text = marker.prelude.to_string();
        let end = insertions.iter().fold(0, |done, (at, marker)| {
            text += &source.text[done..*at];
            text += marker;
            *at
        });
        text + &source.text[end..]
    }

    fn add(&mut self, source: &Source, node: Node<'_>, kind: Option<SiteKind>) -> usize {
        let has_test = node.child_by_field_name("condition").is_some() || node.kind().starts_with("for");
        let kind = kind.unwrap_or(if has_test { SiteKind::Branch } else { SiteKind::Statement });
        let text = source.of(node).lines().next().unwrap_or_default().trim().into();
        let known = self.sites.last().filter(|it| it.path == source.path).map(|it| it.file.clone());
        let (path, file, range) = (
            source.path.clone(),
            known.unwrap_or_else(|| source.shown_from(&self.folder)),
            node.byte_range(),
        );
        self.sites.push(Site { path, file, line: line_of(node), text, kind, range, unless_line: None });
        self.sites.len() - 1
    }

    /// Nothing that is put in has a line break, so the lines keep their numbers.
    fn mark(&mut self, source: &Source, node: Node<'_>, insertions: &mut Vec<(usize, String)>) {
        if source.is_type(node) {
            return;
        }
        let marker =
            |site: usize| format!("{}({site});", source.language.syntax.marker.map_or("", |hook| hook.name));
        let parent = node.parent().unwrap_or(node);
        let is_bare_result = parent.kind() == "arrow_function"
            && parent.child_by_field_name("body") == Some(node)
            && !is_block(node);
        if is_bare_result {
            let hit = marker(self.add(source, node, None));
            insertions.push((node.start_byte(), format!("({},", hit.trim_end_matches(';'))));
        }
        let is_listed = is_block(parent)
            || matches!(
                parent.kind(),
                "case_statement" | "switch_block_statement_group" | "switch_case" | "switch_default"
            );
        let is_body = parent.kind() == "else_clause"
            || ["body", "consequence", "alternative"]
                .iter()
                .any(|field| parent.child_by_field_name(field) == Some(node));
        let is_marked = is_statement(node)
            && node.kind() != "case_statement"
            && !is_super_call(node)
            && (is_listed || is_body);
        if is_marked {
            insertions.push((
                node.start_byte(),
                format!("{}{}", if is_listed { "" } else { "{" }, marker(self.add(source, node, None))),
            ));
        }
        children(node).into_iter().for_each(|child| self.mark(source, child, insertions));
        if node.kind() == "if_statement" && node.child_by_field_name("alternative").is_none() {
            insertions.push((
                node.end_byte(),
                format!(" else {{{}}}", marker(self.add(source, node, Some(SiteKind::Missing)))),
            ));
        }
        insertions.extend(is_bare_result.then(|| (node.end_byte(), ")".into())));
        insertions.extend((is_marked && !is_listed).then(|| (node.end_byte(), "}".into())));
    }

    fn sites_by_line(&mut self, file: &str) -> HashMap<usize, Vec<usize>> {
        let mut by_line = HashMap::<usize, Vec<usize>>::new();
        let Ok(source) = Source::read(&self.folder.join(file)) else { return by_line };
        for node in descendants(source.root())
            .into_iter()
            .filter(|it| is_statement(*it) || it.kind() == "elif_clause")
        {
            // A statement of several lines may run none of its first.
            let block = children(node).into_iter().find(|child| is_block(*child));
            let last =
                block.map_or(node.end_position().row + 1, |block| line_of(block) - 1).max(line_of(node));
            let site = self.add(&source, node, None);
            (line_of(node)..=last).for_each(|line| by_line.entry(line).or_default().push(site));
            let is_last = node.child_by_field_name("alternative").is_none()
                && (node.kind() == "if_statement" || node.next_named_sibling().is_none());
            if let Some(body) = node
                .child_by_field_name("consequence")
                .filter(|body| is_last && line_of(*body) > line_of(node))
            {
                let site = self.add(&source, node, Some(SiteKind::Missing));
                self.sites[site].unless_line = children(body).first().map(|first| line_of(*first));
                by_line.entry(line_of(node)).or_default().push(site);
            }
        }
        by_line
    }

    /// Makes the call, and gives the sites that it passed.
    pub fn trace(&mut self, lab: &mut Lab, function: FunctionId, args: &[Value]) -> Result<Vec<usize>, Halt> {
        self.trace_together(lab, function, &[args])
    }

    /// The sites that any of the calls passed.
    pub fn trace_together(
        &mut self,
        lab: &mut Lab,
        function: FunctionId,
        rows: &[&[Value]],
    ) -> Result<Vec<usize>, Halt> {
        if !self.traced.contains(&function) {
            return Ok(Vec::new());
        }
        if lab.call(function, rows)?.iter().any(|outcome| outcome.is_fatal()) {
            self.has_lost_calls = true;
            return Ok(Vec::new());
        }
        self.sites_passed(lab, function)
    }

    fn sites_passed(&mut self, lab: &mut Lab, function: FunctionId) -> Result<Vec<usize>, Halt> {
        let Hits { hits, lines, files, .. } = lab.hits(function)?;
        self.files.extend(files);
        Ok(self.sites_of(hits, &lines))
    }

    /// Gives a file its sites even if none of its lines has run, where the worker traces all files.
    pub fn meet(&mut self, path: &Path) {
        if self.traces_batches && self.sites.iter().all(|site| site.path != path) {
            self.sites_by_line(&path.to_string_lossy());
        }
    }

    /// The sites that each call passed, all at once where the worker can tell its calls apart.
    pub fn trace_all(
        &mut self,
        lab: &mut Lab,
        function: FunctionId,
        rows: &[&[Value]],
    ) -> Result<Vec<Arc<[usize]>>, Halt> {
        if self.traces_batches
            && self.traced.contains(&function)
            && lab.call(function, rows)?.len() == rows.len()
        {
            let Hits { paths, calls, .. } = lab.hits(function)?;
            let paths: Vec<Arc<[usize]>> =
                paths.iter().map(|lines| self.sites_of(Vec::new(), lines).into()).collect();
            if calls.len() == rows.len() {
                return Ok(calls.into_iter().map(|at| paths.get(at).cloned().unwrap_or_default()).collect());
            }
        }
        rows.iter().map(|row| self.trace(lab, function, row).map(Arc::from)).collect()
    }

    fn sites_of(&mut self, mut hits: Vec<usize>, lines: &[(String, usize)]) -> Vec<usize> {
        for (file, line) in lines {
            if !self.by_line.contains_key(file) {
                let sites = self.sites_by_line(file);
                self.by_line.insert(file.clone(), sites);
            }
            let is_taken = |site: &&usize| {
                self.sites[**site]
                    .unless_line
                    .is_none_or(|body| !lines.iter().any(|it| it.1 == body && it.0 == *file))
            };
            hits.extend(self.by_line[file].get(line).into_iter().flatten().filter(is_taken));
        }
        hits.retain(|&site| site < self.sites.len());
        hits.sort_unstable();
        hits.dedup();
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typescript_is_marked_after_super_and_outside_types() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("code.ts");
        let text =
            "class B extends A { constructor(public n: number) { super(n); enum E { X } this.m = n; } }";
        std::fs::write(&path, text).unwrap();
        let mut tracer = Tracer::default();
        assert_eq!(
            tracer.marked(&Source::read(&path).unwrap()),
            text.replace("this.m", "mumt_hit(0);this.m")
        );
    }
}
