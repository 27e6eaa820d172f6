//! The rules of Aromba skills and their catalog, with no I/O.
