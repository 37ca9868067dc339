//! Real packages load and run under confinement.
