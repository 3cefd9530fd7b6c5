//! Whether a step that is due may go to a person now. Their steps leave one after another, in the
//! order that they fell due, and by default a day apart.

use domain::boxed;
use std::collections::HashMap;

use clock::{DAY, HOUR, Time};
use db::Conn;
use db::campaigns::sequences::{self, Wait};
use db::mail::outbox::{Mail, reports};
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::kind::MailKind;

pub struct Pacing {
    people: HashMap<Id, Steps>,
    several_a_day: bool,
    now: Time,
}

/// The steps that one person waits for, and the mails of the others.
#[derive(Default)]
struct Steps {
    waits: Vec<Wait>,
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
        let mut people = HashMap::<Id, Steps>::new();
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

    /// When to look again, or `None` if it may go now. The end of another of their steps releases
    /// it at once, so the hour is only a fallback.
    pub fn put_off_to(&self, entry: Id, step: Id) -> Option<Time> {
        let steps = self.people.get(&entry)?;
        if let Some(until) = self.rests_until(steps, step) {
            return Some(until);
        }
        let is_one_leaving = steps.mails.iter().any(|mail| mail.state == MailState::Queued);
        let first = (steps.waits.iter())
            .filter(|wait| self.rests_until(steps, wait.step_id).is_none())
            .min_by_key(|wait| (wait.due_at, wait.delay, wait.step_id))?;
        (is_one_leaving || first.step_id != step).then(|| self.now + HOUR)
    }

    /// A day after their last step left. With several a day, only a repeat of the same step rests.
    fn rests_until(&self, steps: &Steps, step: Id) -> Option<Time> {
        let last_sent = (steps.mails.iter())
            .filter(|mail| mail.state == MailState::Sent)
            .filter(|mail| !self.several_a_day || mail.step_id() == Some(step))
            .filter_map(|mail| mail.finished_at)
            .max()?;
        Some(last_sent + DAY).filter(|until| *until > self.now)
    }
}
