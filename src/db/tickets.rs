//! Tickets, and who has joined through their links. Whoever changes one holds its product's lock.

use sqlx::{FromRow, Row};

use super::trip::Lookup;
use super::{Conn, Result, for_rows, singles};
use crate::clock::Time;
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::domain::ticket::Ticket;

/// The part of a ticket that a stranger must not learn of. The migration explains the columns.
#[derive(Default)]
pub struct Hidden<'a> {
    pub form_key: Option<&'a str>,
    pub entry_id: Option<Id>,
    pub credits: bool,
    pub via: Option<i64>,
    pub answers: Option<&'a str>,
    pub referrer_id: Option<Id>,
}

/// A ticket without an entry is a filled honeypot's, and is never open.
pub async fn insert(conn: &mut Conn, tickets: &[(Ticket, Hidden<'_>)]) -> Result<()> {
    let sql = "
        INSERT INTO tickets (product, serial, number, created_at, earlier_joins, state,
                             form_key, entry_id, credits, via, answers, referrer_id)
        SELECT value->>0, CAST(value->>1 AS BIGINT), CAST(value->>2 AS BIGINT),
               CAST(value->>3 AS BIGINT), CAST(value->>4 AS BIGINT),
               CASE WHEN value->>6 IS NULL THEN 'closed' ELSE 'open' END, value->>5, value->>6,
               CAST(value->>7 AS BIGINT), CAST(value->>8 AS BIGINT), value->>9, value->>10
        FROM jsonb_each($1, '$')";
    let batch: Vec<_> = (tickets.iter())
        .map(|(it, hidden)| {
            (
                &it.product,
                it.serial,
                it.number,
                it.created_at,
                it.earlier_joins,
                hidden.form_key,
                hidden.entry_id,
                i64::from(hidden.credits),
                hidden.via,
                hidden.answers,
                hidden.referrer_id,
            )
        })
        .collect();
    for_rows(conn, sql, &batch).await
}

/// Takes a product, a ticket's serial and the hash of an address. Each counts once.
pub async fn add_friends(conn: &mut Conn, friends: &[(&Slug, i64, String)]) -> Result<()> {
    let sql = "INSERT INTO ticket_friends (product, serial, address_hash)
               SELECT value->>0, CAST(value->>1 AS BIGINT), value->>2 FROM jsonb_each($1, '$')
               WHERE true ON CONFLICT DO NOTHING";
    for_rows(conn, sql, friends).await
}

#[derive(sqlx::FromRow)]
pub struct WithFriends {
    #[sqlx(flatten)]
    pub ticket: Ticket,
    pub friends: i64,
}

pub async fn get(conn: &mut Conn, product: &Slug, serial: i64) -> Result<Option<WithFriends>> {
    let sql = "
        SELECT product, serial, number, created_at, earlier_joins,
               (SELECT COUNT(*) FROM ticket_friends WHERE product = $1 AND serial = $2) AS friends
        FROM tickets WHERE product = $1 AND serial = $2";
    sqlx::query_as(sql).bind(product).bind(serial).fetch_optional(conn).await
}

/// The tickets that these forms have got, each with its form's key.
pub fn of_forms(keys: &[&str]) -> Lookup<(String, Ticket)> {
    let sql = "SELECT product, serial, number, created_at, earlier_joins, form_key FROM tickets
               WHERE form_key IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    Lookup::new(sql, &singles(keys), |row| Ok((row.try_get("form_key")?, Ticket::from_row(row)?)))
}

/// What ties a ticket to its entry.
#[derive(Debug, Clone, sqlx::FromRow)]
pub struct Tie {
    pub product: Slug,
    pub serial: i64,
    pub created_at: Time,
    pub entry_id: Option<Id>,
    credits: i64,
    pub referrer_id: Option<Id>,
    pub via: Option<i64>,
}

impl Tie {
    /// The entry that its link credits.
    pub fn credited(&self) -> Option<Id> {
        self.entry_id.filter(|_| self.credits == 1)
    }
}

pub fn ties(tickets: &[(&Slug, i64)]) -> Lookup<Tie> {
    let sql =
        "SELECT t.product, t.serial, t.created_at, t.entry_id, t.credits, t.referrer_id, t.via
               FROM jsonb_each($1, '$') AS r CROSS JOIN tickets t
               WHERE t.product = r.value->>0 AND t.serial = CAST(r.value->>1 AS BIGINT)";
    Lookup::new(sql, tickets, |row| Tie::from_row(row))
}

/// What would replace its entry's answers.
pub async fn answers(conn: &mut Conn, tie: &Tie) -> Result<Option<String>> {
    let sql = "SELECT answers FROM tickets WHERE product = $1 AND serial = $2";
    sqlx::query_scalar(sql).bind(&tie.product).bind(tie.serial).fetch_one(conn).await
}

/// From now on the ticket's link credits its entry.
pub async fn let_credit(conn: &mut Conn, tie: &Tie) -> Result<()> {
    let sql = "UPDATE tickets SET credits = 1, via = NULL, answers = NULL, referrer_id = NULL
               WHERE product = $1 AND serial = $2";
    sqlx::query(sql).bind(&tie.product).bind(tie.serial).execute(conn).await.map(drop)
}

/// Says which unclaimed ticket's link, if any, an entry has come through.
pub async fn set_via(conn: &mut Conn, entry_id: Id, via: Option<i64>) -> Result<()> {
    let sql = "UPDATE tickets SET via = $2 WHERE entry_id = $1 AND credits = 1";
    sqlx::query(sql).bind(entry_id).bind(via).execute(conn).await.map(drop)
}

/// Some of the entries that came through a ticket's link before it was claimed, each only once.
pub async fn take_early_friends(conn: &mut Conn, tie: &Tie, limit: i64) -> Result<Vec<Id>> {
    let sql = "
        UPDATE tickets SET via = NULL WHERE product = $1 AND serial IN
            (SELECT serial FROM tickets WHERE product = $1 AND via = $2 AND credits = 1 LIMIT $3)
        RETURNING entry_id";
    sqlx::query_scalar(sql).bind(&tie.product).bind(tie.serial).bind(limit).fetch_all(conn).await
}

/// When each of an entry's newest tickets was issued, and its number.
pub async fn of_entry(conn: &mut Conn, entry_id: Id) -> Result<Vec<(Time, i64)>> {
    let sql = "SELECT created_at, number FROM tickets WHERE entry_id = $1 ORDER BY serial DESC LIMIT 1000";
    sqlx::query_as(sql).bind(entry_id).fetch_all(conn).await
}

/// For entries that have confirmed or are going. Gives the product of each ticket that was open.
pub(super) async fn close(conn: &mut Conn, entries: &[Id]) -> Result<Vec<Slug>> {
    let sql = "
        UPDATE tickets SET state = 'closed', answers = NULL, referrer_id = NULL
        WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND state = 'open' RETURNING product";
    Lookup::new(sql, &singles(entries), |row| row.try_get("product")).on(conn).await
}

/// The tickets stay until their time is up, or a stranger would see that their entries have gone.
pub(super) async fn untie(conn: &mut Conn, entries: &[Id]) -> Result<()> {
    let sql = "DELETE FROM tickets
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$')) AND state = 'over'";
    for_rows(conn, sql, &singles(entries)).await?;
    let sql = "UPDATE tickets SET entry_id = NULL, credits = 0, via = NULL, answers = NULL
               WHERE entry_id IN (SELECT value->>0 FROM jsonb_each($1, '$'))";
    for_rows(conn, sql, &singles(entries)).await
}

/// When each of the next few after a serial was issued.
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

/// Ends the tickets between two serials, the first excluded, and gives how many were open. One whose
/// link credits an entry stays, since the link may have been posted anywhere.
pub async fn end(conn: &mut Conn, product: &Slug, after: i64, to: i64) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM tickets
               WHERE product = $1 AND serial > $2 AND serial <= $3 AND state = 'open'";
    let count = sqlx::query_scalar(sql).bind(product).bind(after).bind(to);
    let open = count.fetch_one(&mut *conn).await?;
    for sql in [
        "DELETE FROM ticket_friends WHERE product = $1 AND serial > $2 AND serial <= $3",
        "DELETE FROM tickets WHERE product = $1 AND serial > $2 AND serial <= $3 AND credits = 0",
        "UPDATE tickets SET state = 'over', form_key = NULL, via = NULL
         WHERE product = $1 AND serial > $2 AND serial <= $3",
    ] {
        sqlx::query(sql).bind(product).bind(after).bind(to).execute(&mut *conn).await?;
    }
    Ok(open)
}
