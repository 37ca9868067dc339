//! Drafts and discovered relations on real packages.
