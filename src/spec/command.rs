//! `command = [...]`: how a program gets its input, and how its output is read.

use regex::{Regex, regex};

use super::Text;
use super::diagnostic::Place;
use super::param::{Inputs, Param};
use super::reader::{Reader, Table, variant};
use crate::lang::resolve::free_names;
use crate::lang::suggest::{closest_or_all, did_you_mean};
use crate::lang::{Formula, parse};

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];

#[derive(Debug)]
pub struct CommandLine {
    pub args: Vec<Template>,
    pub stdin: Stdin,
    /// Written into a fresh folder for each call.
    pub files: Vec<(String, Template)>,
    /// The file that holds the result, in place of stdout.
    pub output: Option<String>,
    pub reading: Reading,
    pub pattern: Option<Regex>,
    pub exit_codes: Vec<i64>,
    pub env: Vec<(String, String)>,
    pub cache: bool,
}

#[derive(Debug)]
pub enum Stdin {
    /// The arguments as one JSON object.
    Json,
    Filled(Template),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reading {
    /// A number or JSON if it is one, and otherwise text.
    Auto,
    Number,
    Numbers,
    Json,
    Csv,
    Lines,
    /// Without one line ending at its end.
    Text,
    /// Text, with nothing dropped.
    Raw,
    Bytes,
}

const READINGS: [&str; 9] = ["auto", "number", "numbers", "json", "csv", "lines", "text", "raw", "bytes"];

#[derive(Debug, Default)]
pub struct Template(pub Vec<Piece>);

#[derive(Debug)]
pub enum Piece {
    Literal(String),
    /// Over the parameters and then the `fixed` values; with a style such as `json`, or a separator.
    Hole(Formula, Option<String>),
}

impl Template {
    pub fn literal(&self) -> Option<&str> {
        if let [Piece::Literal(text)] = &self.0[..] { Some(text) } else { None }
    }
}

struct Compiler {
    names: Vec<String>,
    used: Vec<String>,
}

impl Compiler {
    /// Braces that name no parameter, as in an awk program, stay as they are.
    fn template(&mut self, reader: &mut Reader<'_>, text: &Text) -> Template {
        let (mut pieces, mut literal, mut done) = (Vec::new(), String::new(), 0);
        // `{x}`, `{point.x}` or `{xs[0]:json}`; with doubled braces it stands for itself.
        let hole = regex!(r"(\{)?\{([^\W\d]\w*(?:\.\w+|\[-?\d+\])*)(?::([^{}]+))?\}(\})?");
        for found in hole.captures_iter(&text.content) {
            let whole = found.get_match();
            let root = parse(&found[2]).map(|expr| free_names(&expr).join("")).unwrap_or_default();
            let Some(formula) = Formula::new(&found[2], &self.names).filter(|_| self.names.contains(&root))
            else {
                if let Some(help) =
                    did_you_mean(&root, self.names.iter().map(String::as_str)).filter(|_| root.len() > 3)
                {
                    reader.advise(text.place(), format!("`{root}` is not a parameter"), help);
                }
                continue;
            };
            let [opens, closes] = [1, 4].map(|group| found.get(group).map_or("", |brace| brace.as_str()));
            literal += &text.content[done..whole.start()];
            done = whole.end();
            if !opens.is_empty() && !closes.is_empty() {
                literal += &whole.as_str()[1..whole.len() - 1];
                continue;
            }
            literal += opens;
            pieces.extend((!literal.is_empty()).then(|| Piece::Literal(std::mem::take(&mut literal))));
            pieces.push(Piece::Hole(formula, found.get(3).map(|style| style.as_str().into())));
            literal += closes;
            self.used.push(root);
        }
        literal += &text.content[done..];
        pieces.extend((!literal.is_empty() || pieces.is_empty()).then_some(Piece::Literal(literal)));
        Template(pieces)
    }
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    table: &Table<'_>,
    Inputs { params, fixed }: Inputs<'_>,
) -> Option<CommandLine> {
    let params = params.unwrap_or_default();
    let mut compiler = Compiler {
        names: params.iter().map(|param| param.name.clone()).chain(fixed.field_names()).collect(),
        used: Vec::new(),
    };
    let words = reader.texts(table, "command")?;
    if words.is_empty()
        || table.get("command").is_some_and(|item| item.as_str().is_some_and(|text| text.contains(' ')))
    {
        let help = "write the program and each argument apart: [\"sort\", \"-n\"]".to_string();
        reader.advise(table.key_place("command"), "`command` is a list, since no shell splits it", help);
        return None;
    }
    let mut args = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let before = compiler.used.len();
        args.push(compiler.template(reader, word));
        let is_shell = words[..at]
            .iter()
            .any(|word| SHELLS.contains(&word.content.rsplit('/').next().unwrap_or_default()));
        let is_script =
            is_shell && words[at - 1].content.starts_with('-') && words[at - 1].content.ends_with('c');
        let is_text = |param: &&Param| ["text", "regex", "bytes"].iter().any(|kind| param.uses_domain(kind));
        let is_used = |param: &&Param| is_script && compiler.used[before..].contains(&param.name);
        if let Some(param) = params.iter().filter(is_text).find(is_used) {
            let help = format!(
                "pass it as an argument: [\"sh\", \"-c\", 'prog \"$1\"', \"sh\", \"{{{}}}\"]",
                param.name
            );
            reader.advise(
                word.place(),
                format!("the shell would run the text in `{}` as code", param.name),
                help,
            );
        }
    }
    let stdin = match reader.text(table, "stdin") {
        Some(text) if text.content == "json" => Stdin::Json,
        text => Stdin::Filled(text.map(|text| compiler.template(reader, &text)).unwrap_or_default()),
    };
    let mut files = Vec::new();
    for entry in reader.entries(table, "files") {
        let text = reader.entry_text(&entry).or_else(|| {
            let own = reader.table(entry.item, &format!("the file `{}`", entry.name), &["template"]);
            reader.text(&own, "template").and_then(|path| reader.file(&path)).map(Text::from)
        });
        refuse_escape(reader, entry.name, entry.place.clone());
        files.extend(text.map(|text| (entry.name.to_string(), compiler.template(reader, &text))));
    }
    for param in
        params.iter().filter(|param| !matches!(stdin, Stdin::Json) && !compiler.used.contains(&param.name))
    {
        let help =
            format!("write `{{{}}}` in `command`, `stdin` or `files`, or set `stdin = \"json\"`", param.name);
        reader.advise(param.text.place(), format!("the command never gets `{}`", param.name), help);
    }
    let reading = reader.text(table, "parse").and_then(|text| {
        variant(&text.content).or_else(|| {
            let help = closest_or_all(&text.content, "ways", READINGS);
            reader.advise(text.place(), format!("unknown way to parse `{}`", text.content), help);
            None
        })
    });
    let pattern = reader.text(table, "pattern").and_then(|text| {
        let built = regex::RegexBuilder::new(&text.content).multi_line(true).crlf(true).build();
        built.map_err(|error| reader.advise(text.place(), "the pattern is not valid", error.to_string())).ok()
    });
    if reading == Some(Reading::Bytes) && pattern.is_some() {
        reader.report(table.key_place("pattern"), "`pattern` searches text, and `parse` asks for bytes");
    }
    let output = reader
        .text(table, "output")
        .inspect(|text| refuse_escape(reader, &text.content, text.place()))
        .map(|text| text.content);
    let codes = |item: &toml_edit::Item| item.as_array()?.iter().map(|code| code.as_integer()).collect();
    let env = |item: &toml_edit::Item| {
        item.as_table_like()?
            .iter()
            .map(|(name, value)| Some((name.into(), value.as_str()?.into())))
            .collect()
    };
    Some(CommandLine {
        args,
        stdin,
        files,
        output,
        reading: reading.unwrap_or(Reading::Auto),
        pattern,
        exit_codes: reader.typed(table, "exit_codes", "a list of whole numbers", codes).unwrap_or_default(),
        env: reader.typed(table, "env", "a table of strings", env).unwrap_or_default(),
        cache: reader.flag(table, "cache"),
    })
}

fn refuse_escape(reader: &mut Reader<'_>, name: &str, place: Place) {
    if std::path::Path::new(name).components().any(|part| !matches!(part, std::path::Component::Normal(_))) {
        reader.report(place, format!("`{name}` must be a path inside the call's own folder"));
    }
}
