//! Most of a spike is newcomers, who all get the same launch page from the cache.

use std::io::{self, Write};
use std::sync::Arc;

use askama::Template;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY};
use axum::response::{Html, IntoResponse};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::launch_page::LaunchPage;
use crate::previous_users;
use app::Error;
use app::page_cache::{PageInputs, RenderedPage};
use cache::FOREVER;
use clock::Time;
use domain::products::form_fields::REFERRAL;
use web::Answer;
use web::extract::header;
use web::middleware::FromCache;

/// Answers with a page whose form has not been sent yet.
pub fn answer(mut shown: LaunchPage<'_>, headers: &HeaderMap) -> Answer {
    let Some(inputs) = shared_inputs(&shown) else { return shown.answer() };
    // A cached form can be older than the press of "Not you?", and would be refused for that.
    if previous_users::exist(headers) {
        return shown.answer();
    }
    shown.is_shared = true;
    let cache = &shown.page.app.pages.for_newcomers;
    let key = inputs.cache_key();
    let mut is_counted = false;
    let page = match cache.get_even_if_stale(&key) {
        Some(page) if page.inputs == inputs => page,
        _ => {
            // A visitor can make up any number of sources, so rendering for one is counted.
            is_counted = !inputs.source.is_empty();
            let page = Arc::new(render(&shown, inputs)?);
            cache.insert(&key, page.clone(), Time::LONG_AGO, FOREVER);
            page
        }
    };
    let mut response = if takes_gzip(headers) {
        let encoding = [(CONTENT_ENCODING, "gzip"), (VARY, "accept-encoding")];
        (encoding, Html(page.gzipped.clone())).into_response()
    } else {
        Html(page.plain.clone()).into_response()
    };
    if !is_counted {
        response.extensions_mut().insert(FromCache);
    }
    Ok(shown.marked(response))
}

fn render(shown: &LaunchPage<'_>, inputs: PageInputs) -> Result<RenderedPage, Error> {
    let html = shown.render().map_err(Error::fault)?;
    let gzipped = gzip(&html).map_err(Error::fault)?;
    Ok(RenderedPage { inputs, plain: html.into(), gzipped: gzipped.into() })
}

fn gzip(text: &str) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes())?;
    encoder.finish()
}

/// This knows only the header that browsers send. Any other is left to the router's compression.
fn takes_gzip(headers: &HeaderMap) -> bool {
    header(headers, ACCEPT_ENCODING)
        .is_some_and(|encodings| encodings.split(',').any(|encoding| encoding.trim() == "gzip"))
}

/// Gives `None` where anything on the page is this visitor's own, or was read for them.
fn shared_inputs(shown: &LaunchPage<'_>) -> Option<PageInputs> {
    // Every field is named, so that a new one must be thought about here.
    let LaunchPage {
        is_invited: false,
        code: None,
        contest: None,
        member: None,
        invite_is_given_away: false,
        is_second_step: false,
        reports_view: false,
        is_draft: false,
        page,
        form,
        arrival,
        product: _,
        content: _,
        waiting: _,
        showing: _,
        is_shared: _,
        path_in_frame: None,
    } = shown
    else {
        return None;
    };
    let is_own = page.nonce.is_some() || form.code_refusal.is_some() || arrival.has(REFERRAL);
    if is_own || page.embedded || !shown.takes_joins() {
        return None;
    }
    Some(PageInputs {
        sections: shown.sections().inputs()?,
        providers: form.providers.clone(),
        source: arrival.encode(),
        locale_query: page.locale_query(),
    })
}
