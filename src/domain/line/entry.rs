//! One person on one product's list.

use super::address::EmailAddress;
use super::device::Device;
use super::joined_by::JoinedBy;
use super::life::Status;
use super::standing::Standing;
use crate::columns::columns;
use crate::id::Id;
use crate::products::Slug;
use crate::token::{Purpose, Token};
use clock::Time;
use i18n::Language;

pub const NO_ANSWERS: &str = "{}";

/// A row of `entries`, less its answers. Those can be large, so they are read only to be shown.
/// Outside `person` and `standing`, only the referrer can change, as its tickets say.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Entry {
    pub id: Id,
    pub product: Slug,
    pub referred_by: Option<Id>,
    pub created_at: Time,
    #[sqlx(flatten)]
    pub person: Person,
    #[sqlx(flatten)]
    pub standing: Standing,
}

columns!(Entry: id, product, referred_by, created_at; without person, standing);

/// The columns that say who the person is. Erasure resets them to the default. The migrations
/// explain them.
#[derive(Debug, Clone, Default, row_derive::FromRow)]
pub struct Person {
    pub email: String,
    pub email_key: Option<String>,
    pub locale: Option<String>,
    pub source: Option<String>,
    pub came_by: Option<String>,
    pub joined_by: Option<JoinedBy>,
    /// The consent wording that is shown to them. [`Entry::agreed_consent_id`] says whether they
    /// agreed.
    pub consent_id: Option<String>,
    pub network_hash: Option<String>,
    /// The mailbox provider in whose confirmation rate this entry counts, if any.
    pub mailbox_provider: Option<String>,
    pub device: Option<Device>,
}

columns!(Person:
    email, email_key, locale, source, came_by, joined_by, consent_id, network_hash, mailbox_provider,
    device
);

impl Person {
    pub fn at(address: &EmailAddress) -> Self {
        Self::default().moved_to(address)
    }

    pub fn moved_to(self, address: &EmailAddress) -> Self {
        Self { email: address.as_typed().into(), email_key: Some(address.key()), ..self }
    }
}

impl Entry {
    pub fn pending(id: Id, product: Slug, person: Person, now: Time) -> Self {
        Self {
            id,
            product,
            referred_by: None,
            // The export shows whole seconds, and must be in order by what it shows.
            created_at: now.start_of_second(),
            person,
            standing: Standing::pending(now),
        }
    }

    pub fn status(&self) -> Status {
        self.standing.status()
    }

    /// `None` once erased.
    pub fn address(&self) -> Option<EmailAddress> {
        self.person.email.parse().ok()
    }

    /// The consent wording that they agreed to. It is `None` unless they were shown it and went on.
    pub fn agreed_consent_id(&self) -> Option<&String> {
        self.standing.agreed_at.and(self.person.consent_id.as_ref())
    }

    pub fn language(&self) -> Option<Language> {
        self.person.locale.as_deref().and_then(Language::find)
    }

    /// Nobody is credited for someone who was here before them, or for themselves.
    pub fn may_refer(&self, friend: &Self) -> bool {
        self.age() < friend.age()
    }

    /// Orders entries by when their person first came. A ticket that was corrected to this address
    /// brings its own age along.
    fn age(&self) -> (Time, Id) {
        match self.standing.aged_from {
            Some(age) => (age.made_at().start_of_second(), age),
            None => (self.created_at, self.id),
        }
    }

    pub fn token(&self, purpose: Purpose) -> Token {
        Token::lasting(purpose, self.id, self.standing.generation)
    }

    /// Whether a verified token still opens this entry.
    pub fn honours(&self, token: &Token) -> bool {
        token.generation == self.standing.generation && self.status() != Status::Erased
    }
}
