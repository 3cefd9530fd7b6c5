//! Confirming, or finding one's place, by typing a mail's six digits into a ticket. Codes come no
//! faster than mail does, so each try has a transaction of its own.

use std::time::Duration;

use super::proof;
use super::shown::Shown;
use crate::access::code_use;
use crate::line::signup::{confirm, join};
use app::{App, Error, Result, UnitOfWork};
use clock::MINUTE;
use db::BrokenInvariant;
use db::engine::failure;
use db::line::tickets;
use db::mail::outbox::{Mail, reports};
use db::mail::suppressions;
use domain::id::Id;
use domain::line::confirming::{Confirmer, Way};
use domain::line::entry::Entry;
use domain::line::ticket::record::TicketRecord;
use domain::line::ticket::{TicketName, code};
use domain::mail::MailState;
use limits::allowance::WRONG_CODES;
use limits::client::Client;

const DOUBLE_CLICK_WITHIN: Duration = MINUTE;

pub struct Proved {
    pub entry: Entry,
    /// This same ticket used the code a moment ago.
    pub is_repeat: bool,
}

/// Checks a typed code, and confirms the ticket's entry. `also_held` are the other tickets of the
/// same browser. The refusal is the same whatever is wrong with the code, and whether or not the
/// address is on the list.
pub async fn confirm(
    app: &App,
    shown: &Shown,
    also_held: &[TicketName],
    typed: &str,
    client: Client,
) -> Result<Proved> {
    let digits = code::find_in(typed).ok_or(Error::InvalidCode)?;
    let _permit = app.charge_guess(client).await?;
    let name = shown.ticket.name();
    let confirmer = Confirmer {
        held: [also_held, std::slice::from_ref(&name)].concat(),
        network_hash: Some(join::network_hash(app, client)),
        ..Confirmer::by(Way::Code)
    };
    let attempt = || try_code(app, &name, &digits, &confirmer);
    let (proved, new_members) =
        failure::retry(&app.db, attempt).await?.ok_or(Error::InvalidCode)?;
    app.refund_guess(client).await;
    for new_member in new_members {
        confirm::count(app, new_member).await;
    }
    Ok(proved)
}

async fn try_code(
    app: &App,
    name: &TicketName,
    digits: &str,
    confirmer: &Confirmer,
) -> db::Result<Option<(Proved, Vec<confirm::NewMember>)>> {
    let mut work = UnitOfWork::on_product(app, &name.product).await?;
    let Some(record) = tickets::record(&mut work.tx, name).await? else {
        return Ok(None);
    };
    // A ticket without an entry makes the same reads, and so takes as long.
    let id = record.entry_id.unwrap_or(Id::MIN);
    work.locked.load(&mut work.tx, &[id]).await?;
    let mails = reports::of_entries(&mut work.tx, &[id]).await?;
    let entry = work.locked.entry(id).cloned();

    // The try is counted before the code is checked, so that parallel tries cannot exceed the
    // allowance.
    let address = address_hash(app, &record, entry.as_ref());
    if !WRONG_CODES.take(&mut work.tx, &app.keys, &address, work.now).await?.allowed {
        app.count_hit(WRONG_CODES.name);
        return Ok(None);
    }
    let mail_id = entry.as_ref().and_then(|entry| mail_with_code(&work, entry, mails, digits));
    let is_used = mail_id <= entry.and_then(|entry| entry.standing.codes_used_to);
    let has_just_proved = record.proved_at > Some(work.now - DOUBLE_CLICK_WITHIN);
    let mail_id = match mail_id {
        Some(mail_id) if !is_used || has_just_proved => mail_id,
        // The commit keeps the count of the wrong try.
        _ => return work.commit().await.map(|()| None),
    };
    WRONG_CODES.give_back(&mut work.tx, &app.keys, &address, work.now).await?;

    let mut new_members = Vec::new();
    if !is_used {
        let confirmer = &Confirmer { mailed_by: Some(mail_id.made_at()), ..confirmer.clone() };
        new_members = confirm::confirm_and_welcome(&mut work, &[(id, confirmer)]).await?;
        if new_members.is_empty() {
            code_use::admit_if_ticket_has_code(&mut work, id, std::slice::from_ref(&record))
                .await?;
        }
        proof::use_up_codes(&mut work, id);
    }
    let entry = work.locked.entry(id).cloned().ok_or(BrokenInvariant::EntryNotLoaded)?;
    work.commit().await?;
    Ok(Some((Proved { entry, is_repeat: is_used }, new_members)))
}

/// The key that wrong guesses are counted under. All of an address's tickets share it.
fn address_hash(app: &App, record: &TicketRecord, entry: Option<&Entry>) -> String {
    match entry.and_then(Entry::address) {
        Some(address) => suppressions::hash(&app.keys, &address),
        None => record.address_hash.clone().unwrap_or_default(),
    }
}

/// Finds the mail that these digits are the code of. Only the newest sent mail's code works, or
/// that of a newer mail that is being sent, since that one may have arrived.
fn mail_with_code(
    work: &UnitOfWork<'_>,
    entry: &Entry,
    mut mails: Vec<Mail>,
    digits: &str,
) -> Option<Id> {
    mails.retain(|mail| mail.kind.has_code());
    let sent = mails.iter().filter(|mail| mail.state == MailState::Sent);
    let newest_sent = sent.map(|mail| mail.id).max();
    mails.retain(|mail| match mail.state {
        MailState::Sent => {
            Some(mail.id) == newest_sent && mail.finished_at > Some(work.now - code::LIFE)
        }
        MailState::Queued => Some(mail.id) > newest_sent && mail.has_been_tried(),
        _ => false,
    });
    let has_digits = |mail: &&Mail| {
        let mut keys = work.app.keys.verifying();
        keys.any(|(_, key)| code::of_mail(key, mail.id, entry.standing.generation) == digits)
    };
    mails.iter().find(has_digits).map(|mail| mail.id)
}
