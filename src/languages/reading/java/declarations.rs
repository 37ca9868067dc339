//! Adds to what reflection says of a class: its sources, its Javadoc, and its project's README and tests.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::javadoc::Javadoc;
use super::lowering::lower;
use crate::languages::reading::{Code, File, Syntax, regex};
use crate::languages::signature::{Body, Meaning, Names, Signature, Signatures};

/// Of the tests' code, so many bytes are searched for examples.
const MOST_TEST_TEXT: usize = 1 << 20;

fn parse(path: &Path) -> File {
    File::parse(
        String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()),
        tree_sitter_java::LANGUAGE.into(),
    )
}

fn routines(file: &File) -> Vec<Syntax<'_>> {
    let is_routine =
        |own: &Syntax<'_>| matches!(own.kind(), "method_declaration" | "constructor_declaration");
    file.root().descendants().filter(is_routine).collect()
}

pub fn complete(listing: &mut Signatures) {
    // The worker gives each function's head in the place of its source.
    let heads = Vec::from_iter(listing.functions.iter_mut().map(|own| std::mem::take(&mut own.source)));
    for path in BTreeSet::from_iter(listing.functions.iter().filter_map(|own| own.file.clone())) {
        let file = parse(&path);
        let (all, first) = (routines(&file), listing.bodies.len());
        listing.bodies.extend(bodies(&file, &all, first));
        let classes = file
            .root()
            .descendants()
            .filter(|own| own.kind().ends_with("_declaration") && own.field("body").is_some());
        listing
            .docs
            .extend(classes.filter(|own| own.field("parameters").is_none()).map(|own| Javadoc::of(own).text));
        for (function, head) in
            listing.functions.iter_mut().zip(&heads).filter(|(own, _)| own.file.as_ref() == Some(&path))
        {
            let likeness = |at: usize| Some((likeness(all[at], head)?, at));
            if let Some((_, at)) = (0..all.len()).filter_map(likeness).max() {
                describe(function, all[at], first + at);
            }
        }
    }
    let home = PathBuf::from(&listing.file);
    if let Some(project) = crate::languages::manifest_of(&home).as_deref().and_then(Path::parent) {
        let readme = project
            .ancestors()
            .take(2)
            .find_map(|folder| std::fs::read_to_string(folder.join("README.md")).ok());
        listing.readme = readme.unwrap_or_default();
        listing.tests =
            tests(&project.join("src/test"), &home.file_stem().unwrap_or_default().to_string_lossy());
    }
    listing.names.extend(foreign_classes(listing));
}

/// `None` unless it has the class, the name and the count of parameters of `Class.name(A, B)`; else how many types agree.
fn likeness(routine: Syntax<'_>, head: &str) -> Option<usize> {
    let words = Vec::from_iter(head.split(['.', '(', ',', ' ', ')']).filter(|word| !word.is_empty()));
    let class = routine.ancestors().skip(1).find_map(Syntax::name)?;
    let params = routine.children_of("parameters");
    let types = words.strip_prefix(&[class, routine.name()?]).filter(|types| types.len() == params.len())?;
    let agrees = |(param, wanted): &(&Syntax<'_>, &&str)| {
        let written = regex!(r"<.*>|@\w+|\bfinal\b|\s")
            .replace_all(param.text().trim_end_matches(char::is_alphanumeric), "");
        written.replace("...", "[]").rsplit('.').next() == Some(wanted)
    };
    Some(params.iter().zip(types).filter(agrees).count())
}

fn describe(function: &mut Signature, routine: Syntax<'_>, body: usize) {
    let Javadoc { text, params, throws } = Javadoc::of(routine);
    let declared = routine.child("throws").map(Syntax::children).unwrap_or_default();
    function.raises = throws
        .into_iter()
        .chain(declared.iter().filter_map(|own| Some(own.text().rsplit('.').next()?.into())))
        .collect();
    // These would excuse every crash.
    function.raises.retain(|class| !["Exception", "RuntimeException", "Throwable"].contains(&&**class));
    let sentence = regex!(r"\.(\s|$)|\n\s*\n").split(&text).next().unwrap_or_default();
    function.about = Vec::from_iter(sentence.split_whitespace()).join(" ");
    (function.source, function.bodies, function.docs) = (routine.text().into(), vec![body], vec![text]);
    for (param, written) in function.arguments().iter_mut().zip(routine.children_of("parameters")) {
        param.name = written.name().unwrap_or(&param.name).into();
        param.description = params
            .iter()
            .find(|(name, _)| *name == param.name)
            .map(|(_, said)| said.clone())
            .unwrap_or_default();
    }
}

