//! A frame's columns have the types of their domains.
