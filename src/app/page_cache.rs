//! What launch pages are made of, kept in memory so that a spike of visitors reads none of it.

use std::sync::Arc;

use axum::body::Bytes;
use tokio::sync::{Mutex, Semaphore};

use crate::provider_cache::Providers;
use cache::Cache;
use domain::page::Content;
use domain::products::{MAX_PRODUCTS, Product, Slug};
use i18n::Language;

const MAX_FILES: u32 = 4096;
const MAX_FILE_BYTES: u32 = 24 * 1024 * 1024;
const MAX_WAITING_PREVIEWS: usize = 8;
/// This many renderings cover the languages and sources that most visitors of one second have.
const MAX_RENDERINGS: u32 = 16;
const MAX_RENDERING_BYTES: u32 = 3 * 1024 * 1024;

/// All that the sections below a page's hero are made from.
pub struct SectionInputs {
    pub product: Arc<Product>,
    pub language: Language,
    pub has_code: bool,
    pub waiting: i64,
    /// Countdowns show the time.
    pub second: i64,
}

impl SectionInputs {
    /// The key leaves out what changes with time, so that a new rendering replaces the last one.
    pub fn cache_key(&self) -> String {
        format!("{} {} {}", self.product.slug, self.language.tag(), self.has_code)
    }
}

impl PartialEq for SectionInputs {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.product, &other.product)
            && self.language == other.language
            && self.has_code == other.has_code
            && self.waiting == other.waiting
            && self.second == other.second
    }
}

/// All that a newcomer's page is made from.
pub struct PageInputs {
    pub sections: SectionInputs,
    pub providers: Providers,
    pub source: String,
    pub locale_query: String,
}

impl PageInputs {
    pub fn cache_key(&self) -> String {
        [self.sections.cache_key().as_str(), &self.locale_query, &self.source].join(" ")
    }
}

impl PartialEq for PageInputs {
    fn eq(&self, other: &Self) -> bool {
        self.sections == other.sections
            && Arc::ptr_eq(&self.providers, &other.providers)
            && self.source == other.source
            && self.locale_query == other.locale_query
    }
}

/// A rendering can be served to any request that has the same inputs.
pub struct RenderedSections {
    pub inputs: SectionInputs,
    pub html: Arc<str>,
}

pub struct RenderedPage {
    pub inputs: PageInputs,
    pub plain: Bytes,
    pub gzipped: Bytes,
}

#[derive(Clone)]
pub struct File {
    pub media_type: String,
    pub bytes: Bytes,
}

pub struct PageCache {
    /// The published content, by product and version.
    pub contents: Cache<(Slug, Arc<Content>)>,
    /// Logos, pictures and link previews.
    pub files: Cache<File>,
    /// The number of people waiting, for each product whose line is long.
    pub counts: Cache<i64>,
    pub sections: Cache<Arc<RenderedSections>>,
    pub for_newcomers: Cache<Arc<RenderedPage>>,
    /// This is held while a link preview is drawn, and during the pause that follows.
    pub preview_lock: Arc<Mutex<()>>,
    /// Each link preview that waits for the lock holds a permit.
    pub preview_queue: Semaphore,
    pub logo_conversion_lock: Mutex<()>,
}

impl Default for PageCache {
    fn default() -> Self {
        Self {
            contents: Cache::new(MAX_PRODUCTS as u32),
            files: Cache::with_max_bytes(MAX_FILES, MAX_FILE_BYTES, |file: &File| file.bytes.len()),
            counts: Cache::new(MAX_PRODUCTS as u32),
            sections: Cache::with_max_bytes(
                MAX_RENDERINGS,
                MAX_RENDERING_BYTES,
                |sections: &Arc<RenderedSections>| sections.html.len(),
            ),
            for_newcomers: Cache::with_max_bytes(
                MAX_RENDERINGS,
                MAX_RENDERING_BYTES,
                |page: &Arc<RenderedPage>| page.plain.len() + page.gzipped.len(),
            ),
            logo_conversion_lock: Mutex::default(),
            preview_lock: Arc::default(),
            preview_queue: Semaphore::new(MAX_WAITING_PREVIEWS),
        }
    }
}
