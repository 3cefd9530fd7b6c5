//! Tells endpoints when mail or the disk is in trouble, once for each episode however many nodes see it.

use domain::boxed;
use std::time::Duration;

use super::backlog;
use app::{App, Backlog, UnitOfWork};
use db::mail::outbox::reports;
use db::webhooks::alerts;
use domain::mail::kind::Priority;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;

/// A confirmation that takes longer has lost its reader.
const TOO_SLOW: Duration = Duration::from_secs(5 * 60);
/// Fewer late confirmations may be the fault of their own mailboxes.
const TOO_MANY: i64 = 10;
/// Trouble that is back sooner than this is the same episode.
const CALM: Duration = Duration::from_secs(5 * 60);

#[boxed]
pub async fn check(app: &App) -> db::Result<()> {
    let backlog = backlog::measure(app).await?;
    let pause =
        backlog.fault().filter(|_| backlog.mails > 0 || !backlog.forecast.providers.is_empty());
    let troubles = [
        (EventKind::MailPaused, pause),
        (EventKind::MailBackedUp, delay(app, &backlog).await?),
        (EventKind::DiskLow, app.db.shortage().map(|shortage| shortage.to_string())),
    ];

    let mut work = UnitOfWork::on_entries(app, &[]).await?;
    for (kind, reason) in troubles {
        let Some(reason) = reason else {
            alerts::end(&mut work.tx, kind, work.now - CALM).await?;
            continue;
        };
        if alerts::see(&mut work.tx, kind, work.now).await? {
            let alert = Event::alert(kind).with("reason", reason).with("waiting", backlog.mails);
            work.announce(alert);
        }
    }
    work.commit().await
}

/// Judged by confirmations alone, since bulk mail is meant to queue.
async fn delay(app: &App, backlog: &Backlog) -> db::Result<Option<String>> {
    if let Some(delay) =
        backlog.forecast.time_for_awaited(backlog.confirmations).filter(|delay| *delay >= TOO_SLOW)
    {
        let delay = Phrase::duration(delay);
        return Ok(Some(format!("A new confirmation could wait {delay}.")));
    }
    if backlog.oldest < TOO_SLOW {
        return Ok(None);
    }
    // The estimate above knows nothing of a relay that stalls or defers everything.
    let now = app.clock.now();
    let queues = reports::queues(&mut *app.db.read().await?, now).await?;
    let confirmations = queues.iter().find(|queue| queue.priority == Priority::Confirmation as i64);
    Ok(confirmations.and_then(|queue| {
        let (mails, waited) = (queue.mails, now.since(queue.oldest.made_at()));
        (mails >= TOO_MANY && waited >= TOO_SLOW).then(|| {
            format!(
                "{mails} confirmations are waiting, the oldest for {}.",
                Phrase::duration(waited)
            )
        })
    }))
}
