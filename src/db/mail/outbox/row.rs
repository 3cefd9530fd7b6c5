//! A mail as the outbox has it.

use super::content::StoredContent;
use clock::Time;
use domain::id::Id;
use domain::mail::MailState;
use domain::mail::content::{Campaign, MailContent};
use domain::mail::kind::MailKind;
use domain::products::Slug;
use domain::referrals::reward::RewardId;

/// A row of `outbox`.
#[derive(Debug, Clone, row_derive::FromRow)]
pub struct Mail {
    pub id: Id,
    pub entry_id: Option<Id>,
    /// The ID of the broadcast or step in its content, in a column so that it can have an index.
    pub campaign_id: Option<Id>,
    pub kind: MailKind,
    /// `None` once it has been [cleared](MailKind::is_cleared_once_sent), or if it is damaged.
    #[sqlx(from = "StoredContent")]
    pub content: Option<MailContent>,
    pub state: MailState,
    pub due_at: Time,
    /// Set while a worker holds the mail. The lease runs out at `due_at`.
    pub lease: Option<Id>,
    pub attempts: i64,
    /// The JSON that the first attempt was rendered from, so that a retry is the same mail.
    pub facts: Option<String>,
    /// The idempotency key of the request that the mail was last sent in, if its provider takes
    /// one.
    pub parcel_id: Option<Id>,
    pub reason: Option<String>,
    pub finished_at: Option<Time>,
    /// The mail's round in its [lane](domain::mail::lane), or 0 if it leaves by `due_at` alone.
    pub round: i64,
    /// The ID of the provider that last refused or deferred the mail, or that it is pinned to.
    pub transport: Option<String>,
    /// Until this time, only the provider in `transport` may carry the mail.
    pub pinned_until: Option<Time>,
    /// The lease under which the mail was first refused.
    pub refused_in: Option<Id>,
}

/// The reason that is stored with a mail which went to the terminal, for want of a provider.
/// Such mail is known by these words, so a change to them needs a migration.
pub const PRINTED: &str = "only printed in the server's terminal";

impl Mail {
    pub fn was_printed(&self) -> bool {
        self.reason.as_deref() == Some(PRINTED)
    }

    /// The recipient, for a kind of mail that has the address in its content.
    pub fn given_address(&self) -> Option<&str> {
        self.content.as_ref()?.given_address()
    }

    pub fn broadcast_id(&self) -> Option<Id> {
        match self.content.as_ref()?.campaign()? {
            Campaign::Broadcast(id) => Some(id),
            Campaign::Step(_) => None,
        }
    }

    pub fn step_id(&self) -> Option<Id> {
        match self.content.as_ref()?.campaign()? {
            Campaign::Step(id) => Some(id),
            Campaign::Broadcast(_) => None,
        }
    }

    /// The product, for a test of one of its automatic mails.
    pub fn tested_product(&self) -> Option<&Slug> {
        match self.content.as_ref()? {
            MailContent::AutomaticTest { product, .. } => Some(product),
            _ => None,
        }
    }

    pub fn invite_code(&self) -> Option<&str> {
        Some(self.content.as_ref()?.invite_code()?.as_str())
    }

    pub fn reward_id(&self) -> Option<RewardId> {
        Some(self.content.as_ref()?.reward()?.id)
    }

    /// Whether the mail has been sent, or may have been.
    pub fn has_been_tried(&self) -> bool {
        self.state == MailState::Sent || self.attempts > 0 || self.lease.is_some()
    }

    /// The ID of the only provider that may carry the mail now, if it is pinned to one.
    pub fn pinned_to(&self, now: Time) -> Option<&str> {
        if self.pinned_until > Some(now) { self.transport.as_deref() } else { None }
    }

    /// Whether the mail is in a parcel that may have arrived.
    pub fn is_in_doubt(&self, now: Time) -> bool {
        self.parcel_id.is_some() && self.pinned_to(now).is_some()
    }

    /// Lets any provider carry the mail, unless it is meant to test one of them.
    pub fn unpin(&mut self) {
        let tests_a_provider = matches!(self.content, Some(MailContent::Test { .. }));
        if !tests_a_provider {
            self.pinned_until = None;
        }
    }

    pub fn finish(&mut self, state: MailState, reason: Option<String>, now: Time) {
        self.state = state;
        self.reason = reason;
        self.finished_at = Some(now);
        self.facts = None;
        self.parcel_id = None;
        self.refused_in = None;
        self.unpin();
    }
}
