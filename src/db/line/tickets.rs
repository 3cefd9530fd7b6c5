//! Tickets, and who has joined through their links. A caller that changes a ticket must hold its
//! product's lock.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::ser::{Serialize, SerializeSeq, Serializer};
use sqlx::{FromRow, Row};

use crate::engine::batch_json::cell;
use crate::engine::trip::Lookup;
use crate::engine::wide_insert::{Cells, WideInsert};
use crate::{Conn, Result, Touches, fetch_for_rows, for_rows, hold_for_rows, singles};
use clock::Time;
use domain::boxed;
use domain::columns::{Column, Columns};
use domain::id::Id;
use domain::line::ticket::record::TicketRecord;
use domain::line::ticket::{Ticket, TicketName};
use domain::products::Slug;

/// The start of a statement that reads a [`TicketRecord`] from a row `t`.
macro_rules! select_record {
    ($rest:literal) => {
        concat!(
            "SELECT t.product, t.serial, t.created_at, t.kind, t.state, t.address_hash, t.entry_id,
                t.credited_id, t.issued_at, t.age, t.turn, t.mailed_at, t.proved_at, t.confirmed_at,
                t.network_hash, t.stock_key, t.via, t.referrer_id, t.code_id, t.details,
                CAST(octet_length(t.answers) AS BIGINT) AS answers_bytes ",
            $rest
        )
    };
}

pub struct NewTicket<'a> {
    pub ticket: Ticket,
    pub record: TicketRecord,
    pub form_key: Option<&'a str>,
    pub answers: Option<&'a str>,
}

#[boxed]
pub async fn insert(conn: &mut Conn, tickets: &[NewTicket<'_>]) -> Result<()> {
    static INSERT: LazyLock<WideInsert> = LazyLock::new(|| {
        let mut columns = TicketRecord::columns();
        columns.extend([
            Column { name: "number", is_number: true },
            Column { name: "earlier_joins", is_number: true },
            Column { name: "form_key", is_number: false },
            Column { name: "answers", is_number: false },
        ]);
        WideInsert::new("tickets", columns)
    });
    INSERT.run(conn, tickets, write_new_ticket).await
}

fn write_new_ticket(new: &NewTicket<'_>, row: &mut Cells) -> serde_json::Result<()> {
    new.record.write_cells(row)?;
    row.serialize_element(&new.ticket.number)?;
    row.serialize_element(&new.ticket.earlier_joins)?;
    row.serialize_element(&new.form_key)?;
    row.serialize_element(&new.answers)
}

/// A record's cells, and after them the size of its answers, which is null once it has been emptied.
struct ChangedRecord<'a>(&'a TicketRecord);

impl Serialize for ChangedRecord<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_seq(None)?;
        self.0.write_cells(&mut row)?;
        row.serialize_element(&self.0.answers_bytes)?;
        row.end()
    }
}

/// Updates these tickets. A ticket that has been emptied also loses its answers.
#[boxed]
pub async fn save(conn: &mut Conn, records: &[TicketRecord]) -> Result<()> {
    static SQL: LazyLock<String> = LazyLock::new(update_of_records);
    let rows = Vec::from_iter(records.iter().map(ChangedRecord));
    hold_for_rows(conn, &SQL, Touches::writes("tickets"), &rows).await
}

/// The statement for a batch of [`ChangedRecord`]s.
fn update_of_records() -> String {
    let columns = TicketRecord::columns();
    let mut conditions = Vec::new();
    let mut assignments = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let value = cell(index, column);
        match column.name {
            key @ ("product" | "serial") => conditions.push(format!("tickets.{key} = {value}")),
            name => assignments.push(format!("{name} = {value}")),
        }
    }
    let has_answers = format!("r.value->>{} IS NOT NULL", columns.len());
    assignments.push(format!("answers = CASE WHEN {has_answers} THEN tickets.answers END"));
    format!(
        "UPDATE tickets SET {} FROM jsonb_each($1, '$') AS r WHERE {}",
        assignments.join(", "),
        conditions.join(" AND ")
    )
}

