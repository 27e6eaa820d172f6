//! Renders a verified catalog as a static site.
