//! The passages that tell what a function promises and does: its source, its helpers, and parts of the README.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::library::Module;
use super::prompts::clipped;
use crate::languages::reading::regex;
use crate::languages::{Meaning, Signature};
use crate::sorting::Sorting;
use crate::source::{Source, lines_of};

const LONGEST_CONSTANT: usize = 300;
const MOST_HELPERS: usize = 60;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Excerpt {
    pub file: Option<PathBuf>,
    pub line: usize,
    pub text: String,
}

/// Where a text that reflection gave stands in the module's own files.
fn located(module: &Module, text: &str) -> Option<Excerpt> {
    let text = text.replace("\r\n", "\n");
    let find = |(path, whole): &(PathBuf, String)| {
        Some((path.clone(), whole[..whole.find(text.trim_end())?].matches('\n').count()))
    };
    let (file, earlier_lines) = module.files.iter().find_map(find).filter(|_| !text.trim().is_empty())?;
    Some(Excerpt { file: Some(file), line: earlier_lines + 1, text })
}

/// The source of a function itself; and that of what it calls and reads, the nearest first.
pub fn source_of(module: &Module, signature: &Signature) -> (Vec<Excerpt>, Vec<Excerpt>) {
    let bodies = &module.listing.bodies;
    let own_places = || signature.bodies.iter().chain(&signature.special_methods).copied();
    let texts =
        [&signature.source].into_iter().chain(own_places().filter_map(|at| Some(&bodies.get(at)?.source)));
    let own = Vec::from_iter(IndexSet::<Excerpt>::from_iter(texts.filter_map(|text| located(module, text))));
    if own.is_empty() {
        let unplaced = Excerpt { file: None, line: 0, text: signature.source.clone() };
        return from_main_file(module, signature).unwrap_or((vec![unplaced], Vec::new()));
    }
    let (mut reached, mut helpers, mut done) =
        (IndexSet::<usize>::from_iter(own_places()), IndexSet::new(), 0);
    while let Some(body) =
        reached.get_index(done).and_then(|&at| bodies.get(at)).filter(|_| done < MOST_HELPERS)
    {
        done += 1;
        let Some(excerpt) = located(module, &body.source) else { continue };
        let mut names = Vec::from_iter(&body.names);
        names.order_by_key(|(name, _)| (body.source.find(name.as_str()), name.as_str()));
        let file = excerpt.file.clone().unwrap_or_default();
        helpers.extend((!own.contains(&excerpt)).then_some(excerpt));
        for (name, meaning) in names {
            match meaning {
                Meaning::Body(at) => drop(reached.insert(*at)),
                _ => helpers.extend(constant(module, &file, name)),
            }
        }
    }
    (own, helpers.into_iter().collect())
}

/// As the file has it. Its value may have come from the environment, or from a file that must not be sent.
fn constant(module: &Module, file: &Path, name: &str) -> Option<Excerpt> {
    let (_, text) = module.files.iter().find(|(path, _)| path == file)?;
    let own = regex::escape(name.rsplit('.').next()?);
    let pattern = format!(
        r"(?m)^(?:[ \t]*(?:export )?(?:const|let|var|static) )?{own}\b(?::[^=\n]*)? *=[^=\n].*(?:\n[ \t]+\S.*)*"
    );
    let found = regex::Regex::new(&pattern).ok()?.find(text)?;
    let line = text[..found.start()].matches('\n').count() + 1;
    Some(Excerpt { file: Some(file.into()), line, text: clipped(found.as_str(), LONGEST_CONSTANT) })
}

