//! The catalog's site, as `aromba-publish build` writes it.

mod browser;
mod catalogs;
mod escaping;
mod html;
mod links;
mod pages;
mod weight;
