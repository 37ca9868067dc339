//! The code under test is loaded as it is for its user.
