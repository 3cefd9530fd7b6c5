//! Products and their settings.

mod dashboard;
mod settings;
mod slugs;
mod upgrading;
