//! An entry as the management API gives it.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::manage::time;
use app::{App, Error, Result};
use db::Conn;
use db::access::{codes, invites};
use db::line::search::Ranked;
use db::line::{labels, ranks};
use db::mail::suppressions;
use domain::access::invite::InviteState;
use domain::id::Id;
use domain::line::confirming::Way;
use domain::line::device::Device;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::links;
use domain::mail::SuppressionReason;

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
    /// What they joined on. Null unless their browser sent the join.
    device: Option<Device>,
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
    let mut labels = labels::of_entries(conn, &ids).await?;
    let mut invites = invites::of_entries(conn, &ids).await?;

    let mut used_codes = codes::used_codes(conn, &ids).await?;
    let hash = |entry: &Entry| Some(suppressions::hash(&app.keys, &entry.address()?));
    let suppressed =
        suppressions::among(conn, &Vec::from_iter(entries.iter().filter_map(|it| hash(&it.entry))))
            .await?;
    let Some(first) = entries.first() else { return Ok(Vec::new()) };
    let address = db::products::address(conn, &first.entry.product).await?;
    let json = |text: Option<&str>| {
        text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    };
    let body = |Ranked { entry, rank }| {
        let labels = labels.remove(&entry.id).unwrap_or_default();
        let invite = invites.remove(&entry.id);
        let share_url = |code| app.config.base_url.url(&links::share(&address, code));
        let way_in = used_codes.remove(&entry.id).unwrap_or_default();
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
            device: entry.person.device,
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
