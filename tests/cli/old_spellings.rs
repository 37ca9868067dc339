//! A spelling of an earlier release gets an error that shows today's.
