//! One row of a file, as text.

#[derive(Debug, Clone)]
pub struct Row {
    pub line: u64,
    pub cells: Vec<String>,
}

impl Row {
    /// Trimmed, and empty where the row is too short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    pub fn bytes(&self) -> usize {
        self.cells.iter().map(|cell| size_of::<String>() + cell.len()).sum()
    }

    /// Up to the last cell that has something in it.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }
}
