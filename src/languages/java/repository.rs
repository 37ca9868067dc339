//! The libraries that Maven and Gradle have fetched onto this machine. Nothing is downloaded.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dependency {
    pub group: String,
    pub artifact: String,
    /// Empty if it is left to another file.
    pub version: String,
    pub classifier: String,
    /// As Maven has them. Empty is `compile`.
    pub scope: String,
    pub is_optional: bool,
    /// The jar, where the manifest gives its path.
    pub file: Option<PathBuf>,
}

impl Display for Dependency {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{}", format!("{}:{}:{}", self.group, self.artifact, self.version).trim_end_matches(':'))
    }
}

fn maven_home() -> PathBuf {
    let home = dirs::home_dir().unwrap_or_default();
    let settings = std::fs::read_to_string(home.join(".m2/settings.xml")).unwrap_or_default();
    let own = roxmltree::Document::parse(&settings).ok().and_then(|settings| {
        let text = settings.descendants().find(|node| node.has_tag_name("localRepository"))?.text()?;
        Some(text.trim().replace("${user.home}", &home.to_string_lossy()))
    });
    own.map_or(home.join(".m2/repository"), PathBuf::from)
}

fn gradle_home() -> PathBuf {
    let usual = || dirs::home_dir().unwrap_or_default().join(".gradle");
    std::env::var_os("GRADLE_USER_HOME").map_or_else(usual, PathBuf::from).join("caches/modules-2/files-2.1")
}

impl Dependency {
    pub fn is_same_library(&self, other: &Self) -> bool {
        (&self.group, &self.artifact, &self.classifier) == (&other.group, &other.artifact, &other.classifier)
    }

    /// Each has a folder for each version.
    fn homes(&self) -> [PathBuf; 2] {
        [maven_home().join(self.group.replace('.', "/")), gradle_home().join(&self.group)]
            .map(|group| group.join(&self.artifact))
    }

    /// Its `jar` or its `pom`.
    pub fn find(&self, extension: &str) -> Option<PathBuf> {
        let classifier = Some(&self.classifier).filter(|own| !own.is_empty() && extension == "jar");
        let classifier = classifier.map(|own| format!("-{own}")).unwrap_or_default();
        let name = format!("{}-{}{classifier}.{extension}", self.artifact, self.version);
        let [maven, gradle] = self.homes().map(|home| home.join(&self.version));
        // Gradle keeps each file in a folder that is named by its hash.
        let hashes = gradle.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        [maven].into_iter().chain(hashes).map(|folder| folder.join(&name)).find(|file| file.is_file())
    }

    /// The same library, in the highest version whose jar is here.
    pub fn newest(&self) -> Option<Self> {
        let folders = self.homes().into_iter().flat_map(|home| home.read_dir()).flatten().flatten();
        let versions =
            folders.map(|own| Self { version: own.file_name().to_string_lossy().into(), ..self.clone() });
        versions.filter(|own| own.find("jar").is_some()).max_by_key(|own| {
            Vec::from_iter(own.version.split(['.', '-']).map(|part| part.parse::<u64>().ok()))
        })
    }

    /// Not a range, and no name that is still to be filled in.
    pub fn has_plain_version(&self) -> bool {
        self.version.starts_with(|first: char| first.is_alphanumeric()) && !self.version.contains(['$', '+'])
    }
}
