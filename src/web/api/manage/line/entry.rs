//! One entry, by its ID.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::entries::Address;
use crate::guarded::Guarded;
use crate::manage::request::{IdempotencyKey, Nothing, Repeatable};
use crate::manage::{Done, Reply, time};
use actions::access::invites;
use actions::line::entries::{self, Change};
use app::{Actor, App, Error, Result};
use db::Conn;
use db::line::search::Ranked;
use db::line::{labels, ranks};
use domain::access::invite::InviteState;
use domain::id::Id;
use domain::line::confirming::Way;
use domain::line::entry::Entry;
use domain::line::joined_by::JoinedBy;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::links;
use domain::mail::kind::MailKind;
use domain::mail::{MailState, SuppressionReason};
use domain::referrals::credit::CreditState;
use domain::team::api_key::Scope;
use web::Shared;
use web::extract::Segments;
use web::middleware::{Caller, Reach};
use web::problem::Problem;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WhatCallerSees, routes!(get_entry))
        .route(Scope::Write, Reach::WhatCallerSees, routes!(correct_address))
        .route(Scope::Write, Reach::WhatCallerSees, routes!(erase_entry))
        .route(Scope::Write, Reach::WhatCallerSees, routes!(resend_invite))
        .route(Scope::Write, Reach::WhatCallerSees, routes!(revoke_invite))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Entry)]
pub struct EntryBody {
    id: String,
    product: String,
    /// Empty once erased.
    email: String,
    status: Status,
    position: Option<i64>,
    /// Null for someone who is not waiting.
    rank: Option<i64>,
    referral_code: Option<String>,
    share_url: Option<String>,
    referred_by: Option<String>,
    referrals: i64,
    #[schema(value_type = Value)]
    answers: Option<Box<RawValue>>,
    source: Value,
    locale: Option<String>,
    tags: Vec<String>,
    created_at: String,
    confirmed_at: Option<String>,
    /// Null until then, for an import, and for someone who confirmed before this was kept.
    confirmed_by: Option<Way>,
    unsubscribed_at: Option<String>,
    invite_code: Option<String>,
    invite_state: Option<InviteState>,
    /// Null until the invite's mail has been sent.
    invite_expires_at: Option<String>,
    /// True while the invite's mail could not be delivered.
    invite_undelivered: bool,
    /// True where another address came in with the invite, and this one has not.
    invite_given_away: bool,
    /// Why their address gets no mail.
    suppressed: Option<SuppressionReason>,
    /// The one that let them in.
    shared_code: Option<String>,
    /// The entry whose guest pass let them in.
    guest_of: Option<String>,
}

