//! Everything that is known about one entry, for its page in the console and for the API.

use crate::line::tickets::hold::Holds;
use app::{App, Error, Result};
use clock::Time;
use db::Conn;
use db::access::codes;
use db::access::invites;
use db::access::passes::{self, Pass};
use db::line::notes::{self, Note};
use db::line::{answers, consents, entries, labels, ranks, tickets};
use db::mail::outbox::{Mail, reports};
use db::mail::suppressions;
use db::referrals::credits::{self, Referral};
use db::referrals::grants::{self, EarnedReward};
use db::team::audit::{self, Record};
use domain::access::invite::{self, Invite};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::line::ticket::record::TicketKind;
use domain::mail::SuppressionReason;
use domain::products::Slug;
use domain::referrals::credit::Credit;

pub const FRIENDS_PER_PAGE: usize = 25;

pub struct EntryDetails {
    pub entry: Entry,
    /// The entry's answers, as JSON.
    pub answers: String,
    pub rank: Option<i64>,
    /// `None` unless the entry is pending.
    pub pending: Option<Pending>,
    pub invite: Option<Invite>,
    /// The entry's guest passes, each with the address of the guest who has used it.
    pub passes: Vec<(Pass, String)>,
    pub shared_code: Option<String>,
    pub rewards: Vec<EarnedReward>,
    /// The entry whose guest pass let this one in.
    pub host: Option<Entry>,
    pub labels: Vec<Label>,
    pub consent: Option<String>,
    pub suppression: Option<SuppressionReason>,
    pub referrer: Option<Entry>,
    /// What this entry's confirmation earned its referrer.
    pub credit: Option<Credit>,
    /// One page of the entry's friends and the first of the next page, newest first.
    pub friends: Vec<Referral>,
    pub mails: Vec<Mail>,
    pub notes: Vec<Note>,
    pub history: Vec<Record>,
}

impl EntryDetails {
    pub fn has_lost_invite(&self) -> bool {
        invite::is_lost(self.entry.status(), self.invite.as_ref())
    }
}

/// What a pending entry's tickets hold for it.
pub struct Pending {
    pub tickets: i64,
    /// Whether a ticket has answers and a referrer of its own, besides those that the entry shows.
    pub has_further_contents: bool,
    /// The time of the join whose turn it would get by confirming now.
    pub held_from: Option<Time>,
}

async fn pending(conn: &mut Conn, entry: &Entry, now: Time) -> db::Result<Option<Pending>> {
    if entry.status() != Status::Pending {
        return Ok(None);
    }
    let mut records = tickets::records_of_entries(conn, &[entry.id]).await?;
    records.retain(|record| record.kind != TicketKind::Search);
    // Each turn, with when it was taken and with its holder. An added entry holds its own.
    let mut turns = Vec::new();
    if let Some(turn) = entry.standing.turn {
        turns.push((turn, entry.created_at, (Some(entry.id), entry.created_at)));
    }
    for record in &records {
        turns.extend(
            record.turn.map(|turn| (turn, record.created_at, (record.entry_id, record.issued_at))),
        );
    }
    let holders = Vec::from_iter(turns.iter().map(|(.., holder)| *holder));
    let holds = Holds::of(conn, &holders, now).await?;
    let earliest = turns.into_iter().filter(|(.., holder)| holds.is_held(*holder)).min();
    Ok(Some(Pending {
        tickets: records.len() as i64,
        has_further_contents: records
            .iter()
            .any(|record| record.kind == TicketKind::Further && record.has_contents()),
        held_from: earliest.map(|(_, taken_at, _)| taken_at),
    }))
}

#[boxed]
pub async fn details(
    app: &App,
    product: &Slug,
    id: Id,
    friends_before: Id,
) -> Result<EntryDetails> {
    let conn = &mut *app.db.read().await?;
    let entry = entries::get(conn, id).await?.filter(|entry| entry.product == *product);
    let entry = entry.ok_or(Error::NotFound)?;
    let hash = entry.address().map(|address| suppressions::hash(&app.keys, &address));
    let way_in = codes::used_codes(conn, &[id]).await?.remove(&id).unwrap_or_default();
    let passes = passes::of_hosts(conn, &[id]).await?;
    let guests =
        entries::by_ids(conn, &Vec::from_iter(passes.iter().filter_map(|pass| pass.guest_id)))
            .await?;
    let with_guest = |pass: Pass| {
        let guest = guests.iter().find(|guest| Some(guest.id) == pass.guest_id);
        (pass, guest.map(|guest| guest.person.email.clone()).unwrap_or_default())
    };
    Ok(EntryDetails {
        rewards: grants::earned_by(conn, product, id).await?,
        passes: passes.into_iter().map(with_guest).collect(),
        host: entries::by_ids(conn, way_in.host_id.as_slice()).await?.pop(),
        shared_code: way_in.shared_code,
        answers: answers::of_entry(conn, id).await?,
        rank: ranks::place(conn, id).await?.and_then(|place| place.rank),
        pending: pending(conn, &entry, app.clock.now()).await?,
        invite: invites::of_entry(conn, id).await?,
        labels: labels::of_entries(conn, &[id]).await?.remove(&id).unwrap_or_default(),
        consent: consents::wording(conn, entry.agreed_consent_id().map(String::as_str)).await?,
        suppression: suppressions::among(conn, hash.as_slice()).await?.into_values().next(),
        referrer: entries::by_ids(conn, entry.referred_by.as_slice()).await?.pop(),
        credit: credits::for_friend(conn, id).await?,
        friends: credits::of_referrer(conn, id, friends_before, FRIENDS_PER_PAGE as i64 + 1)
            .await?,
        mails: reports::of_entry(conn, id).await?,
        notes: notes::of_entry(conn, id).await?,
        history: audit::of_entry(conn, id).await?,
        entry,
    })
}
