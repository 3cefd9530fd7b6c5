//! How many more sends this node may start.

/// The node's idle senders. A provider counts as stalled while one of its sends is overdue.
pub struct Load {
    pub idle: usize,
    /// The same, but with the senders that stalled providers hold counted as idle. This keeps a
    /// stalled provider from holding up the mail of the working ones.
    pub idle_for_working: usize,
    pub stalled_providers: Vec<String>,
}

impl Load {
    pub fn is_stalled(&self, provider: &str) -> bool {
        self.stalled_providers.iter().any(|stalled| stalled == provider)
    }

    pub fn idle_for(&self, provider: &str) -> usize {
        if self.is_stalled(provider) { self.idle } else { self.idle_for_working }
    }
}
