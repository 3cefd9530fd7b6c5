//! A sequence's steps. A step is a mail that each person gets automatically, some time after its
//! cause has happened to them.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::broadcast::{BroadcastContent, is_subscribed};
use crate::id::Id;
use crate::line::entry::Entry;
use crate::line::filter::Filter;
use crate::line::life::Status;
use crate::products::{Settings, Slug, Wording};
use crate::referrals::reward::RewardId;
use crate::webhooks::event::{Event, EventKind};
use clock::{DAY, HOUR, MINUTE, days};
use i18n::{Language, Phrase};

pub const MAX_STEPS: usize = 50;
const LONGEST_DELAY: Duration = days(730);
const UNITS: [(char, Duration); 4] =
    [('d', DAY), ('h', HOUR), ('m', MINUTE), ('s', Duration::from_secs(1))];

/// A cause without its reward, as the API, the form and the database name it.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = StepCause)]
pub enum CauseKind {
    Confirmed,
    /// A friend has counted for them.
    Friend,
    Reward,
    /// And they have not come in yet.
    Invited,
    Admitted,
}

impl CauseKind {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Confirmed => "they confirm, if they still wait",
            Self::Friend => "a friend counts, if they still wait",
            Self::Reward => "they reach a reward",
            Self::Invited => "they are invited, if they have not come in",
            Self::Admitted => "they are admitted",
        }
    }
}

/// The event that starts a person's wait for a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Confirmed,
    Friend,
    Reward(RewardId),
    Invited,
    Admitted,
}

impl Cause {
    /// `None` if the kind needs a reward and there is none. The other kinds ignore the reward.
    pub fn new(kind: CauseKind, reward: Option<RewardId>) -> Option<Self> {
        Some(match kind {
            CauseKind::Confirmed => Self::Confirmed,
            CauseKind::Friend => Self::Friend,
            CauseKind::Reward => Self::Reward(reward?),
            CauseKind::Invited => Self::Invited,
            CauseKind::Admitted => Self::Admitted,
        })
    }

    pub fn of(event: &Event) -> Option<Self> {
        Some(match event.kind {
            EventKind::Confirmed => Self::Confirmed,
            EventKind::ReferralCredited => Self::Friend,
            EventKind::RewardReached => {
                Self::Reward(event.detail.get("reward_id")?.as_str()?.parse().ok()?)
            }
            EventKind::Invited => Self::Invited,
            EventKind::Admitted => Self::Admitted,
            _ => return None,
        })
    }

    pub fn kind(self) -> CauseKind {
        match self {
            Self::Confirmed => CauseKind::Confirmed,
            Self::Friend => CauseKind::Friend,
            Self::Reward(_) => CauseKind::Reward,
            Self::Invited => CauseKind::Invited,
            Self::Admitted => CauseKind::Admitted,
        }
    }

    pub fn reward_id(self) -> Option<RewardId> {
        match self {
            Self::Reward(id) => Some(id),
            Self::Confirmed | Self::Friend | Self::Invited | Self::Admitted => None,
        }
    }

    /// The status that a person must still have to get the step, if any.
    fn status(self) -> Option<Status> {
        match self {
            Self::Confirmed | Self::Friend => Some(Status::Confirmed),
            Self::Reward(_) => None,
            Self::Invited => Some(Status::Invited),
            Self::Admitted => Some(Status::Admitted),
        }
    }
}

impl FromRow<'_, AnyRow> for Cause {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let cause = Self::new(row.try_get("cause")?, row.try_get("reward_id")?);
        cause.ok_or_else(|| sqlx::Error::Decode("a step after a reward names no reward".into()))
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StepState {
    /// What happens meanwhile never brings it.
    Off,
    On,
    /// People become due for it, and get it once it is on again.
    Paused,
}

/// The ready-made steps that the console offers to start a sequence with.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Starter {
    Nudge,
    Friend,
    CheckIn,
}

impl Starter {
    pub fn wording(self, settings: &Settings, language: Language) -> Wording {
        let (subject, text) = match self {
            Self::Nudge => ("step-nudge-subject", "step-nudge-text"),
            Self::Friend => ("step-friend-subject", "step-friend-text"),
            Self::CheckIn => ("step-check-in-subject", "step-check-in-text"),
        };
        let say = |key| {
            // Without a boost, as without ranks, there is no moving up to speak of.
            let mut phrase =
                language.say(key).for_applicants(settings.hide_ranks || settings.boost == 0);
            let fields = [
                ("product", "product"),
                ("rank", "rank"),
                ("referrals", "referrals"),
                ("share", "share_url"),
                ("status", "status_url"),
            ];
            // The phrase's variables become merge fields, which are filled in for each recipient.
            for (name, field) in fields {
                phrase = phrase.text(name, format!("{{{{ {field} }}}}"));
            }
            Some(phrase.to_string())
        };
        Wording { subject: say(subject), text: say(text) }
    }

