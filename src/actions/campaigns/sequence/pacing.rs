//! Whether a step that is due may go to a person now. Their steps leave one after another, in the
//! order that they fell due, and by default a day apart.

use std::collections::HashMap;

use clock::{DAY, HOUR, Time};
use db::Conn;
use db::campaigns::sequences::{self, StepWait};
use db::mail::outbox::{Mail, reports};
use domain::boxed;
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::MailKind;

pub struct Pacing {
    people: HashMap<Id, PersonSteps>,
    several_a_day: bool,
    now: Time,
}

/// The steps that one person waits for, and the mails of the steps that were queued for them.
#[derive(Default)]
struct PersonSteps {
    waits: Vec<StepWait>,
    mails: Vec<Mail>,
}

impl Pacing {
    #[boxed]
    pub async fn load(
        conn: &mut Conn,
        entries: &[Id],
        several_a_day: bool,
        now: Time,
    ) -> db::Result<Self> {
        let mut people = HashMap::<Id, PersonSteps>::new();
        for wait in sequences::waits_of(conn, entries).await? {
            people.entry(wait.entry_id).or_default().waits.push(wait);
        }
        for mail in reports::of_entries(conn, entries).await? {
            if let (MailKind::Step, Some(id)) = (mail.kind, mail.entry_id) {
                people.entry(id).or_default().mails.push(mail);
            }
        }
        Ok(Self { people, several_a_day, now })
    }

    /// The time to which the step is put off for this person, or `None` if it may go now. When
    /// another of their steps ends, this one becomes due again at once, so the hour is only a
    /// fallback.
    pub fn put_off_to(&self, entry: Id, step: Id) -> Option<Time> {
        let steps = self.people.get(&entry)?;
        if let Some(until) = self.cooldown_end(steps, step) {
            return Some(until);
        }
        let is_one_leaving = steps.mails.iter().any(|mail| mail.state == MailState::Queued);
        let first = steps
            .waits
            .iter()
            .filter(|wait| self.cooldown_end(steps, wait.step_id).is_none())
            .min_by_key(|wait| (wait.due_at, wait.delay, wait.step_id))?;
        (is_one_leaving || first.step_id != step).then(|| self.now + HOUR)
    }

    /// The time a day after the person's last step was sent, unless that has passed. Where several
    /// steps a day are allowed, only an earlier mail of the same step counts.
    fn cooldown_end(&self, steps: &PersonSteps, step: Id) -> Option<Time> {
        let last_sent = steps
            .mails
            .iter()
            .filter(|mail| mail.state == MailState::Sent)
            .filter(|mail| !self.several_a_day || mail.step_id() == Some(step))
            .filter_map(|mail| mail.finished_at)
            .max()?;
        Some(last_sent + DAY).filter(|until| *until > self.now)
    }
}
