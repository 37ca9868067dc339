//! Keeps users' text as text, in a shell command or in a spreadsheet's cell.

/// `word` as a shell reads it back.
pub fn shell_word(word: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "_-./:=,+@".contains(c);
    if !word.is_empty() && word.chars().all(is_safe) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Whether a spreadsheet would read this text as a formula, a number, a date or a flag, so that it
/// needs an apostrophe in front. So does text that would seem to have one already.
pub fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let trimmed = text.trim_start();
    let is_numeric = trimmed.contains(|c: char| c.is_ascii_digit())
        && trimmed.chars().all(|c| c.is_ascii_digit() || ".,:/-+eE%$() ".contains(c));
    text.starts_with(['\t', '\r'])
        || trimmed.starts_with(['=', '+', '-', '@'])
        || is_numeric
        || ["true", "false"].iter().any(|flag| trimmed.eq_ignore_ascii_case(flag))
}