/// For code whose source reflection does not give, or gives only as it was compiled.
fn from_main_file(module: &Module, signature: &Signature) -> Option<(Vec<Excerpt>, Vec<Excerpt>)> {
    let source = Source::read(&module.files.first()?.0).ok()?;
    let (name, lines) = (signature.name.rsplit('.').next()?, Vec::from_iter(source.text.lines()));
    let excerpt = |first: usize, last: usize| {
        let is_comment =
            |line: &&&str| ["/*", "*", "//", "@"].iter().any(|mark| line.trim_start().starts_with(mark));
        let start = first - 1 - lines[..first - 1].iter().rev().take_while(is_comment).count();
        Excerpt {
            file: Some(source.path.clone()),
            line: start + 1,
            text: lines[start..last.min(lines.len())].join("\n"),
        }
    };
    let (own, called): (Vec<_>, Vec<_>) =
        source.reachable(&[name]).into_iter().partition(|routine| routine.name == name);
    own.first()?;
    let [own, called] = [own, called].map(|routines| {
        Vec::from_iter(
            routines.iter().map(|routine| lines_of(routine.whole)).map(|at| excerpt(*at.start(), *at.end())),
        )
    });
    let is_read =
        |name: &str| !name.is_empty() && own.iter().chain(&called).any(|user| user.text.contains(name));
    let outline = source.outline();
    let constants = outline.iter().filter(|definition| !definition.is_routine && is_read(&definition.name));
    let constants = constants.map(|definition| excerpt(*definition.lines.start(), *definition.lines.end()));
    let constants = constants.map(|whole| Excerpt { text: clipped(&whole.text, LONGEST_CONSTANT), ..whole });
    let helpers = constants.collect::<Vec<_>>().into_iter().chain(called).collect();
    Some((own, helpers))
}

/// The sections that name one of `names`, those that have it in their heading first. With no names, all of them.
pub fn readme_passages(readme: &str, names: &[&str], most_bytes: usize) -> String {
    let images = regex!(
        r"\[?!\[[^\]]*\][\[(][^\])]*[\])](?:\]\([^)]*\))?|<(?:img|a|/a|p|/p|br)\b[^>]*>|(?m)^(?:\.\. image::|\s+:\w+: http|[A-Z][\w-]+: ).*\n"
    );
    let readme = images.replace_all(readme, "");
    let readme = regex!(r"\n\s*\n").replace_all(&readme, "\n\n");
    let starts =
        regex!(r"(?m)^(?:#{1,6} |\S.*\n[=~^-]{4,}$)").find_iter(&readme).map(|heading| heading.start());
    let cuts = Vec::from_iter([0].into_iter().chain(starts).chain([readme.len()]));
    let mut sections = Vec::from_iter(cuts.windows(2).map(|ends| readme[ends[0]..ends[1]].trim()));
    let is_named_in = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| names.contains(&word))
    };
    sections.retain(|section| !section.is_empty() && (names.is_empty() || is_named_in(section)));
    sections.order_by_key(|section| !is_named_in(section.lines().next().unwrap_or_default()));
    // Of a long section that is about more, only the paragraphs with the name.
    let telling = |section: &&str| match section.len() > most_bytes / 2
        && !names.is_empty()
        && !is_named_in(section.lines().next().unwrap_or_default())
    {
        true => Vec::from_iter(section.split("\n\n").filter(|paragraph| is_named_in(paragraph))).join("\n\n"),
        false => section.to_string(),
    };
    clipped(&Vec::from_iter(sections.iter().map(telling)).join("\n\n"), most_bytes)
}

/// The docstring is shown apart.
pub fn without_docstring(excerpt: &Excerpt, docs: &str) -> String {
    let docstring = regex!(r#"(?s)\n\s*[ru]?(?:"""(.*?)"""|'''(.*?)''')"#).captures(&excerpt.text);
    let is_shown = |found: &regex::Captures<'_>| {
        let first_line = found.get(1).or(found.get(2)).and_then(|text| text.as_str().trim().lines().next());
        first_line.is_some_and(|line| docs.contains(line.trim()))
    };
    docstring.filter(is_shown).map_or(excerpt.text.clone(), |found| excerpt.text.replacen(&found[0], "", 1))
}
