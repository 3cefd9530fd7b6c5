//! Who has been granted which reward. A caller that changes a grant must hold the lock of its
//! product, except to note what became of the grant's mail.

use super::coupons::OWED;
use crate::mail::outbox::Mail;
use crate::products::{self, figures};
use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, singles};
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::MailKind;
use domain::products::Slug;
use domain::referrals::grant::{Grant, GrantState};
use domain::referrals::reward::RewardId;

#[boxed]
pub async fn of_entries(conn: &mut Conn, entries: &[Id]) -> Result<Vec<Grant>> {
    // The `|| ''` keeps the planner on the index of each entry's coupons.
    let sql = "
        SELECT g.*,
            (SELECT MIN(code) FROM coupons c WHERE c.entry_id = g.entry_id AND c.reward_id || '' = g.reward_id) AS code,
            (SELECT CAST(COALESCE(SUM(total), 0) AS BIGINT) FROM figures f WHERE f.product = g.product
                AND f.kind IN ('coupons_left', 'coupons_given') AND f.name = g.reward_id) AS pool_size
        FROM grants g WHERE g.entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
        ORDER BY g.referrals";
    fetch_for_rows(conn, sql, &singles(entries)).await
}

#[boxed]
pub async fn get(conn: &mut Conn, entry: Id, reward: RewardId) -> Result<Option<Grant>> {
    Ok(of_entries(conn, &[entry]).await?.into_iter().find(|grant| grant.reward_id == reward))
}

/// Saves grants. Each comes with the state that it had before, which is `None` for a new grant.
#[boxed]
pub async fn save(conn: &mut Conn, grants: &[(Grant, Option<GrantState>)]) -> Result<()> {
    let mut rows = Vec::new();
    let mut debts = figures::FigureDeltas::default();
    for (grant, before) in grants {
        let Grant { entry_id, reward_id, product, referrals, state, granted, .. } = grant;
        rows.push((entry_id, reward_id, product, referrals, state, granted));
        if *before == Some(GrantState::Owed) {
            debts.add(product, OWED, reward_id.to_string(), -1);
        }
        if *state == GrantState::Owed {
            debts.add(product, OWED, reward_id.to_string(), 1);
        }
    }
    let sql = "
        INSERT INTO grants (entry_id, reward_id, product, referrals, state, granted)
        SELECT value->>0, value->>1, value->>2, CAST(value->>3 AS BIGINT), value->>4, value->>5
        FROM jsonb_each($1, '$') WHERE true
        ON CONFLICT (entry_id, reward_id) DO UPDATE SET state = excluded.state";
    hold_for_rows(conn, sql, Touches::writes("grants"), &rows).await?;
    debts.save(conn).await
}

/// The entries that have been owed one of this reward's coupons longest.
#[boxed]
pub async fn longest_owed(
    conn: &mut Conn,
    product: &Slug,
    reward: RewardId,
    limit: i64,
) -> Result<Vec<Id>> {
    let sql = "SELECT entry_id FROM grants WHERE product = $1 AND reward_id = $2 AND state = 'owed'
               ORDER BY granted LIMIT $3";
    sqlx::query_scalar(sql).bind(product).bind(reward).bind(limit).fetch_all(conn).await
}

/// What a reward's mail says of its coupon: the code, or an empty text while the pool has none left.
#[boxed]
pub async fn coupon_for_mail(
    conn: &mut Conn,
    entry: Id,
    reward: RewardId,
) -> Result<Option<String>> {
    let grant = get(conn, entry, reward).await?.filter(Grant::brings_coupon);
    Ok(grant.map(|grant| grant.code.unwrap_or_default()))
}

/// Keeps track of the coupons whose mail has ended without leaving, so that they are mailed again.
#[boxed]
pub async fn note_outcomes(conn: &mut Conn, mails: &[&Mail]) -> Result<()> {
    let outcome = |mail: &&Mail| {
        let state = match mail.state {
            MailState::Queued | MailState::Held => return None,
            MailState::Sent => GrantState::Given,
            MailState::Failed
            | MailState::Capped
            | MailState::Suppressed
            | MailState::Cancelled => GrantState::Unsent,
        };
        Some((mail.entry_id?, mail.reward_id()?, state))
    };
    let outcomes = mails.iter().filter(|mail| mail.kind == MailKind::Reward).filter_map(outcome);
    let sql = "UPDATE grants SET state = r.value->>2 FROM jsonb_each($1, '$') AS r
               WHERE entry_id = r.value->>0 AND reward_id = r.value->>1 AND state IN ('given', 'unsent')";
    for_rows(conn, sql, &Vec::from_iter(outcomes)).await
}

/// Deletes the grants of these entries. A coupon that was given stays spent.
pub async fn forget(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM grants WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               RETURNING product, reward_id, state";
    let gone: Vec<(Slug, String, GrantState)> =
        fetch_for_rows(conn, sql, &singles(entries)).await?;
    let mut debts = figures::FigureDeltas::default();
    for (product, reward, state) in gone {
        if state == GrantState::Owed {
            debts.add(&product, OWED, reward, -1);
        }
    }
    debts.save(conn).await
}

/// A reward that someone has been granted.
#[derive(Clone, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EarnedReward {
    pub reward_id: RewardId,
    /// Its number of referrals.
    pub reward: i64,
    pub title: String,
    /// What has become of its coupon. Null where the reward brings them none.
    pub state: Option<GrantState>,
    /// Null until they are given one.
    pub code: Option<String>,
}

/// Lists an entry's rewards, for the owner and for a person's own download.
#[boxed]
pub async fn earned_by(conn: &mut Conn, product: &Slug, entry: Id) -> Result<Vec<EarnedReward>> {
    let grants = of_entries(conn, &[entry]).await?;
    let Some(product) = products::get(conn, product).await? else { return Ok(Vec::new()) };
    let earned = |grant: Grant| {
        let reward = product.settings.reward(grant.reward_id)?;
        Some(EarnedReward {
            reward_id: reward.id,
            reward: reward.referrals,
            title: reward.title.clone(),
            state: grant.brings_coupon().then_some(grant.state),
            code: grant.code,
        })
    };
    Ok(grants.into_iter().filter_map(earned).collect())
}

pub fn with_coupons(rewards: &[EarnedReward]) -> Vec<EarnedReward> {
    rewards.iter().filter(|reward| reward.state.is_some()).cloned().collect()
}
