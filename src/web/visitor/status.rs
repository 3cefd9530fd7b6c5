//! A person's own page: where they stand, why, and what they can do about it.

use askama::Template;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};

use crate::contests::Card;
use crate::field_names::FROM_EMBED;
use crate::receipt::{self, Outcome};
use crate::share::Share;
use crate::updates::Updates;
use crate::{LeadsAway, Page, previous_users, remembered, story};
use actions::access::{code_use, passes};
use actions::line::entries::own_entry::{self, MAX_MESSAGE_CHARS};
use actions::line::entries::status::{self, Overview};
use actions::line::tickets::proof;
use actions::referrals::grants;
use app::{App, Error};
use db::referrals::credits::{FRIENDS_PER_PAGE, Referral};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::links;
use domain::mail::kind::DATA_LINK_LIFE;
use domain::products::Reward;
use domain::referrals::credit::CreditState;
use domain::referrals::grant::{Grant, GrantState};
use domain::token::{self, Purpose};
use i18n::Phrase;
use limits::client::Client;
use web::body::Form;
use web::extract::{Requester, Segments};
use web::fields::{Fields, Query};
use web::notice::Notice;
use web::paged::Paged;
use web::problem::{Problem, marked};
use web::{Answer, html};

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

/// What the page has for one coupon, with the key of its words.
enum CouponOffer {
    Note(&'static str),
    Button(&'static str),
}

impl StatusPage<'_> {
    fn refusal(&self) -> Option<Phrase> {
        let problem = self.problem?;
        Some(self.page.translate(problem.about("message").unwrap_or(&problem.detail)))
    }

    fn status(&self) -> Status {
        self.view.status
    }

    fn grant_of(&self, reward: &Reward) -> Option<&Grant> {
        self.view.grants.iter().find(|grant| grant.reward_id == reward.id)
    }

    fn has_reached(&self, reward: &Reward) -> bool {
        let needed = self.grant_of(reward).map_or(reward.referrals, |grant| grant.needs(reward));
        self.view.entry.standing.referrals >= needed
    }

    fn is_under_review(&self, reward: &Reward) -> bool {
        reward.is_reached_by(&self.view.entry.standing) && self.grant_of(reward).is_none()
    }

    fn next_reward(&self) -> Option<&Reward> {
        let settings = &self.view.product.settings;
        settings.rewards.iter().find(|it| settings.invites_sharing() && !self.has_reached(it))
    }

    fn coupons(&self) -> Vec<(&Reward, CouponOffer)> {
        let Overview { entry, product, status, grants, is_suppressed, .. } = &self.view;
        let gets_updates =
            !entry.status().is_out() && entry.standing.unsubscribed_at.is_none() && !is_suppressed;
        let mut coupons = Vec::new();
        for grant in grants.iter().filter(|grant| grant.brings_coupon()) {
            let Some(reward) = product.settings.reward(grant.reward_id) else { continue };
            let can_still_get = !status.is_out()
                && product.settings.offered_reward(reward.id).is_some()
                && self.has_reached(reward);
            let offer = match grant.state {
                GrantState::Given => CouponOffer::Button("coupon-again"),
                GrantState::Unsent => CouponOffer::Button("coupon-claim"),
                GrantState::NoCoupon => continue,
                _ if !can_still_get => continue,
                GrantState::Held => CouponOffer::Note("reward-held"),
                GrantState::Owed if gets_updates => CouponOffer::Note("coupon-owed"),
                GrantState::Owed | GrantState::Unclaimed => CouponOffer::Button("coupon-claim"),
            };
            coupons.push((reward, offer));
        }
        coupons
    }

    /// Only someone with a rank is told that friends move them up.
    fn share_text(&self) -> Phrase {
        let boost =
            if self.view.place.rank.is_some() { self.view.product.settings.boost } else { 0 };
        self.page.say("share-text").number("boost", boost)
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
    if previous_users::hides_entry(&page, &headers, &view.entry) {
        return previous_users::closed_page(page, &view.entry).await;
    }
    let held = remembered::tickets_for(&app, &headers, &view.entry);
    if !held.is_empty() {
        proof::by_link(&app, view.entry.id, &held).await?;
        view = read(&page, &query).await?;
    }
    let entry = view.entry.clone();
    let response = render(page, view, &query, None)?;
    if query.has(FROM_EMBED) {
        return Ok(response);
    }
    Ok(previous_users::remember_if_free(&app, &headers, &entry, response))
}

async fn read(page: &Page, fields: &Fields) -> Result<Overview, Error> {
    let friends_before = fields.get("before").parse().unwrap_or(Id::MAX);
    status::overview(&page.app, fields.get("token"), friends_before).await
}

async fn read_and_render(page: Page, fields: &Fields, problem: Option<Problem>) -> Answer {
    let view = read(&page, fields).await?;
    render(page, view, fields, problem)
}

fn render(page: Page, mut view: Overview, fields: &Fields, problem: Option<Problem>) -> Answer {
    let app = page.app.clone();
    let page = page.about(&view.product).preferring(view.entry.language());
    let now = app.clock.now();
    let can_score = !view.status.is_out() && view.contests.iter().any(|it| it.can_score(now));
    let shares =
        view.product.settings.invites_sharing() && (view.status == Status::Confirmed || can_score);
    let share_url =
        app.config.base_url.url(&links::share(view.product.address(), &view.place.referral_code));
    let has_launched = page.has_launched();
    let mut response = html(&StatusPage {
        share: shares.then(|| Share::new(&page, share_url)),
        token: view.entry.token(Purpose::Status).sign(&app.keys),
        problem: problem.as_ref(),
        friends: Paged::cut(std::mem::take(&mut view.friends), FRIENDS_PER_PAGE),
        updates: Updates::of(&view.entry, view.is_suppressed, now),
        page,
        view,
        fields,
    })?;
    // "Not you?" leads to the join page, which then forwards to the owner's app.
    if has_launched {
        response.extensions_mut().insert(LeadsAway);
    }
    Ok(marked(response, problem))
}

pub async fn act(
    page: Page,
    Segments(action): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Form(fields): Form,
) -> Answer {
    let app = page.app.clone();
    let token = fields.get("token");
    let entry = status::open(&app, token, Purpose::Status).await?;
    if previous_users::hides_entry(&page, &headers, &entry) {
        return previous_users::closed_page(page, &entry).await;
    }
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
            (grants::mail_coupon(&app, token, fields.get("reward")).await, "done-coupon-again")
        }
        "use-code" => (use_code(&app, &entry, fields.get("code"), client).await, "done-code"),
        "data-link" => (own_entry::request_data_link(&app, token).await, "done-data-link"),
        "message" => {
            (own_entry::message_owner(&app, token, fields.get("message")).await, "done-message")
        }
        _ => return Err(Error::NotFound.into()),
    };
    if let Err(error) = result {
        return read_and_render(page, &fields, Some(error.into())).await;
    }
    let page = page.about_entry(&entry).await?;
    let done = page.say(done).time_left("life", DATA_LINK_LIFE).to_string();
    Ok(Notice::Done(done).redirect(&app, &page.path(&links::status(token::bare(token)))))
}

