//! Counts what has become of the mail of each broadcast and step. Every statement that ends such a
//! mail, deletes it unsent or queues it again reports here, so each mail is counted once.

use std::collections::BTreeMap;

use crate::{Conn, Result, for_rows};
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::MailKind;

/// A mail's kind, its broadcast or step, and how it has ended.
pub type CampaignOutcome = (MailKind, Option<Id>, MailState);

#[boxed]
pub async fn add(conn: &mut Conn, outcomes: &[CampaignOutcome]) -> Result<()> {
    count(conn, outcomes, 1).await
}

/// Takes outcomes out of the counts, for mail that is to be tried again.
pub async fn take_back(conn: &mut Conn, outcomes: &[CampaignOutcome]) -> Result<()> {
    count(conn, outcomes, -1).await
}

async fn count(conn: &mut Conn, outcomes: &[CampaignOutcome], by: i64) -> Result<()> {
    let of_broadcasts = "
        UPDATE broadcasts SET sent = sent + CAST(r.value->>1 AS BIGINT),
            failed = failed + CAST(r.value->>2 AS BIGINT),
            skipped = skipped + CAST(r.value->>3 AS BIGINT)
        FROM jsonb_each($1, '$') AS r WHERE broadcasts.id = r.value->>0";
    // A step has one figure for all whom it did not reach.
    let of_steps = "
        UPDATE sequence_steps SET sent = sent + CAST(r.value->>1 AS BIGINT),
            skipped = skipped + CAST(r.value->>2 AS BIGINT) + CAST(r.value->>3 AS BIGINT)
        FROM jsonb_each($1, '$') AS r WHERE sequence_steps.id = r.value->>0";
    for_rows(conn, of_broadcasts, &totals(outcomes, MailKind::Broadcast, by)).await?;
    for_rows(conn, of_steps, &totals(outcomes, MailKind::Step, by)).await
}

/// Each broadcast or step, with its sent, failed and skipped mail.
fn totals(outcomes: &[CampaignOutcome], wanted: MailKind, by: i64) -> Vec<(Id, i64, i64, i64)> {
    let mut totals = BTreeMap::new();
    for &(kind, id, state) in outcomes {
        let Some(id) = id else { continue };
        if kind != wanted {
            continue;
        }
        let (_, sent, failed, skipped) = totals.entry(id).or_insert((id, 0, 0, 0));
        match state {
            MailState::Queued | MailState::Held => {}
            MailState::Sent => *sent += by,
            MailState::Failed => *failed += by,
            MailState::Capped | MailState::Suppressed | MailState::Cancelled => *skipped += by,
        }
    }
    totals.into_values().collect()
}
