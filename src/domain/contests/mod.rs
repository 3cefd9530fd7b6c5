//! A referral contest: its terms, and how far it has come.

pub mod draw;

use serde::{Deserialize, Serialize};

use crate::access::autopilot::time_zone;
use crate::field_error::FieldError;
use crate::id::Id;
use crate::products::{MAX_REWARD_CHARS, MAX_SUBJECT_CHARS, Slug};
use crate::text;
use clock::{Time, days};
use i18n::Phrase;

/// Of each kind.
pub const MAX_PRIZES: usize = 100;
pub const MAX_DECLINES: usize = 1000;
pub const MAX_REASON_CHARS: usize = 500;
const MAX_RULES_CHARS: usize = 50_000;
const LONGEST: std::time::Duration = days(730);
/// How long the pages tell of one that is over.
const NEWS_FOR: std::time::Duration = days(30);

/// As it is stored. The clock says more: see [`Phase`].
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
    /// What its times are shown in.
    pub zone: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub cancelled_for: String,
    /// When it was cancelled or decided.
    pub over_at: Option<Time>,
    pub published_at: Option<Time>,
    pub entrants: i64,
    /// Until the list is published, only those of them who have been erased.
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
        let filled = |text: Result<String, Phrase>| {
            text.and_then(|text| {
                if text.is_empty() {
                    Err(Phrase::english("This cannot be empty."))
                } else {
                    Ok(text)
                }
            })
        };
        let require =
            |holds: bool, why: &str| if holds { Ok(()) } else { Err(Phrase::english(why)) };
        let results = [
            (
                "title",
                filled(text::line(&terms.title, MAX_SUBJECT_CHARS)).map(|text| terms.title = text),
            ),
            (
                "rules",
                filled(text::paragraphs(&terms.rules, MAX_RULES_CHARS))
                    .map(|text| terms.rules = text),
            ),
            ("top_prizes", tidy_prizes(&mut terms.top_prizes)),
            ("draw_prizes", tidy_prizes(&mut terms.draw_prizes)),
            (
                "top_prizes",
                require(
                    terms.top_prizes.len() + terms.draw_prizes.len() > 0,
                    "Offer at least one prize, here or by the draw.",
                ),
            ),
            (
                "ends_at",
                require(
                    starts_at < ends_at && ends_at <= now + LONGEST,
                    "Use a time after the start, and within the next two years.",
                ),
            ),
        ];
        let errors = Vec::from_iter(
            results
                .into_iter()
                .filter_map(|(field, result)| Some(FieldError::new(field, result.err()?))),
        );
        let (state, outcome) = (ContestState::Open, Outcome::default());
        let contest = Self {
            id,
            product,
            starts_at,
            ends_at,
            terms,
            state,
            outcome,
            due_at: Some(ends_at),
            relay_failure: None,
            revision: 0,
        };
        if errors.is_empty() { Ok(contest) } else { Err(errors) }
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

    pub fn is_news(&self, now: Time) -> bool {
        self.outcome.over_at.is_none_or(|over| now < over + NEWS_FOR)
    }

    /// The top ones first.
    pub fn prizes(&self) -> impl Iterator<Item = &String> {
        self.terms.top_prizes.iter().chain(&self.terms.draw_prizes)
    }

    pub fn prize_of(&self, code: &str) -> Option<&String> {
        self.prizes()
            .zip(&self.outcome.winners)
            .find(|(_, winner)| winner.as_deref() == Some(code))
            .map(|(prize, _)| prize)
    }

    /// Like `2026-03-01 14:05 (Europe/Berlin)`, which reads alike in every language.
    pub fn show_time(&self, time: Time) -> String {
        let zone = time_zone(&self.terms.zone).unwrap_or(jiff::tz::TimeZone::UTC);
        format!(
            "{} ({})",
            time.in_zone(&zone).strftime("%Y-%m-%d %H:%M"),
            zone.iana_name().unwrap_or("UTC")
        )
    }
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
