//! Javadoc, as the Markdown that harvesting reads.

use crate::languages::reading::{Syntax, regex};

#[derive(Default)]
pub struct Javadoc {
    /// All before the first tag.
    pub text: String,
    /// Each parameter's name, and what is said of it.
    pub params: Vec<(String, String)>,
    pub throws: Vec<String>,
}

impl Javadoc {
    pub fn of(declaration: Syntax<'_>) -> Self {
        let before = declaration.node.prev_sibling().map(|node| &declaration.file.text[node.byte_range()]);
        let Some(comment) = before.and_then(|own| own.strip_prefix("/**")?.strip_suffix("*/")) else {
            return Self::default();
        };
        let plain = as_markdown(&regex!(r"(?m)^[ \t]*\*+ ?").replace_all(comment, ""));
        let start = regex!(r"(?m)^\s*@[a-z]").find(&plain).map_or(plain.len(), |tag| tag.start());
        let mut own = Self { text: plain[..start].trim().into(), ..Self::default() };
        for tag in regex!(r"(?m)^\s*@").split(&plain[start..]) {
            match Vec::from_iter(tag.split_whitespace())[..] {
                ["param", name, ref words @ ..] => own.params.push((name.into(), words.join(" "))),
                // mumt draws no null unless it is told to, so this one would only hide a fault.
                ["throws" | "exception", "NullPointerException", ..] => {}
                ["throws" | "exception", class, ..] => {
                    own.throws.extend(class.rsplit('.').next().map(String::from))
                }
                _ => {}
            }
        }
        own
    }
}

fn as_markdown(html: &str) -> String {
    let blocks =
        regex!(r"(?is)<pre[^>]*>\s*(?:\{@code(.*?)\}\s*</pre>|(.*?)</pre>)|\{@snippet[^:]*:(.*?)\n\s*\}");
    let fenced = blocks.replace_all(html, "\n\n```java\n$1$2$3\n```\n\n");
    let inline =
        regex!(r"\{@(?:code|link|linkplain|literal|value)\s+([^{}]*)\}").replace_all(&fenced, "`$1`");
    let bare = regex!(r"(?i)</?(?:p|br|b|i|em|strong|code|tt|ul|ol|li|a|blockquote|h\d)(?: [^>]*)?/?>")
        .replace_all(&inline, "");
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#64;", "@"), ("&rarr;", "→"), ("&amp;", "&")]
        .iter()
        .fold(bare.into(), |text: String, (entity, letter)| text.replace(entity, letter))
}
