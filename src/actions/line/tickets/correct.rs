//! Correcting a ticket's address, and asking for its mail again. Every limit counts either as a
//! join.

use super::contents::{self, Contents};
use super::issue::{self, AddressMatch};
use super::{Shown, friends};
use crate::line::signup::enrol::{Enrolment, cooldown_subject};
use crate::line::signup::join::{self, Applicant};
use app::write_queue::{Join, Joined, Signup};
use app::{App, Error, Result, UnitOfWork};
use db::BrokenInvariant;
use db::access::code_claims;
use db::engine::failure;
use db::limits::allowances;
use db::line::{entries, tickets};
use db::mail::outbox::reports;
use db::mail::state;
use db::team::audit;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::line::entry::{Entry, NO_ANSWERS};
use domain::line::joined_by::JoinedBy;
use domain::line::life::Status;
use domain::line::standing::COOLDOWN;
use domain::line::ticket::TicketName;
use domain::line::ticket::record::{TicketDetails, TicketKind, TicketRecord, TicketState};
use i18n::Language;

#[derive(Clone, Copy, PartialEq)]
pub enum Mailing {
    AsForAJoin,
    /// No mail is sent, because a sign-in provider has vouched for the address.
    None,
}

/// Moves the ticket to the applicant's address. For the address that it has, it only sends the mail
/// again. `language` and `joined_by` are for a ticket that has lost its own.
pub async fn correct(
    app: &App,
    shown: &Shown,
    applicant: Applicant<'_>,
    language: Option<Language>,
    joined_by: JoinedBy,
) -> Result<(EmailAddress, Shown)> {
    let address = parse_address(applicant.email)?;
    if shown.ticket.is_search() && !shown.may_be_for(app, &address) {
        return Err(Error::InvalidToken);
    }
    let language = shown.product.settings.language_for(language);
    let consent = Some(shown.product.settings.consent_wording(language.unwrap_or_default()));
    let signup = Signup { language, joined_by, consent, ..Signup::default() };
    let join = join::screen(app, &shown.product, &applicant, &address, Some(signup)).await?;
    let name = shown.ticket.name();
    let attempt = || async {
        let mut work = UnitOfWork::on_product(app, &name.product).await?;
        let joined = move_ticket(&mut work, &name, &join, Mailing::AsForAJoin).await?;
        work.commit().await.map(|()| joined)
    };
    join::conclude(app, failure::retry(&app.db, attempt).await?, &address)?;
    Ok((address, super::named(app, &name).await?))
}

/// Moves a ticket to the join's address, and leaves that address's entry loaded and saved. Of the
/// join's `signup`, it uses only the language, the way of joining and the consent wording, and
/// those only where the ticket has lost its own.
pub async fn move_ticket(
    work: &mut UnitOfWork<'_>,
    name: &TicketName,
    join: &Join,
    mailing: Mailing,
) -> db::Result<Joined> {
    // A cookie may name a ticket whose time is up.
    let record =
        tickets::record(&mut work.tx, name).await?.filter(|it| it.state != TicketState::Over);
    let (Some(mut record), Some(given)) = (record, &join.signup) else {
        return Ok(Joined::ProductGone);
    };
    let signup = Signup {
        answers: NO_ANSWERS.into(),
        language: given.language,
        joined_by: given.joined_by,
        consent: given.wording().map(String::from),
        code_id: record.code_id,
        ..Signup::default()
    };
    let mut enrolment = Enrolment::load(work, &[join]).await?;
    if let Some(refusal) = enrolment.refusal_of_request(work, join) {
        return Ok(refusal);
    }
    work.locked.load(&mut work.tx, record.entry_id.as_slice()).await?;
    let is_same_address = record.address_hash.as_ref() == Some(&join.address_hash)
        || (record.entry_id.is_some() && record.entry_id == enrolment.entry_of(join));
    let refusal = enrolment.refusal_of_signup(work, join, &signup);

    // A ticket whose entry has gone joins afresh. If that is refused, it must not say so.
    let only_asks =
        record.entry_id.is_some() || record.kind == TicketKind::Search || refusal.is_some();
    if join.filled_honeypot {
        return Ok(Joined::Ignored);
    }
    if is_same_address && only_asks {
        return send_again(work, enrolment, record, join, mailing).await;
    }
    if let Some(refusal) = refusal {
        return Ok(refusal);
    }

    let (contents, friends) = detach(work, &mut record).await?;
    let has_own_details =
        contents.is_some() && (record.kind == TicketKind::First || record.details.is_some());
    let (joined, found) = match (mailing, enrolment.entry_of(join)) {
        (Mailing::AsForAJoin, _) => enrolment.enrol(work, join, &signup),
        (Mailing::None, Some(id)) => {
            (Joined::Ignored, AddressMatch::Entry { id, was_mailed: false })
        }
        (Mailing::None, None) => {
            (Joined::Created, AddressMatch::MadeEntry(enrolment.create(work, join, &signup)))
        }
    };
    let id = found.entry_id().ok_or(BrokenInvariant::TicketMovedToNoEntry)?;
    if mailing == Mailing::None && is_pending(work, id) {
        enrolment.claim_code(work, id, &signup);
    }
    let mut contents = contents.unwrap_or_else(|| Contents {
        details: TicketDetails::default(),
        answers: NO_ANSWERS.into(),
        referrer: None,
        network_hash: None,
    });
    // A further ticket of release 0.2.0 has answers but no details, and must not take its entry's.
    if !has_own_details {
        contents.details = enrolment.details(work, join, &signup);
    }
    enrolment.finish(work).await?;

    let left_behind = record.clone();
    attach(work, &mut record, join, found, contents).await?;
    if record.credited_id == Some(id) {
        friends::adopt(work, &friends, id).await?;
    }
    clean_former_entry(work, &left_behind).await?;
    work.save_entries().await.map(|()| joined)
}

