//! The mail server: what it does to the product, and the mail that it has taken.

use std::cell::{Ref, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Letter;
use crate::relay::{Act, Relay, Step};
use crate::site::MAIL_TIMEOUT;

/// Mail to this domain always bounces.
pub const DEAD_DOMAIN: &str = "gone.example.com";
pub const BROADCAST_SUBJECT: &str = "News from the harness";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Confirmation,
    Welcome,
    Invite,
    Broadcast,
    Other,
}

/// A mail that the server accepted.
#[derive(Clone)]
pub struct Mail {
    pub to: String,
    pub kind: Kind,
    pub message_id: String,
    /// A hash of all its bytes.
    pub content: u64,
    /// A confirmation's token, or an invite's code.
    pub key: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mood {
    Working,
    Stalling,
    Refusing,
}

pub struct Desk {
    pub mood: Mood,
    /// When each whole message came in.
    pub arrivals: Vec<Instant>,
    /// Sends that it stalled or refused.
    pub upset: usize,
    /// Messages that it took, but answered for only after the sender's deadline.
    pub answered_late: usize,
    random: StdRng,
}

impl Desk {
    fn act(&mut self, step: Step) -> Act {
        let coin = self.random.random_bool(0.5);
        self.arrivals.extend(matches!(step, Step::Message(_)).then(Instant::now));
        let upset = match (self.mood, step) {
            (_, Step::Recipient(to)) if to.ends_with(DEAD_DOMAIN) => {
                return Act::Refuse("550 5.1.1 no such mailbox");
            }
            // Long enough for a kill to find mail in flight.
            (Mood::Working, Step::Message(_)) => {
                return Act::AcceptAfter(Duration::from_millis(self.random.random_range(0..30)));
            }
            (Mood::Stalling, Step::Sender) if coin && self.answered_late > 0 => Act::Stall,
            (Mood::Stalling, Step::Message(_)) => {
                self.answered_late += 1;
                Act::AcceptAfter(2 * MAIL_TIMEOUT)
            }
            (Mood::Refusing, Step::Greeting) if coin => Act::Refuse("421 4.3.2 shutting down"),
            (Mood::Refusing, Step::Recipient(_)) if coin => Act::Refuse("451 4.7.1 greylisted"),
            (Mood::Refusing, Step::Message(_)) => Act::Refuse("452 4.3.1 out of storage"),
            _ => return Act::Accept,
        };
        self.upset += 1;
        upset
    }
}

pub struct Post {
    relay: Relay,
    desk: Arc<Mutex<Desk>>,
    mails: RefCell<Vec<Mail>>,
    hasher: RandomState,
}

impl Post {
    pub async fn open(seed: u64) -> Self {
        let desk = Arc::new(Mutex::new(Desk {
            mood: Mood::Working,
            arrivals: Vec::new(),
            upset: 0,
            answered_late: 0,
            random: StdRng::seed_from_u64(seed),
        }));
        let (relay, shared) = (Relay::start().await, desk.clone());
        relay.script(move |step| shared.lock().unwrap_or_else(PoisonError::into_inner).act(step));
        Self { relay, desk, mails: RefCell::default(), hasher: RandomState::new() }
    }

    pub fn url(&self) -> String {
        self.relay.url()
    }

    pub fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The mail that has come since the last call.
    pub fn collect(&self) -> Vec<Mail> {
        let mut mails = self.mails.borrow_mut();
        let letters = self.relay.accepted();
        let new: Vec<_> = letters[mails.len()..].iter().map(|letter| self.read(letter)).collect();
        mails.extend(new.iter().cloned());
        new
    }

    /// All that has been collected.
    pub fn mails(&self) -> Ref<'_, Vec<Mail>> {
        self.mails.borrow()
    }

    fn read(&self, letter: &Letter) -> Mail {
        let message = letter.parsed();
        let subject = message.subject().unwrap_or_default();
        let text = message.body_text(0).unwrap_or_default();
        let is_code = |line: &&str| line.len() == 12 && line.chars().all(char::is_alphanumeric);
        let token = text.lines().find_map(|line| Some(line.split_once("/confirm/")?.1));
        let (kind, key) = match subject {
            _ if token.is_some() => (Kind::Confirmation, token),
            _ if subject.starts_with("You are number") => (Kind::Welcome, None),
            _ if subject.starts_with("You are invited") => {
                (Kind::Invite, text.lines().find(is_code))
            }
            BROADCAST_SUBJECT => (Kind::Broadcast, None),
            _ => (Kind::Other, None),
        };
        Mail {
            to: letter.to.clone(),
            kind,
            message_id: message.message_id().unwrap_or_default().into(),
            content: self.hasher.hash_one(&letter.raw),
            key: key.unwrap_or_default().into(),
        }
    }
}
