//! Reminds people who have joined and not confirmed.

use std::collections::HashSet;

use crate::{group_by_product, step_each};
use app::{App, UnitOfWork};
use clock::{DAY, Time};
use db::Conn;
use db::line::entries;
use db::mail::outbox::{Mail, NewMail, due, reports};
use db::settings::{self, REMINDED_TO};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::mail::MailState;
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;

/// No more reminders are queued until these have been sent, so that they use only spare capacity.
const MAILS_PER_STEP: i64 = 100;

/// Goes through the mail that left a day ago, and reminds those whose confirmation is unanswered.
/// True while there may be more.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    if !due::lanes(&mut conn, now).await?.is_empty() {
        return Ok(false);
    }
    let after = read_to(&mut conn).await?;
    let sent = reports::sent_between(&mut conn, after, now - DAY, MAILS_PER_STEP).await?;
    let Some((last, time)) = sent.last().and_then(|last| Some((last.id, last.finished_at?))) else {
        return Ok(false);
    };
    let confirmations = sent.iter().filter(|mail| mail.kind == MailKind::Confirmation);
    let asked = Vec::from_iter(confirmations.filter_map(|mail| mail.entry_id));
    let mut unanswered = entries::by_ids(&mut conn, &asked).await?;
    unanswered.retain(|entry| entry.status() == Status::Pending);
    drop(conn);

    let unanswered = unanswered.into_iter().map(|entry| (entry.product, entry.id)).collect();
    step_each(group_by_product(unanswered), |ids| remind(app, ids)).await?;
    let mut tx = app.db.write().await?;
    settings::set(&mut tx, REMINDED_TO, &format!("{} {last}", time.millis())).await?;
    tx.commit().await.map(|()| true)
}

/// Reads the cursor: the time and ID of the last sent mail that has been looked at.
async fn read_to(conn: &mut Conn) -> db::Result<(Time, Id)> {
    let parse = |text: String| {
        let (millis, id) = text.split_once(' ')?;
        Some((Time::from_millis(millis.parse().ok()?), id.parse().ok()?))
    };
    Ok(settings::get(conn, REMINDED_TO).await?.and_then(parse).unwrap_or((Time::LONG_AGO, Id::MIN)))
}

async fn remind(app: &App, mut ids: Vec<Id>) -> db::Result<bool> {
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    let product = |id: &Id| work.locked.product(&work.locked.entry(*id)?.product);
    ids.retain(|id| product(id).is_some_and(|product| product.settings.remind_unconfirmed));
    ask(&mut work, &ids, |mail| mail.kind == MailKind::ConfirmationReminder).await?;
    work.commit().await.map(|()| false)
}

/// Reminds these entries at the owner's request, even if they have had the automatic reminder.
/// Returns the entries that are mailed.
pub async fn ask_once_more(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<Vec<Id>> {
    ask(work, ids, |_| false).await
}

/// Queues reminders, and returns the entries that get one. It skips an entry whose request to
/// confirm is still queued or was sent within the last day, or for which `enough` is true of any
/// such mail.
async fn ask(
    work: &mut UnitOfWork<'_>,
    ids: &[Id],
    enough: impl Fn(&Mail) -> bool,
) -> db::Result<Vec<Id>> {
    let is_fresh = |mail: &Mail| match mail.state {
        MailState::Queued => true,
        MailState::Sent => mail.finished_at > Some(work.now - DAY),
        _ => false,
    };
    let mails = reports::of_entries(&mut work.tx, ids).await?;
    let asking =
        mails.iter().filter(|mail| mail.kind.asks_to_confirm() && (is_fresh(mail) || enough(mail)));
    let spared: HashSet<_> = asking.filter_map(|mail| mail.entry_id).collect();
    let may_be_asked =
        |it: &Entry| it.status() == Status::Pending && it.standing.unsubscribed_at.is_none();
    let mut asked = ids.to_vec();
    asked.retain(|id| !spared.contains(id) && work.locked.entry(*id).is_some_and(may_be_asked));
    for id in &asked {
        work.queue_mail(NewMail::to(*id, MailContent::ConfirmationReminder));
    }
    Ok(asked)
}
