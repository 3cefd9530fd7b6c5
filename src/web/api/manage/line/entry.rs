//! One entry, by its ID.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::entries::Address;
use super::entry_body::{EntryBody, describe_one};
use crate::guarded::Guarded;
use crate::manage::request::{IdempotencyKey, Nothing, Repeatable};
use crate::manage::{Done, Reply, time};
use actions::access::invites;
use actions::line::entries::{self, Change};
use app::{Actor, App, Error};
use db::line::notes::Note;
use db::mail::outbox::Mail;
use db::referrals::grants::{self, EarnedReward};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::joined_by::JoinedBy;
use domain::mail::MailState;
use domain::mail::kind::MailKind;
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

/// The entry that the path names. To a key for another product, it does not exist.
struct VisibleEntry(Entry);

impl FromRequestParts<Arc<App>> for VisibleEntry {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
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
    rewards: Vec<EarnedReward>,
    /// Those of the rewards that bring them a coupon.
    coupons: Vec<EarnedReward>,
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

impl From<Mail> for MailBody {
    fn from(mail: Mail) -> Self {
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
    let details = entries::details(&app, &product, id, Id::MAX).await?;
    let note = |note: Note| NoteBody {
        author: note.author,
        text: note.text,
        created_at: note.id.made_at().to_string(),
    };
    Ok(Json(Story {
        entry: describe_one(&app, id).await?,
        consent: details.consent,
        agreed_at: time(details.entry.standing.agreed_at),
        joined_by: details.entry.person.joined_by,
        credit: details.credit.map(|credit| credit.state),
        coupons: grants::with_coupons(&details.rewards),
        rewards: details.rewards,
        passes: details
            .passes
            .into_iter()
            .map(|(pass, _)| PassBody {
                code: pass.text,
                used: pass.guest_id.is_some(),
                guest_id: pass.guest_id.map(|id| id.to_string()),
            })
            .collect(),
        mails: details.mails.into_iter().map(MailBody::from).collect(),
        notes: details.notes.into_iter().map(note).collect(),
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
