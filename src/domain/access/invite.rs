//! An invite, and the code that the owner's app redeems.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::id::Id;
use crate::line::life::Status;
use crate::products::Settings;
use crate::referrals::code::{ALPHABET, parse_base32};
use clock::Time;

/// Twelve symbols are 60 bits: too many to guess through the owner's sign-up form, and few enough
/// to type.
const CODE_LENGTH: usize = 12;

/// The `redeemed_by` of an invite that was accepted on our own page, for want of an app.
pub const REDEEMED_ON_PAGE: &str = "page";
/// The `redeemed_by` of an invite that its own address used at the gate.
pub const REDEEMED_AT_GATE: &str = "gate";
/// The `redeemed_by` of an invite whose code another address used at the gate.
pub const REDEEMED_BY_ANOTHER: &str = "gate, for another address";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct InviteCode(String);

#[derive(Debug, thiserror::Error)]
#[error("an invite code is 12 letters and digits")]
pub struct MalformedCode;

impl InviteCode {
    pub fn generate() -> Self {
        let mut random = rand::rng();
        let symbols = std::iter::from_fn(|| ALPHABET.as_bytes().choose(&mut random));
        Self(symbols.take(CODE_LENGTH).map(|symbol| char::from(*symbol)).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for InviteCode {
    type Error = MalformedCode;

    fn try_from(text: String) -> Result<Self, MalformedCode> {
        text.parse()
    }
}

impl FromStr for InviteCode {
    type Err = MalformedCode;

    /// Forgives what typing does: letter case, look-alike letters, spaces and dashes.
    fn from_str(text: &str) -> Result<Self, MalformedCode> {
        let symbols: String = text.chars().filter(|c| c.is_alphanumeric()).collect();
        parse_base32(&symbols, CODE_LENGTH).map(Self).ok_or(MalformedCode)
    }
}

impl fmt::Display for InviteCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum InviteState {
    Open,
    Redeemed,
    Expired,
}

/// A row of `invites`. The migration explains the columns.
#[derive(Debug, Clone, Serialize, row_derive::FromRow)]
pub struct Invite {
    pub entry_id: Id,
    pub code: InviteCode,
    pub wave_id: Option<Id>,
    pub state: InviteState,
    pub life: Option<i64>,
    pub sent_at: Option<Time>,
    pub remind_at: Option<Time>,
    pub expires_at: Option<Time>,
    pub redeemed_at: Option<Time>,
    pub redeemed_by: Option<String>,
    pub undelivered_at: Option<Time>,
}

impl Invite {
    pub fn new(entry_id: Id, wave_id: Option<Id>, life: Option<Duration>) -> Self {
        Self {
            entry_id,
            code: InviteCode::generate(),
            wave_id,
            state: InviteState::Open,
            life: life.map(|life| life.as_millis() as i64),
            sent_at: None,
            remind_at: None,
            expires_at: None,
            redeemed_at: None,
            redeemed_by: None,
            undelivered_at: None,
        }
    }

    /// An invite counts as expired once its time is up, even before a worker has stored that.
    pub fn state_at(&self, now: Time) -> InviteState {
        match self.state {
            InviteState::Open if self.expires_at.is_some_and(|end| end <= now) => {
                InviteState::Expired
            }
            state => state,
        }
    }

    pub fn redeemed(self, by: Option<String>, now: Time) -> Self {
        Self {
            state: InviteState::Redeemed,
            redeemed_at: Some(now),
            redeemed_by: by,
            undelivered_at: None,
            ..self
        }
    }

    /// Whether another address came in with this invite, in place of the invited person.
    pub fn is_given_away(&self) -> bool {
        self.redeemed_by.as_deref() == Some(REDEEMED_BY_ANOTHER)
    }

    pub fn is_being_sent(&self) -> bool {
        self.sent_at.is_none() && self.undelivered_at.is_none()
    }

    /// An open invite with the same code, whose life starts again when its next mail is sent.
    pub fn renewed(self, life: Option<Duration>) -> Self {
        Self { code: self.code, ..Self::new(self.entry_id, self.wave_id, life) }
    }

    /// `None` for an invite that never expires.
    pub fn time_left(&self, now: Time) -> Option<Duration> {
        let whole = Duration::from_millis(self.life?.unsigned_abs());
        Some(self.expires_at.map_or(whole, |end| end.since(now)))
    }
}

/// Whether the product has an app, and someone was admitted with no code that it could redeem: by
/// accepting before there was one, or by an import.
pub fn needs_code(status: Status, invite: Option<&Invite>, settings: &Settings) -> bool {
    status == Status::Admitted
        && settings.launch_url.is_some()
        && invite.is_none_or(|it| it.redeemed_by.as_deref() == Some(REDEEMED_ON_PAGE))
}

/// Whether a person's invite has ended without letting them in, so that the owner can send a new
/// one.
pub fn is_lost(status: Status, invite: Option<&Invite>) -> bool {
    status == Status::Expired
        || (status == Status::Admitted && invite.is_some_and(Invite::is_given_away))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_typed_by_hand_is_understood() {
        assert_eq!(" AB3O-LK9Z 77xy.".parse::<InviteCode>().unwrap().0, "ab301k9z77xy");
        assert!("ab301k9z77x".parse::<InviteCode>().is_err());
        let code = InviteCode::generate();
        assert_eq!(code.0.parse::<InviteCode>().unwrap(), code);
    }
}
