//! Judges a provider's health from the outcomes of its sends, and pauses it when it is at fault. It
//! also decides whether a refusal is about the recipient or about our account.

use std::time::Duration;

use super::parcel::Attempt;
use clock::{Clock, MINUTE, SECOND, Time};
use db::mail::outbox::Mail;
use db::mail::transports::{ProviderState, Refusal};
use domain::id::Id;
use mail::SendOutcome;

const FIRST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(2 * 60);
const QUOTA_PAUSE: Duration = MINUTE.saturating_mul(15);
/// This many doubtful outcomes with no success between them pause the provider.
const DOUBTS_BEFORE_PAUSE: i64 = 3;
/// This many refused addresses in a row pause it too, even if each reply blames the recipient.
const REFUSALS_BEFORE_PAUSE: usize = 10;

pub fn backoff(failures: i64, longest: Duration) -> Duration {
    (FIRST_WAIT * 2_u32.pow((failures - 1).clamp(0, 16) as u32)).min(longest)
}

/// Applies the outcomes of one request to its provider's state.
pub struct HealthJudge<'a> {
    state: &'a mut ProviderState,
    attempt: &'a Attempt,
    clock: &'a Clock,
    now: Time,
    /// How many mails the request held.
    mails: i64,
    /// Cleared by the first outcome that decides the probe, so that a probe of many mails counts
    /// once.
    is_probe: bool,
    /// Earlier refusals that now look like our own fault. The caller queues their mail again, and
    /// lifts their suppressions.
    pub retracted: Vec<Refusal>,
}

impl<'a> HealthJudge<'a> {
    pub fn new(
        state: &'a mut ProviderState,
        attempt: &'a Attempt,
        mails: usize,
        clock: &'a Clock,
    ) -> Self {
        Self {
            state,
            attempt,
            clock,
            now: clock.now(),
            mails: mails as i64,
            is_probe: attempt.is_probe,
            retracted: Vec::new(),
        }
    }

    /// Updates the provider's state, and gives the outcome to record for the mail. That differs
    /// from `outcome` when the provider's recent sends put a refusal in another light.
    pub fn judge(&mut self, mail: &Mail, outcome: SendOutcome) -> SendOutcome {
        let can_split = self.mails > 1 && !self.attempt.is_repeat;
        match &outcome {
            SendOutcome::Sent => {
                self.recover();
                self.state.refusals.0.clear();
                self.state.last_success = self.state.last_success.max(Some(self.attempt.lease));
                // A limit from a quota refusal doubles with each success, until it is not needed.
                let parcel_size = self.attempt.provider.parcel_size() as i64;
                let larger = self.state.batch_limit.map(|limit| limit.max(2 * self.mails));
                self.state.batch_limit = larger.filter(|limit| *limit < parcel_size);
            }
            SendOutcome::Bounced(reason)
            | SendOutcome::Rejected(reason)
            | SendOutcome::Doubtful(reason)
            | SendOutcome::Limited(reason) => {
                return self.judge_refusal(mail, &outcome, reason);
            }
            SendOutcome::Throttled(_, wait) => {
                let until = Some(self.now + wait.unwrap_or(FIRST_WAIT));
                // A probe's pause only lasts for its lease, so the provider's wait replaces it.
                if self.is_probe || self.state.paused_until < until {
                    self.state.paused_until = until;
                }
                self.is_probe = false;
            }
            SendOutcome::OverQuota(_) if can_split => {
                self.state.batch_limit = Some(self.mails / 2);
                self.note_inconclusive();
            }
            SendOutcome::OverQuota(reason) => {
                self.state.suspected_since = None;
                self.note_fault(
                    &format!("The provider says that a quota is used up: {reason}"),
                    Some(QUOTA_PAUSE),
                    1,
                );
            }
            SendOutcome::Fault(reason, wait) => {
                // No recipient can cause this fault, so new mail is no reason to probe sooner.
                self.state.suspected_since = None;
                self.note_fault(reason, *wait, 1);
            }
            // Over SMTP one recipient's slow server can cause this, so one case is not enough.
            SendOutcome::Unanswered(reason) if self.attempt.provider.config.smtp().is_some() => {
                self.note_fault(reason, None, DOUBTS_BEFORE_PAUSE)
            }
            SendOutcome::Unanswered(reason) => self.note_fault(reason, None, 1),
            SendOutcome::Deferred(_)
            | SendOutcome::Conflict(_)
            | SendOutcome::Undeliverable(_)
            | SendOutcome::GivenUp(_) => self.note_inconclusive(),
        }
        outcome
    }

