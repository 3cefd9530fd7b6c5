//! Alerts webhook endpoints when mail or the disk is in trouble. Each episode of trouble raises one
//! alert, however many nodes see it.

use std::time::Duration;

use super::backlog;
use app::{App, Backlog, UnitOfWork};
use db::mail::outbox::reports;
use db::webhooks::alerts;
use domain::boxed;
use domain::mail::kind::Priority;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;

/// A confirmation mail counts as late after this long, when its reader has probably stopped
/// waiting.
const TOO_SLOW: Duration = Duration::from_secs(5 * 60);
/// Fewer late confirmations may be the fault of their own mailboxes.
const TOO_MANY: i64 = 10;
/// Trouble that is back sooner than this is the same episode.
const EPISODE_GAP: Duration = Duration::from_secs(5 * 60);

#[boxed]
pub async fn check(app: &App) -> db::Result<()> {
    let backlog = backlog::measure(app).await?;
    // A server with no provider and no mail has nothing to be alerted about.
    let is_mail_in_use = backlog.mails > 0 || !backlog.forecast.providers.is_empty();
    let pause = if is_mail_in_use { backlog.fault() } else { None };
    let troubles = [
        (EventKind::MailPaused, pause),
        (EventKind::MailBackedUp, delay(app, &backlog).await?),
        (EventKind::DiskLow, app.db.shortage().map(|shortage| shortage.to_string())),
    ];

    let mut work = UnitOfWork::on_entries(app, &[]).await?;
    for (kind, reason) in troubles {
        let Some(reason) = reason else {
            alerts::end(&mut work.tx, kind, work.now - EPISODE_GAP).await?;
            continue;
        };
        if alerts::note_trouble(&mut work.tx, kind, work.now).await? {
            let alert = Event::alert(kind).with("reason", reason).with("waiting", backlog.mails);
            work.announce(alert);
        }
    }
    work.commit().await
}

/// Why mail counts as backed up, if it does. Only confirmations count, since bulk mail is meant to
/// queue.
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
    let Some(queue) = confirmations else { return Ok(None) };
    let mails = queue.mails;
    let waited = now.since(queue.oldest.made_at());
    if mails < TOO_MANY || waited < TOO_SLOW {
        return Ok(None);
    }
    Ok(Some(format!(
        "{mails} confirmations are waiting, the oldest for {}.",
        Phrase::duration(waited)
    )))
}
