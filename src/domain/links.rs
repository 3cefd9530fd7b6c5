//! The routes that mails and pages link to, below the base URL.

use crate::id::Id;
use crate::page::picture::PictureId;
use crate::products::Slug;
use crate::products::form_fields::CODE_IN_LINK;

pub fn join(product: &Slug) -> String {
    format!("/waitlist/{product}")
}

pub fn share(product: &Slug, code: &impl std::fmt::Display) -> String {
    format!("{}?ref={code}", join(product))
}

pub fn qr_code(product: &Slug, code: &impl std::fmt::Display) -> String {
    format!("{}/qr/{code}", join(product))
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

pub fn ticket(token: &str) -> String {
    format!("/ticket?token={token}")
}

pub fn picture(product: &Slug, id: &PictureId) -> String {
    format!("{}/pictures/{id}", join(product))
}

pub fn small_picture(product: &Slug, id: &PictureId) -> String {
    picture(product, id) + "/small"
}

/// The join page, for someone who brings a shared code or a guest pass.
pub fn code(product: &Slug, code: &str) -> String {
    format!("{}?{CODE_IN_LINK}={code}", join(product))
}

pub fn contest(product: &Slug, id: Id) -> String {
    format!("{}/contests/{id}", join(product))
}

pub fn join_team(token: &str) -> String {
    format!("/admin/join/{token}")
}

pub fn reset_password(token: &str) -> String {
    format!("/admin/sign-in/reset/{token}")
}
