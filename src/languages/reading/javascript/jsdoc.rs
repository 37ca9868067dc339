//! JSDoc comments: where they stand, and their tags.

use std::collections::HashMap;
use std::path::Path;

use super::code::{literal, parse};
use super::typescript::{commented_type, read_text};
use crate::domain::{Type, TypeKind};
use crate::lang::Value;
use crate::languages::reading::{Syntax, regex};

const MOST_FILES: usize = 600;

#[derive(Clone, Default)]
pub struct Doc {
    /// Without its stars, and with its examples as blocks of Markdown.
    pub text: String,
    pub about: String,
    pub params: Vec<DocumentedParam>,
    pub returns: Option<String>,
    pub raises: Vec<String>,
    /// The names of its type parameters.
    pub variables: Vec<String>,
    pub is_private: bool,
}

#[derive(Clone, Default)]
pub struct DocumentedParam {
    /// That of a field is `options.depth`.
    pub name: String,
    pub written_type: String,
    pub is_optional: bool,
    pub default: Option<Value>,
    pub description: String,
}

impl Doc {
    pub fn read(comment: &str) -> Self {
        let text = regex!(r"(?m)\A/\*\*|\*/\z|^[ \t]*\*").replace_all(comment, "");
        let starts: Vec<usize> =
            regex!(r"(?:^|\s)@\w").find_iter(&text).map(|tag| tag.start()).chain([text.len()]).collect();
        let mut doc = Self { text: text[..starts[0]].into(), ..Self::default() };
        doc.about = doc
            .text
            .trim_start_matches(|c: char| c.is_whitespace() || c == '*')
            .lines()
            .next()
            .unwrap_or_default()
            .trim()
            .into();
        for whole in starts.windows(2).map(|range| &text[range[0]..range[1]]) {
            let (tag, content) = whole.trim().split_once(char::is_whitespace).unwrap_or((whole.trim(), ""));
            let (written_type, rest) = enclosed(content, '{', '}');
            match tag {
                "@param" => doc.params.push(DocumentedParam::read(written_type, rest)),
                "@return" | "@returns" if !written_type.is_empty() => doc.returns = Some(written_type.into()),
                "@throws" | "@exception" => {
                    doc.raises.extend(
                        regex!(r"\b[A-Z]\w*").find_iter(written_type).map(|name| name.as_str().into()),
                    );
                }
                "@template" => doc
                    .variables
                    .extend(rest.lines().take(1).flat_map(|names| names.split([',', ' '])).map(String::from)),
                "@private" | "@protected" | "@internal" => doc.is_private = true,
                "@access" => doc.is_private |= content.starts_with("private"),
                "@example" if !content.contains("```") => {
                    doc.text += &format!(
                        "\n```js\n{}\n```\n",
                        regex!("(?s)<caption>.*?</caption>").replace(content, "")
                    );
                    continue;
                }
                _ => {}
            }
            doc.text += &format!("\n\n{tag} {}{content}", if tag == "@example" { "\n" } else { "" });
        }
        doc
    }
}

/// What stands between the bracket with which `text` starts and its partner; and the rest.
fn enclosed(text: &str, open: char, close: char) -> (&str, &str) {
    let (text, mut depth) = (text.trim_start(), 0);
    let end = text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    });
    end.filter(|_| text.starts_with(open))
        .map_or(("", text), |end| (text[1..end].trim(), text[end + 1..].trim_start()))
}

impl DocumentedParam {
    fn read(written_type: &str, rest: &str) -> Self {
        let (bracketed, rest) = enclosed(rest, '[', ']');
        let (head, rest) = match bracketed {
            "" => rest.split_at(regex!(r"^[\w$.]*").find(rest).map_or(0, |name| name.end())),
            _ => (bracketed, rest),
        };
        let (name, default) = head.split_once('=').unwrap_or((head, ""));
        let paragraph = regex!(r"\n\s*\n").split(rest).next().unwrap_or_default();
        Self {
            name: name.trim().into(),
            written_type: written_type.into(),
            is_optional: !bracketed.is_empty() || written_type.ends_with('='),
            default: (!default.is_empty()).then(|| literal(parse(&format!("({default})")).root())).flatten(),
            description: regex!(r"\s+")
                .replace_all(paragraph, " ")
                .trim_start_matches([' ', ':', '-'])
                .into(),
        }
    }

