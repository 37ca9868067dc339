//! The copy of a crate's sources that is compiled: it tells which statements run, and lets its state be read.
//! No line break is put in, so the lines keep their numbers.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use super::package::Package;
use super::syntax::{attributes_of, is_constant_context, is_inert, is_statement};
use crate::languages::launch::Variant;
use crate::languages::reading::File;
use crate::languages::syntax::{CANARY, descendants};
use crate::languages::tree::children;
use crate::sorting::Sorting;

/// How much is changed. Each change may keep some crate from compiling, and the next level is then tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Level {
    /// A `const fn` that no constant uses becomes a plain function, so that it can be traced and mutated.
    #[default]
    WithoutConst,
    /// Modules, types and fields become public.
    Opened,
    Marked,
    Untouched,
}

impl Level {
    pub fn next(self) -> Option<Self> {
        [Self::Opened, Self::Marked, Self::Untouched].into_iter().find(|level| *level > self)
    }
}

pub struct Marked {
    pub texts: BTreeMap<PathBuf, String>,
    /// For each mark, its place among the sources and its line. `None` if the code is untouched.
    pub sites: Option<Vec<(usize, usize)>>,
}

impl Marked {
    pub fn new(package: &Package, sources: &[PathBuf], level: Level, variant: Option<&Variant>) -> Self {
        let own_text =
            |path: &PathBuf| variant.filter(|own| own.path == *path).map(|own| own.text.to_string());
        let parse = |text: String| File::parse(text, tree_sitter_rust::LANGUAGE.into());
        if level == Level::Untouched {
            let texts = sources.iter().filter_map(|path| Some((path.clone(), own_text(path)?))).collect();
            return Self { texts, sites: None };
        }
        let read = |(place, path): (usize, &PathBuf)| {
            Some((place, parse(std::fs::read_to_string(path).ok()?).at(path)))
        };
        let files = Vec::from_iter(sources.iter().enumerate().filter_map(read));
        let constant = names_in_constants(files.iter().map(|(_, file)| file));
        let (mut texts, mut sites) = (BTreeMap::new(), Vec::new());
        for (place, file) in &files {
            let varied = own_text(&file.path).map(parse);
            let mut marker = Marker {
                text: &varied.as_ref().unwrap_or(file).text,
                level,
                constant: &constant,
                sites: varied.is_none().then_some((*place, &mut sites)),
                edits: Vec::new(),
            };
            marker.item(varied.as_ref().unwrap_or(file).root().node);
            texts.insert(file.path.clone(), marker.edited());
        }
        if let Some(root) = package.library().and_then(|library| texts.get_mut(&library.root)) {
            *root += &include_str!("../../../workers/rust/hooks.rs.txt")
                .replace("SITE_COUNT", &sites.len().to_string())
                .replace("CANARY", &CANARY.to_string());
        }
        Self { texts, sites: Some(sites) }
    }
}

fn const_word(function: Node<'_>) -> Option<Node<'_>> {
    let modifiers = children(function).into_iter().find(|child| child.kind() == "function_modifiers")?;
    modifiers.children(&mut modifiers.walk()).find(|word| word.kind() == "const")
}

/// All that may be called as the crate compiles. What a macro makes of its words is not known, so they count too.
fn names_in_constants<'f>(files: impl Iterator<Item = &'f File>) -> HashSet<&'f str> {
    let (mut names, mut functions) = (HashSet::new(), Vec::new());
    for file in files {
        let words = |node: Node<'f>| {
            let words = descendants(node).into_iter().filter(|own| own.kind().ends_with("identifier"));
            Vec::from_iter(words.map(|word| &file.text[word.byte_range()]))
        };
        let mut waiting = vec![file.root().node];
        while let Some(node) = waiting.pop() {
            let is_among_items =
                node.parent().is_some_and(|own| matches!(own.kind(), "source_file" | "declaration_list"));
            let is_macro_item =
                is_among_items && matches!(node.kind(), "macro_invocation" | "expression_statement");
            let has_constants =
                || node.kind() == "macro_definition" && file.text[node.byte_range()].contains("const ");
            match node.child_by_field_name("name").filter(|_| const_word(node).is_some()) {
                _ if is_inert(node, &file.text) => continue,
                Some(name) => functions.push((&file.text[name.byte_range()], words(node))),
                None if is_constant_context(node) || is_macro_item || has_constants() => {
                    names.extend(words(node))
                }
                None => {}
            }
            waiting.extend(children(node));
        }
    }
    while let Some(at) = functions.iter().position(|(name, _)| names.contains(name)) {
        names.extend(functions.swap_remove(at).1);
    }
    names
}

