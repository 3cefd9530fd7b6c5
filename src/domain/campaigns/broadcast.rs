//! A broadcast is one mail that the owner writes and sends to many people.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Serialize;

use crate::field_error::FieldError;
use crate::id::Id;
use crate::line::entry::Entry;
use crate::line::filter::Filter;
use crate::line::life::Status;
use crate::mail::merge;
use crate::products::{MAX_SUBJECT_CHARS, Slug, Wording};
use crate::text;
use clock::{MINUTE, Time};
use i18n::Phrase;

/// Gmail cuts a mail off at about 100 KB of HTML, and the unsubscribe link with it.
pub const MAX_MARKDOWN_CHARS: usize = 50_000;
/// How many imported people the first of two parts goes to. That is enough for their bounces to
/// pause bulk mail if the list is bad.
pub const FIRST_PART: i64 = 200;
const WAIT_MINUTES: RangeInclusive<i64> = 1..=7 * 24 * 60;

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
pub enum BroadcastState {
    Draft,
    Scheduled,
    Sending,
    Paused,
    Cancelled,
    Sent,
}

/// A row of `broadcasts`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Broadcast {
    pub id: Id,
    pub product: Slug,
    #[sqlx(flatten)]
    pub content: BroadcastContent,
    pub state: BroadcastState,
    pub send_at: Option<Time>,
    pub recipients: i64,
    pub queued: i64,
    pub read_to: Option<String>,
    pub all_queued_at: Option<Time>,
    pub sent: i64,
    pub failed: i64,
    pub skipped: i64,
    pub finished_at: Option<Time>,
    pub first_part: i64,
    pub rest_at: Option<Time>,
}

/// The parts of a broadcast that the owner writes.
#[derive(Debug, Clone, Default, row_derive::FromRow)]
pub struct BroadcastContent {
    pub subject: String,
    pub markdown: String,
    pub filter: Filter,
    /// If set, the broadcast is sent in two parts, with this long between them for bounces and
    /// complaints to arrive.
    pub wait_minutes: Option<i64>,
}

impl BroadcastContent {
    /// Trims the subject and the text, and refuses a merge field that is not one of `fields`.
    pub fn tidy(self, fields: &[String]) -> Result<Self, Vec<FieldError>> {
        let check = |field, text| {
            require_valid_text(text, fields).map_err(|problem| FieldError::new(field, problem))
        };
        let subject = check("subject", text::line(&self.subject, MAX_SUBJECT_CHARS));
        let markdown = check("markdown", text::paragraphs(&self.markdown, MAX_MARKDOWN_CHARS));
        if self.wait_minutes.is_some_and(|minutes| !WAIT_MINUTES.contains(&minutes)) {
            let range = format!("Use {} to {} minutes.", WAIT_MINUTES.start(), WAIT_MINUTES.end());
            return Err(vec![FieldError::new("wait_minutes", Phrase::english(range))]);
        }
        match (subject, markdown) {
            (Ok(subject), Ok(markdown)) => Ok(Self { subject, markdown, ..self }),
            (subject, markdown) => Err(subject.err().into_iter().chain(markdown.err()).collect()),
        }
    }

    pub fn wait(&self) -> Option<Duration> {
        self.wait_minutes.map(|minutes| MINUTE * minutes as u32)
    }

    pub fn wording(&self) -> Wording {
        Wording { subject: Some(self.subject.clone()), text: Some(self.markdown.clone()) }
    }
}

/// Refuses a text that is empty or has an unknown merge field.
fn require_valid_text(text: Result<String, Phrase>, fields: &[String]) -> Result<String, Phrase> {
    let text = text?;
    if text.is_empty() {
        return Err(Phrase::english("This cannot be empty."));
    }
    merge::check(&text, fields)?;
    Ok(text)
}

impl Broadcast {
    pub fn draft(id: Id, product: Slug) -> Self {
        Self {
            id,
            product,
            content: BroadcastContent::default(),
            state: BroadcastState::Draft,
            send_at: None,
            recipients: 0,
            queued: 0,
            read_to: None,
            all_queued_at: None,
            sent: 0,
            failed: 0,
            skipped: 0,
            finished_at: None,
            first_part: 0,
            rest_at: None,
        }
    }

    /// How many more imported people may be queued at this time. `None` is no limit.
    pub fn room_in_first_part(&self, now: Time) -> Option<i64> {
        let is_first_part =
            self.content.wait_minutes.is_some() && self.rest_at.is_none_or(|time| now < time);
        is_first_part.then_some(FIRST_PART - self.first_part)
    }

    /// How much of the wait between the two parts is left, or `None` if there is no wait ahead.
    pub fn wait_left(&self, now: Time) -> Option<Duration> {
        if self.all_queued_at.is_some() || self.recipients <= FIRST_PART {
            return None;
        }
        let left = match self.rest_at {
            Some(rest_at) => rest_at.since(now),
            None => self.content.wait()?,
        };
        if left.is_zero() { None } else { Some(left) }
    }

    pub fn has_started(&self) -> bool {
        !matches!(self.state, BroadcastState::Draft | BroadcastState::Scheduled)
    }

    /// The number of skipped recipients, including those whose mail was never queued because the
    /// broadcast was cancelled.
    pub fn skipped(&self) -> i64 {
        match self.state {
            BroadcastState::Cancelled => self.skipped + self.recipients - self.queued,
            _ => self.skipped,
        }
    }

    /// The number of recipients whose mail has no outcome yet.
    pub fn remaining(&self) -> i64 {
        (self.recipients - self.sent - self.failed - self.skipped()).max(0)
    }
}

/// The statuses that get bulk mail: the person has confirmed, and is still on the list.
pub const SUBSCRIBED: [Status; 4] =
    [Status::Confirmed, Status::Invited, Status::Admitted, Status::Expired];

pub fn is_subscribed(entry: &Entry) -> bool {
    SUBSCRIBED.contains(&entry.status()) && entry.standing.unsubscribed_at.is_none()
}
