//! Who is acting, as the audit log names them.

use std::fmt;

/// The name that the audit log shows: an admin's address, an API key's name, or the name of a part
/// of the server.
#[derive(Debug, Clone)]
pub struct Actor(String);

impl Actor {
    pub fn named(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn command_line() -> Self {
        Self::named("the command line")
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