/// Each with the constants and the other routines of the file that it names. The first is at place `first`.
fn bodies(file: &File, routines: &[Syntax<'_>], first: usize) -> Vec<Body> {
    let mut known = Names::new();
    for field in file.root().descendants().filter(|own| own.kind() == "field_declaration") {
        if let Some(Code::Assign(sides)) = field.field("declarator").map(lower) {
            known.extend(
                sides[0].path().zip(meaning(&sides[1], &known)).map(|(path, own)| (path.concat(), own)),
            );
        }
    }
    let mut by_name = HashMap::<&str, Vec<usize>>::new();
    (first..)
        .zip(routines)
        .for_each(|(at, own)| by_name.entry(own.name().unwrap_or_default()).or_default().push(at));
    let body = |(own, routine): (usize, &Syntax<'_>)| {
        let words = regex!(r"\w+").find_iter(routine.text()).map(|word| word.as_str());
        let names = words.filter_map(|word| {
            let callee = || {
                by_name.get(word)?.iter().filter(|at| **at != own).min_by_key(|at| at.abs_diff(own)).copied()
            };
            Some((word.to_string(), known.get(word).cloned().or_else(|| callee().map(Meaning::Body))?))
        });
        Body { source: routine.text().into(), names: names.collect() }
    };
    (first..).zip(routines).map(body).collect()
}

fn meaning(code: &Code, known: &Names) -> Option<Meaning> {
    let value = |part: &Code| if let Meaning::Value(own) = meaning(part, known)? { Some(own) } else { None };
    match code {
        Code::Name(name) => known.get(name).cloned(),
        Code::Pattern(parts) => Some(Meaning::Pattern(value(parts.first()?)?.as_text()?.into())),
        Code::List(items) => Some(Meaning::Table(
            items
                .iter()
                .enumerate()
                .filter_map(|(at, item)| Some((at.into(), meaning(item, known)?)))
                .collect(),
        )),
        _ => code.computed(&mut |part| value(part)).map(Meaning::Value),
    }
}

/// The bodies of the methods in the tests that name a class.
fn tests(folder: &Path, class: &str) -> Vec<String> {
    let mut walker = ignore::WalkBuilder::new(folder);
    let paths = walker.sort_by_file_name(Ord::cmp).build().flatten().map(ignore::DirEntry::into_path);
    let mentions = |path: &PathBuf| {
        path.extension().is_some_and(|own| own == "java")
            && std::fs::read_to_string(path).is_ok_and(|text| {
                text.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == class)
            })
    };
    let bodies = paths.filter(mentions).flat_map(|path| {
        let file = parse(&path);
        // JUnit 4 says in an annotation that a test must throw.
        let passing = routines(&file)
            .into_iter()
            .filter(|own| own.child("modifiers").is_none_or(|words| !words.text().contains("expected")));
        Vec::from_iter(passing.filter_map(|own| Some(own.field("body")?.text().to_string())))
    });
    let mut room = MOST_TEST_TEXT;
    bodies.take_while(|body| room.checked_sub(body.len()).inspect(|left| room = *left).is_some()).collect()
}

/// Another class may have a static method with the name of a listed one, as `List.of` does.
fn foreign_classes(listing: &Signatures) -> Names {
    let homes = listing.functions.iter().filter_map(|own| own.file.as_ref()?.file_stem()?.to_str());
    let named = listing.functions.iter().flat_map(|own| own.name.split('.'));
    let own = BTreeSet::from_iter(
        homes.chain(named).chain(Path::new(&listing.file).file_stem().and_then(|stem| stem.to_str())),
    );
    let texts = listing
        .functions
        .iter()
        .flat_map(|own| &own.docs)
        .chain(&listing.docs)
        .chain(&listing.tests)
        .chain([&listing.readme]);
    let classes = texts
        .flat_map(|text| regex!(r"\b([A-Z]\w*[a-z]\w*)\.\w+\(").captures_iter(text))
        .map(|found| found[1].to_string());
    classes.filter(|class| !own.contains(&**class)).map(|class| (class, Meaning::Foreign)).collect()
}
