//! No verdict rests on too few groups, or on the machine's load.
