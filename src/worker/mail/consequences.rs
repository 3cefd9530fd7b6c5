//! What follows from mails' outcomes, in the transaction that records them.

use std::collections::BTreeMap;

use crate::app::App;
use crate::clock::Time;
use crate::db::outbox::Mail;
use crate::db::{self, Tx, broadcasts, invites, tallies};
use crate::domain::mail::MailState;
use crate::domain::mail_kind::MailKind;

pub async fn note(app: &App, tx: &mut Tx, mails: &[&Mail], now: Time) -> db::Result<()> {
    let mut counts = BTreeMap::new();
    let (mut codes, mut of_broadcasts) = (Vec::new(), Vec::new());
    for mail in mails.iter().filter(|mail| mail.state != MailState::Held) {
        let outcome = if mail.state == MailState::Queued { "deferred" } else { mail.state.into() };
        app.metrics.count_mail(outcome);
        *counts.entry(outcome).or_default() += 1;
        match mail.kind {
            // Also when the mail has failed, or its invite would hold a seat for ever.
            MailKind::Invite if mail.finished_at.is_some() => codes.extend(mail.detail.as_deref()),
            MailKind::Broadcast => {
                of_broadcasts.extend(mail.broadcast_id.map(|id| (id, mail.state)))
            }
            _ => {}
        }
    }
    invites::start_clocks(tx, &codes, now).await?;
    broadcasts::count(tx, &of_broadcasts, 1).await?;
    tallies::add(tx, &counts, now).await
}
