//! Text as one word of a shell command.

/// `word` as a shell reads it back.
pub fn shell_word(word: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || "_-./:=,+@".contains(c);
    if !word.is_empty() && word.chars().all(is_safe) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
