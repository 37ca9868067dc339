//! Reads the entries of a reply, as many as can be read. One slip of TOML must not lose them all.

use toml_edit::{Document, Value as Toml};

use super::prompts::clipped;
use crate::languages::reading::regex;
use crate::spec::plain_toml;

const LONGEST_REPLY: usize = 200_000;
/// The lines of a value that has several may look like keys.
const MOST_PIECES: usize = 8;

#[derive(Default)]
pub struct Reply {
    /// Each with its section and its name.
    pub entries: Vec<(String, String, Toml)>,
    pub mistakes: Vec<String>,
}

impl Reply {
    pub fn read(text: &str) -> Self {
        let mut reply = Self::default();
        if text.len() > LONGEST_REPLY {
            reply.mistakes.push(format!("the reply is longer than the limit of {LONGEST_REPLY} bytes"));
            return reply;
        }
        // A local server may leave a model's thoughts, with their drafts, in front.
        let text = text.rsplit("</think>").next().unwrap_or_default().replace("\r\n", "\n");
        let fences =
            regex!(r"(?ims)^[ \t]*(?:`{3,}|~{3,})[ \t]*(\w*)[ \t]*\n(.*?)(^[ \t]*(?:`{3,}|~{3,})[ \t]*$|\z)");
        let is_toml =
            |block: &regex::Captures<'_>| block[1].is_empty() || block[1].eq_ignore_ascii_case("toml");
        let blocks = fences.captures_iter(&text).filter(is_toml);
        let mut blocks = Vec::from_iter(blocks.map(|block| (block[2].to_string(), !block[3].is_empty())));
        if blocks.is_empty() && text.trim_start().starts_with('[') {
            blocks.push((text.clone(), true));
        }
        if blocks.is_empty() {
            let start = clipped(&text.split_whitespace().collect::<Vec<_>>().join(" "), 80);
            reply.mistakes.push(format!("the reply has no fenced `toml` block; it begins: {start}"));
        }
        for (mut block, is_closed) in blocks {
            // What was being written may lack its guard, and still be valid TOML.
            if !is_closed {
                block.truncate(block.len() - pieces(&block).last().map_or(0, |last| last.len()));
                reply.mistakes.push("the reply was cut short, so its last entry is left out".into());
            }
            reply.add_block(&block);
        }
        reply
    }

    fn add_block(&mut self, block: &str) {
        if let Ok(document) = Document::parse(block) {
            return self.add_document(&document);
        }
        let (pieces, mut header, mut at) = (pieces(block), "", 0);
        while let Some(piece) = pieces.get(at) {
            let is_table = piece.starts_with('[');
            let with_header = |count: usize| {
                let own = pieces[at..].iter().take(count).copied();
                Document::parse(String::from_iter(
                    [if is_table { "" } else { header }].into_iter().chain(own),
                ))
            };
            match (1..=MOST_PIECES).find_map(|count| Some((count, with_header(count).ok()?))) {
                Some((count, document)) => {
                    self.add_document(&document);
                    at += count - 1;
                }
                None => self.mistakes.extend(with_header(1).err().map(|error| {
                    format!("this is not TOML ({}): {}", error.message().trim(), clipped(piece.trim(), 400))
                })),
            }
            header = if is_table { piece.split_inclusive('\n').next().unwrap_or_default() } else { header };
            at += 1;
        }
    }

    fn add_document(&mut self, document: &Document<impl AsRef<str>>) {
        for (section, item) in document.iter() {
            let Some(table) = item.as_table_like() else {
                self.mistakes.push(format!("`{section}` is not allowed in a reply"));
                continue;
            };
            let entries = table
                .iter()
                .filter_map(|(name, item)| Some((section.into(), name.into(), plain_toml(item)?)));
            self.entries.extend(entries);
        }
    }
}

/// Each is a section's header, one key with its value, or a whole table such as `[relations.NAME]`.
fn pieces(block: &str) -> Vec<&str> {
    let (mut starts, mut is_in_table) = (vec![0], false);
    for found in regex!(r#"(?m)^(?:\[[a-z]+[.\]]|["\w-]+ *=)"#).find_iter(block) {
        let is_header = found.as_str().starts_with('[');
        starts.extend((found.start() > 0 && (is_header || !is_in_table)).then_some(found.start()));
        is_in_table = if is_header { found.as_str().ends_with('.') } else { is_in_table };
    }
    starts.push(block.len());
    starts.windows(2).map(|ends| &block[ends[0]..ends[1]]).collect()
}