struct Marker<'a> {
    text: &'a str,
    level: Level,
    constant: &'a HashSet<&'a str>,
    /// The file's place, and the sites of all files. A file with mutants has none.
    sites: Option<(usize, &'a mut Vec<(usize, usize)>)>,
    edits: Vec<(Range<usize>, String)>,
}

impl Marker<'_> {
    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.edits.push((at..at, text.into()));
    }

    fn edited(mut self) -> String {
        self.edits.order_by_key(|(range, _)| range.start);
        let mut edited = String::new();
        let end = self.edits.iter().fold(0, |done, (range, new)| {
            edited.extend([&self.text[done..range.start], new]);
            range.end
        });
        edited + &self.text[end..]
    }

    fn item(&mut self, node: Node<'_>) {
        match node.kind() {
            _ if is_inert(node, self.text) || is_constant_context(node) => return,
            "function_item" => return self.function(node),
            "mod_item" | "enum_item" => self.open(node.child(0)),
            "struct_item" => {
                self.open(node.child(0));
                for field in node.child_by_field_name("body").map(children).unwrap_or_default() {
                    let before = field.prev_named_sibling().filter(|own| own.kind() == "visibility_modifier");
                    match field.kind() {
                        "attribute_item" | "visibility_modifier" => {}
                        "field_declaration" => self.open(field.child(0)),
                        _ => self.open(before.or(Some(field))),
                    }
                }
            }
            _ => {}
        }
        children(node).into_iter().for_each(|child| self.item(child));
    }

    /// `first` is a definition's first word, which may be its visibility.
    fn open(&mut self, first: Option<Node<'_>>) {
        match first.filter(|_| self.level <= Level::Opened) {
            Some(own) if own.kind() == "visibility_modifier" => {
                self.edits.push((own.byte_range(), "pub ".into()))
            }
            Some(word) => self.insert(word.start_byte(), "pub "),
            None => {}
        }
    }

    fn function(&mut self, function: Node<'_>) {
        let name = function.child_by_field_name("name").map_or("", |name| &self.text[name.byte_range()]);
        if let Some(word) = const_word(function) {
            if self.level > Level::WithoutConst || self.constant.contains(name) {
                return;
            }
            self.edits.push((word.byte_range(), String::new()));
        }
        let Some(body) = function.child_by_field_name("body") else { return };
        let first = children(body).into_iter().find(|child| child.kind() != "inner_attribute_item");
        if let Some(first) = first.filter(|_| self.sites.is_none()) {
            self.insert(first.start_byte(), "crate::__mumt::enter();");
        }
        self.code(body);
    }

    fn code(&mut self, node: Node<'_>) {
        if node.kind() == "function_item" {
            return self.function(node);
        }
        if is_constant_context(node) {
            return;
        }
        let mark = self.sites.as_mut().filter(|_| is_statement(node)).map(|(file, sites)| {
            sites.push((*file, node.start_position().row + 1));
            format!("crate::__mumt::hit({});", sites.len() - 1)
        });
        let is_in_block = node.parent().is_some_and(|parent| parent.kind() == "block");
        match &mark {
            Some(mark) if is_in_block => {
                // The mark of a statement that is compiled only sometimes must go with it.
                let attributes = attributes_of(node);
                let texts = attributes.iter().map(|own| self.text[own.byte_range()].replace('\n', " "));
                let conditions = String::from_iter(texts.filter(|own| own.starts_with("#[cfg(")));
                self.insert(attributes.last().unwrap_or(&node).start_byte(), conditions + mark);
            }
            Some(mark) => self.insert(node.start_byte(), format!("{{{mark}")),
            None => {}
        }
        children(node).into_iter().for_each(|child| self.code(child));
        if mark.is_some() && !is_in_block {
            self.insert(node.end_byte(), "}");
        }
    }
}
