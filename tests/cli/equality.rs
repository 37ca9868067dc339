//! One equality serves relations, collections and diff.
