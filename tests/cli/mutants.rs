//! The shortcuts of `mumt score`, and what it says of its own reach.
