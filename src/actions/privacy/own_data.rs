//! A person's data: a copy of it, or its erasure. Both need a freshly mailed link.

use serde_json::{Value, json};

use crate::line::entries::own_entry::bar_from_new_credit;
use crate::line::entries::status;
use app::{App, Result, UnitOfWork};
use clock::Time;
use db::Conn;
use db::access::{code_claims, codes, gate, invites, passes};
use db::campaigns::sequences;
use db::contests::entrants;
use db::line::{answers, consents, labels, notes, ranks, tickets};
use db::mail::outbox::reports;
use db::mail::{opt_outs, state, suppressions};
use db::referrals::{aliases, credits, grants};
use db::team::audit;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::LabelKind;
use domain::mail::content::MailContent;
use domain::token::Purpose;
use domain::webhooks::event::{Event, EventKind};

#[boxed]
pub async fn download(app: &App, token: &str) -> Result<Value> {
    let entry = status::open(app, token, Purpose::Data).await?;
    let mut conn = app.db.read().await?;
    let time = |time: Option<Time>| time.map(|time| time.to_string());
    let stored_json =
        |text: Option<&str>| text.and_then(|text| serde_json::from_str::<Value>(text).ok());

    // Friends' addresses are the friends' data, so only what became of each credit is here.
    let friends = credits::of_referrer(&mut conn, entry.id, Id::MAX, i64::MAX).await?;
    let friends: Vec<_> = friends.iter()
        .map(|friend| json!({"confirmedAt": friend.credit.created_at.to_string(), "credit": friend.credit.state}))
        .collect();
    let mails: Vec<_> = reports::of_entry(&mut conn, entry.id)
        .await?
        .iter()
        .map(|mail| {
            json!({
                "kind": mail.kind,
                "queuedAt": mail.id.made_at().to_string(),
                "outcome": mail.state,
                "detail": mail.content.as_ref().and_then(MailContent::personal_detail),
                "reason": mail.reason,
            })
        })
        .collect();
    let invite = invites::of_entry(&mut conn, entry.id).await?.map(|invite| {
        json!({
            "state": invite.state_at(app.clock.now()),
            "sentAt": time(invite.sent_at),
            "expiresAt": time(invite.expires_at),
            "redeemedAt": time(invite.redeemed_at),
            "usedByAnotherAddress": invite.is_given_away(),
        })
    });
    let labels =
        labels::of_entries(&mut conn, &[entry.id]).await?.remove(&entry.id).unwrap_or_default();
    let tags: Vec<_> =
        labels.iter().filter(|it| it.kind == LabelKind::Tag).map(|it| &it.name).collect();
    // Who wrote a note, or made a change, is that admin's data.
    let notes: Vec<_> = notes::of_entry(&mut conn, entry.id)
        .await?
        .iter()
        .map(|note| json!({"writtenAt": note.id.made_at().to_string(), "text": note.text}))
        .collect();
    let history: Vec<_> = audit::of_entry(&mut conn, entry.id)
        .await?
        .iter()
        .map(|record| json!({"at": record.id.made_at().to_string(), "change": record.deed}))
        .collect();
    let tickets: Vec<_> = tickets::of_entry(&mut conn, entry.id)
        .await?
        .into_iter()
        .map(|(issued, number)| json!({"issuedAt": issued.to_string(), "number": number}))
        .collect();
    let steps = sequences::of_entry(&mut conn, entry.id).await?.into_iter();
    let rewards = grants::earned_by(&mut conn, &entry.product, entry.id).await?;
    let entered = entrants::of_entry(&mut conn, entry.id).await?.into_iter();
    let hash = entry.address().map(|address| suppressions::hash(&app.keys, &address));
    let suppressed = suppressions::among(&mut conn, hash.as_slice()).await?.into_values().next();
    Ok(json!({
        "id": entry.id,
        "sequence": Vec::from_iter(steps.map(|(subject, since)| json!({"subject": subject, "waitingSince": time(since)}))),
        "coupons": grants::with_coupons(&rewards),
        "rewards": rewards,
        "contests": Vec::from_iter(entered.map(|it| json!({"code": it.code, "friends": it.weight, "disqualifiedFor": it.disqualified_for}))),
        "access": access(&mut conn, &entry, hash.as_deref().unwrap_or_default()).await?,
        "product": entry.product,
        "email": entry.person.email,
        "status": entry.status(),
        "position": entry.standing.position,
        "rank": ranks::place(&mut conn, entry.id).await?.and_then(|place| place.rank),
        "referralCode": entry.standing.referral_code,
        // What a link earned would tell whether its holder's address is on the list.
        "wasReferred": entry.person.came_by.is_some() || entry.referred_by.is_some(),
        "cameByLink": entry.person.came_by,
        "referrals": entry.standing.referrals,
        "friends": friends,
        "answers": stored_json(Some(&answers::of_entry(&mut conn, entry.id).await?)),
        "source": stored_json(entry.person.source.as_deref()),
        "locale": entry.person.locale,
        "device": entry.person.device,
        "networkHash": entry.person.network_hash,
        "agreedTo": consents::wording(&mut conn, entry.agreed_consent_id().map(String::as_str)).await?,
        "agreedAt": time(entry.standing.agreed_at),
        "joinedBy": entry.person.joined_by,
        "joinedAt": entry.created_at.to_string(),
        "confirmedAt": time(entry.standing.confirmed_at),
        "confirmedBy": entry.standing.confirmed_by,
        "mailboxProvider": entry.person.mailbox_provider,
        "unsubscribedAt": time(entry.standing.unsubscribed_at),
        "withdrewAt": time(entry.standing.withdrew_at),
        "invite": invite,
        "mails": mails,
        "suppressed": suppressed,
        "tags": tags,
        "notes": notes,
        "history": history,
        "earlierReferralCodes": aliases::of_entry(&mut conn, entry.id).await?,
        "tickets": tickets,
        "turn": entry.standing.turn,
        "movedBy": entry.standing.bump,
        "cameBackAt": time(entry.standing.came_back_at),
    }))
}

