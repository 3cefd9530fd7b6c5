//! Entries in the export's order, a page at a time, so that no transaction outlasts a page.

use super::{Conn, Result};
use crate::clock::Time;
use crate::domain::entry::{Entry, Status};
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::referral_code::ReferralCode;

/// The `created_at` and `id` of the last row read.
pub type Cursor = (Time, Id);

pub fn start() -> Cursor {
    (Time::from_millis(i64::MIN), Id::MIN)
}

/// The fixed columns alone, which are much quicker to read than a whole entry.
#[derive(sqlx::FromRow)]
pub struct ExportRow {
    pub id: Id,
    pub email: String,
    pub product: Slug,
    pub status: Status,
    pub position: Option<i64>,
    pub referral_code: Option<ReferralCode>,
    pub referred_by: Option<Id>,
    pub referrals: i64,
    pub created_at: Time,
    pub confirmed_at: Option<Time>,
    pub answers: String,
}

impl From<&Entry> for ExportRow {
    fn from(entry: &Entry) -> Self {
        Self {
            id: entry.id,
            email: entry.email.clone(),
            product: entry.product.clone(),
            status: entry.status,
            position: entry.position,
            referral_code: entry.referral_code.clone(),
            referred_by: entry.referred_by,
            referrals: entry.referrals,
            created_at: entry.created_at,
            confirmed_at: entry.confirmed_at,
            answers: entry.answers.clone(),
        }
    }
}

/// Up to `limit` rows after `cursor`, having skipped `skip` of them.
pub async fn page(
    conn: &mut Conn,
    product: Option<&Slug>,
    cursor: Cursor,
    skip: i64,
    limit: i64,
) -> Result<Vec<ExportRow>> {
    macro_rules! rows_where {
        ($condition:literal) => {
            concat!(
                "SELECT id, email, product, status, position, referral_code, referred_by,
                    referrals, created_at, confirmed_at, answers
                 FROM entries WHERE ",
                $condition,
                " AND (created_at, id) > ($2, $3) ORDER BY created_at, id LIMIT $4 OFFSET $5"
            )
        };
    }
    // Two statements, because each has its own index.
    let sql =
        if product.is_some() { rows_where!("product = $1") } else { rows_where!("$1 IS NULL") };
    sqlx::query_as(sql)
        .bind(product)
        .bind(cursor.0)
        .bind(cursor.1)
        .bind(limit)
        .bind(skip)
        .fetch_all(conn)
        .await
}
