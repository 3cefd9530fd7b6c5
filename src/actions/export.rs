//! The export CSV, as a stream that holds one page in memory and no connection between pages.

use futures_util::{Stream, stream};

use super::{Error, Result};
use crate::db::Db;
use crate::db::export::{self, Cursor, ExportRow};
use crate::domain::csv_cell::guard;
use crate::domain::product::Slug;

const HEADER: [&str; 11] = [
    "id",
    "email",
    "product",
    "status",
    "position",
    "referral_code",
    "referred_by",
    "referrals",
    "created_at",
    "confirmed_at",
    "answers",
];
const ROWS_PER_PAGE: i64 = 500;

#[derive(Default)]
pub struct Selection {
    pub product: Option<Slug>,
    pub offset: i64,
    pub limit: Option<i64>,
}

impl Selection {
    /// Whether rows remain after the last one that the limit lets through.
    pub async fn leaves_more(&self, db: &Db) -> Result<bool> {
        let Some(limit) = self.limit else { return Ok(false) };
        let skip = self.offset.saturating_add(limit);
        let next =
            export::page(&mut *db.read().await?, self.product.as_ref(), export::start(), skip, 1)
                .await?;
        Ok(!next.is_empty())
    }
}

struct Progress {
    db: Db,
    /// What is still to come.
    selection: Selection,
    /// `None` until the header is written.
    cursor: Option<Cursor>,
}

pub fn csv(db: Db, selection: Selection) -> impl Stream<Item = Result<Vec<u8>>> {
    stream::try_unfold(Progress { db, selection, cursor: None }, |mut progress| async move {
        let chunk = progress.next_chunk().await?;
        Ok((!chunk.is_empty()).then_some((chunk, progress)))
    })
}

impl Progress {
    async fn next_chunk(&mut self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        if self.cursor.is_none() {
            csv.write_record(HEADER).map_err(Error::fault)?;
        }
        let cursor = self.cursor.get_or_insert_with(export::start);
        let Selection { product, offset, limit } = &mut self.selection;
        let wanted = limit.map_or(ROWS_PER_PAGE, |limit| limit.min(ROWS_PER_PAGE));
        let mut conn = self.db.read().await?;
        let rows =
            export::page(&mut conn, product.as_ref(), *cursor, std::mem::take(offset), wanted)
                .await?;
        // A short page is the last. After an offset beyond the end, the cursor has not even moved.
        *limit = match rows.len() as i64 {
            read if read < wanted => Some(0),
            read => limit.map(|limit| limit - read),
        };
        for row in rows {
            *cursor = (row.created_at, row.id);
            write_row(&mut csv, row).map_err(Error::fault)?;
        }
        csv.into_inner().map_err(|error| Error::fault(error.into_error()))
    }
}

fn write_row(csv: &mut csv::Writer<Vec<u8>>, row: ExportRow) -> csv::Result<()> {
    let cells = [
        row.id.to_string(),
        row.email,
        row.product,
        row.status,
        row.position.map(|position| position.to_string()).unwrap_or_default(),
        row.referral_code.unwrap_or_default(),
        row.referred_by.unwrap_or_default(),
        row.referrals.to_string(),
        row.created_at.to_string(),
        row.confirmed_at.map(|time| time.to_string()).unwrap_or_default(),
        row.answers,
    ];
    for cell in &cells {
        csv.write_field(guard(cell).as_bytes())?;
    }
    csv.write_record(None::<&[u8]>)
}
