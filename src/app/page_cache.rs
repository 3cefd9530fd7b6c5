//! What launch pages are made of, kept in memory so that a spike of visitors reads none of it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use lru::LruCache;
use tokio::sync::Semaphore;

use super::provider_cache::Providers;
use super::recent::Recent;
use super::stencil::Stencil;
use crate::clock::Time;
use crate::domain::page::Content;
use crate::domain::product::{Product, Slug};
use crate::i18n::Language;

const MAX_FILE_BYTES: usize = 24 * 1024 * 1024;
/// In a shorter one, somebody who has just confirmed would notice a count that is a second old.
const LONG_LINE: i64 = 1000;
/// Link previews that may wait to be drawn.
const MAX_WAITING: usize = 8;
/// Enough for the languages and sources that most visitors of one second have.
const MAX_LATEST: usize = 16;
/// What those before the newest may take together.
const MAX_LATEST_BYTES: usize = 3 * 1024 * 1024;

/// All that the sections below a page's hero are made from.
pub struct SectionsOf {
    pub product: Arc<Product>,
    pub language: Language,
    pub has_code: bool,
    pub waiting: i64,
    /// For countdowns.
    pub second: i64,
}

impl PartialEq for SectionsOf {
    fn eq(&self, other: &Self) -> bool {
        let rest = |it: &Self| (it.language, it.has_code, it.waiting, it.second);
        Arc::ptr_eq(&self.product, &other.product) && rest(self) == rest(other)
    }
}

/// All that a newcomer's page is made from.
pub struct PageOf {
    pub sections: SectionsOf,
    pub providers: Providers,
    pub source: String,
    pub locale_query: String,
}

impl PartialEq for PageOf {
    fn eq(&self, other: &Self) -> bool {
        self.sections == other.sections
            && Arc::ptr_eq(&self.providers, &other.providers)
            && (&self.source, &self.locale_query) == (&other.source, &other.locale_query)
    }
}

/// The last few that were made, each with what it was made from.
pub struct Latest<K, V> {
    kept: Mutex<VecDeque<(K, V)>>,
    bytes_of: fn(&V) -> usize,
}

impl<K: PartialEq, V: Clone> Latest<K, V> {
    fn new(bytes_of: fn(&V) -> usize) -> Self {
        Self { kept: Mutex::default(), bytes_of }
    }

    pub fn get_or_make<E>(&self, of: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        if let Some((_, made)) = lock(&self.kept).iter().find(|(kept, _)| *kept == of) {
            return Ok(made.clone());
        }
        let made = make()?;
        let mut latest = lock(&self.kept);
        latest.truncate(MAX_LATEST - 1);
        while latest.iter().map(|(_, it)| (self.bytes_of)(it)).sum::<usize>() > MAX_LATEST_BYTES {
            latest.pop_back();
        }
        latest.push_front((of, made.clone()));
        Ok(made)
    }
}

#[derive(Clone)]
pub struct File {
    pub media_type: String,
    pub bytes: Bytes,
    pub good_until: Time,
}

pub struct PageCache {
    /// With its version.
    contents: Mutex<HashMap<Slug, (String, Arc<Content>)>>,
    files: Mutex<(LruCache<String, File>, usize)>,
    /// How many wait in each long line.
    counts: Recent<Slug, i64>,
    /// As HTML.
    pub sections: Latest<SectionsOf, Arc<str>>,
    pub for_newcomers: Latest<PageOf, Arc<Stencil>>,
    /// Held while a link preview is drawn, and for the rest after it.
    pub preview_turn: Arc<tokio::sync::Mutex<()>>,
    pub waiting_previews: Semaphore,
    /// Held while a logo is loaded, so that visitors who come together load it once.
    pub logo_turn: tokio::sync::Mutex<()>,
}

impl Default for PageCache {
    fn default() -> Self {
        Self {
            contents: Mutex::default(),
            counts: Recent::default(),
            sections: Latest::new(|html| html.len()),
            for_newcomers: Latest::new(|stencil| stencil.bytes()),
            files: Mutex::new((LruCache::unbounded(), 0)),
            preview_turn: Arc::default(),
            waiting_previews: Semaphore::new(MAX_WAITING),
            logo_turn: tokio::sync::Mutex::default(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PageCache {
    pub fn content(&self, product: &Slug, version: &str) -> Option<Arc<Content>> {
        lock(&self.contents)
            .get(product)
            .filter(|(kept, _)| kept == version)
            .map(|(_, it)| it.clone())
    }

    pub fn keep_content(&self, product: &Slug, version: &str, content: Arc<Content>) {
        lock(&self.contents).insert(product.clone(), (version.into(), content));
    }

    pub fn count(&self, product: &Slug, now: Time) -> Option<i64> {
        self.counts.get(product, now)
    }

    pub fn keep_count(&self, product: &Slug, count: i64, now: Time) {
        if count >= LONG_LINE {
            self.counts.keep(product.clone(), count, now);
        }
    }

    pub fn file(&self, key: &str, now: Time) -> Option<File> {
        lock(&self.files).0.get(key).filter(|file| now < file.good_until).cloned()
    }

    pub fn keep_file(&self, key: String, file: File) {
        let (files, bytes) = &mut *lock(&self.files);
        *bytes += file.bytes.len();
        *bytes -= files.put(key, file).map_or(0, |old| old.bytes.len());
        while *bytes > MAX_FILE_BYTES
            && let Some((_, oldest)) = files.pop_lru()
        {
            *bytes -= oldest.bytes.len();
        }
    }
}
