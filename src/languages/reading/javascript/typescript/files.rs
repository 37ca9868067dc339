//! TypeScript files, each parsed when it is first needed.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use crate::languages::reading::{File, Syntax};

const MOST_FILES: usize = 1000;
const MOST_BYTES: usize = 16 << 20;

impl Syntax<'_> {
    pub fn is_class(self) -> bool {
        matches!(self.kind(), "class_declaration" | "abstract_class_declaration" | "class")
    }

    pub fn is_private(self) -> bool {
        self.child("accessibility_modifier").is_some_and(|modifier| modifier.text() != "public")
    }
}

pub struct Files {
    /// These never move, so nodes of one file stay valid while others are read.
    slots: Vec<OnceCell<Option<File>>>,
    places: RefCell<HashMap<PathBuf, usize>>,
    bytes: Cell<usize>,
}

impl Default for Files {
    fn default() -> Self {
        let slots = (0..MOST_FILES).map(|_| OnceCell::new()).collect();
        Self { slots, places: RefCell::default(), bytes: Cell::new(0) }
    }
}

impl Files {
    /// The file's root. `None` if it cannot be read, or too much has been.
    pub fn read(&self, path: &Path) -> Option<Syntax<'_>> {
        let path = path.canonicalize().ok().filter(|path| path.is_file())?;
        let next = self.places.borrow().len();
        let place = *self.places.borrow_mut().entry(path.clone()).or_insert(next);
        let source = self.slots.get(place)?.get_or_init(|| {
            let has_room = self.bytes.get() < MOST_BYTES;
            let text = has_room.then(|| read_text(&path))??;
            self.bytes.set(self.bytes.get() + text.len());
            let is_tsx = path.extension().is_some_and(|extension| extension == "tsx");
            let grammar = if is_tsx { LANGUAGE_TSX } else { LANGUAGE_TYPESCRIPT };
            Some(File::parse(text, grammar.into()).at(&path))
        });
        source.as_ref().map(File::root)
    }

    /// The file that the string of a relative import names. It may have the compiled file's extension, or none.
    pub fn imported(&self, specifier: Syntax<'_>) -> Option<Syntax<'_>> {
        let written = Some(specifier.unquoted()).filter(|text| text.starts_with('.'))?;
        let (stem, extension) = match written.rsplit_once('.') {
            Some((stem, "js" | "jsx" | "ts" | "tsx")) => (stem, "ts"),
            Some((stem, "mjs" | "mts")) => (stem, "mts"),
            Some((stem, "cjs" | "cts")) => (stem, "cts"),
            _ => (written, "ts"),
        };
        let folder = specifier.file.path.parent()?;
        let endings = [
            &format!(".{extension}"),
            &format!(".d.{extension}"),
            ".tsx",
            ".d.ts",
            "/index.ts",
            "/index.d.ts",
        ];
        endings.into_iter().find_map(|ending| self.read(&folder.join(format!("{stem}{ending}"))))
    }
}

pub fn read_text(path: &Path) -> Option<String> {
    let text = std::fs::read_to_string(path);
    text.inspect_err(|error| log::debug!("cannot read {}: {error}", path.display())).ok()
}
