//! A person's own page: where they stand, why, and what they can do about it.

use askama::Template;
use axum::response::{IntoResponse, Redirect};

use super::receipt::{self, Deed};
use super::share::Share;
use super::updates::Updates;
use super::{Page, story};
use crate::actions::entries::own_entry::{self, MAX_MESSAGE_CHARS};
use crate::actions::entries::status::{self, FRIENDS_PER_PAGE, Overview};
use crate::app::Error;
use crate::db::credits::Referral;
use crate::domain::address::EmailAddress;
use crate::domain::credit::CreditState;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::mail_kind::DATA_LINK_LIFE;
use crate::domain::token::{self, Purpose};
use crate::i18n::Phrase;
use crate::web::body::Form;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Query};
use crate::web::notice::Notice;
use crate::web::paged::Paged;
use crate::web::problem::{Problem, marked};
use crate::web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/status.html")]
struct StatusPage<'a> {
    page: Page,
    view: Overview,
    token: String,
    share: Option<Share>,
    friends: Paged<Referral>,
    updates: Updates,
    fields: &'a Fields,
    problem: Option<&'a Problem>,
}

impl StatusPage<'_> {
    fn refusal(&self) -> Option<Phrase> {
        let problem = self.problem?;
        Some(self.page.translate(problem.about("message").unwrap_or(&problem.detail)))
    }

    fn older_friends(&self) -> Option<String> {
        let last = self.friends.continues_after()?.credit.friend_id;
        Some(format!("{}&before={last}#friends", self.page.path(&links::status(&self.token))))
    }

    /// The token is in the address too, so that reopening that leads back here.
    fn form_path(&self, action: &str) -> String {
        self.page.path(&format!("/status/{action}?token={}", self.token))
    }

    fn masked(&self, email: &str) -> String {
        email
            .parse::<EmailAddress>()
            .map_or_else(|_| self.page.say("friend-erased").to_string(), |address| address.masked())
    }
}

pub async fn show(page: Page, Query(query): Query) -> Answer {
    if !query.has("token") {
        return Ok(Redirect::to(&(page.path("/expired") + &page.locale_query())).into_response());
    }
    render(page, &query, None).await
}

async fn render(page: Page, fields: &Fields, problem: Option<Problem>) -> Answer {
    let app = page.app.clone();
    let mut view = status::overview(
        &app,
        fields.get("token"),
        fields.get("before").parse().unwrap_or(Id::MAX),
    )
    .await?;
    let page = page.about(&view.product).preferring(view.entry.language());
    let shares =
        view.product.settings.invites_sharing() && view.entry.status() == Status::Confirmed;
    let share_url =
        app.config.base_url.url(&links::share(&view.place.product, &view.place.referral_code));
    let response = html(&StatusPage {
        share: shares.then(|| Share::new(&page, share_url)),
        token: view.entry.token(Purpose::Status).sign(&app.keys),
        problem: problem.as_ref(),
        friends: Paged::cut(std::mem::take(&mut view.friends), FRIENDS_PER_PAGE),
        updates: Updates::of(&view.entry, view.is_suppressed),
        page,
        view,
        fields,
    })?;
    Ok(marked(response, problem))
}

pub async fn act(page: Page, Segments(action): Segments<String>, Form(fields): Form) -> Answer {
    let (app, token) = (page.app.clone(), fields.get("token"));
    let entry = status::open(&app, token, Purpose::Status).await?;
    let subscribe = |on| own_entry::set_subscribed(&app, token, Purpose::Status, on);
    let (result, done) = match action.as_str() {
        "stop-updates" => (subscribe(false).await, "updates-stopped-no-place"),
        "resume-updates" => (subscribe(true).await, "updates-resumed"),
        "come-back" => {
            (own_entry::come_back(&app, token, Purpose::Status).await.map(drop), "done-come-back")
        }
        "invite-again" => (own_entry::mail_invite_again(&app, token).await, "done-invite-again"),
        "data-link" => (own_entry::request_data_link(&app, token).await, "done-data-link"),
        "message" => {
            (own_entry::message_owner(&app, token, fields.get("message")).await, "done-message")
        }
        _ => return Err(Error::NotFound.into()),
    };
    if let Err(error) = result {
        return render(page, &fields, Some(error.into())).await;
    }
    let page = page.about_entry(&entry).await?;
    let done = page.say(done).time_left("life", DATA_LINK_LIFE).to_string();
    Ok(Notice::Done(done).redirect(&app, &page.path(&links::status(token::bare(token)))))
}

pub async fn leave(page: Page, Form(fields): Form) -> Answer {
    let entry = status::open(&page.app, fields.get("token"), Purpose::Status).await?;
    match own_entry::leave(&page.app, fields.get("token")).await? {
        true => receipt::redirect(page, Deed::Left, &entry),
        false => {
            render(page, &fields, Some(Error::Refused(Phrase::new("leave-not-in-line")).into()))
                .await
        }
    }
}

pub async fn replace_links(page: Page, Form(fields): Form) -> Answer {
    let entry = status::open(&page.app, fields.get("token"), Purpose::Status).await?;
    match own_entry::replace_links(&page.app, fields.get("token")).await {
        Ok(()) => receipt::redirect(page, Deed::Replaced, &entry),
        Err(error) => render(page, &fields, Some(error.into())).await,
    }
}
