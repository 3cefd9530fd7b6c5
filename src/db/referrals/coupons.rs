//! Rewards' single-use coupons. A caller that changes a coupon must hold the lock of its product.

use std::collections::BTreeMap;

use crate::products::figures;
use crate::{Conn, Result, rows};
use domain::boxed;
use domain::id::Id;
use domain::products::Slug;
use domain::referrals::coupons::Pool;
use domain::referrals::reward::RewardId;

/// The kinds of figure that count a pool. Each is named by its reward's ID.
const LEFT: &str = "coupons_left";
const GIVEN: &str = "coupons_given";
pub const OWED: &str = "coupons_owed";

#[derive(Default)]
pub struct Pools(BTreeMap<RewardId, Pool>);

impl Pools {
    pub fn of(&self, reward: RewardId) -> Pool {
        self.0.get(&reward).copied().unwrap_or_default()
    }
}

#[boxed]
pub async fn pools(conn: &mut Conn, product: &Slug) -> Result<Pools> {
    let sql = "SELECT name, kind, total FROM figures WHERE product = $1 AND kind IN ($2, $3, $4)";
    let figures: Vec<(RewardId, String, i64)> =
        sqlx::query_as(sql).bind(product).bind(LEFT).bind(GIVEN).bind(OWED).fetch_all(conn).await?;
    let mut pools = BTreeMap::<_, Pool>::new();
    for (reward, kind, total) in figures {
        let pool = pools.entry(reward).or_default();
        match kind.as_str() {
            LEFT => pool.left = total,
            GIVEN => pool.given = total,
            _ => pool.owed = total,
        }
    }
    for pool in pools.values_mut().filter(|pool| !pool.exists()) {
        pool.earlier = std::mem::take(&mut pool.owed);
    }
    Ok(Pools(pools))
}

async fn count(
    conn: &mut Conn,
    product: &Slug,
    by: &[(RewardId, &'static str, i64)],
) -> Result<()> {
    let mut changes = figures::FigureDeltas::default();
    for (reward, kind, by) in by {
        changes.add(product, kind, reward.to_string(), *by);
    }
    changes.save(conn).await
}

/// Adds coupons to a pool, leaving out codes that the product has or has had. Returns how many are
/// new.
#[boxed]
pub async fn add(
    conn: &mut Conn,
    product: &Slug,
    reward: RewardId,
    codes: &[(Id, &String)],
) -> Result<i64> {
    let sql =
        "INSERT INTO coupons (id, product, reward_id, code) SELECT value->>0, $2, $3, value->>1
               FROM jsonb_each($1, '$') WHERE true ON CONFLICT DO NOTHING";
    let query = sqlx::query(sql).bind(rows(codes)?).bind(product).bind(reward);
    let added = query.execute(&mut *conn).await?.rows_affected() as i64;
    count(conn, product, &[(reward, LEFT, added)]).await?;
    Ok(added)
}

/// Gives an entry the pool's oldest coupon. False if there is none.
#[boxed]
pub async fn give(conn: &mut Conn, product: &Slug, reward: RewardId, entry: Id) -> Result<bool> {
    let sql = "UPDATE coupons SET entry_id = $3 WHERE id =
               (SELECT id FROM coupons WHERE product = $1 AND reward_id = $2 AND entry_id IS NULL ORDER BY id LIMIT 1)";
    let query = sqlx::query(sql).bind(product).bind(reward).bind(entry);
    let given = query.execute(&mut *conn).await?.rows_affected() as i64;
    count(conn, product, &[(reward, LEFT, -given), (reward, GIVEN, given)]).await?;
    Ok(given > 0)
}

#[boxed]
pub async fn delete_unused(conn: &mut Conn, product: &Slug, reward: RewardId) -> Result<i64> {
    let sql = "DELETE FROM coupons WHERE product = $1 AND reward_id = $2 AND entry_id IS NULL";
    let query = sqlx::query(sql).bind(product).bind(reward);
    let deleted = query.execute(&mut *conn).await?.rows_affected() as i64;
    count(conn, product, &[(reward, LEFT, -deleted)]).await?;
    Ok(deleted)
}

/// Moves up to `limit` unused coupons to another reward's pool, and gives how many.
#[boxed]
pub async fn move_unused(
    conn: &mut Conn,
    product: &Slug,
    from: RewardId,
    to: RewardId,
    limit: i64,
) -> Result<i64> {
    let sql = "UPDATE coupons SET reward_id = $3 WHERE id IN
               (SELECT id FROM coupons WHERE product = $1 AND reward_id = $2 AND entry_id IS NULL ORDER BY id LIMIT $4)";
    let query = sqlx::query(sql).bind(product).bind(from).bind(to).bind(limit);
    let moved = query.execute(&mut *conn).await?.rows_affected() as i64;
    count(conn, product, &[(from, LEFT, -moved), (to, LEFT, moved)]).await?;
    Ok(moved)
}
