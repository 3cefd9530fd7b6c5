//! A person's own page: where they stand, why, and what they can do about it.

use askama::Template;
use axum::response::{IntoResponse, Redirect};

use super::Page;
use super::share::Share;
use crate::actions::entries::own_entry::{self, MAX_MESSAGE_CHARS};
use crate::actions::entries::status::{self, FRIENDS_PER_PAGE, Overview};
use crate::actions::mail::backlog;
use crate::app::Error;
use crate::clock::MINUTE;
use crate::db::credits::Referral;
use crate::domain::address::EmailAddress;
use crate::domain::autopilot::Plan;
use crate::domain::credit::CreditState;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::mail_kind::DATA_LINK_LIFE;
use crate::domain::token::Purpose;
use crate::i18n::Phrase;
use crate::limits::client::Client;
use crate::web::extract::Segments;
use crate::web::fields::{Fields, Form, Query};
use crate::web::middleware::limit_writes;
use crate::web::problem::{Problem, marked};
use crate::web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/status.html")]
struct StatusPage<'a> {
    page: Page,
    view: Overview,
    token: String,
    share: Option<Share>,
    fields: &'a Fields,
    problem: Option<&'a Problem>,
}

impl StatusPage<'_> {
    /// How the rank came about. The figures add up: position, less friends, plus everything else.
    fn story(&self) -> Vec<Phrase> {
        let Overview { entry, place, rank_unaided, rank_with_one_more, product, .. } = &self.view;
        let say = |key| self.page.say(key);
        let mut story = vec![say("story-joined").number("position", place.position)];
        let (Some(rank), Some(unaided)) = (place.rank, *rank_unaided) else { return story };
        let drift = unaided - place.position;
        story.extend(match drift {
            0 => None,
            ..0 => Some(say("story-forward").number("places", -drift)),
            _ if entry.standing.setback > 0 => Some(say("story-came-back").number("places", drift)),
            _ => Some(say("story-back").number("places", drift)),
        });
        if entry.standing.referrals > 0 {
            let key = if unaided > rank { "story-friends" } else { "story-friends-no-gain" };
            story.push(
                say(key).number("count", entry.standing.referrals).number("places", unaided - rank),
            );
        }
        match rank_with_one_more.filter(|next| *next < rank && product.settings.referrals) {
            Some(next) => story.push(say("story-one-more").number("rank", next)),
            None if rank == 1 => story.push(say("story-first")),
            None => {}
        }
        if product.reranked_to.is_some() {
            story.push(say("story-reranking"));
        }
        story
    }

    /// Only where a schedule says when, and how many.
    fn estimate(&self) -> Option<Phrase> {
        let autopilot = self.view.product.settings.autopilot.as_ref()?;
        let Plan::Daily { size, .. } = autopilot.plan else { return None };
        let now = self.page.app.clock.now();
        let wait = autopilot.turn_of(self.view.place.rank?, now)?.since(now).max(MINUTE);
        let is_held_up = backlog::last_known(&self.page.app).transport.bulk_paused_at.is_some();
        (!is_held_up)
            .then(|| self.page.say("status-estimate").number("size", size).wait("wait", wait))
    }

    fn done(&self) -> Option<Phrase> {
        let key = match self.fields.get("done") {
            "stop-updates" => "updates-stopped",
            "resume-updates" => "updates-resumed",
            "come-back" => "done-come-back",
            "invite-again" => "done-invite-again",
            "data-link" => "done-data-link",
            "message" => "done-message",
            _ => return None,
        };
        Some(self.page.say(key).wait("life", DATA_LINK_LIFE))
    }

    fn refusal(&self) -> Option<Phrase> {
        let problem = self.problem?;
        Some(self.page.translate(problem.about("message").unwrap_or(&problem.detail)))
    }

    fn masked(&self, email: &str) -> String {
        email
            .parse::<EmailAddress>()
            .map_or_else(|_| self.page.say("friend-erased").to_string(), |address| address.masked())
    }

    fn older_friends(&self) -> Option<String> {
        let last: &Referral = self.view.friends.get(FRIENDS_PER_PAGE - 1)?;
        Some(format!(
            "{}&before={}#friends",
            self.page.path(&links::status(&self.token)),
            last.credit.friend_id
        ))
    }
}

pub async fn show(page: Page, Query(query): Query) -> Answer {
    render(page, &query, None).await
}

async fn render(page: Page, fields: &Fields, problem: Option<Problem>) -> Answer {
    let app = page.app.clone();
    let view = status::overview(
        &app,
        fields.get("token"),
        fields.get("before").parse().unwrap_or(Id::MAX),
    )
    .await?;
    let page = page.about(&view.product).preferring(view.entry.language());
    let shares = view.product.settings.referrals && view.entry.status() == Status::Confirmed;
    let share_url =
        app.config.base_url.url(&links::share(&view.place.product, &view.place.referral_code));
    let response = html(&StatusPage {
        share: shares.then(|| Share::new(&page, share_url)),
        token: view.entry.token(Purpose::Status).sign(&app.keys),
        problem: problem.as_ref(),
        page,
        view,
        fields,
    })?;
    Ok(marked(response, problem))
}

pub async fn act(
    page: Page,
    Segments(action): Segments<String>,
    client: Client,
    Form(fields): Form,
) -> Answer {
    let (app, token) = (page.app.clone(), fields.get("token"));
    limit_writes(&app, client).await?;
    let entry = status::open(&app, token, Purpose::Status).await?;
    let page = page.about_entry(&entry).await?;
    let result = match action.as_str() {
        "stop-updates" => {
            own_entry::set_subscribed(&app, token, Purpose::Status, false).await.map(drop)
        }
        "resume-updates" => {
            own_entry::set_subscribed(&app, token, Purpose::Status, true).await.map(drop)
        }
        "come-back" => own_entry::come_back(&app, token, Purpose::Status).await.map(drop),
        "invite-again" => own_entry::mail_invite_again(&app, token).await,
        "data-link" => own_entry::request_data_link(&app, token).await,
        "message" => own_entry::message_owner(&app, token, fields.get("message")).await,
        // These two kill the link that this page was opened with.
        "leave" => {
            own_entry::leave(&app, token).await?;
            return page.notice("left-title", "left-text");
        }
        "replace-links" => {
            own_entry::replace_links(&app, token).await?;
            return page.notice("inbox-title", "replaced-text");
        }
        _ => return Err(Error::NotFound.into()),
    };
    match result {
        Ok(()) => {
            let own_page = page.path(&links::status(&entry.token(Purpose::Status).sign(&app.keys)));
            Ok(Redirect::to(&format!("{own_page}&done={action}")).into_response())
        }
        Err(error) => render(page, &fields, Some(error.into())).await,
    }
}
