//! Most of a spike is newcomers, whose launch pages differ only in the ID of their form.

use std::sync::Arc;

use askama::Template;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY};
use axum::response::{Html, IntoResponse};

use super::launch_page::LaunchPage;
use crate::app::Error;
use crate::app::page_cache::PageOf;
use crate::app::stencil::Stencil;
use crate::domain::form_fields::REFERRAL;
use crate::web::Answer;
use crate::web::extract::header;

/// For a page whose form has not been sent yet.
pub(super) fn answer(shown: &LaunchPage<'_>, headers: &HeaderMap) -> Answer {
    let Some(of) = made_from(shown) else { return shown.answer() };
    let stencil = shown.page.app.pages.for_newcomers.get_or_make(of, || {
        let page = shown.render().map_err(Error::fault)?;
        Stencil::cut(&page, shown.showing).map(Arc::new).map_err(Error::fault)
    })?;
    // As browsers ask for it. Any other wish is left to the router's compression.
    let takes_gzip = header(headers, ACCEPT_ENCODING)
        .is_some_and(|wishes| wishes.split(',').any(|wish| wish.trim() == "gzip"));
    let response = if takes_gzip {
        let packed = [(CONTENT_ENCODING, "gzip"), (VARY, "accept-encoding")];
        (packed, Html(stencil.filled_as_gzip(shown.showing))).into_response()
    } else {
        Html(stencil.filled(shown.showing)).into_response()
    };
    Ok(shown.marked(response))
}

/// `None` where anything else on the page is this visitor's own, or was read for them.
fn made_from(shown: &LaunchPage<'_>) -> Option<PageOf> {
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
        path_in_frame: None,
    } = shown
    else {
        return None;
    };
    let is_own = page.nonce.is_some() || form.code_refusal.is_some() || arrival.has(REFERRAL);
    if is_own || page.embedded || !shown.takes_joins() {
        return None;
    }
    Some(PageOf {
        sections: shown.sections().made_from()?,
        providers: form.providers.clone(),
        source: arrival.encode(),
        locale_query: page.locale_query(),
    })
}