/// Describes a person's codes, passes, gate and rejection. Their guests' data is not theirs to see.
async fn access(conn: &mut Conn, entry: &Entry, hash: &str) -> Result<Value> {
    let way_in = codes::used_codes(conn, &[entry.id])
        .await?
        .remove(&entry.id)
        .map(|it| json!({"sharedCode": it.shared_code, "asGuest": it.host_id.is_some()}));
    let passes: Vec<_> = passes::of_hosts(conn, &[entry.id])
        .await?
        .iter()
        .map(|pass| json!({"code": pass.text, "used": pass.guest_id.is_some()}))
        .collect();
    let claims: Vec<_> = code_claims::of_entries(conn, &[entry.id])
        .await?
        .iter()
        .map(|claim| json!({"at": claim.claimed_at.to_string(), "refusal": claim.refusal}))
        .collect();
    let unlisted = gate::of_unlisted(conn, &entry.product, hash).await?;
    let at_gate = gate::of_entry(conn, entry.id).await?.or(unlisted);
    Ok(json!({
        "cameInWith": way_in,
        "passes": passes,
        "codesBrought": claims,
        "allowedAtGate": at_gate.map(|(reason, at)| json!({"at": at.to_string(), "reason": reason})),
        "toldOfRejectionAt": entry.standing.told_at.map(|time| time.to_string()),
    }))
}

/// Erases the entry that the token names, and returns it as it was.
#[boxed]
pub async fn erase_own(app: &App, token: &str) -> Result<Entry> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Data)?).await?;
    erase(&mut work, std::slice::from_ref(&entry)).await?;
    work.commit().await?;
    Ok(entry)
}

/// Erases entries of one product. Keeps the position, others' credits and keyed hashes, and
/// nothing that says who it was.
pub async fn erase(work: &mut UnitOfWork<'_>, entries: &[Entry]) -> Result<()> {
    let Some(product) = entries.first().map(|entry| &entry.product) else { return Ok(()) };
    state::lock(&mut work.tx).await?;
    let confirmed: Vec<_> =
        entries.iter().filter(|entry| entry.standing.position.is_some()).collect();
    bar_from_new_credit(work, confirmed).await?;
    let addresses: Vec<_> = entries.iter().filter_map(Entry::address).collect();
    let hashes: Vec<_> =
        addresses.iter().map(|address| suppressions::hash(&work.app.keys, address)).collect();
    let ids = Vec::from_iter(entries.iter().map(|entry| entry.id));
    crate::import::erasure::forget(&mut work.tx, product, &ids, &addresses).await?;
    suppressions::forget_hints(&mut work.tx, &hashes).await?;
    super::mentions::forget(work, product, entries).await?;
    let hashes = Vec::from_iter(hashes.iter().map(|hash| (product, hash.as_str())));
    opt_outs::add(&mut work.tx, &hashes).await?;
    gate::forget(&mut work.tx, &hashes).await?;
    for entry in entries {
        work.announce(Event::about(entry.id, EventKind::Erased));
        work.locked.erase(entry.id);
    }
    Ok(())
}
