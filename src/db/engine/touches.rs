//! The tables that a statement declares, which decide what it can share a [trip](super::trip) with.

/// What one statement reads and writes. It must list every table that the statement names,
/// subqueries included. On PostgreSQL, a table that is left out may be read as it was before the
/// transaction's latest writes. Debug builds check the list against the SQL.
///
/// A `DELETE` cannot be declared, since it can cascade to tables that it does not name.
#[derive(Debug, Clone, Copy)]
pub struct Touches {
    pub(super) written: Option<&'static str>,
    pub(super) read: &'static [&'static str],
}

impl Touches {
    /// For a `SELECT`.
    pub const fn reads(tables: &'static [&'static str]) -> Self {
        Self { written: None, read: tables }
    }

    /// For an `INSERT` or `UPDATE`, which may also read the table that it writes.
    pub const fn writes(table: &'static str) -> Self {
        Self { written: Some(table), read: &[] }
    }

    pub const fn and_reads(self, tables: &'static [&'static str]) -> Self {
        Self { read: tables, ..self }
    }

    /// Whether either statement writes a table that the other touches.
    pub fn conflicts_with(self, other: Self) -> bool {
        self.writes_a_table_of(other) || other.writes_a_table_of(self)
    }

    fn writes_a_table_of(self, other: Self) -> bool {
        self.written
            .is_some_and(|table| other.written == Some(table) || other.read.contains(&table))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_conflict_if_one_writes_what_the_other_touches() {
        let insert = Touches::writes("credits").and_reads(&["entries"]);
        for (other, conflicts) in [
            (Touches::writes("tickets"), false),
            (Touches::reads(&["tickets", "entries"]), false),
            (Touches::writes("credits"), true),
            (Touches::writes("entries"), true),
            (Touches::reads(&["tickets", "credits"]), true),
            (Touches::writes("tickets").and_reads(&["credits"]), true),
        ] {
            assert_eq!(insert.conflicts_with(other), conflicts, "{other:?}");
            assert_eq!(other.conflicts_with(insert), conflicts, "{other:?}");
        }
    }
}
