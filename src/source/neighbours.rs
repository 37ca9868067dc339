//! The other source files that a Java file names, found as its compiler would find them.

use std::path::PathBuf;

use indexmap::IndexSet;
use tree_sitter::Node;

use super::{Source, children, descendants};

impl Source {
    /// The files of the classes that are named in the parts of this Java file that `counts` accepts.
    pub fn classes_named(&self, counts: impl Fn(Node<'_>) -> bool) -> IndexSet<PathBuf> {
        let declared = |kind: &'static str| {
            let declarations = children(self.root()).into_iter().filter(move |it| it.kind() == kind);
            declarations
                .filter_map(|it| children(it).into_iter().find(|name| name.kind().ends_with("identifier")))
        };
        let as_path = |name: Node<'_>| PathBuf::from(self.of(name).replace('.', "/"));
        let own = self.path.with_file_name("");
        let package = declared("package_declaration").next().map(as_path).filter(|it| own.ends_with(it));
        let root = own.ancestors().nth(package.map_or(0, |it| it.iter().count())).unwrap_or(&own);
        // `import a.b.*` makes the classes of a folder known by their own names.
        let mut folders = vec![own.clone(), root.into()];
        folders
            .extend(declared("import_declaration").map(|it| root.join(as_path(it))).filter(|it| it.is_dir()));
        let is_name = |node: &Node<'_>| node.kind().ends_with("identifier") || node.kind() == "field_access";
        let names = descendants(self.root()).into_iter().filter(|it| is_name(it) && counts(*it));
        let names: IndexSet<PathBuf> = names.map(as_path).collect();
        let files =
            names.iter().flat_map(|name| folders.iter().map(move |it| it.join(name).with_extension("java")));
        files.filter_map(|file| file.canonicalize().ok()).collect()
    }
}
