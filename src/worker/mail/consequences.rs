//! Updates invites, rewards and daily counts from mails' outcomes, in the transaction that records
//! those outcomes.

use std::collections::BTreeMap;

use app::App;
use clock::Time;
use db::Tx;
use db::access::invites;
use db::mail::outbox::Mail;
use db::products::tallies;
use domain::mail::MailState;

pub async fn note(app: &App, tx: &mut Tx, mails: &[&Mail], now: Time) -> db::Result<()> {
    let mut counts = BTreeMap::new();
    let mut delivered = Vec::new();
    let mut undelivered = Vec::new();
    for mail in mails {
        let outcome = if mail.state == MailState::Queued { "deferred" } else { mail.state.into() };
        app.metrics.count_mail(outcome);
        *counts.entry(outcome).or_default() += 1;
        let code = mail.invite_code();
        match mail.state {
            MailState::Queued | MailState::Held => {}
            MailState::Sent => delivered.extend(code),
            MailState::Failed
            | MailState::Capped
            | MailState::Suppressed
            | MailState::Cancelled => undelivered.extend(code),
        }
    }
    invites::start_clocks(tx, &delivered, now).await?;
    invites::mark_undelivered(tx, &undelivered, now).await?;
    db::referrals::grants::note_outcomes(tx, mails).await?;
    tallies::add(tx, &counts, now).await
}
