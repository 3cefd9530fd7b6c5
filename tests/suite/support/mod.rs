//! What the tests are made of. A subject's file starts with `use crate::support::*`.

mod app;
mod browser;
mod contests;
mod database;
mod launch;
mod letter;
mod name_server;
mod people;
mod process;
mod provider;
mod relay;
mod sequences;
mod stand_in;
mod tab;
mod tickets;

pub use std::time::Duration;

pub use clock::{DAY, HOUR, MINUTE, days};
pub use futures_util::future::join_all;
pub use serde_json::{Value, json};

pub use app::{ADMIN_TOKEN, BASE_URL, Settings, TestApp};
pub use browser::{Browser, Reply};
pub use contests::{ROUND, SIGNATURE, before_the_round, relay_of};
pub use database::sqlite_in;
pub use letter::Letter;
pub use name_server::{NameServer, Zone};
pub use people::{Member, OWNER, PASSWORD};
pub use process::{Installation, Server, eventually, free_port, send_signal};
pub use provider::Provider;
pub use relay::{Act, Relay, Step};
pub use stand_in::{Received, StandIn, respond};
pub use tab::{Form, Tab};
pub use tickets::{Ticket, join_form, other_than};

pub const SECOND: Duration = Duration::from_secs(1);

/// One grey pixel.
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0:~\x9bU\
    \0\0\0\nIDATx\x9cch\0\0\0\x82\0\x81w\xcdr\xb6\0\0\0\0IEND\xaeB`\x82";

/// `person0@example.com` and so on.
pub fn addresses(count: usize) -> Vec<String> {
    (0..count).map(|number| format!("person{number}@example.com")).collect()
}

/// Who these went to, in alphabetical order.
pub fn recipients(letters: &[Letter]) -> Vec<&str> {
    let mut recipients: Vec<_> = letters.iter().map(|letter| letter.to.as_str()).collect();
    recipients.sort_unstable();
    recipients
}

#[track_caller]
pub fn only<T: std::fmt::Debug>(mut items: Vec<T>) -> T {
    assert_eq!(items.len(), 1, "{items:#?}");
    items.remove(0)
}

/// The token at the end of a link.
pub fn token_in(link: &str) -> &str {
    link.rsplit(['/', '=']).next().unwrap()
}

/// At a large provider and with no digit, so that it raises no flag.
pub fn plain_address(number: usize) -> String {
    let letters =
        number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect::<String>();
    format!("{letters}@gmail.com")
}

pub fn subjects(letters: &[Letter]) -> Vec<String> {
    letters.iter().map(Letter::subject).collect()
}