/// Sends the mail again for a ticket that stays at its address.
async fn send_again(
    work: &mut UnitOfWork<'_>,
    mut enrolment: Enrolment<'_>,
    mut record: TicketRecord,
    join: &Join,
    mailing: Mailing,
) -> db::Result<Joined> {
    record.entry_id = record.entry_id.or(enrolment.entry_of(join));
    // The owner may have made this very correction to the entry.
    if record.address_hash.is_some() {
        record.address_hash = Some(join.address_hash.clone());
    }
    let mut joined = Joined::NotOnTheList;
    if mailing == Mailing::AsForAJoin
        && let Some(id) = record.entry_id
    {
        joined = enrolment.mail_on_request(work, id, join.earlier_joins);
    }
    if matches!(joined, Joined::MailedAgain) {
        record.mailed_at = Some(work.now);
    }
    tickets::save(&mut work.tx, &[record]).await?;
    enrolment.finish(work).await?;
    Ok(joined)
}

fn is_pending(work: &UnitOfWork<'_>, id: Id) -> bool {
    work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Pending)
}

/// Returns the contents and the friends that move with the ticket. A ticket has neither once it has
/// been proved, or once an entry has taken them.
async fn detach(
    work: &mut UnitOfWork<'_>,
    record: &mut TicketRecord,
) -> db::Result<(Option<Contents>, Vec<Id>)> {
    let mut contents = None;
    match record.entry_id.and_then(|id| work.locked.entry(id)) {
        Some(entry) if record.has_contents() => {
            contents = Some(Contents::of_ticket(&mut work.tx, record, entry).await?);
        }
        _ => record.via = None,
    }
    let Some(credited) = record.credited_id else {
        return Ok((contents, friends::of_ticket(work, record).await?));
    };
    if record.entry_id != Some(credited) || !is_pending(work, credited) {
        record.age = Some(Id::new(&work.app.clock));
        return Ok((contents, Vec::new()));
    }

    let mut friends = friends::of_ticket(work, record).await?;
    // Friends whom the owner's server has added have no ticket that says which link they came by.
    if record.kind == TicketKind::First && other_joins(work, record).await?.is_empty() {
        let referred = entries::referred_by(&mut work.tx, credited).await?;
        friends.extend(referred.iter().map(|friend| friend.id));
        friends.sort_unstable();
        friends.dedup();
        work.locked.track(referred);
    }
    friends::release(work, &friends, credited).await?;
    record.credited_id = None;
    Ok((contents, friends))
}

/// The other tickets that have joined with this one's address, the oldest first.
async fn other_joins(
    work: &mut UnitOfWork<'_>,
    record: &TicketRecord,
) -> db::Result<Vec<TicketRecord>> {
    let mut others = tickets::records_of_entries(&mut work.tx, record.entry_id.as_slice()).await?;
    others.retain(|other| other.serial != record.serial && other.has_contents());
    others.sort_by_key(TicketRecord::recency);
    Ok(others)
}

