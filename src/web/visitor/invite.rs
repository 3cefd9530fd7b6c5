//! The page behind an invite's link. Opening it uses nothing up.

use std::time::Duration;

use askama::Template;
use axum::Extension;
use axum::response::{IntoResponse, Redirect};

use super::Page;
use super::page::LeadsAway;
use crate::actions::launch::invites;
use crate::config::web_url;
use crate::domain::invite::{Invite, InviteState, OUR_PAGE};
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::token::{self, Purpose};
use crate::web::extract::Segments;
use crate::web::problem::Problem;
use crate::web::{Answer, html};

/// The name under which the owner's app gets the code.
const CODE_PARAMETER: &str = "invite";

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
}

/// `None` for an invite that was revoked, or whose person is back in line.
async fn open(page: Page, token: &str) -> Result<(Page, Status, Option<Invite>), Problem> {
    let (entry, invite) = invites::of_link(&page.app, token).await?;
    Ok((page.about_entry(&entry).await?, entry.status(), invite))
}

pub async fn show(page: Page, Segments(token): Segments<String>) -> Answer {
    let (page, status, invite) = open(page, &token).await?;
    let Some(invite) = invite else { return page.state("invite-gone-title", "invite-gone-text") };
    let own_path = page.path(&links::invite(token::bare(&token)));
    let needs_code = invite.redeemed_by.as_deref() == Some(OUR_PAGE);
    let time_left = invite.time_left(page.app.clock.now());
    let page = InvitePage { page, status, invite, time_left, needs_code, own_path };
    Ok((Extension(LeadsAway), html(&page)?).into_response())
}

/// Leads to the owner's app, which redeems the code. Where there is no app, it admits.
pub async fn accept(page: Page, Segments(token): Segments<String>) -> Answer {
    let (page, _, invite) = open(page, &token).await?;
    let invite = invites::code_for_link(&page.app, &token).await?.or(invite);
    if let Some(invite) = invite.filter(|invite| invite.state == InviteState::Open) {
        if let Some(mut app) = page.launch_url().and_then(web_url) {
            app.query_pairs_mut().append_pair(CODE_PARAMETER, &invite.code.to_string());
            return Ok(Redirect::to(app.as_str()).into_response());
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
