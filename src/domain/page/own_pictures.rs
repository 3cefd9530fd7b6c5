//! Tells our own pictures in the owner's Markdown, which names them by whole URLs, so that they
//! follow the server to another base URL.

use std::collections::HashSet;

use super::picture::PictureId;
use crate::links;
use crate::products::Slug;

/// The base URL changes only with a start, so the pictures that were there at the start are all
/// that a text can name under another.
#[derive(Default)]
pub struct OwnPictures {
    base_url: String,
    routes: HashSet<String>,
}

impl OwnPictures {
    /// Takes each picture under every slug that its product has had.
    pub fn new(base_url: String, pictures: &[(Slug, PictureId)]) -> Self {
        let routes = pictures.iter().map(|(slug, id)| links::picture(slug, id)).collect();
        Self { base_url, routes }
    }

    /// `None` for any other URL, such as a picture that only another waitlist has.
    pub fn present_url(&self, url: &str) -> Option<String> {
        let (before, _) = url.rsplit_once("/pictures/")?;
        let (before, _slug) = before.rsplit_once('/')?;
        let old_base_url = before.strip_suffix("/waitlist")?;
        let rest = &url[old_base_url.len()..];
        let route = rest.split(['?', '#']).next()?;
        let is_ours = self.routes.contains(route.strip_suffix("/small").unwrap_or(route));
        is_ours.then(|| format!("{}{rest}", self.base_url))
    }
}
