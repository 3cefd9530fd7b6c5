//! A network's stock: what the network may do in an hour before the limits of one client apply to
//! it. A conference, a campus or a mobile carrier is one network.

use std::fmt;
use std::time::Duration;

use clock::{HOUR, Time};
use config::Proxy;

pub const WINDOW: Duration = HOUR;
pub const JOINS: u64 = 300;
/// A wrong code costs a network this many joins of its stock.
pub const WRONG_CODE: i64 = 5;
/// A crowd can spend its whole stock on joining before anyone has typed a code. So codes are still
/// looked at then, until this many were wrong.
pub const WRONG_CODES_ANYWAY: u64 = 20;
/// People who were typing when the stock ran out hold a challenge at the base cost. So many more
/// joins may use one.
pub const LATE_EASY_JOINS: u64 = 30;
/// How many stocks the clients of an unconfirmed proxy have together.
pub const PER_UNCONFIRMED_PROXY: u64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Part {
    /// Joins that have not confirmed.
    Joins,
    /// Pages, challenges, hints and forms that are sent back.
    Reads,
    /// Writes that have passed no captcha, such as the start of a sign-in.
    Writes,
    WrongCodes,
}

impl Part {
    pub const fn size(self) -> u64 {
        match self {
            Self::Joins | Self::Writes => JOINS,
            Self::Reads => 20 * JOINS,
            Self::WrongCodes => JOINS / WRONG_CODE as u64,
        }
    }
}

/// Says where a join was charged. It is kept with the ticket, for the refund.
#[derive(Debug, PartialEq)]
pub struct Receipt {
    /// A keyed hash of the network.
    pub network: String,
    /// After this time the network has a new stock, which the join never spent.
    pub window_ends_at: Time,
    pub proxy: Option<Proxy>,
}

impl Receipt {
    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        Some(Self {
            network: words.next()?.into(),
            window_ends_at: Time::from_seconds(words.next()?.parse().ok()?),
            proxy: words.next().and_then(|name| name.parse().ok()),
        })
    }
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.network, self.window_ends_at.seconds())?;
        match self.proxy {
            Some(proxy) => write!(f, " {proxy}"),
            None => Ok(()),
        }
    }
}
