//! One entry, by its ID.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::entries::Address;
use super::request::{IdempotencyKey, Nothing, Repeatable};
use super::{Described, Done, Reply, time};
use crate::actions::entries::{self, Change};
use crate::actions::launch::invites;
use crate::app::{App, Error, Result};
use crate::db::search::Ranked;
use crate::db::{self, Conn, labels, ranks};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::invite::InviteState;
use crate::domain::label::LabelKind;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::mail::{MailKind, MailState, SuppressionReason};
use crate::web::Shared;
use crate::web::extract::Segments;
use crate::web::middleware::Caller;

pub fn routes() -> Described {
    Described::new()
        .routes(routes!(get_entry, correct_address, erase_entry))
        .routes(routes!(resend_invite, revoke_invite))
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
    answers: Value,
    source: Value,
    locale: Option<String>,
    tags: Vec<String>,
    created_at: String,
    confirmed_at: Option<String>,
    unsubscribed_at: Option<String>,
    invite_code: Option<String>,
    invite_state: Option<InviteState>,
    /// Null until the invite's mail has been sent.
    invite_expires_at: Option<String>,
}

pub async fn describe(app: &App, conn: &mut Conn, entries: Vec<Ranked>) -> Result<Vec<EntryBody>> {
    let ids: Vec<_> = entries.iter().map(|ranked| ranked.entry.id).collect();
    let (mut labels, mut invites) =
        (labels::of_entries(conn, &ids).await?, db::invites::of_entries(conn, &ids).await?);
    let answers = db::answers::of_entries(conn, &ids).await?;
    let json = |text: Option<&str>| {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    };
    let body = |Ranked { entry, rank }| {
        let (labels, invite) =
            (labels.remove(&entry.id).unwrap_or_default(), invites.remove(&entry.id));
        let share_url = |code| app.config.base_url.url(&links::share(&entry.product, code));
        EntryBody {
            id: entry.id.to_string(),
            product: entry.product.to_string(),
            status: entry.status(),
            position: entry.standing.position,
            rank,
            referral_code: entry.standing.referral_code.as_ref().map(ToString::to_string),
            share_url: entry.standing.referral_code.as_ref().map(share_url),
            referred_by: entry.referred_by.map(|id| id.to_string()),
            referrals: entry.standing.referrals,
            answers: json(answers.get(&entry.id).map(String::as_str)),
            source: json(entry.person.source.as_deref()),
            tags: labels
                .into_iter()
                .filter(|label| label.kind == LabelKind::Tag)
                .map(|label| label.name)
                .collect(),
            created_at: entry.created_at.to_string(),
            confirmed_at: time(entry.standing.confirmed_at),
            unsubscribed_at: time(entry.standing.unsubscribed_at),
            invite_code: invite.as_ref().map(|invite| invite.code.to_string()),
            invite_state: invite.as_ref().map(|invite| invite.state_at(app.clock.now())),
            invite_expires_at: time(invite.and_then(|invite| invite.expires_at)),
            email: entry.person.email,
            locale: entry.person.locale,
        }
    };
    Ok(entries.into_iter().map(body).collect())
}

pub async fn describe_one(app: &App, id: Id) -> Result<EntryBody> {
    let mut conn = app.db.read().await?;
    let entry = db::entries::get(&mut conn, id).await?.ok_or(Error::NotFound)?;
    let rank = ranks::place(&mut conn, id).await?.and_then(|place| place.rank);
    describe(app, &mut conn, vec![Ranked { entry, rank }]).await?.pop().ok_or(Error::NotFound)
}

/// To a key for another product, the entry does not exist.
async fn find(app: &App, caller: &Caller, id: Id) -> Result<Entry> {
    let entry = db::entries::get(&mut *app.db.read().await?, id).await?;
    let entry = entry.filter(|entry| caller.sees(&entry.product)).ok_or(Error::NotFound)?;
    super::product(app, &entry.product.to_string()).await.map(|_| entry)
}

#[derive(Serialize, ToSchema)]
struct Story {
    #[serde(flatten)]
    entry: EntryBody,
    consent: Option<String>,
    suppressed: Option<SuppressionReason>,
    mails: Vec<MailBody>,
    notes: Vec<NoteBody>,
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

impl From<db::outbox::Mail> for MailBody {
    fn from(mail: db::outbox::Mail) -> Self {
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
    caller: Extension<Caller>,
    Segments(id): Segments<Id>,
) -> Reply<Story> {
    let story = entries::story(&app, &find(&app, &caller, id).await?.product, id, Id::MAX).await?;
    let note = |note: db::notes::Note| NoteBody {
        author: note.author,
        text: note.text,
        created_at: note.id.made_at().to_string(),
    };
    Ok(Json(Story {
        entry: describe_one(&app, id).await?,
        consent: story.consent,
        suppressed: story.suppression,
        mails: story.mails.into_iter().map(MailBody::from).collect(),
        notes: story.notes.into_iter().map(note).collect(),
    }))
}

/// Correct an entry's address. It keeps its place and referrals.
#[utoipa::path(patch, path = "/entries/{id}", tag = "Entries", params(IdempotencyKey), request_body = Address, responses((status = OK, body = EntryBody)))]
async fn correct_address(
    app: Shared,
    caller: Extension<Caller>,
    Segments(id): Segments<Id>,
    Repeatable(Address { email }, once): Repeatable<Address>,
) -> Reply<EntryBody> {
    let entry = find(&app, &caller, id).await?;
    once.run(|_| entries::correct_address(&app, &caller.actor, &entry.product, id, &email)).await?;
    Ok(Json(describe_one(&app, id).await?))
}

/// Erase the person. Their position stays, with no address or answers.
#[utoipa::path(delete, path = "/entries/{id}", tag = "Entries", responses((status = NO_CONTENT)))]
async fn erase_entry(app: Shared, caller: Extension<Caller>, Segments(id): Segments<Id>) -> Done {
    let entry = find(&app, &caller, id).await?;
    entries::change(&app, &caller.actor, &entry.product, &[id], &Change::Erase).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send an open invite again, with a whole new life.
#[utoipa::path(post, path = "/entries/{id}/invite", tag = "Invites", params(IdempotencyKey), responses((status = OK, body = EntryBody)))]
async fn resend_invite(
    app: Shared,
    caller: Extension<Caller>,
    Segments(id): Segments<Id>,
    Repeatable(Nothing {}, once): Repeatable<Nothing>,
) -> Reply<EntryBody> {
    find(&app, &caller, id).await?;
    once.run(|_| invites::resend(&app, &caller.actor, id)).await?;
    Ok(Json(describe_one(&app, id).await?))
}

/// Revoke an open invite. The person has their place in line again.
#[utoipa::path(delete, path = "/entries/{id}/invite", tag = "Invites", responses((status = OK, body = EntryBody)))]
async fn revoke_invite(
    app: Shared,
    caller: Extension<Caller>,
    Segments(id): Segments<Id>,
) -> Reply<EntryBody> {
    find(&app, &caller, id).await?;
    invites::revoke(&app, &caller.actor, id).await?;
    Ok(Json(describe_one(&app, id).await?))
}
