//! What changes nothing outside the process works under confinement.