/// Saves a ticket that has moved to another address. Its form, sent again, is a new join.
#[boxed]
pub async fn save_moved(
    conn: &mut Conn,
    record: &TicketRecord,
    answers: Option<&str>,
    earlier_joins: i64,
) -> Result<()> {
    save(conn, std::slice::from_ref(record)).await?;
    let sql = "UPDATE tickets SET answers = r.value->>2, form_key = NULL,
                   earlier_joins = CAST(r.value->>3 AS BIGINT)
               FROM jsonb_each($1, '$') AS r
               WHERE tickets.product = r.value->>0 AND tickets.serial = CAST(r.value->>1 AS BIGINT)";
    for_rows(conn, sql, &[(&record.product, record.serial, answers, earlier_joins)]).await
}

/// Records who has joined through tickets' links. Each row is a product, a ticket's serial and the
/// hash of the friend's address. A friend counts once for a ticket.
#[boxed]
pub async fn add_friends(conn: &mut Conn, friends: &[(&Slug, i64, String)]) -> Result<()> {
    let sql = "INSERT INTO ticket_friends (product, serial, address_hash)
               SELECT value->>0, CAST(value->>1 AS BIGINT), value->>2 FROM jsonb_each($1, '$')
               WHERE true ON CONFLICT DO NOTHING";
    hold_for_rows(conn, sql, Touches::writes("ticket_friends"), friends).await
}

#[derive(row_derive::FromRow)]
pub struct WithFriends {
    #[sqlx(flatten)]
    pub ticket: Ticket,
    pub friends: i64,
}

#[boxed]
pub async fn get(conn: &mut Conn, product: &Slug, serial: i64) -> Result<Option<WithFriends>> {
    let sql = "
        SELECT product, serial, number, created_at, earlier_joins, address_hash, confirmed_at,
               (SELECT COUNT(*) FROM ticket_friends WHERE product = $1 AND serial = $2) AS friends
        FROM tickets WHERE product = $1 AND serial = $2";
    sqlx::query_as(sql).bind(product).bind(serial).fetch_optional(conn).await
}

/// The tickets that these forms have got, each with its form's key.
pub fn of_forms(keys: &[&str]) -> Lookup<(String, Ticket)> {
    let sql = "
        SELECT product, serial, number, created_at, earlier_joins, address_hash, confirmed_at, form_key
        FROM tickets WHERE form_key IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Lookup::new(sql, Touches::reads(&["tickets"]), &singles(keys), |row| {
        Ok((row.try_get("form_key")?, Ticket::from_row(row)?))
    })
}

pub fn records(tickets: &[(&Slug, i64)]) -> Lookup<TicketRecord> {
    let sql = select_record!(
        "FROM jsonb_each($1, '$') AS r CROSS JOIN tickets t
         WHERE t.product = r.value->>0 AND t.serial = CAST(r.value->>1 AS BIGINT)"
    );
    Lookup::new(sql, Touches::reads(&["tickets"]), tickets, |row| TicketRecord::from_row(row))
}

/// Loads each of these tickets once. A cookie may name a ticket of an earlier product with the same
/// slug, whose serial is another ticket's by now, so the time has to match too.
#[boxed]
pub async fn records_named(conn: &mut Conn, names: &[TicketName]) -> Result<Vec<TicketRecord>> {
    let serials = BTreeSet::from_iter(names.iter().map(|name| (&name.product, name.serial)));
    let mut found: Vec<TicketRecord> = records(&Vec::from_iter(serials)).on(conn).await?;
    found.retain(|record| record.is_among(names));
    Ok(found)
}

#[boxed]
pub async fn record(conn: &mut Conn, name: &TicketName) -> Result<Option<TicketRecord>> {
    Ok(records_named(conn, std::slice::from_ref(name)).await?.pop())
}

#[boxed]
pub async fn records_of_entries(conn: &mut Conn, entries: &[Id]) -> Result<Vec<TicketRecord>> {
    let sql = select_record!(
        "FROM tickets t WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))"
    );
    Lookup::new(sql, Touches::reads(&["tickets"]), &singles(entries), |row| {
        TicketRecord::from_row(row)
    })
    .on(conn)
    .await
}

