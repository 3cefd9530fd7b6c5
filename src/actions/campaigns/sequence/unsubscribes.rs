//! Counts how many people unsubscribe after each step.

use app::UnitOfWork;
use db::campaigns::sequences;
use db::mail::outbox::reports;
use domain::id::Id;
use domain::mail::MailState;

/// Counts an entry's unsubscription against the last bulk mail that it got, if that was a step.
pub async fn count_unsubscribing(work: &mut UnitOfWork<'_>, entry: Id) -> db::Result<()> {
    let mails = reports::of_entry(&mut work.tx, entry).await?.into_iter();
    let last = mails
        .filter(|mail| mail.kind.is_bulk() && mail.state == MailState::Sent)
        .max_by_key(|mail| mail.finished_at);
    match last.and_then(|mail| mail.step_id()) {
        Some(step) => sequences::count_unsubscribed(&mut work.tx, step, entry).await,
        None => Ok(()),
    }
}