    pub fn step(self, id: Id, product: Slug, settings: &Settings) -> Step {
        let (cause, delay, filter) = match self {
            Self::Nudge => {
                (Cause::Confirmed, days(2), Filter { max_referrals: Some(0), ..Filter::default() })
            }
            Self::Friend => (Cause::Friend, HOUR, Filter::default()),
            Self::CheckIn => (Cause::Confirmed, days(30), Filter::default()),
        };
        let Wording { subject, text } = self.wording(settings, Language::default());
        Step {
            cause,
            delay: delay.as_millis() as i64,
            repeats: if self == Self::Friend { 1 } else { 0 },
            subject: subject.unwrap_or_default(),
            markdown: text.unwrap_or_default(),
            filter,
            starter: Some(self),
            ..Step::blank(id, product)
        }
    }
}

/// A row of `sequence_steps`. The migration explains the columns.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Step {
    pub id: Id,
    pub product: Slug,
    #[sqlx(flatten)]
    pub cause: Cause,
    pub delay: i64,
    pub repeats: i64,
    pub subject: String,
    pub markdown: String,
    pub filter: Filter,
    pub starter: Option<Starter>,
    pub state: StepState,
    pub reached_to: Option<String>,
    pub sent: i64,
    pub skipped: i64,
    pub unsubscribed: i64,
}

impl Step {
    pub fn blank(id: Id, product: Slug) -> Self {
        Self {
            id,
            product,
            cause: Cause::Confirmed,
            delay: DAY.as_millis() as i64,
            repeats: 0,
            subject: String::new(),
            markdown: String::new(),
            filter: Filter::default(),
            starter: None,
            state: StepState::Off,
            reached_to: None,
            sent: 0,
            skipped: 0,
            unsubscribed: 0,
        }
    }

    pub fn delay(&self) -> Duration {
        Duration::from_millis(self.delay.unsigned_abs())
    }

    pub fn content(&self) -> BroadcastContent {
        BroadcastContent {
            subject: self.subject.clone(),
            markdown: self.markdown.clone(),
            filter: self.filter.clone(),
            wait_minutes: None,
        }
    }

    /// Whether the subject and the text are still its starter's, for a product with or without
    /// ranks. Such a step is sent in each person's language.
    pub fn has_starter_wording(&self) -> bool {
        let Some(starter) = self.starter else { return false };
        [false, true].into_iter().any(|hide_ranks| {
            let settings = Settings { hide_ranks, ..Settings::default() };
            let ours = starter.wording(&settings, Language::default());
            ours.subject.as_ref() == Some(&self.subject)
                && ours.text.as_ref() == Some(&self.markdown)
        })
    }

    pub fn wording(&self, settings: &Settings, language: Language) -> Wording {
        match self.starter {
            Some(starter) if self.has_starter_wording() => starter.wording(settings, language),
            _ => self.content().wording(),
        }
    }

    fn min_referrals(&self, settings: &Settings) -> i64 {
        match self.cause {
            // Nobody reaches a reward that has been removed.
            Cause::Reward(id) => {
                settings.offered_reward(id).map_or(i64::MAX, |reward| reward.referrals)
            }
            Cause::Friend => 1,
            Cause::Confirmed | Cause::Invited | Cause::Admitted => 0,
        }
    }

    /// Whether the step should still go to this person. The caller checks its filter.
    pub fn fits(&self, entry: &Entry, settings: &Settings) -> bool {
        let waiting_has_ended = settings.launched && self.cause.status() == Some(Status::Confirmed);
        let asks_to_share_in_vain = self.has_starter_wording()
            && self.starter != Some(Starter::CheckIn)
            && !settings.invites_sharing();
        is_subscribed(entry)
            && self.cause.status().is_none_or(|status| status == entry.status())
            && entry.standing.referrals >= self.min_referrals(settings)
            && !waiting_has_ended
            && !asks_to_share_in_vain
    }

    /// A filter for the people whom the step fits, and who have neither had it nor wait for it.
    pub fn earlier_people(&self, settings: &Settings) -> Filter {
        let least = Some(self.min_referrals(settings)).filter(|least| *least > 0);
        Filter {
            status: self.cause.status().or(self.filter.status),
            min_referrals: self.filter.min_referrals.max(least),
            without_step: Some(self.id),
            ..self.filter.clone()
        }
    }

    pub fn contradicts_its_filter(&self) -> bool {
        self.cause.status().zip(self.filter.status).is_some_and(|(ours, wanted)| ours != wanted)
    }
}

/// Reads `2d`, `36h`, `15m` or `0s`, and gives milliseconds.
pub fn parse_delay(text: &str) -> Result<i64, Phrase> {
    let text = text.trim().to_lowercase();
    let read = |(mark, unit): (char, Duration)| {
        unit.checked_mul(text.strip_suffix(mark)?.trim().parse().ok()?)
    };
    let delay = UNITS.into_iter().find_map(read).filter(|delay| *delay <= LONGEST_DELAY);
    let advice =
        "Use a whole number of seconds, minutes, hours or days, such as 2d, and at most two years.";
    Ok(delay.ok_or_else(|| Phrase::english(advice))?.as_millis() as i64)
}

/// Returns a delay as a number and a unit, in the largest unit that divides it.
pub fn split_delay(delay: Duration) -> (u64, char) {
    let whole = UNITS.into_iter().find(|(_, unit)| delay.as_secs().is_multiple_of(unit.as_secs()));
    whole.map_or((0, 's'), |(mark, unit)| (delay.as_secs() / unit.as_secs(), mark))
}
