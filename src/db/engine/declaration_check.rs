//! Checks that a statement's [`Touches`] lists every table that its SQL names.
//!
//! A table that is left out gives a stale read, but only on PostgreSQL, and only beside a held write
//! to that table, so few tests would notice. With this check, any test that reaches the statement
//! fails, on either engine and even with an empty batch. Release builds leave this file out, and
//! nothing that it finds decides how a statement is sent.

use crate::Touches;
use crate::backup::tables::{BACKED_UP, LEFT_OUT};

/// Panics with the statement's text if its declaration is incomplete.
pub fn assert_complete(sql: &str, touches: Touches) {
    let faults = faults(sql, touches);
    assert!(faults.is_empty(), "{}, in this statement: {sql}", faults.join(", and "));
}

fn faults(sql: &str, touches: Touches) -> Vec<String> {
    let mut faults = Vec::new();
    for (table, access) in named_tables(sql) {
        let is_declared_written = touches.written == Some(table);
        match access {
            Access::Read if is_declared_written || touches.read.contains(&table) => {}
            Access::Read => faults.push(format!("`Touches` omits that {table} is read")),
            Access::Write if is_declared_written => {}
            Access::Write => faults.push(format!("`Touches` omits that {table} is written")),
            Access::Delete => faults.push(format!("a DELETE from {table} cannot share a trip")),
        }
    }
    faults
}

#[derive(Clone, Copy)]
enum Access {
    Read,
    Write,
    Delete,
}

/// Finds the schema's tables where SQL expects a table. The place matters, since columns such as
/// `entries` have the names of tables.
fn named_tables(sql: &str) -> Vec<(&str, Access)> {
    let mut tables = Vec::new();
    // This is set while the next word is a table's name.
    let mut expected = None;
    // A comma comes before a table only in a FROM clause. Each pair of brackets has its own clauses.
    let mut is_in_from = false;
    let mut outer_clauses = Vec::new();
    for token in tokens(sql) {
        let access = expected.take();
        match token.to_ascii_uppercase().as_str() {
            "DELETE" => expected = Some(Access::Delete),
            "INTO" | "UPDATE" => expected = Some(Access::Write),
            "FROM" | "JOIN" => {
                is_in_from = true;
                expected = Some(access.unwrap_or(Access::Read));
            }
            "," if is_in_from => expected = Some(Access::Read),
            "(" => {
                outer_clauses.push(is_in_from);
                is_in_from = access.is_some();
                expected = access;
            }
            ")" => is_in_from = outer_clauses.pop().unwrap_or(false),
            "SELECT" | "WHERE" | "GROUP" | "ORDER" | "SET" | "RETURNING" => is_in_from = false,
            _ => {
                if let Some(access) = access
                    && (BACKED_UP.contains(&token) || LEFT_OUT.contains(&token))
                {
                    tables.push((token, access));
                }
            }
        }
    }
    tables
}

/// The statement's words, brackets and commas, without its string literals.
fn tokens(sql: &str) -> Vec<&str> {
    const PUNCTUATION: [char; 3] = ['(', ')', ','];
    let mut tokens = Vec::new();
    let outside_literals = sql.split('\'').step_by(2);
    for text in outside_literals.flat_map(str::split_ascii_whitespace) {
        for piece in text.split_inclusive(PUNCTUATION) {
            let word = piece.trim_end_matches(PUNCTUATION);
            tokens.push(word.trim_matches('"'));
            tokens.push(&piece[word.len()..]);
        }
    }
    tokens.retain(|token| !token.is_empty());
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_found_wherever_it_is_read() {
        for sql in [
            "SELECT 1 FROM tickets",
            "select 1 from \"tickets\"",
            "SELECT 1 FROM credits c LEFT JOIN tickets t ON t.entry_id = c.friend_id",
            "SELECT 1 FROM jsonb_each($1, '$') AS r, tickets",
            "SELECT 1 FROM (SELECT 1 FROM credits WHERE true) c,tickets",
            "SELECT 1 FROM credits a JOIN credits b ON a.flag = b.flag, tickets",
            "SELECT 1 FROM (tickets CROSS JOIN credits)",
            "SELECT (SELECT COUNT(*) FROM tickets) FROM credits",
        ] {
            let found = faults(sql, Touches::reads(&["credits"]));
            assert_eq!(found, ["`Touches` omits that tickets is read"], "{sql}");
            assert_complete(sql, Touches::reads(&["credits", "tickets"]));
        }
    }

    #[test]
    fn a_write_must_be_declared_as_one_and_a_delete_cannot_be() {
        for sql in ["INSERT INTO tickets(serial) VALUES (1)", "UPDATE tickets SET serial = 1"] {
            let found = faults(sql, Touches::reads(&["tickets"]));
            assert_eq!(found, ["`Touches` omits that tickets is written"], "{sql}");
            assert_complete(sql, Touches::writes("tickets"));
        }
        let found = faults("DELETE FROM tickets", Touches::writes("tickets"));
        assert_eq!(found, ["a DELETE from tickets cannot share a trip"]);
    }

    #[test]
    fn columns_and_literals_are_not_taken_for_tables() {
        let sql = "INSERT INTO entry_counts (product, entries)
            SELECT 'FROM tickets', entries FROM jsonb_each($1, '$') AS r GROUP BY product, entries
            ON CONFLICT (product, entries) DO UPDATE SET status = 1, entries = 2 RETURNING 1, entries";
        assert_complete(sql, Touches::writes("entry_counts"));
    }

    #[test]
    #[should_panic(expected = "`Touches` omits that entries is read")]
    fn a_trip_refuses_an_incomplete_declaration_even_with_an_empty_batch() {
        use crate::engine::trip::{Lookup, Trip};

        let batch: [i64; 0] = [];
        let lookup = Lookup::new("SELECT 1 FROM entries", Touches::reads(&[]), &batch, |_| Ok(()));
        Trip::default().add(lookup).unwrap();
    }

    #[tokio::test]
    #[should_panic(expected = "`Touches` omits that entries is read")]
    async fn a_held_write_refuses_an_incomplete_declaration_even_with_an_empty_batch() {
        let folder = tempfile::tempdir().unwrap();
        let url = format!("sqlite://{}", folder.path().join("test.db").display());
        let db = crate::Db::connect(&url).await.unwrap();
        let mut conn = db.read().await.unwrap();

        let sql = "INSERT INTO labels (entry_id) SELECT id FROM entries";
        let batch: [i64; 0] = [];
        crate::hold_for_rows(&mut conn, sql, Touches::writes("labels"), &batch).await.unwrap();
    }
}
