//! Reads the libraries that a Gradle script names. The script is a program, and is not run.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::repository::Dependency;
use crate::languages::reading::regex;

pub const MANIFESTS: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

fn parse(text: &str) -> Option<Dependency> {
    let mut parts = text.split(':').map(String::from);
    let (group, artifact) = parts.next().zip(parts.next())?;
    let [version, classifier] = [(); 2].map(|()| parts.next().unwrap_or_default());
    Some(Dependency { group, artifact, version, classifier, ..Dependency::default() })
        .filter(|own| !own.group.is_empty())
}

/// That of the main sources, if the script sets one.
pub fn source_folder(script: &Path) -> Option<PathBuf> {
    let setting = regex!(r#"\bmain\b["')\s]*[{.]\s*java\s*[{.]\s*(?:set)?[sS]rcDirs?\b[^"'\n]*["']([^"']+)"#);
    Some(script.with_file_name("").join(&setting.captures(&std::fs::read_to_string(script).ok()?)?[1]))
}

pub fn dependencies(script: &Path) -> Vec<Dependency> {
    let read = |name: &str| {
        script
            .ancestors()
            .find_map(|folder| std::fs::read_to_string(folder.join(name)).ok())
            .unwrap_or_default()
    };
    let (text, properties) = (std::fs::read_to_string(script).unwrap_or_default(), read("gradle.properties"));
    let catalog: Json = toml_edit::de::from_str(&read("gradle/libs.versions.toml")).unwrap_or_default();
    let value_of = |found: &regex::Captures<'_>| {
        let mut all = [&text, &properties]
            .into_iter()
            .flat_map(|own| regex!(r#"(\w+) *= *["']?(\d[\w.-]*)"#).captures_iter(own));
        all.find(|own| own[1] == found[1]).map_or(found[0].to_string(), |own| own[2].into())
    };
    let uses = regex!(
        r"(?m)(?:^|[{;])\s*(?:api|implementation|compile|compileOnly|compileOnlyApi|runtimeOnly)\b[ (]+([^\n]*)"
    );
    let found = uses.captures_iter(&text).flat_map(|line| {
        let line = regex!(r"\$\{?(?:\w+\.)*(\w+)\}?").replace_all(&line[1], value_of);
        // `group: "a", name: "b"` says the same as `"a:b"`.
        let line = regex!(r#"["'], *(?:name|version|classifier) *[:=] *["']"#).replace_all(&line, ":");
        let written = regex!(r#"["']([^"'\s@]+)"#).captures_iter(&line).filter_map(|own| parse(&own[1]));
        let listed =
            regex!(r"\blibs\.([\w.]+)").captures_iter(&line).flat_map(|own| in_catalog(&catalog, &own[1]));
        Vec::from_iter(written.chain(listed))
    });
    found.collect()
}

/// The library of this name, or those of a bundle.
fn in_catalog(catalog: &Json, name: &str) -> Vec<Dependency> {
    let entry = |table: &str, name: &str| {
        let is_named = |key: &str| key.replace(['-', '_'], ".") == name.replace(['-', '_'], ".");
        catalog[table].as_object()?.iter().find_map(|(key, value)| is_named(key).then_some(value))
    };
    let library = |name: &str| {
        let own = entry("libraries", name)?;
        let module = own["module"]
            .as_str()
            .map(String::from)
            .or_else(|| Some(format!("{}:{}", own["group"].as_str()?, own["name"].as_str()?)));
        let version =
            own["version"]["ref"].as_str().map_or(&own["version"], |name| &catalog["versions"][name]);
        own.as_str()
            .map_or_else(|| parse(&format!("{}:{}", module?, version.as_str().unwrap_or_default())), parse)
    };
    match name.strip_prefix("bundles.").and_then(|name| entry("bundles", name)?.as_array()) {
        Some(names) => names.iter().filter_map(|name| library(name.as_str()?)).collect(),
        None => Vec::from_iter(library(name)),
    }
}
