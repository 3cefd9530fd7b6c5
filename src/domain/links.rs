//! The routes that mails and pages link to, below the base URL.

use super::product::Slug;

pub fn join(product: &Slug) -> String {
    format!("/waitlist/{product}")
}

pub fn share(product: &Slug, code: &impl std::fmt::Display) -> String {
    format!("{}?ref={code}", join(product))
}

pub fn logo(product: &Slug, version: &str) -> String {
    format!("{}/logo/{version}", join(product))
}

pub fn confirm(token: &str) -> String {
    format!("/confirm/{token}")
}

pub fn status(token: &str) -> String {
    format!("/status?token={token}")
}

pub fn unsubscribe(token: &str) -> String {
    format!("/unsubscribe/{token}")
}

pub fn data(token: &str) -> String {
    format!("/data/{token}")
}

pub fn invite(token: &str) -> String {
    format!("/invite/{token}")
}
