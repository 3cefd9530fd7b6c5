//! Merges an entry's tickets into the entry when it confirms: its turn, answers, details and
//! referrer.

use std::collections::HashMap;

use super::contents::{self, Contents, ReferrersOfTickets};
use super::friends;
use super::hold::Holds;
use app::{App, Result, UnitOfWork};
use db::access::code_claims;
use db::line::{answers, tickets};
use db::{BrokenInvariant, Conn};
use domain::boxed;
use domain::id::Id;
use domain::line::confirming::Confirmer;
use domain::line::entry::{Entry, NO_ANSWERS};
use domain::line::ticket::primary::{self, Candidate, Choice};
use domain::line::ticket::record::{TicketDetails, TicketKind, TicketRecord};

/// What confirming an entry needs from its tickets.
pub struct Taken {
    /// The earliest turn that was still held for the entry.
    pub turn: Option<i64>,
    /// The key of the stock of joins that the primary ticket's join was taken from.
    pub stock_key: Option<String>,
}

/// What one pending entry takes from which of its tickets. The tickets are named by their serials.
#[derive(Default)]
struct Outcome {
    primary: Option<i64>,
    referrer_from: Option<i64>,
    is_disputed: bool,
    /// The contents to put into the entry, or `None` if it has the right ones already.
    contents: Option<Contents>,
}

/// For the confirm page: the answers that this pending entry would keep.
#[boxed]
pub async fn answers_to_keep(app: &App, entry: &Entry, confirmer: &Confirmer) -> Result<String> {
    let conn = &mut *app.db.read().await?;
    let records = tickets::records_of_entries(conn, &[entry.id]).await?;
    match decide(conn, entry, &records, confirmer).await?.contents {
        Some(contents) => Ok(contents.answers),
        None => Ok(answers::of_entry(conn, entry.id).await?),
    }
}

/// Gives each of these loaded, pending entries what its tickets hold, and closes those.
pub async fn take_from_tickets(
    work: &mut UnitOfWork<'_>,
    confirming: &[(Id, &Confirmer)],
) -> db::Result<Vec<Taken>> {
    let ids = Vec::from_iter(confirming.iter().map(|(id, _)| *id));
    let (mut by_entry, mut holders) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for record in tickets::records_of_entries(&mut work.tx, &ids).await? {
        if record.turn.is_some() {
            holders.push((record.entry_id, record.issued_at));
        }
        by_entry.entry(record.entry_id).or_default().push(record);
    }
    for entry in ids.iter().filter_map(|id| work.locked.entry(*id)) {
        if entry.standing.turn.is_some() {
            holders.push((Some(entry.id), entry.created_at));
        }
    }
    let holds = Holds::of(&mut work.tx, &holders, work.now).await?;

    let mut taken = Vec::new();
    let mut closed = Vec::new();
    for &(id, confirmer) in confirming {
        let mut records = by_entry.remove(&Some(id)).unwrap_or_default();
        // Whether the entry's own referrer came first is judged by the first ticket's age alone.
        // Otherwise a stranger could cancel that referral, by correcting an older ticket to this
        // address.
        let first = records.iter().find(|record| record.kind == TicketKind::First);
        contents::take_age(work, id, first.map(std::slice::from_ref).unwrap_or_default());
        let entry = work.locked.entry(id).ok_or(BrokenInvariant::EntryNotLoaded)?;
        let turn = earliest_turn(entry, &records, &holds);
        let mut outcome = decide(&mut work.tx, entry, &records, confirmer).await?;
        if let Some(contents) = outcome.contents.take() {
            contents.put_into(work, id).await?;
        }
        contents::take_age(work, id, &records);
        // A further ticket of release 0.2.0 has credited nobody so far.
        for record in &mut records {
            friends::start_crediting(work, record, id).await?;
        }
        if outcome.is_disputed
            && let Some(standing) = work.locked.change_standing(id)
        {
            standing.disputed_at = Some(work.now);
        }
        let primary = records.iter().find(|record| Some(record.serial) == outcome.primary);
        if let Some(primary) = primary {
            drop_strangers_codes(work, id, primary, &records, confirmer).await?;
        }
        taken.push(Taken { turn, stock_key: primary.and_then(|record| record.stock_key.clone()) });
        close(work, &mut records, &outcome, turn, confirmer);
        closed.extend(records);
    }
    tickets::save(&mut work.tx, &closed).await?;
    Ok(taken)
}

fn earliest_turn(entry: &Entry, records: &[TicketRecord], holds: &Holds) -> Option<i64> {
    let held = records.iter().filter(|record| holds.is_held((record.entry_id, record.issued_at)));
    let entry_holds = holds.is_held((Some(entry.id), entry.created_at));
    let own = if entry_holds { entry.standing.turn } else { None };
    held.filter_map(|record| record.turn).chain(own).min()
}

