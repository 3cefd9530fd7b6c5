//! Products and their settings.

mod copying;
mod dashboard;
mod form;
mod list;
mod roles;
mod settings;
mod share;
mod slugs;
mod upgrading;
