//! Keeps broadcasts and steps in line with what happens to their mail.

use super::counts::{self, CampaignOutcome};
use super::row::Mail;
use crate::campaigns::sequences;
use crate::{Conn, Result, for_rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::MailKind;

/// Updates broadcasts and steps after these mails have changed their state.
pub async fn follow_states(conn: &mut Conn, mails: &[&Mail]) -> Result<()> {
    let mut outcomes = Vec::new();
    let mut still_sending = Vec::new();
    let mut had_a_step = Vec::new();
    for mail in mails {
        match mail.state {
            MailState::Queued => still_sending.extend(mail.campaign_id),
            MailState::Held => {}
            ended => outcomes.push((mail.kind, mail.campaign_id, ended)),
        }
        if mail.kind == MailKind::Step && mail.state != MailState::Queued {
            had_a_step.extend(mail.entry_id);
        }
    }
    sequences::release_people(conn, &had_a_step).await?;
    counts::add(conn, &outcomes).await?;
    hold_if_paused(conn, &still_sending).await
}

/// Updates broadcasts and steps after mails that had these outcomes have been queued again.
pub async fn follow_retries(conn: &mut Conn, undone: &[CampaignOutcome]) -> Result<()> {
    counts::take_back(conn, undone).await?;
    let still_sending = Vec::from_iter(undone.iter().filter_map(|(_, id, _)| *id));
    hold_if_paused(conn, &still_sending).await
}

/// Takes the mail of these broadcasts or steps out of the queue, and so out of every estimate, if
/// they are paused. A batch that may have arrived is held by the worker, at its turn. The caller
/// holds the lock of `mail_state`.
#[boxed]
pub async fn hold_if_paused(conn: &mut Conn, ids: &[Id]) -> Result<()> {
    let sql = "
        UPDATE outbox SET state = 'held'
        WHERE state = 'queued' AND kind <> 'test' AND lease IS NULL AND parcel_id IS NULL
          AND campaign_id IN (SELECT r.value->>0 FROM jsonb_each($1, '$') AS r
              WHERE EXISTS (SELECT 1 FROM broadcasts b WHERE b.id = r.value->>0 AND b.state = 'paused')
                 OR EXISTS (SELECT 1 FROM sequence_steps s WHERE s.id = r.value->>0 AND s.state = 'paused'))";
    for_rows(conn, sql, &singles(ids)).await
}
