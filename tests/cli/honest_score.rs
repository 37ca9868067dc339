//! A score counts every mutant, and no shortcut changes it.
