//! The files from which a crate is built, and a key that changes whenever they do.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use toml_edit::{DocumentMut, Item};

use super::package::{self, Found, MANIFEST, Package};
use crate::languages::build::{LoadError, fingerprint, stamp};
use crate::languages::reading::regex;

/// A larger file is known by its size and its time.
const LARGEST_READ: u64 = 4 << 20;
/// What a package's own users never compile.
const ASIDE: [&str; 5] = ["target", "tests", "benches", "examples", "node_modules"];

pub struct Inputs {
    /// The crate's package, and then the others on this machine that it is built with.
    pub packages: Vec<Package>,
    /// The sources of its library.
    pub sources: Vec<PathBuf>,
    /// The workspace's `[patch]`, with whole paths.
    pub patches: Option<Item>,
    /// The folder that has all of them.
    pub base: PathBuf,
    /// It is the same for another copy of the same files.
    pub key: String,
}

/// What a file holds, as a digest; and the texts in it that may name other files.
type Content = (String, Vec<String>);

fn content_of(file: &Path) -> Content {
    static KNOWN: LazyLock<Mutex<HashMap<Vec<u8>, Content>>> = LazyLock::new(Mutex::default);
    let read = || {
        let is_large = file.metadata().is_ok_and(|own| own.len() > LARGEST_READ);
        let bytes = if is_large { stamp(file) } else { std::fs::read(file).unwrap_or_default() };
        let text = if super::RUST.is_source(file) { String::from_utf8_lossy(&bytes) } else { "".into() };
        let names =
            regex!(r#""([\w./ -]*\w\.\w{1,12})""#).captures_iter(&text).map(|name| name[1].to_string());
        (fingerprint([&bytes]), names.collect())
    };
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(stamp(file)).or_insert_with(read).clone()
}

/// The files below a folder of a package. With `honours_ignores`, not those that git ignores.
fn files_below(folder: &Path, package: &Package, honours_ignores: bool) -> Vec<PathBuf> {
    let (mut walker, home) = (ignore::WalkBuilder::new(folder), package.folder().to_path_buf());
    walker
        .standard_filters(honours_ignores)
        .hidden(true)
        .parents(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp);
    walker.filter_entry(move |entry| {
        let is_aside = ASIDE.iter().any(|name| entry.path() == home.join(name));
        entry.depth() == 0 || !(is_aside || entry.path().join(MANIFEST).exists())
    });
    let files = walker.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path).collect()
}

/// A build script or a macro may read any file of a package. But results are often saved at its top, so a file there
/// counts only if it is source, or if a source names it.
fn files_of(package: &Package) -> Vec<PathBuf> {
    let home = package.folder();
    let beside_roots = package.roots().filter_map(|root| root.parent()).filter(|folder| *folder != home);
    let mut files = BTreeSet::from_iter(files_below(home, package, true));
    files.extend(beside_roots.flat_map(|folder| files_below(folder, package, false)));
    files.retain(|file| {
        let is_spec = file.as_os_str().as_encoded_bytes().ends_with(crate::spec::SUFFIX.as_bytes());
        !is_spec && (file.parent() != Some(home) || super::RUST.is_source(file))
    });
    let named = |file: &PathBuf| {
        let paths = content_of(file)
            .1
            .into_iter()
            .flat_map(|name| [file.with_file_name("").join(&name), home.join(name.trim_start_matches('/'))]);
        Vec::from_iter(paths.filter(|path| path.is_file()).flat_map(|path| path.canonicalize()))
    };
    let named = Vec::from_iter(files.iter().flat_map(named));
    files.extend(named.into_iter().chain(package.roots().cloned()).chain([package.manifest.clone()]));
    files.into_iter().collect()
}

/// The patches of the workspace at `root`, and the folders that they name.
fn patches_at(root: &Path) -> (Option<Item>, Vec<PathBuf>) {
    let manifest =
        std::fs::read_to_string(root.join(MANIFEST)).ok().and_then(|text| text.parse::<DocumentMut>().ok());
    let (mut patches, mut folders) = (manifest.and_then(|mut manifest| manifest.remove("patch")), Vec::new());
    fn parts(item: &mut Item) -> impl Iterator<Item = &mut Item> {
        item.as_table_like_mut().into_iter().flat_map(|table| table.iter_mut().map(|(_, part)| part))
    }
    for patch in patches.iter_mut().flat_map(parts).flat_map(parts) {
        if let Some(folder) =
            patch.get("path").and_then(Item::as_str).and_then(|path| root.join(path).canonicalize().ok())
        {
            patch["path"] = toml_edit::value(folder.display().to_string());
            folders.push(folder);
        }
    }
    (patches, folders)
}

impl Inputs {
    pub fn of(found: &Found) -> Result<Self, LoadError> {
        let (patches, mut waiting) = patches_at(&found.workspace);
        let (mut packages, mut roots) = (Vec::<Package>::new(), BTreeSet::from([found.workspace.clone()]));
        waiting.push(found.package.folder().into());
        while let Some(manifest) = waiting.pop().map(|folder| folder.join(MANIFEST)) {
            if packages.iter().all(|known| known.manifest != manifest) {
                let workspace = package::workspace_of(&manifest)?;
                let own = workspace.packages.iter().find(|package| package.manifest == manifest);
                let needs = own
                    .iter()
                    .flat_map(|own| &own.dependencies)
                    .filter(|need| need.kind.as_deref() != Some("dev"));
                waiting.extend(needs.filter_map(|need| need.path.clone()));
                packages.extend(own.cloned());
                roots.insert(workspace.root.clone());
            }
        }
        let mut files = Vec::from_iter(packages.iter().map(files_of));
        let library =
            found.package.library().and_then(|library| library.root.parent()).unwrap_or(&found.workspace);
        let is_own = |file: &&PathBuf| {
            super::RUST.is_source(file) && file.starts_with(library) && !file.ends_with("build.rs")
        };
        let sources = Vec::from_iter(files.iter().take(1).flatten().filter(is_own).cloned());
        files.push(Vec::from_iter(roots.iter().map(|root| root.join(MANIFEST))));
        let files = files.concat();
        let base =
            found.workspace.ancestors().find(|folder| files.iter().all(|file| file.starts_with(folder)));
        let base = base.unwrap_or(Path::new("/")).to_path_buf();
        let settings = ["Cargo.lock", ".cargo/config.toml"].map(|name| found.workspace.join(name));
        let named = |file: &PathBuf| {
            [file.strip_prefix(&base).unwrap_or(file).display().to_string(), content_of(file).0]
        };
        let key = fingerprint(files.iter().chain(&settings).flat_map(named));
        Ok(Self { packages, sources, patches, base, key })
    }
}
