//! Lints, packs and signs Aromba skills, and publishes their catalog.