pub async fn describe(
    app: &App,
    conn: &mut Conn,
    entries: Vec<Ranked>,
    mut answers: HashMap<Id, String>,
) -> Result<Vec<EntryBody>> {
    let ids: Vec<_> = entries.iter().map(|ranked| ranked.entry.id).collect();
    let (mut labels, mut invites) =
        (labels::of_entries(conn, &ids).await?, db::access::invites::of_entries(conn, &ids).await?);

    let mut ways_in = db::access::codes::ways_in(conn, &ids).await?;
    let hash = |entry: &Entry| Some(db::mail::suppressions::hash(&app.keys, &entry.address()?));
    let suppressed = db::mail::suppressions::among(
        conn,
        &Vec::from_iter(entries.iter().filter_map(|it| hash(&it.entry))),
    )
    .await?;
    let Some(first) = entries.first() else { return Ok(Vec::new()) };
    let address = db::products::address(conn, &first.entry.product).await?;
    let json = |text: Option<&str>| {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    };
    let body = |Ranked { entry, rank }| {
        let (labels, invite) =
            (labels.remove(&entry.id).unwrap_or_default(), invites.remove(&entry.id));
        let share_url = |code| app.config.base_url.url(&links::share(&address, code));
        let way_in = ways_in.remove(&entry.id).unwrap_or_default();
        EntryBody {
            id: entry.id.to_string(),
            suppressed: hash(&entry).and_then(|hash| suppressed.get(&hash).copied()),
            shared_code: way_in.shared_code,
            guest_of: way_in.host_id.map(|id| id.to_string()),
            product: entry.product.to_string(),
            status: entry.status(),
            position: entry.standing.position,
            rank,
            referral_code: entry.standing.referral_code.as_ref().map(ToString::to_string),
            share_url: entry.standing.referral_code.as_ref().map(share_url),
            referred_by: entry.referred_by.map(|id| id.to_string()),
            referrals: entry.standing.referrals,
            answers: answers.remove(&entry.id).and_then(|json| RawValue::from_string(json).ok()),
            source: json(entry.person.source.as_deref()),
            tags: labels
                .into_iter()
                .filter(|label| label.kind == LabelKind::Tag)
                .map(|label| label.name)
                .collect(),
            created_at: entry.created_at.to_string(),
            confirmed_at: time(entry.standing.confirmed_at),
            confirmed_by: entry.standing.confirmed_by,
            unsubscribed_at: time(entry.standing.unsubscribed_at),
            invite_code: invite.as_ref().map(|invite| invite.code.to_string()),
            invite_state: invite.as_ref().map(|invite| invite.state_at(app.clock.now())),
            invite_undelivered: invite.as_ref().is_some_and(|it| it.undelivered_at.is_some()),
            invite_given_away: invite.as_ref().is_some_and(|it| it.is_given_away()),
            invite_expires_at: time(invite.and_then(|invite| invite.expires_at)),
            email: entry.person.email,
            locale: entry.person.locale,
        }
    };
    Ok(entries.into_iter().map(body).collect())
}

pub async fn describe_one(app: &App, id: Id) -> Result<EntryBody> {
    let mut conn = app.db.read().await?;
    let entry = db::line::entries::get(&mut conn, id).await?.ok_or(Error::NotFound)?;
    let rank = ranks::place(&mut conn, id).await?.and_then(|place| place.rank);
    let answers = [(id, db::line::answers::of_entry(&mut conn, id).await?)].into();
    describe(app, &mut conn, vec![Ranked { entry, rank }], answers)
        .await?
        .pop()
        .ok_or(Error::NotFound)
}

/// The entry that the path names. To a key for another product, it does not exist.
struct VisibleEntry(Entry);

impl FromRequestParts<Arc<App>> for VisibleEntry {
    type Rejection = Problem;

    async fn from_request_parts(
        parts: &mut Parts,
        app: &Arc<App>,
    ) -> std::result::Result<Self, Problem> {
        let Segments(id) = Segments::from_request_parts(parts, app).await?;
        let caller = parts.extensions.get::<Caller>().ok_or(Error::NotFound)?;
        let entry = db::line::entries::get(&mut *app.db.read().await?, id).await?;
        let entry = entry.filter(|entry| caller.sees(&entry.product)).ok_or(Error::NotFound)?;
        crate::manage::product(app, &entry.product.to_string()).await?;
        Ok(Self(entry))
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Story {
    #[serde(flatten)]
    entry: EntryBody,
    /// The wording that our form, confirm page or mail showed them. Null if none did.
    consent: Option<String>,
    agreed_at: Option<String>,
    joined_by: Option<JoinedBy>,
    /// What their confirmation has earned their referrer. Null without one, and until they confirm.
    credit: Option<CreditState>,
    mails: Vec<MailBody>,
    notes: Vec<NoteBody>,
    passes: Vec<PassBody>,
    rewards: Vec<db::referrals::grants::EarnedReward>,
    /// Those of the rewards that bring them a coupon.
    coupons: Vec<db::referrals::grants::EarnedReward>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Pass)]
struct PassBody {
    code: String,
    used: bool,
    /// The entry that it let in.
    guest_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Mail)]
pub struct MailBody {
    kind: MailKind,
    state: MailState,
    reason: Option<String>,
    queued_at: String,
    finished_at: Option<String>,
}