/// The tickets that came through this one's link, and were issued before their address confirmed.
#[boxed]
pub async fn records_of_friends(
    conn: &mut Conn,
    record: &TicketRecord,
) -> Result<Vec<TicketRecord>> {
    let sql = select_record!(
        "FROM jsonb_each($1, '$') AS r CROSS JOIN tickets t
         WHERE t.product = r.value->>0 AND t.via = CAST(r.value->>1 AS BIGINT)
           AND t.credited_id IS NOT NULL"
    );
    fetch_for_rows(conn, sql, &[(&record.product, record.serial)]).await
}

/// The tickets that hold the next turns after this one, in order.
#[boxed]
pub async fn holding_after(
    conn: &mut Conn,
    product: &Slug,
    turn: i64,
    limit: i64,
) -> Result<Vec<TicketRecord>> {
    let sql =
        select_record!("FROM tickets t WHERE product = $1 AND turn > $2 ORDER BY turn LIMIT $3");
    sqlx::query_as(sql).bind(product).bind(turn).bind(limit).fetch_all(conn).await
}

#[boxed]
pub async fn answers(conn: &mut Conn, record: &TicketRecord) -> Result<Option<String>> {
    let sql = "SELECT answers FROM tickets WHERE product = $1 AND serial = $2";
    sqlx::query_scalar(sql).bind(&record.product).bind(record.serial).fetch_one(conn).await
}

/// When each of an entry's newest tickets was issued, and its number.
#[boxed]
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Vec<(Time, i64)>> {
    let sql = "SELECT created_at, number FROM tickets WHERE entry_id = $1 AND kind <> 'search'
               ORDER BY serial DESC LIMIT 1000";
    sqlx::query_as(sql).bind(entry_id).fetch_all(conn).await
}

/// Detaches tickets from entries that are erased or deleted. The tickets stay until their time is
/// up, because otherwise a stranger would see that their entries have gone.
pub async fn detach(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    for sql in [
        "UPDATE tickets SET credited_id = NULL
         WHERE credited_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
           AND credited_id IS NOT NULL AND credited_id IS DISTINCT FROM entry_id",
        "DELETE FROM tickets WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))
           AND state = 'over' AND COALESCE(credited_id, entry_id) = entry_id",
        "UPDATE tickets SET entry_id = NULL, credited_id = NULLIF(credited_id, entry_id), via = NULL,
             age = NULLIF(age, entry_id)
         WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))",
    ] {
        for_rows(conn, sql, &singles(entries)).await?;
    }
    Ok(())
}

/// Lists the serials and times of issue of the next few tickets after this serial.
#[boxed]
pub async fn next_after(
    conn: &mut Conn,
    product: &Slug,
    serial: i64,
    limit: i64,
) -> Result<Vec<(i64, Time)>> {
    let sql = "SELECT serial, created_at FROM tickets WHERE product = $1 AND serial > $2
               ORDER BY serial LIMIT $3";
    sqlx::query_as(sql).bind(product).bind(serial).bind(limit).fetch_all(conn).await
}

#[derive(row_derive::FromRow)]
pub struct Ended {
    pub open_tickets: i64,
    pub freed_turns: i64,
}

/// Ends the tickets between two serials, the first excluded. A ticket whose link credits an entry
/// keeps its row, since the link may have been posted anywhere, and since a pending entry can still
/// take its contents.
#[boxed]
pub async fn end(conn: &mut Conn, product: &Slug, after: i64, to: i64) -> Result<Ended> {
    let sql = "SELECT COUNT(*) FILTER (WHERE state = 'open') AS open_tickets,
                      COUNT(turn) FILTER (WHERE credited_id IS NULL) AS freed_turns
               FROM tickets WHERE product = $1 AND serial > $2 AND serial <= $3";
    let count = sqlx::query_as(sql).bind(product).bind(after).bind(to);
    let ended = count.fetch_one(&mut *conn).await?;
    for sql in [
        "DELETE FROM ticket_friends WHERE product = $1 AND serial > $2 AND serial <= $3",
        "DELETE FROM tickets
         WHERE product = $1 AND serial > $2 AND serial <= $3 AND credited_id IS NULL",
        "UPDATE tickets SET state = 'over', form_key = NULL, address_hash = NULL,
             network_hash = NULL, stock_key = NULL
         WHERE product = $1 AND serial > $2 AND serial <= $3",
    ] {
        sqlx::query(sql).bind(product).bind(after).bind(to).execute(&mut *conn).await?;
    }
    Ok(ended)
}
