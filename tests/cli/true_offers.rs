//! What discovery offers is true.
