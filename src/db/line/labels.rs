//! Entries' labels, with their counts kept in step. The caller holds the products' locks.

use std::collections::HashMap;

use crate::products::figures::FigureDeltas;
use crate::{Conn, Result, Touches, fetch_for_rows, hold_for_rows, singles};
use clock::Time;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::{Label, LabelKind};
use domain::products::Slug;

/// Runs a statement that returns the labels that it added or removed, and counts them.
async fn counted<T: serde::Serialize>(
    conn: &mut Conn,
    sql: &'static str,
    batch: &[T],
    by: i64,
) -> Result<FigureDeltas> {
    let mut by_entry = HashMap::<_, Vec<_>>::new();
    for (product, kind, name, entry) in
        fetch_for_rows::<_, (Slug, LabelKind, String, Id)>(conn, sql, batch).await?
    {
        by_entry.entry((product, entry)).or_default().push(Label { kind, name });
    }
    let mut changes = FigureDeltas::default();
    for ((product, _), labels) in &by_entry {
        changes.add_labels(product, labels, by);
    }
    Ok(changes)
}

macro_rules! insert_labels {
    ($rest:literal) => {
        concat!(
            "INSERT INTO labels (product, kind, name, created_at, entry_id)
             SELECT value->>0, value->>1, value->>2, CAST(value->>3 AS BIGINT), value->>4
             FROM jsonb_each($1, '$') ",
            $rest
        )
    };
}

fn row<'a>((entry, label): &'a (&Entry, Label)) -> (&'a Slug, LabelKind, &'a str, Time, Id) {
    (&entry.product, label.kind, &label.name, entry.created_at, entry.id)
}

#[boxed]
pub async fn add(conn: &mut Conn, labels: &[(&Entry, Label)]) -> Result<()> {
    let sql =
        insert_labels!("WHERE true ON CONFLICT DO NOTHING RETURNING product, kind, name, entry_id");
    counted(conn, sql, &Vec::from_iter(labels.iter().map(row)), 1).await?.save(conn).await
}

/// Adds the labels of new entries. The caller counts them, so this need not wait for the database's
/// answer.
pub async fn add_first(conn: &mut Conn, labels: &[(&Entry, Label)]) -> Result<()> {
    hold_for_rows(
        conn,
        insert_labels!(""),
        Touches::writes("labels"),
        &Vec::from_iter(labels.iter().map(row)),
    )
    .await
}

/// Labels these friends with their credits' flags, without reading what may be thousands of entries.
#[boxed]
pub async fn add_flags(conn: &mut Conn, friends: &[Id]) -> Result<()> {
    // The `|| ''` keeps the planner from starting at the index of flagged credits.
    let sql = "
        INSERT INTO labels (product, kind, name, created_at, entry_id)
        SELECT e.product, 'flag', c.flag, e.created_at, e.id
        FROM jsonb_each($1, '$') AS r CROSS JOIN credits c CROSS JOIN entries e
        WHERE c.friend_id = r.value->>0 AND e.id = c.friend_id AND e.status <> 'erased'
          AND c.flag || '' IS NOT NULL
        ON CONFLICT DO NOTHING RETURNING product, kind, name, entry_id";
    counted(conn, sql, &singles(friends), 1).await?.save(conn).await
}

#[boxed]
pub async fn remove(conn: &mut Conn, labels: &[(Id, Label)]) -> Result<()> {
    delete(conn, labels).await?.save(conn).await
}

/// Removes labels that were never the person's. The funnel keeps the names of their sources.
pub async fn take_back(conn: &mut Conn, labels: &[(Id, Label)]) -> Result<()> {
    delete(conn, labels).await?.save_keeping_sources(conn).await.map(drop)
}

async fn delete(conn: &mut Conn, labels: &[(Id, Label)]) -> Result<FigureDeltas> {
    let sql = "DELETE FROM labels WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
               AND (entry_id, kind, name) IN (SELECT value->>0, value->>1, value->>2 FROM jsonb_each($1, '$'))
               RETURNING product, kind, name, entry_id";
    let rows: Vec<_> = labels.iter().map(|(id, label)| (id, label.kind, &label.name)).collect();
    counted(conn, sql, &rows, -1).await
}

const REMOVE_ALL: &str = "
    DELETE FROM labels WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
    RETURNING product, kind, name, entry_id";

pub async fn remove_all(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    counted(conn, REMOVE_ALL, &singles(entries), -1).await?.save(conn).await
}

/// Removes all labels of entries whose joins are taken back. The funnel keeps the names of their
/// sources.
pub async fn retract(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let changes = counted(conn, REMOVE_ALL, &singles(entries), -1).await?;
    changes.save_keeping_sources(conn).await.map(drop)
}

#[boxed]
pub async fn of_entries(conn: &mut Conn, entries: &[Id]) -> Result<HashMap<Id, Vec<Label>>> {
    let sql = "SELECT entry_id, kind, name FROM labels
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) ORDER BY entry_id, kind, name";
    let mut labels = HashMap::<_, Vec<_>>::new();
    for (id, kind, name) in fetch_for_rows(conn, sql, &singles(entries)).await? {
        labels.entry(id).or_default().push(Label { kind, name });
    }
    Ok(labels)
}
