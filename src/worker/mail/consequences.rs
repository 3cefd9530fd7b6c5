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
    let (mut delivered, mut undelivered, mut of_broadcasts) = (Vec::new(), Vec::new(), Vec::new());
    for mail in mails {
        let outcome = if mail.state == MailState::Queued { "deferred" } else { mail.state.into() };
        app.metrics.count_mail(outcome);
        *counts.entry(outcome).or_default() += 1;
        let code = mail.detail.as_deref().filter(|_| mail.kind.carries_invite());
        match mail.state {
            MailState::Queued | MailState::Held => {}
            MailState::Sent => delivered.extend(code),
            MailState::Failed
            | MailState::Capped
            | MailState::Suppressed
            | MailState::Cancelled => undelivered.extend(code),
        }
        if mail.kind == MailKind::Broadcast {
            of_broadcasts.extend(mail.broadcast_id.map(|id| (id, mail.state)));
        }
    }
    invites::start_clocks(tx, &delivered, now).await?;
    invites::mark_undelivered(tx, &undelivered, now).await?;
    db::grants::note_outcomes(tx, mails).await?;
    broadcasts::count(tx, &of_broadcasts, 1).await?;
    let of_steps = mails
        .iter()
        .filter(|mail| mail.kind == MailKind::Step)
        .filter_map(|mail| Some((mail.broadcast_id?, mail.state)));
    db::sequences::count(tx, &Vec::from_iter(of_steps)).await?;
    tallies::add(tx, &counts, now).await
}