impl From<db::mail::outbox::Mail> for MailBody {
    fn from(mail: db::mail::outbox::Mail) -> Self {
        Self {
            kind: mail.kind,
            state: mail.state,
            reason: mail.reason,
            queued_at: mail.id.made_at().to_string(),
            finished_at: time(mail.finished_at),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Note)]
struct NoteBody {
    author: String,
    text: String,
    created_at: String,
}

/// Read an entry, with its mails and notes.
#[utoipa::path(get, path = "/entries/{id}", tag = "Entries", responses((status = OK, body = Story)))]
async fn get_entry(
    app: Shared,
    VisibleEntry(Entry { id, product, .. }): VisibleEntry,
) -> Reply<Story> {
    let story = entries::story(&app, &product, id, Id::MAX).await?;
    let note = |note: db::line::notes::Note| NoteBody {
        author: note.author,
        text: note.text,
        created_at: note.id.made_at().to_string(),
    };
    Ok(Json(Story {
        entry: describe_one(&app, id).await?,
        consent: story.consent,
        agreed_at: time(story.entry.standing.agreed_at),
        joined_by: story.entry.person.joined_by,
        credit: story.credit.map(|credit| credit.state),
        coupons: db::referrals::grants::with_coupons(&story.rewards),
        rewards: story.rewards,
        passes: story
            .passes
            .into_iter()
            .map(|(pass, _)| PassBody {
                code: pass.text,
                used: pass.guest_id.is_some(),
                guest_id: pass.guest_id.map(|id| id.to_string()),
            })
            .collect(),
        mails: story.mails.into_iter().map(MailBody::from).collect(),
        notes: story.notes.into_iter().map(note).collect(),
    }))
}

/// Correct an entry's address. It keeps its place and referrals.
#[utoipa::path(patch, path = "/entries/{id}", tag = "Entries", params(IdempotencyKey), request_body = Address, responses((status = OK, body = EntryBody)))]
async fn correct_address(
    app: Shared,
    actor: Extension<Actor>,
    VisibleEntry(Entry { id, product, .. }): VisibleEntry,
    Repeatable(Address { email }, once): Repeatable<Address>,
) -> Reply<EntryBody> {
    once.run(|_| entries::correct_address(&app, &actor, &product, id, &email)).await?;
    Ok(Json(describe_one(&app, id).await?))
}

/// Erase the person. Their position stays, with no address or answers.
#[utoipa::path(delete, path = "/entries/{id}", tag = "Entries", responses((status = NO_CONTENT)))]
async fn erase_entry(
    app: Shared,
    actor: Extension<Actor>,
    VisibleEntry(Entry { id, product, .. }): VisibleEntry,
) -> Done {
    entries::change(&app, &actor, &product, &[id], &Change::Erase).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send an open invite again, with a whole new life.
///
/// Someone whose invite has expired, or was used by another address, gets a new one.
#[utoipa::path(post, path = "/entries/{id}/invite", tag = "Invites", params(IdempotencyKey), responses((status = OK, body = EntryBody)))]
async fn resend_invite(
    app: Shared,
    actor: Extension<Actor>,
    VisibleEntry(Entry { id, .. }): VisibleEntry,
    Repeatable(Nothing {}, once): Repeatable<Nothing>,
) -> Reply<EntryBody> {
    once.run(|_| invites::resend(&app, &actor, id)).await?;
    Ok(Json(describe_one(&app, id).await?))
}

/// Revoke an open invite. The person has their place in line again.
#[utoipa::path(delete, path = "/entries/{id}/invite", tag = "Invites", responses((status = OK, body = EntryBody)))]
async fn revoke_invite(
    app: Shared,
    actor: Extension<Actor>,
    VisibleEntry(Entry { id, .. }): VisibleEntry,
) -> Reply<EntryBody> {
    invites::revoke(&app, &actor, id).await?;
    Ok(Json(describe_one(&app, id).await?))
}