async fn decide(
    conn: &mut Conn,
    entry: &Entry,
    records: &[TicketRecord],
    confirmer: &Confirmer,
) -> db::Result<Outcome> {
    let joins = Vec::from_iter(records.iter().filter(|record| record.has_contents()));
    // The usual case needs no further read.
    if let [only] = joins[..]
        && only.kind == TicketKind::First
        && !confirmer.drops_answers
    {
        let serial = Some(only.serial);
        return Ok(Outcome { primary: serial, referrer_from: serial, ..Outcome::default() });
    }
    if joins.is_empty() && !confirmer.drops_answers {
        return Ok(Outcome::default());
    }

    let shown = Contents {
        details: TicketDetails::of_entry(entry),
        answers: answers::of_entry(conn, entry.id).await?,
        referrer: entry.referred_by,
        network_hash: entry.person.network_hash.clone(),
    };
    let referrers = ReferrersOfTickets::look_up(conn, &joins).await?;
    let mut candidates = Vec::new();
    for &record in &joins {
        let is_proved = record.is_among(&confirmer.held);
        let has_answers = match record.kind {
            TicketKind::First => shown.answers != NO_ANSWERS,
            _ => record.answers_bytes != Some(NO_ANSWERS.len() as i64),
        };
        if is_proved || confirmer.seen_at.is_none_or(|seen_at| record.issued_at <= seen_at) {
            candidates.push(Candidate {
                record,
                is_proved,
                has_answers,
                referrer: referrers.of(record),
            });
        }
    }

    let mut outcome = match primary::choose(&candidates, confirmer.network_hash.as_deref()) {
        None => Outcome { contents: Some(shown), ..Outcome::default() },
        Some(choice) => {
            let chosen = chosen_contents(conn, entry, &choice).await?;
            if joins.iter().any(|record| record.kind == TicketKind::First) {
                outcome_of(&choice, chosen)
            } else {
                merge_with_given(&choice, chosen, shown)
            }
        }
    };
    if confirmer.drops_answers
        && let Some(contents) = &mut outcome.contents
    {
        contents.answers = NO_ANSWERS.into();
    }
    Ok(outcome)
}

async fn chosen_contents(
    conn: &mut Conn,
    entry: &Entry,
    choice: &Choice<'_>,
) -> db::Result<Contents> {
    let mut details = contents::details_of(choice.primary.record, entry);
    // Where no form showed a wording, the one that counts is that of the entry's mail.
    if details.agreed_at.is_none() {
        details.consent_id.clone_from(&entry.person.consent_id);
    }
    details.came_by =
        choice.referrer_from.and_then(|it| contents::details_of(it.record, entry).came_by);
    let answers = match choice.answers_from {
        Some(from) => contents::answers_of(conn, from.record, entry).await?,
        None => NO_ANSWERS.into(),
    };
    Ok(Contents {
        details,
        answers,
        referrer: choice
            .referrer_from
            .and_then(|it| it.referrer)
            .and_then(contents::credited_entry),
        network_hash: choice.primary.record.network_hash.clone(),
    })
}

fn outcome_of(choice: &Choice<'_>, contents: Contents) -> Outcome {
    Outcome {
        primary: Some(choice.primary.record.serial),
        referrer_from: choice.referrer_from.map(|it| it.record.serial),
        is_disputed: choice.is_disputed,
        contents: Some(contents),
    }
}

/// Merges the tickets' contents into an entry that the owner or an import made. A ticket fills in
/// what was left out, and only a proved ticket replaces anything.
fn merge_with_given(choice: &Choice<'_>, chosen: Contents, mut given: Contents) -> Outcome {
    let is_proved = choice.primary.is_proved;
    if choice.answers_from.is_some() && (is_proved || given.answers == NO_ANSWERS) {
        given.answers = chosen.answers;
    }
    if chosen.details.locale.is_some() && (is_proved || given.details.locale.is_none()) {
        given.details.locale = chosen.details.locale;
    }
    if is_proved && chosen.details.agreed_at.is_some() {
        given.details.consent_id = chosen.details.consent_id;
        given.details.agreed_at = chosen.details.agreed_at;
    }
    if choice.referrer_from.is_some_and(|it| it.is_proved || given.referrer.is_none()) {
        given.referrer = chosen.referrer;
        given.details.came_by = chosen.details.came_by;
        return outcome_of(choice, given);
    }
    Outcome { referrer_from: None, is_disputed: false, ..outcome_of(choice, given) }
}

/// Withdraws the claims on access codes that only other people's tickets have brought, so that a
/// stranger's code lets nobody in.
async fn drop_strangers_codes(
    work: &mut UnitOfWork<'_>,
    id: Id,
    primary: &TicketRecord,
    records: &[TicketRecord],
    confirmer: &Confirmer,
) -> db::Result<()> {
    let is_own = |record: &&TicketRecord| {
        record.serial == primary.serial
            || record.is_among(&confirmer.held)
            || record.is_from(primary.network_hash.as_deref())
    };
    let kept = Vec::from_iter(records.iter().filter(is_own).filter_map(|record| record.code_id));
    let dropped =
        records.iter().filter_map(|record| record.code_id).filter(|code| !kept.contains(code));
    code_claims::withdraw(&mut work.tx, &Vec::from_iter(dropped.map(|code| (id, code)))).await
}

/// Closes the entry's tickets. A ticket then says "Confirmed" only if that tells its holder no more
/// than that their own request was answered.
fn close(
    work: &mut UnitOfWork<'_>,
    records: &mut [TicketRecord],
    outcome: &Outcome,
    taken_turn: Option<i64>,
    confirmer: &Confirmer,
) {
    let mailed =
        records.iter().filter(|it| it.mailed_at.is_some() && it.mailed_at <= confirmer.mailed_by);
    let caused_the_mail =
        mailed.max_by_key(|record| (record.mailed_at, record.serial)).map(|it| it.serial);
    for record in records {
        let serial = Some(record.serial);
        let is_primary = serial == outcome.primary;
        let caused = serial == caused_the_mail;
        let is_near = record.is_from(confirmer.network_hash.as_deref());
        if record.is_among(&confirmer.held) {
            record.proved_at = Some(work.now);
        }
        if record.proved_at.is_some()
            || (is_primary && caused)
            || ((is_primary || caused) && is_near)
        {
            record.confirmed_at = Some(work.now);
        }
        if serial != outcome.referrer_from {
            record.via = None;
        }
        if record.turn == taken_turn {
            record.turn = None;
        }
        work.locked.close_ticket(record);
    }
}
