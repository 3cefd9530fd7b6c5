//! What the outbox keeps of a mail that opens the console. The link itself is never stored.

use super::id::Id;

pub struct AdminLink {
    pub admin: Id,
    pub generation: i64,
}

impl AdminLink {
    pub fn as_detail(&self, address: &str) -> String {
        format!("{address}\n{} {}", self.admin, self.generation)
    }

    pub fn from_detail(detail: &str) -> Option<Self> {
        let (admin, generation) = detail.lines().nth(1)?.split_once(' ')?;
        Some(Self { admin: admin.parse().ok()?, generation: generation.parse().ok()? })
    }
}
