//! A referral contest: its terms, and how far it has come.

pub mod draw;

use serde::{Deserialize, Serialize};

use crate::field_error::FieldError;
use crate::id::Id;
use crate::products::{MAX_REWARD_CHARS, MAX_SUBJECT_CHARS, Slug};
use crate::text;
use crate::time_zones::time_zone;
use clock::{Time, days};
use i18n::Phrase;

/// The most top prizes, and the most drawn prizes, that a contest can have.
pub const MAX_PRIZES: usize = 100;
pub const MAX_DECLINES: usize = 1000;
pub const MAX_REASON_CHARS: usize = 500;
const MAX_RULES_CHARS: usize = 50_000;
const LONGEST: std::time::Duration = days(730);
/// How long the public pages go on showing a contest after it is over.
const FEATURED_FOR: std::time::Duration = days(30);

/// The state that is stored. [`Phase`] divides `Open` further, by the clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ContestState {
    Open,
    Published,
    Decided,
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = ContestPhase)]
pub enum Phase {
    Upcoming,
    Running,
    /// It has ended, and the owner reviews it.
    Frozen,
    /// Its list is fixed, and its round is awaited.
    Published,
    Decided,
    Cancelled,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Terms {
    pub title: String,
    /// Markdown.
    pub rules: String,
    pub top_prizes: Vec<String>,
    pub draw_prizes: Vec<String>,
    /// The time zone in which the contest's times are shown.
    pub zone: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub cancelled_for: String,
    /// When the contest was cancelled or decided.
    pub over_at: Option<Time>,
    pub published_at: Option<Time>,
    pub entrants: i64,
    /// How many entrants were disqualified. Until the list is published, it counts only those of
    /// them who have been erased.
    pub disqualified: i64,
    pub list_hash: String,
    pub round: Option<u32>,
    pub signature: Option<String>,
    pub declined: Vec<String>,
    /// The code that holds each of [`Contest::prizes`].
    pub winners: Vec<Option<String>>,
}

/// A row of `contests`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Contest {
    pub id: Id,
    pub product: Slug,
    pub starts_at: Time,
    pub ends_at: Time,
    pub terms: Terms,
    pub state: ContestState,
    pub outcome: Outcome,
    pub due_at: Option<Time>,
    pub relay_failure: Option<String>,
    pub revision: i64,
}

impl Contest {
    /// A start that has passed becomes the present, since nobody could have known of it before.
    pub fn new(
        id: Id,
        product: Slug,
        mut terms: Terms,
        (starts_at, ends_at): (Time, Time),
        now: Time,
    ) -> Result<Self, Vec<FieldError>> {
        let starts_at = starts_at.max(now);
        let mut errors = Vec::new();
        match require_filled(text::line(&terms.title, MAX_SUBJECT_CHARS)) {
            Ok(title) => terms.title = title,
            Err(why) => errors.push(FieldError::new("title", why)),
        }
        match require_filled(text::paragraphs(&terms.rules, MAX_RULES_CHARS)) {
            Ok(rules) => terms.rules = rules,
            Err(why) => errors.push(FieldError::new("rules", why)),
        }
        if let Err(why) = tidy_prizes(&mut terms.top_prizes) {
            errors.push(FieldError::new("top_prizes", why));
        }
        if let Err(why) = tidy_prizes(&mut terms.draw_prizes) {
            errors.push(FieldError::new("draw_prizes", why));
        }
        if terms.top_prizes.is_empty() && terms.draw_prizes.is_empty() {
            let why = Phrase::english("Offer at least one prize, here or by the draw.");
            errors.push(FieldError::new("top_prizes", why));
        }
        if ends_at <= starts_at || ends_at > now + LONGEST {
            let why = Phrase::english("Use a time after the start, and within the next two years.");
            errors.push(FieldError::new("ends_at", why));
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        Ok(Self {
            id,
            product,
            starts_at,
            ends_at,
            terms,
            state: ContestState::Open,
            outcome: Outcome::default(),
            due_at: Some(ends_at),
            relay_failure: None,
            revision: 0,
        })
    }

    pub fn phase(&self, now: Time) -> Phase {
        match self.state {
            ContestState::Open if now < self.starts_at => Phase::Upcoming,
            ContestState::Open if now < self.ends_at => Phase::Running,
            ContestState::Open => Phase::Frozen,
            ContestState::Published => Phase::Published,
            ContestState::Decided => Phase::Decided,
            ContestState::Cancelled => Phase::Cancelled,
        }
    }

    /// Whether the public pages still show the contest.
    pub fn is_featured(&self, now: Time) -> bool {
        self.outcome.over_at.is_none_or(|over| now < over + FEATURED_FOR)
    }

    /// All of the prizes, the top ones first.
    pub fn prizes(&self) -> impl Iterator<Item = &String> {
        self.terms.top_prizes.iter().chain(&self.terms.draw_prizes)
    }

    pub fn prize_of(&self, code: &str) -> Option<&String> {
        self.prizes()
            .zip(&self.outcome.winners)
            .find(|(_, winner)| winner.as_deref() == Some(code))
            .map(|(prize, _)| prize)
    }

    /// Writes a time as `2026-03-01 14:05 (Europe/Berlin)`, which reads alike in every language.
    pub fn show_time(&self, time: Time) -> String {
        let zone = time_zone(&self.terms.zone).unwrap_or(jiff::tz::TimeZone::UTC);
        format!(
            "{} ({})",
            time.in_zone(&zone).strftime("%Y-%m-%d %H:%M"),
            zone.iana_name().unwrap_or("UTC")
        )
    }
}

fn require_filled(text: Result<String, Phrase>) -> Result<String, Phrase> {
    let text = text?;
    if text.is_empty() { Err(Phrase::english("This cannot be empty.")) } else { Ok(text) }
}

fn tidy_prizes(prizes: &mut Vec<String>) -> Result<(), Phrase> {
    let given = prizes.iter().filter(|prize| !prize.trim().is_empty());
    *prizes = given.map(|prize| text::line(prize, MAX_REWARD_CHARS)).collect::<Result<_, _>>()?;
    if prizes.len() > MAX_PRIZES {
        Err(Phrase::english(format!("Offer at most {MAX_PRIZES} of these.")))
    } else {
        Ok(())
    }
}
