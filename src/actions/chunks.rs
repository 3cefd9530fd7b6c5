//! Takes a long job through a product's entries a chunk at a time, without holding up joins.
//!
//! A filter can take long to match, so a chunk is read without the product's lock. By the time the
//! lock is held, another node or a request may have moved the job's cursor, or the owner may have
//! stopped the job. So the job's row is read again, and the chunk is applied only if it is unchanged.

use async_trait::async_trait;

use app::{App, UnitOfWork};
use db::Conn;
use domain::products::Slug;

/// The entries that one transaction of a job deals with. [`advance`] calls these functions in this
/// order.
#[async_trait]
pub trait Chunk: Sized + Send {
    /// The row that holds the job's cursor, such as a wave or a broadcast.
    type Row: Send + Sync;
    type Error: From<sqlx::Error>;

    /// Reads what follows the row's cursor, without the lock. `None` means that there is nothing
    /// to do at present.
    async fn read(app: &App, conn: &mut Conn, seen: &Self::Row) -> db::Result<Option<Self>>;

    fn product(row: &Self::Row) -> &Slug;

    /// Reads the row again, under the lock.
    async fn reload(conn: &mut Conn, seen: &Self::Row) -> db::Result<Option<Self::Row>>;

    /// Compares the cursor, and everything else in the row that reading the chunk relied on.
    fn is_unchanged(seen: &Self::Row, current: &Self::Row) -> bool;

    /// Does the chunk's work, and stores the cursor's new place. It returns true if another chunk
    /// may follow at once.
    async fn apply(
        self,
        work: &mut UnitOfWork<'_>,
        row: &mut Self::Row,
    ) -> Result<bool, Self::Error>;
}

pub(super) enum Outcome<Row> {
    /// There was no chunk to read, or the row or its product has been deleted.
    NothingToDo,
    /// Another node or a request changed the row first, so the chunk was dropped. This holds the
    /// changed row.
    Overtaken(Row),
    Applied {
        row: Row,
        has_more: bool,
    },
}

impl<Row> Outcome<Row> {
    pub(super) fn has_more(&self) -> bool {
        matches!(self, Self::Applied { has_more: true, .. })
    }

    /// The row as it was left under the lock.
    pub(super) fn into_row(self) -> Option<Row> {
        match self {
            Self::NothingToDo => None,
            Self::Overtaken(row) | Self::Applied { row, .. } => Some(row),
        }
    }
}

/// Reads the chunk that follows `seen`, and applies it in one transaction.
pub async fn advance<C: Chunk>(app: &App, seen: &C::Row) -> Result<Outcome<C::Row>, C::Error> {
    let mut conn = app.db.read().await?;
    let Some(chunk) = C::read(app, &mut conn, seen).await? else {
        return Ok(Outcome::NothingToDo);
    };
    drop(conn);

    let product = C::product(seen);
    let mut work = UnitOfWork::on_product(app, product).await?;
    if work.locked.product(product).is_none() {
        return Ok(Outcome::NothingToDo);
    }
    let Some(mut row) = C::reload(&mut work.tx, seen).await? else {
        return Ok(Outcome::NothingToDo);
    };
    if !C::is_unchanged(seen, &row) {
        return Ok(Outcome::Overtaken(row));
    }
    let has_more = chunk.apply(&mut work, &mut row).await?;
    work.commit().await?;
    Ok(Outcome::Applied { row, has_more })
}
