//! Entries in the export's order, a page at a time, so that no transaction outlasts a page.

use crate::{Conn, Result};
use clock::Time;
use domain::boxed;
use domain::export::columns::FIXED;
use domain::id::Id;
use domain::products::Slug;

// Neither an address nor JSON can hold these control characters.
const BETWEEN_CELLS: char = '\u{1f}';
const BETWEEN_ROWS: char = '\u{1e}';
/// Stands for answers over [`USUAL_ANSWER_BYTES`], so that a page of them is never in memory whole.
const TOO_LARGE: char = '\u{1d}';
const USUAL_ANSWER_BYTES: i64 = 4096;
const ROWS_WITH_LARGE_ANSWERS: i64 = 32;

/// The `created_at` and `id` of the last row read.
pub type Cursor = (Time, Id);

pub fn start() -> Cursor {
    (Time::from_millis(i64::MIN), Id::MIN)
}

/// The fixed columns of many rows in one text, since the driver takes several times longer to hand
/// over a row than the database takes to read it.
#[derive(row_derive::FromRow)]
pub struct Page {
    pub rows: i64,
    text: String,
}

/// The cells in the order of [`FIXED`]. Times are in milliseconds, and a null is empty.
pub type Cells<'a> = [&'a str; FIXED.len()];

impl Page {
    pub fn cells(&self) -> impl Iterator<Item = Cells<'_>> {
        self.text.split_terminator(BETWEEN_ROWS).map(cells_of)
    }

    /// Where the next page starts.
    pub fn end(&self) -> Option<Cursor> {
        let [id, .., created_at, _, _] = cells_of(self.text.rsplit(BETWEEN_ROWS).next()?);
        Some((Time::from_millis(created_at.parse().ok()?), id.parse().ok()?))
    }
}

fn cells_of(row: &str) -> Cells<'_> {
    let mut cells = row.split(BETWEEN_CELLS);
    std::array::from_fn(|_| cells.next().unwrap_or_default())
}

/// Up to `limit` rows after `cursor`, having skipped `skip` of them. Fewer where answers are large.
#[boxed]
pub async fn page(
    conn: &mut Conn,
    product: Option<&Slug>,
    cursor: Cursor,
    skip: i64,
    limit: i64,
) -> Result<Page> {
    let page = read(conn, product, cursor, skip, limit, USUAL_ANSWER_BYTES).await?;
    if !page.text.contains(TOO_LARGE) {
        return Ok(page);
    }
    read(conn, product, cursor, skip, limit.min(ROWS_WITH_LARGE_ANSWERS), i64::MAX).await
}

async fn read(
    conn: &mut Conn,
    product: Option<&Slug>,
    cursor: Cursor,
    skip: i64,
    limit: i64,
    max_answer_bytes: i64,
) -> Result<Page> {
    // An aggregate straight over a subquery with a limit takes the rows in that subquery's order.
    macro_rules! rows_where {
        ($condition:literal) => {
            concat!(
                "SELECT COUNT(*) AS \"rows\", COALESCE(string_agg(line, $7), '') AS text FROM (
                    SELECT concat(id, $6, email, $6, product, $6, status, $6, position, $6,
                        referral_code, $6, referred_by, $6, referrals, $6, created_at, $6,
                        confirmed_at, $6,
                        CASE WHEN octet_length(answers) <= $8 THEN answers ELSE $9 END) AS line
                    FROM entries WHERE ",
                $condition,
                " AND (created_at, id) > ($2, $3) ORDER BY created_at, id LIMIT $4 OFFSET $5) page"
            )
        };
    }
    // There are two statements, because each has its own index.
    let sql = match product {
        Some(_) => rows_where!("product = $1"),
        None => rows_where!(
            "$1 IS NULL AND product NOT IN (SELECT slug FROM products WHERE deleted_at IS NOT NULL)"
        ),
    };
    sqlx::query_as(sql)
        .bind(product)
        .bind(cursor.0)
        .bind(cursor.1)
        .bind(limit)
        .bind(skip)
        .bind(BETWEEN_CELLS.to_string())
        .bind(BETWEEN_ROWS.to_string())
        .bind(max_answer_bytes)
        .bind(TOO_LARGE.to_string())
        .fetch_one(conn)
        .await
}
