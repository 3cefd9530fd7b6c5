//! A person's own page: where they stand, why, and what they can do about it.

use askama::Template;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};

use super::contest::Card;
use super::receipt::{self, Deed};
use super::share::Share;
use super::updates::Updates;
use super::{Page, remembered, story};
use crate::actions::access::{passes, skipping};
use crate::actions::entries::own_entry::{self, MAX_MESSAGE_CHARS};
use crate::actions::entries::status::{self, Overview};
use crate::actions::referrals::rewards;
use crate::app::App;
use crate::app::Error;
use crate::db::credits::{FRIENDS_PER_PAGE, Referral};
use crate::domain::address::EmailAddress;
use crate::domain::credit::CreditState;
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::mail_kind::DATA_LINK_LIFE;
use crate::domain::product::Reward;
use crate::domain::token::{self, Purpose};
use crate::i18n::Phrase;
use crate::limits::client::Client;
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

    fn is_told_of_rejection(&self) -> bool {
        self.view.entry.standing.told_at.is_some_and(|time| time <= self.page.app.clock.now())
    }

    /// Each reward that has brought them a coupon, and whether that is given rather than owed.
    fn coupons(&self) -> Vec<(&Reward, bool)> {
        let is_out = self.view.entry.status().is_out();
        let held = self.view.coupons.iter().filter(|it| it.code.is_some() || !is_out);
        let coupon = |reward: &Reward| held.clone().find(|it| it.reward == reward.referrals);
        self.view
            .product
            .settings
            .rewards
            .iter()
            .filter_map(|reward| Some((reward, coupon(reward)?.code.is_some())))
            .collect()
    }

    fn qr_path(&self) -> String {
        self.page.path(&links::qr_code(self.view.product.address(), &self.view.place.referral_code))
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

pub async fn show(page: Page, headers: HeaderMap, Query(query): Query) -> Answer {
    if !query.has("token") {
        return Ok(Redirect::to(&(page.path("/expired") + &page.locale_query())).into_response());
    }
    let app = page.app.clone();
    let mut view = read(&page, &query).await?;
    if remembered::Held::read(&app, &headers, &view.entry.product).is_some() {
        remembered::claim_tickets(&app, &headers, &view.entry).await?;
        view = read(&page, &query).await?;
    }
    let entry = view.entry.clone();
    Ok(remembered::keep_member(&app, &headers, &entry, draw(page, view, &query, None)?))
}

async fn read(page: &Page, fields: &Fields) -> Result<Overview, Error> {
    let friends_before = fields.get("before").parse().unwrap_or(Id::MAX);
    status::overview(&page.app, fields.get("token"), friends_before).await
}

async fn render(page: Page, fields: &Fields, problem: Option<Problem>) -> Answer {
    let view = read(&page, fields).await?;
    draw(page, view, fields, problem)
}

fn draw(page: Page, mut view: Overview, fields: &Fields, problem: Option<Problem>) -> Answer {
    let app = page.app.clone();
    let page = page.about(&view.product).preferring(view.entry.language());
    let shares =
        view.product.settings.invites_sharing() && view.entry.status() == Status::Confirmed;
    let share_url =
        app.config.base_url.url(&links::share(view.product.address(), &view.place.referral_code));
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

pub async fn act(
    page: Page,
    Segments(action): Segments<String>,
    client: Client,
    Form(fields): Form,
) -> Answer {
    let (app, token) = (page.app.clone(), fields.get("token"));
    let entry = status::open(&app, token, Purpose::Status).await?;
    let subscribe = |on| own_entry::set_subscribed(&app, token, on);
    let (result, done) = match action.as_str() {
        "stop-updates" => (subscribe(false).await, "updates-stopped-no-place"),
        "resume-updates" => (subscribe(true).await, "updates-resumed"),
        "come-back" => {
            (own_entry::come_back(&app, token, Purpose::Status).await.map(drop), "done-come-back")
        }
        "invite-again" => (own_entry::mail_invite_again(&app, token).await, "done-invite-again"),
        "passes-again" => (passes::mail_again(&app, token).await, "done-passes-again"),
        "coupon-again" => {
            let reward = fields.get("reward").parse().unwrap_or(0);
            (rewards::mail_coupon_again(&app, token, reward).await, "done-coupon-again")
        }
        "use-code" => (use_code(&app, &entry, fields.get("code"), client).await, "done-code"),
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

async fn use_code(app: &App, entry: &Entry, code: &str, client: Client) -> Result<(), Error> {
    let refused = |key| Error::Refused(Phrase::new(key));
    let code = skipping::look_up(app, &entry.product, code, &client.to_string())
        .await?
        .map_err(|refusal| refused(refusal.explanation()))?;
    skipping::use_now(app, entry.id, &code).await?.then_some(()).ok_or(refused("code-not-used"))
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
