//! Finds the example code in a README or in a function's documentation.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::languages::reading::regex;

const LONGEST_STATEMENT: usize = 30;

#[derive(Debug, PartialEq)]
pub enum Snippet {
    Plain(String),
    /// What stands at a prompt, unless its output is an error.
    Prompted(String),
}

/// `fences` are the names of the language. Blocks in another are passed over.
pub fn snippets(text: &str, fences: &[&str]) -> Vec<Snippet> {
    let (text, mut found, mut done) = (text.replace('\r', "").replace('\t', "    "), Vec::new(), 0);
    let mut events = Parser::new(&text).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let language = regex!(r"\w*").find(&info).map_or(String::new(), |name| name.as_str().to_lowercase());
        // A row of tildes is more often the underline of a heading in reStructuredText.
        if language.is_empty() && text[range.clone()].starts_with('~') {
            continue;
        }
        found.extend(among_prose(&text[done..range.start]));
        done = range.end;
        let lines = events.by_ref().map_while(|(event, _)| {
            if let Event::Text(line) = event { Some(line.into_string()) } else { None }
        });
        let code: String = lines.collect();
        if language.is_empty() || fences.contains(&&*language) {
            let has_prompts = code.lines().any(|line| prompted(line).is_some());
            found.extend(if has_prompts { among_prose(&code) } else { vec![Snippet::Plain(code)] });
        }
    }
    found.extend(among_prose(&text[done..]));
    found
}

fn prompted(line: &str) -> Option<&str> {
    regex!(r"^\s*(?:>>> ?|> |In \[\d+\]: ?)").find(line).map(|prompt| &line[prompt.end()..])
}

/// Markup differs, so code is whatever starts like a statement.
fn among_prose(text: &str) -> Vec<Snippet> {
    let starts_statement = regex!(
        r"^\s*((from \S+ import|import|const|let|var|new|await|assert)\b|(for|with|try|if|def|class)\b.*[:{]\s*$|[\w., ]+=[^=]|[\w.$]+\()"
    );
    let (lines, mut found) = (Vec::from_iter(text.lines()), Vec::new());
    let mut rest = &lines[..];
    while let [line, ..] = rest {
        if let Some(first) = prompted(line) {
            let (code, count) = statement(first, &rest[1..]);
            let output =
                rest[count..].iter().take_while(|line| !line.trim().is_empty() && prompted(line).is_none());
            let shown = output.clone().next().map_or("", |line| line.trim());
            let is_failure = regex!(r"^(Traceback \(|Uncaught|[\w.]*(Error|Exception)\b)").is_match(shown);
            found.extend((!is_failure).then_some(Snippet::Prompted(code)));
            rest = &rest[count + output.count()..];
        } else if starts_statement.is_match(line) {
            let indent = line.len() - line.trim_start_matches(' ').len();
            let below: Vec<&str> = rest[1..]
                .iter()
                .take(LONGEST_STATEMENT)
                .map(|next| next.strip_prefix(&line[..indent]).unwrap_or(next))
                .collect();
            let (code, count) = statement(&line[indent..], &below);
            // What follows may show that it fails, and `f(1) -> 2` shows a result.
            let comment =
                below.get(count - 1).filter(|next| regex!(r"^\s*(#|//|Traceback|\w*Error)").is_match(next));
            let code =
                if count == 1 { regex!(r"\) +(-+>|==+>|→) .*").replace(&code, ")").into() } else { code };
            found.push(Snippet::Plain(format!("{code}\n{}", comment.unwrap_or(&""))));
            rest = &rest[count..];
        } else {
            if !regex!("[Rr]aise|[Tt]hrow|Error|[Ii]nvalid|fail").is_match(line) {
                let calls = regex!(r"`([\w.$]+\([^`]+\))`").captures_iter(line);
                found.extend(calls.map(|call| Snippet::Plain(call[1].into())));
            }
            rest = &rest[1..];
        }
    }
    found
}

/// The statement that starts with `first`, and its number of lines.
fn statement(first: &str, below: &[&str]) -> (String, usize) {
    let (mut code, has_block) = (first.trim_start().to_string(), first.trim_end().ends_with(':'));
    let mut count = 1;
    for next in below.iter().take(LONGEST_STATEMENT) {
        let is_open = code.matches(['(', '[', '{']).count() > code.matches([')', ']', '}']).count();
        let goes_on = has_block && regex!(r"^( |except\b|else:|elif )").is_match(next);
        let dots = regex!(r"^\s*\.\.\.:?( |$)").find(next);
        if prompted(next).is_some()
            || !(dots.is_some() || is_open || goes_on || regex!(r"^\s*\.\w").is_match(next))
        {
            break;
        }
        code = format!("{code}\n{}", &next[dots.map_or(0, |dots| dots.end())..]);
        count += 1;
    }
    (code, count)
}