    /// `own` has the module's classes and the function's type parameters.
    pub fn kind(&self, own: &HashMap<String, Type>) -> Type {
        if self.written_type.is_empty() {
            return Type::default();
        }
        if regex!(r"^(?is)function\b|^\(.*\)\s*=>").is_match(&self.written_type) {
            return TypeKind::Callback.into();
        }
        // JSDoc's own marks and names, as TypeScript would have them.
        let written = regex!(r"^[?!]|^\.\.\.|=$")
            .replace_all(&self.written_type, "")
            .replace(".<", "<")
            .replace('*', "any");
        let written = regex!(r"\b[Oo]bject<").replace_all(&written, "Record<");
        let list = Type::holding(TypeKind::List, [Type::default()]);
        let mut given = HashMap::from([("array".into(), list.clone()), ("Array".into(), list)]);
        for (names, kind) in [
            ("int Int integer Integer", TypeKind::Int),
            ("BigInt", TypeKind::Bigint),
            ("date", TypeKind::Datetime),
            ("Any", TypeKind::Json),
            ("Map", TypeKind::Map),
        ] {
            given.extend(names.split(' ').map(|name| (name.into(), kind.into())));
        }
        given.extend(own.clone());
        commented_type(&written, &given)
    }
}

/// The comment before a declaration, or before the statement that has it.
pub fn comment_on(declaration: Syntax<'_>) -> Option<&str> {
    let mut holders = declaration
        .ancestors()
        .take_while(|holder| !regex!("^program$|_body$|^statement_block$|^object").is_match(holder.kind()));
    let node =
        holders.find_map(|holder| holder.node.prev_sibling().filter(|before| before.kind() == "comment"))?;
    Some(Syntax { node, ..declaration }.text()).filter(|comment| comment.starts_with("/**"))
}

/// The comments in a folder of sources, by the name of what they describe: `mean`, or `Span.union`.
pub fn comments_in(folder: &Path) -> HashMap<String, Vec<String>> {
    let is_aside = regex!(r"^(node_modules|tests?|__\w+__)$|\.(test|spec)\.");
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| !is_aside.is_match(&entry.file_name().to_string_lossy()));
    let sources = walk
        .build()
        .flatten()
        .filter(|entry| regex!(r"\.[cm]?[jt]s$").is_match(&entry.file_name().to_string_lossy()));
    let mut comments = HashMap::<String, Vec<String>>::new();
    for text in sources
        .take(MOST_FILES)
        .filter_map(|entry| read_text(entry.path()))
        .filter(|text| text.contains("/**"))
    {
        let (file, mut own) = (parse(&text), HashMap::new());
        for part in file.root().descendants() {
            if let Some((name, comment)) = defined_name(part).and_then(|name| Some((name, comment_on(part)?)))
            {
                own.entry(name).or_insert(comment);
            }
        }
        own.into_iter().for_each(|(name, comment)| comments.entry(name).or_default().push(comment.into()));
    }
    comments
}

fn defined_name(definition: Syntax<'_>) -> Option<String> {
    Some(match definition.kind() {
        "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "variable_declarator" => definition.name()?.into(),
        "method_definition" => {
            let class = definition.ancestors().find(|outer| outer.is_class())?.name()?;
            format!("{class}.{}", definition.name()?)
        }
        "assignment_expression" => {
            regex!(r"^(module\.)?exports\.|prototype\.").replace(definition.field("left")?.text(), "").into()
        }
        _ => return None,
    })
}
