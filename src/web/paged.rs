//! One page of a longer list.

pub struct Paged<T> {
    pub rows: Vec<T>,
    has_more: bool,
}

impl<T> Paged<T> {
    /// From up to one row more than a page holds, which tells whether another page follows.
    pub fn cut(mut rows: Vec<T>, size: usize) -> Self {
        let has_more = rows.len() > size;
        rows.truncate(size);
        Self { rows, has_more }
    }

    /// The row that the next page starts after, if there is such a page.
    pub fn continues_after(&self) -> Option<&T> {
        self.rows.last().filter(|_| self.has_more)
    }
}
