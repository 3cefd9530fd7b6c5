//! Recognises uploaded pictures in the owner's Markdown. It names them by absolute URLs, which
//! have to be rewritten when the server moves to another base URL.

use std::collections::HashSet;

use super::picture::PictureId;
use crate::links;
use crate::products::Slug;

/// The pictures that existed when the server started. The base URL changes only with a restart, so
/// no later picture can be named under an old one.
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

    /// Returns the picture's URL under the current base URL, or `None` if it is not one of ours.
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
