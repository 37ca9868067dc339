//! What reports show of a failure, and that it is true.
