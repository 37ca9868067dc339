//! Reads a `pom.xml`, with all that it inherits.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use super::repository::Dependency;
use crate::languages::reading::regex;

pub const MANIFEST: &str = "pom.xml";
/// Of parents, imports and properties that name others.
const DEEPEST: usize = 12;

#[derive(Default)]
pub struct Pom {
    pub dependencies: Vec<Dependency>,
    /// The versions that it sets for libraries, should they be used.
    pub managed: Vec<Dependency>,
    pub source_folder: Option<PathBuf>,
    properties: HashMap<String, String>,
}

fn at<'a, 'x>(node: Node<'a, 'x>, path: &str) -> Option<Node<'a, 'x>> {
    path.split('/').try_fold(node, |own, name| own.children().find(|child| child.has_tag_name(name)))
}

fn text(node: Node<'_, '_>, path: &str) -> Option<String> {
    Some(at(node, path)?.text()?.trim().into())
}

fn dependency(node: Node<'_, '_>) -> Dependency {
    let [group, artifact, version, classifier, scope, optional] =
        ["groupId", "artifactId", "version", "classifier", "scope", "optional"]
            .map(|name| text(node, name).unwrap_or_default());
    let file = text(node, "systemPath").map(PathBuf::from);
    Dependency { group, artifact, version, classifier, scope, is_optional: optional == "true", file }
}

impl Pom {
    /// What cannot be read says nothing.
    pub fn read(file: &Path) -> Self {
        Self::complete(file, 0)
    }

    pub fn artifact(&self) -> Option<&str> {
        self.properties.get("project.artifactId").map(String::as_str)
    }

    fn complete(file: &Path, depth: usize) -> Self {
        let mut pom = Self::inherit(file, depth).unwrap_or_default();
        pom.properties.extend(
            ["basedir", "project.basedir"]
                .map(|name| (name.into(), file.with_file_name("").display().to_string())),
        );
        let fill = |text: &mut String| {
            for _ in 0..DEEPEST {
                let value = |found: &regex::Captures<'_>| {
                    pom.properties.get(&found[1]).map_or(found[0].into(), String::clone)
                };
                *text = regex!(r"\$\{([^}]+)\}").replace_all(text, value).chars().take(4096).collect();
            }
        };
        let filled = |path: &PathBuf| {
            let mut text = path.display().to_string();
            fill(&mut text);
            file.with_file_name("").join(text)
        };
        for own in pom.dependencies.iter_mut().chain(&mut pom.managed) {
            [&mut own.group, &mut own.artifact, &mut own.version, &mut own.classifier]
                .into_iter()
                .filter(|text| text.contains('$'))
                .for_each(fill);
            own.file = own.file.as_ref().map(filled);
        }
        pom.source_folder = pom.source_folder.as_ref().map(filled);
        let imports = Vec::from_iter(pom.managed.extract_if(.., |own| own.scope == "import"));
        pom.managed.extend(
            imports
                .iter()
                .flat_map(|own| own.find("pom"))
                .flat_map(|file| Self::complete(&file, depth + 1).managed),
        );
        for own in &mut pom.dependencies {
            let Some(managed) = pom.managed.iter().find(|other| other.is_same_library(own)) else { continue };
            for (field, given) in [(&mut own.version, &managed.version), (&mut own.scope, &managed.scope)] {
                if field.is_empty() {
                    field.clone_from(given);
                }
            }
        }
        pom
    }

    /// Its own entries come before its parents'. No property is filled in yet, since a child may set it anew.
    fn inherit(file: &Path, depth: usize) -> Option<Self> {
        let content =
            String::from_utf8_lossy(&std::fs::read(file).ok().filter(|_| depth < DEEPEST)?).into_owned();
        let document = Document::parse(&content).ok()?;
        let project = document.root_element();
        let mut pom =
            at(project, "parent").and_then(|parent| Self::parent(parent, file, depth)).unwrap_or_default();
        for name in ["groupId", "artifactId", "version"] {
            let inherited = text(project, &format!("parent/{name}"));
            pom.properties.extend(
                text(project, name).or(inherited.clone()).map(|own| (format!("project.{name}"), own)),
            );
            pom.properties.extend(inherited.map(|own| (format!("project.parent.{name}"), own)));
        }
        let children = |path: &str| {
            at(project, path).into_iter().flat_map(|own| own.children()).filter(Node::is_element)
        };
        let value = |own: Node<'_, '_>| own.text().unwrap_or_default().trim().to_string();
        pom.properties.extend(children("properties").map(|own| (own.tag_name().name().into(), value(own))));
        pom.dependencies.splice(..0, children("dependencies").map(dependency));
        pom.managed.splice(..0, children("dependencyManagement/dependencies").map(dependency));
        pom.source_folder = text(project, "build/sourceDirectory").map(PathBuf::from).or(pom.source_folder);
        Some(pom)
    }

    fn parent(parent: Node<'_, '_>, child: &Path, depth: usize) -> Option<Self> {
        let (wanted, beside) =
            (dependency(parent), child.with_file_name(text(parent, "relativePath").unwrap_or("..".into())));
        let beside = Self::inherit(&if beside.is_dir() { beside.join(MANIFEST) } else { beside }, depth + 1);
        let beside = beside.filter(|own| own.artifact() == Some(&wanted.artifact));
        beside.or_else(|| Self::inherit(&wanted.find("pom")?, depth + 1))
    }
}
