//! Values of real types are equal to their copies, and to nothing else.
