//! End-to-end tests through the binaries.