async fn use_code(app: &App, entry: &Entry, code: &str, client: Client) -> Result<(), Error> {
    let refused = |key| Error::Refused(Phrase::new(key));
    let code = code_use::look_up(app, &entry.product, code, &client.to_string())
        .await?
        .map_err(|refusal| refused(refusal.explanation()))?;
    if !code_use::use_now(app, entry.id, &code).await? {
        return Err(refused("code-not-used"));
    }
    Ok(())
}

pub async fn leave(page: Page, headers: HeaderMap, Form(fields): Form) -> Answer {
    let entry = status::open(&page.app, fields.get("token"), Purpose::Status).await?;
    if previous_users::hides_entry(&page, &headers, &entry) {
        return previous_users::closed_page(page, &entry).await;
    }
    if own_entry::leave(&page.app, fields.get("token")).await? {
        return receipt::redirect(page, Outcome::Left, &entry);
    }
    let refusal = Error::Refused(Phrase::new("leave-not-in-line"));
    read_and_render(page, &fields, Some(refusal.into())).await
}

pub async fn replace_links(page: Page, headers: HeaderMap, Form(fields): Form) -> Answer {
    let entry = status::open(&page.app, fields.get("token"), Purpose::Status).await?;
    if previous_users::hides_entry(&page, &headers, &entry) {
        return previous_users::closed_page(page, &entry).await;
    }
    match own_entry::replace_links(&page.app, fields.get("token")).await {
        Ok(()) => receipt::redirect(page, Outcome::Replaced, &entry),
        Err(error) => read_and_render(page, &fields, Some(error.into())).await,
    }
}
