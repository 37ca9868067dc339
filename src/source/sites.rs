//! The places in a file that a call may be seen to pass: by a marker before each, or by the lines that a worker reports.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::{Part, Source, children, descendants, line_of, lines_of};
use crate::languages::syntax::Hook;
use crate::sorting::Sorting;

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
    pub range: Range<usize>,
    /// Where lines are reported, a missing `else` was taken if its line ran and this one did not.
    pub(super) unless_line: Option<usize>,
}

/// For each line, the places of the sites that it runs.
pub type SitesByLine = HashMap<usize, Vec<usize>>;

/// Adds the sites of one file to those of others.
pub struct Finder<'a> {
    source: &'a Source,
    file: String,
    sites: &'a mut Vec<Site>,
}

impl<'a> Finder<'a> {
    /// The file is shown from `folder`.
    pub fn new(source: &'a Source, folder: &Path, sites: &'a mut Vec<Site>) -> Self {
        Self { source, file: source.shown_from(folder), sites }
    }

    /// The source with a call of `marker` at each site. No line break is put in, so the lines keep their numbers.
    pub fn marked(mut self, marker: Hook) -> String {
        let (source, mut insertions) = (self.source, Vec::new());
        source.routines().iter().for_each(|routine| self.mark(routine.body, marker.name, &mut insertions));
        insertions.order_by_key(|(at, _)| *at);
        let mut text = marker.prelude.to_string();
        let end = insertions.iter().fold(0, |done, (at, insertion)| {
            text += &source.text[done..*at];
            text += insertion;
            *at
        });
        text + &source.text[end..]
    }

    fn mark(&mut self, node: Node<'_>, marker: &str, insertions: &mut Vec<(usize, String)>) {
        let (source, parent) = (self.source, node.parent().unwrap_or(node));
        if source.is_type(node) {
            return;
        }
        let is_field = |field: &str| parent.child_by_field_name(field) == Some(node);
        let is_bare_result =
            source.is(parent, Part::Arrow) && is_field("body") && !source.is(node, Part::Block);
        let can_mark =
            source.is_statement(node) && !source.is(node, Part::Case) && !source.is_super_call(node);
        let is_body =
            source.is(parent, Part::Else) || ["body", "consequence", "alternative"].into_iter().any(is_field);
        // What stands before the marker, after it, and after the node.
        let frame = match can_mark {
            _ if is_bare_result => Some(["(", ",", ")"]),
            true if source.is_any(parent, &[Part::Block, Part::Case]) => Some(["", ";", ""]),
            true if is_body => Some(["{", ";", "}"]),
            _ => None,
        };
        if let Some([before, after, _]) = frame {
            insertions.push((node.start_byte(), format!("{before}{marker}({}){after}", self.add(node))));
        }
        children(node).into_iter().for_each(|child| self.mark(child, marker, insertions));
        if source.is(node, Part::If) && node.child_by_field_name("alternative").is_none() {
            insertions
                .push((node.end_byte(), format!(" else {{{marker}({});}}", self.add_missing(node, None))));
        }
        insertions.extend(frame.map(|[.., end]| (node.end_byte(), end.into())));
    }

    pub fn by_line(mut self) -> SitesByLine {
        let (source, mut by_line) = (self.source, SitesByLine::new());
        let is_site = |node: &Node<'_>| source.is_statement(*node) || source.is(*node, Part::Elif);
        for node in descendants(source.root()).into_iter().filter(is_site) {
            // A statement of several lines may run none of its first.
            let block = children(node).into_iter().find(|child| source.is(*child, Part::Block));
            let last = block.map_or(*lines_of(node).end(), |block| line_of(block) - 1).max(line_of(node));
            let site = self.add(node);
            (line_of(node)..=last).for_each(|line| by_line.entry(line).or_default().push(site));
            let is_last = node.child_by_field_name("alternative").is_none()
                && (source.is(node, Part::If) || node.next_named_sibling().is_none());
            let body = node.child_by_field_name("consequence");
            if let Some(body) = body.filter(|body| is_last && line_of(*body) > line_of(node)) {
                let site = self.add_missing(node, children(body).first().map(|first| line_of(*first)));
                by_line.entry(line_of(node)).or_default().push(site);
            }
        }
        by_line
    }

    fn add(&mut self, node: Node<'_>) -> usize {
        let has_test = node.child_by_field_name("condition").is_some() || self.source.is(node, Part::Loop);
        self.sites.push(Site {
            path: self.source.path.clone(),
            file: self.file.clone(),
            line: line_of(node),
            text: self.source.of(node).lines().next().unwrap_or_default().trim().into(),
            kind: if has_test { SiteKind::Branch } else { SiteKind::Statement },
            range: node.byte_range(),
            unless_line: None,
        });
        self.sites.len() - 1
    }

    fn add_missing(&mut self, node: Node<'_>, unless_line: Option<usize>) -> usize {
        let site = self.add(node);
        (self.sites[site].kind, self.sites[site].unless_line) = (SiteKind::Missing, unless_line);
        site
    }
}
