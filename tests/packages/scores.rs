//! Scores of code that uses real packages.
