//! The page behind an invite's link or its code. Opening it uses nothing up.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::Extension;
use axum::response::{IntoResponse, Redirect, Response};

use crate::Page;
use crate::message_page;
use crate::page::LeadsAway;
use actions::access::{code_use, invites};
use actions::products;
use config::web_url;
use domain::access::code::{self, INVITE_IN_LINK};
use domain::access::invite::{Invite, InviteCode, InviteState, REDEEMED_ON_PAGE};
use domain::line::life::Status;
use domain::links;
use domain::products::Product;
use domain::products::form_fields::{CODE_IN_LINK, LOCALE};
use domain::token::{self, Purpose};
use web::body::Form;
use web::extract::Segments;
use web::problem::{Problem, as_missing_page};
use web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/invite.html")]
struct InvitePage {
    page: Page,
    status: Status,
    invite: Invite,
    time_left: Option<Duration>,
    /// They accepted before there was an app, so the way there has to bring a new code.
    needs_code: bool,
    own_path: String,
    /// People pass a code on, so its page has no token, and no way to the person's own page.
    is_by_code: bool,
}

/// `None` for an invite that was revoked, or whose person is back in line.
async fn open(page: Page, token: &str) -> Result<(Page, Status, Option<Invite>), Problem> {
    let (entry, invite) = invites::of_link(&page.app, token).await?;
    Ok((page.about_entry(&entry).await?, entry.status(), invite))
}

pub async fn show(page: Page, Segments(token): Segments<String>) -> Answer {
    let (page, status, invite) = open(page, &token).await?;
    let Some(invite) = invite else {
        return message_page::show(page, "invite-gone-title", "invite-gone-text");
    };
    let own_path = page.path(&links::invite(token::bare(&token)));
    let needs_code = invite.redeemed_by.as_deref() == Some(REDEEMED_ON_PAGE);
    let time_left = invite.time_left(page.app.clock.now());
    answer(&InvitePage { page, status, invite, time_left, needs_code, own_path, is_by_code: false })
}

fn answer(page: &InvitePage) -> Answer {
    Ok((Extension(LeadsAway), html(page)?).into_response())
}

/// For an invite's code or link that is given where a shared code goes. `None` for any other text.
pub async fn show_if_typed(
    page: &Page,
    product: &Arc<Product>,
    typed: &str,
) -> Result<Option<Response>, Problem> {
    if let Some((_, rest)) = typed.split_once(&links::invite(""))
        && page.app.verify(rest, Purpose::Invite).is_ok()
    {
        let path = page.path(&links::invite(token::bare(rest)));
        return Ok(Some(Redirect::to(&path).into_response()));
    }
    let Some(token) = token_for_code(page, product, typed).await? else { return Ok(None) };
    let page = page.clone().about(product);
    let (entry, invite) = invites::of_link(&page.app, &token).await?;
    let Some(invite) = invite else {
        return message_page::show(page, "invite-gone-title", "invite-gone-text").map(Some);
    };
    let shown = InvitePage {
        status: entry.status(),
        time_left: invite.time_left(page.app.clock.now()),
        needs_code: false,
        own_path: page.product_path("/code"),
        is_by_code: true,
        invite,
        page,
    };
    answer(&shown).map(Some)
}

/// The token of the link that was mailed with this code. It must not leave the server.
async fn token_for_code(
    page: &Page,
    product: &Product,
    typed: &str,
) -> Result<Option<String>, Problem> {
    let holder = code_use::invited_with(&page.app, &product.slug, typed).await?;
    Ok(holder.map(|entry| entry.token(Purpose::Invite).sign(&page.app.keys)))
}

/// [`accept`], for the page that a code has opened.
pub async fn accept_code(
    page: Page,
    Segments(slug): Segments<String>,
    Form(fields): Form,
) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    let page = page.about(&product);
    let typed = fields.get(CODE_IN_LINK);
    if let Some(token) = token_for_code(&page, &product, typed).await?
        && let (_, Some(invite)) = invites::of_link(&page.app, &token).await?
        && invite.state == InviteState::Open
    {
        if let Some(to_app) = to_app(&page, &invite.code) {
            return Ok(to_app);
        }
        invites::accept(&page.app, &token).await?;
    }
    let symbols = String::from_iter(code::symbols_in(typed).chars().filter(char::is_ascii));
    let path = page.path(&links::code(product.address(), &symbols));
    Ok(Redirect::to(&format!("{path}&{LOCALE}={}", page.language().tag())).into_response())
}

fn to_app(page: &Page, code: &InviteCode) -> Option<Response> {
    let mut app = page.launch_url().and_then(web_url)?;
    app.query_pairs_mut().append_pair(INVITE_IN_LINK, &code.to_string());
    Some(Redirect::to(app.as_str()).into_response())
}

/// Leads to the owner's app, which redeems the code. Where there is no app, it admits.
pub async fn accept(page: Page, Segments(token): Segments<String>) -> Answer {
    let (page, _, invite) = open(page, &token).await?;
    let invite = invites::code_for_link(&page.app, &token).await?.or(invite);
    if let Some(invite) = invite.filter(|invite| invite.state == InviteState::Open) {
        if let Some(to_app) = to_app(&page, &invite.code) {
            return Ok(to_app);
        }
        invites::accept(&page.app, &token).await?;
    }
    Ok(Redirect::to(&page.path(&links::invite(token::bare(&token)))).into_response())
}

pub async fn come_back(page: Page, Segments(token): Segments<String>) -> Answer {
    let entry = invites::come_back(&page.app, &token).await?;
    let own_page = page.path(&links::status(&entry.token(Purpose::Status).sign(&page.app.keys)));
    Ok(Redirect::to(&own_page).into_response())
}