/// Attaches the ticket to the entry of its new address, where it counts as issued now.
async fn attach(
    work: &mut UnitOfWork<'_>,
    record: &mut TicketRecord,
    join: &Join,
    found: AddressMatch,
    contents: Contents,
) -> db::Result<()> {
    let id = found.entry_id().ok_or(BrokenInvariant::TicketMovedToNoEntry)?;
    let is_first = matches!(found, AddressMatch::MadeEntry(_));
    record.kind = if is_first { TicketKind::First } else { TicketKind::Further };
    record.address_hash = Some(join.address_hash.clone());
    record.entry_id = Some(id);
    record.issued_at = work.now;
    record.mailed_at = found.was_mailed().then_some(work.now);
    record.proved_at = None;
    record.confirmed_at = None;
    record.network_hash.clone_from(&join.network_hash);
    record.stock_key.clone_from(&join.stock_key);
    record.details = (!is_first).then(|| contents.details.to_json());
    issue::open(work, record, id).ok_or(BrokenInvariant::EntryNotLoaded)?;
    let answers = (!is_first).then_some(contents.answers.as_str());
    tickets::save_moved(&mut work.tx, record, answers, join.earlier_joins).await?;

    if is_pending(work, id) {
        let records = tickets::records_of_entries(&mut work.tx, &[id]).await?;
        contents::take_age(work, id, &records);
    }
    if is_first {
        Contents { network_hash: join.network_hash.clone(), ..contents }.put_into(work, id).await?;
    }
    work.save_entries().await
}

/// Takes what a ticket brought out of the entry that it has left.
async fn clean_former_entry(work: &mut UnitOfWork<'_>, left: &TicketRecord) -> db::Result<()> {
    let Some(entry) = left.entry_id.and_then(|id| work.locked.entry(id)).cloned() else {
        return Ok(());
    };
    // A member keeps the claim on a code. Each new claim mails them whatever their cooldown, so
    // correcting back and forth would send mail after mail.
    if entry.status() != Status::Pending {
        return Ok(());
    }
    let mut others = other_joins(work, left).await?;
    if let Some(code) = left.code_id
        && others.iter().all(|it| it.code_id != Some(code))
    {
        code_claims::withdraw(&mut work.tx, &[(entry.id, code)]).await?;
    }
    if left.kind != TicketKind::First {
        contents::take_age(work, entry.id, &others);
        return Ok(());
    }
    let Some(next) = others.first_mut() else { return delete_unless_known(work, &entry).await };
    let contents = Contents::of_ticket(&mut work.tx, next, &entry).await?;
    next.kind = TicketKind::First;
    next.details = None;
    next.answers_bytes = None;
    tickets::save(&mut work.tx, std::slice::from_ref(next)).await?;
    contents::take_age(work, entry.id, &others);
    contents.put_into(work, entry.id).await
}

/// Deletes a pending entry whose last ticket has moved away. If the owner or an import has named
/// the entry since, it is only emptied. Otherwise a stranger could type an address first, and later
/// take it off the list.
async fn delete_unless_known(work: &mut UnitOfWork<'_>, entry: &Entry) -> db::Result<()> {
    state::lock(&mut work.tx).await?;
    let mails = reports::of_entries(&mut work.tx, &[entry.id]).await?;
    // A further ticket of release 0.2.0 may have no contents, and is somebody's join all the same.
    let records = tickets::records_of_entries(&mut work.tx, &[entry.id]).await?;
    if records.iter().any(|record| record.kind != TicketKind::Search) {
        return Ok(());
    }
    let is_imported = entry.standing.imported_at.is_some();
    if is_imported || !audit::of_entry(&mut work.tx, entry.id).await?.is_empty() {
        let details = TicketDetails {
            joined_by: Some(if is_imported { JoinedBy::Import } else { JoinedBy::Api }),
            consent_id: entry.person.consent_id.clone(),
            ..TicketDetails::default()
        };
        work.locked.set_mailbox_provider(&mut work.tx, entry.id, None).await?;
        contents::take_age(work, entry.id, &[]);
        let nothing =
            Contents { details, answers: NO_ANSWERS.into(), referrer: None, network_hash: None };
        return nothing.put_into(work, entry.id).await;
    }
    // The cooldown outlives the entry, because otherwise correcting back and forth would send mail
    // after mail.
    let was_mailed = mails.iter().any(|mail| mail.has_been_tried());
    if was_mailed && let Some(address) = entry.address() {
        let subject = cooldown_subject(&work.app.keys, &entry.product, &address);
        allowances::add(&mut work.tx, &subject, entry.standing.cooldown_until - COOLDOWN, 1)
            .await?;
    }
    work.locked.retract(entry.id);
    Ok(())
}
