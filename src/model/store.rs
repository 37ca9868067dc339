//! Prompts and replies as files: `ID.prompt.md`, `ID.reply.md`, and `ID.shown.json` for what a prompt asked about.

use std::io::Read;
use std::path::PathBuf;

use crate::service::http::decoded;
use crate::spec::write_atomically;

const LARGEST_FILE: u64 = 4 << 20;

pub struct Store(pub PathBuf);

#[derive(Clone, Copy)]
pub enum Part {
    Prompt,
    Reply,
    Shown,
}

impl Store {
    pub fn path(&self, id: &str, part: Part) -> PathBuf {
        self.0.join(format!("{id}.{}", ["prompt.md", "reply.md", "shown.json"][part as usize]))
    }

    /// A file that is still empty is not there.
    pub fn read(&self, id: &str, part: Part) -> Option<String> {
        let mut bytes = Vec::new();
        std::fs::File::open(self.path(id, part)).ok()?.take(LARGEST_FILE).read_to_end(&mut bytes).ok()?;
        Some(decoded(&bytes, None)).filter(|text| !text.trim().is_empty())
    }

    pub fn write(&self, id: &str, part: Part, text: &str) -> Result<(), String> {
        let path = self.path(id, part);
        write_atomically(&path, text.as_bytes())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