    /// Notes the address that this mail's refusal has suppressed, in case that is to be undone.
    pub fn note_suppression(&mut self, mail: Id, hash: String) {
        if let Some(refusal) = self.state.refusals.0.iter_mut().find(|refusal| refusal.mail == mail)
        {
            refusal.suppressed = Some(hash);
        }
    }

    fn judge_refusal(&mut self, mail: &Mail, outcome: &SendOutcome, reason: &str) -> SendOutcome {
        let is_suspect = self.state.suspected_since.is_some();
        // The provider has taken other mail since it first refused this one, so the refusal is
        // about this mail.
        if !is_suspect
            && mail.refused_in.is_some_and(|first| self.state.last_success >= Some(first))
        {
            self.note_inconclusive();
            return match outcome {
                SendOutcome::Doubtful(_) => SendOutcome::GivenUp(reason.into()),
                SendOutcome::Limited(_) => SendOutcome::Deferred(reason.into()),
                plain => plain.clone(),
            };
        }
        let refusals = &mut self.state.refusals.0;
        if !refusals.iter().any(|refusal| refusal.mail == mail.id) {
            refusals.push(Refusal { mail: mail.id, suppressed: None });
        }
        let is_long_run = refusals.len() >= REFUSALS_BEFORE_PAUSE;
        if is_long_run {
            self.retracted.append(refusals);
        } else if !is_suspect
            && matches!(outcome, SendOutcome::Bounced(_) | SendOutcome::Rejected(_))
        {
            self.recover();
            return outcome.clone();
        }
        // The probe was a new mail that someone is waiting for. Others like it may be queued with
        // no other provider to take them, so the next probe comes soon.
        let is_hurried = self.is_probe
            && mail.attempts == 1
            && !mail.kind.is_bulk()
            && !self.attempt.has_fallback;
        let why = format!(
            "The mail server refuses one address after another, which is probably about your account or login. It said: {reason}"
        );
        self.note_fault(
            &why,
            is_hurried.then_some(SECOND),
            if is_long_run { 1 } else { DOUBTS_BEFORE_PAUSE },
        );
        if self.state.paused_until.is_some() {
            self.state.suspected_since.get_or_insert_with(|| Id::new(self.clock));
        }
        SendOutcome::Doubtful(reason.into())
    }

    fn recover(&mut self) {
        if self.state.paused_until.take().is_some() && self.state.fault.is_some() {
            tracing::info!(provider = self.attempt.provider.id, "mail is leaving again");
        }
        self.state.faults = 0;
        self.state.fault = None;
        self.state.suspected_since = None;
        self.is_probe = false;
    }

    /// For an outcome that says nothing about the provider. If it ends a probe, the next mail may
    /// probe at once.
    fn note_inconclusive(&mut self) {
        if self.is_probe && self.state.paused_until.is_some() {
            self.state.paused_until = Some(self.now);
        }
    }

    /// Counts a fault, and pauses the provider once it has had `faults_to_pause` of them or has
    /// failed a probe. Without a `wait`, the pause grows with the number of faults.
    fn note_fault(&mut self, reason: &str, wait: Option<Duration>, faults_to_pause: i64) {
        let is_probe = std::mem::take(&mut self.is_probe);
        // Sends that were under way when the pause began are the same fault over again.
        if self.state.paused_until.is_some() && !is_probe {
            return;
        }
        self.state.faults += 1;
        self.state.fault = Some(reason.into());
        if is_probe || self.state.faults >= faults_to_pause {
            let wait = wait.unwrap_or_else(|| backoff(self.state.faults, LONGEST_PAUSE));
            self.state.paused_until = Some(self.now + wait);
            tracing::error!(
                provider = self.attempt.provider.id,
                reason,
                retry_in_seconds = wait.as_secs(),
                "mail is paused, and kept"
            );
        }
    }
}
