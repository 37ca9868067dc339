//! Text in a spreadsheet's cell.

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
