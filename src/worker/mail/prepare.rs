//! Decides whether a due mail should be sent now, and renders it if so.

use std::collections::{HashMap, HashSet};

use super::context::{MailContext, MailContexts};
use super::obsolete;
use app::{App, MailSetup};
use clock::{DAY, Time};
use db::Tx;
use db::mail::outbox::Mail;
use db::mail::{blocked_domains, suppressions};
use db::team::admins::Admin;
use domain::boxed;
use domain::campaigns::broadcast::BroadcastState;
use domain::campaigns::digest::Reader;
use domain::campaigns::sequence::StepState;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::mail::content::{Digest, MailContent};
use domain::mail::kind::MailKind;
use domain::mail::{DOMAIN_BLOCKED, MailState, SuppressionReason};
use domain::team::role::Role;
use limits::allowance::MAILBOX;
use mail::Outgoing;
use mail::facts::Facts;
use mail::letter::Writer;

/// Whether the member has lost any right that they had when their digest was written.
fn sees_less(admin: &Admin, before: &Reader) -> bool {
    before.role.parse::<Role>().ok().is_none_or(|role| admin.role < role)
        || (before.sees_server && !admin.has_all_products())
        || !before.products.iter().all(|product| admin.sees(product))
}

pub enum Prepared {
    Ready(Box<Outgoing>),
    /// The mail's broadcast or step is paused.
    Held,
    /// The mail should not be sent. It ends in this state, for this reason.
    Dropped(MailState, String),
    /// The mail should be sent, but cannot be.
    GivenUp(String),
}

/// What preparing the mails of one lease needs from the database, read once for them all.
pub struct Preparation<'a> {
    app: &'a App,
    setup: &'a MailSetup,
    now: Time,
    contexts: MailContexts,
    recipients: HashMap<Id, EmailAddress>,
    suppressed: HashMap<String, SuppressionReason>,
    blocked: HashSet<String>,
}

impl<'a> Preparation<'a> {
    #[boxed]
    pub async fn load(
        app: &'a App,
        tx: &mut Tx,
        setup: &'a MailSetup,
        mails: &[&Mail],
        now: Time,
    ) -> db::Result<Self> {
        let contexts = MailContexts::load(app, tx, mails).await?;
        let mut recipients = HashMap::new();
        for mail in mails {
            let recipient = contexts.of(mail).recipient(tx, mail).await?;
            recipients.extend(recipient.map(|address| (mail.id, address)));
        }
        let hashes: Vec<_> =
            recipients.values().map(|address| suppressions::hash(&app.keys, address)).collect();
        let suppressed = suppressions::among(tx, &hashes).await?;
        let unconfirmed = mails
            .iter()
            .filter(|mail| mail.kind.asks_to_confirm())
            .filter_map(|mail| recipients.get(&mail.id));
        let domains: Vec<_> = unconfirmed.flat_map(EmailAddress::domain_and_parents).collect();
        let blocked = blocked_domains::among(&domains).on(tx).await?;
        Ok(Self { app, setup, now, contexts, recipients, suppressed, blocked })
    }

    /// The facts that an earlier attempt stored, unless the mail has to be rendered afresh.
    fn reusable_facts(&self, mail: &Mail, context: MailContext<'_>) -> Option<Facts> {
        let facts: Facts = serde_json::from_str(mail.facts.as_deref()?).ok()?;
        // A mail in a parcel must stay as it was, or the whole parcel would count as a new request.
        let may_be_rewritten = mail.kind.outlives_its_links() && mail.parcel_id.is_none();
        if may_be_rewritten && obsolete::has_dead_links(&facts, context) {
            return None;
        }
        // A mail that still has its round was kept back only by pauses, so its link gets a full life
        // again. No provider remembers a request for over a day, so this adds no risk of a repeat.
        if mail.round > 0 && facts.date + DAY <= self.now {
            return None;
        }
        Some(facts)
    }

    /// On the first attempt, also takes the mailbox's allowance and stores the facts in `mail`.
    #[boxed]
    pub async fn prepare(&self, tx: &mut Tx, mail: &mut Mail) -> db::Result<Prepared> {
        let App { config, keys, .. } = self.app;
        let context = self.contexts.of(mail);
        let stored_facts = self.reusable_facts(mail, context);
        if let Some(reason) = obsolete::reason(mail, context, stored_facts.as_ref(), self.now) {
            return Ok(Prepared::Dropped(MailState::Cancelled, reason.into()));
        }
        let Some(content) = &mail.content else {
            return Ok(Prepared::GivenUp("its stored content cannot be read".into()));
        };
        if let Some(link) = content.admin_link()
            && db::team::admins::get(tx, link.admin).await?.is_none_or(|admin| {
                admin.generation != link.generation
                    || admin.invited_until.is_some_and(|until| until <= self.now)
            })
        {
            return Ok(Prepared::Dropped(
                MailState::Cancelled,
                "its link would no longer work".into(),
            ));
        }
        if let MailContent::Digest(Digest { reader: Some(reader), .. }) = content
            && db::team::admins::get(tx, reader.admin)
                .await?
                .is_none_or(|it| sees_less(&it, reader))
        {
            return Ok(Prepared::Dropped(
                MailState::Cancelled,
                "its reader may no longer see all that it holds".into(),
            ));
        }
        let provider_is_gone =
            mail.pinned_to(self.now).is_some_and(|id| self.setup.provider(id).is_none());
        if provider_is_gone && mail.kind == MailKind::Test {
            return Ok(Prepared::Dropped(
                MailState::Cancelled,
                "the provider that it was to test has been removed".into(),
            ));
        }
        // A test of a broadcast is neither held with it, nor reworded from it on a retry.
        let broadcast = if mail.kind == MailKind::Broadcast { context.broadcast } else { None };
        if broadcast.is_some_and(|broadcast| broadcast.state == BroadcastState::Paused)
            || (mail.kind == MailKind::Step
                && context.step.is_some_and(|step| step.state == StepState::Paused))
        {
            return Ok(Prepared::Held);
        }
        let Some(to) = self.recipients.get(&mail.id) else {
            return Ok(Prepared::GivenUp("there is no address to send it to".into()));
        };
        if self.suppressed.contains_key(&suppressions::hash(keys, to)) {
            return Ok(Prepared::Dropped(
                MailState::Suppressed,
                "the address is suppressed".into(),
            ));
        }
        if mail.kind.asks_to_confirm()
            && mail.parcel_id.is_none()
            && to.domain_and_parents().any(|domain| self.blocked.contains(domain))
        {
            return Ok(Prepared::Dropped(MailState::Cancelled, DOMAIN_BLOCKED.into()));
        }
        if mail.attempts == 0 && mail.kind.is_unrequested() {
            let usage = MAILBOX.take(tx, keys, &to.mailbox(), self.now).await?;
            if !usage.allowed {
                self.app.count_hit(MAILBOX.name);
                let reason = format!(
                    "its mailbox has had {} of {} such mails in a day",
                    usage.used, MAILBOX.uses
                );
                return Ok(Prepared::Dropped(MailState::Capped, reason));
            }
        }

        let mut facts = match stored_facts {
            Some(facts) if facts.expires_at <= self.now => {
                let last = mail.reason.as_deref().unwrap_or("no answer was recorded");
                return Ok(Prepared::GivenUp(format!(
                    "still not sent when its link expired: {last}"
                )));
            }
            Some(facts) => facts,
            None => context.facts(self.app, tx, mail, to, self.now).await?,
        };
        mail.facts = serde_json::to_string(&facts).ok();

        if let Some(broadcast) = broadcast {
            facts.wording = broadcast.content.wording();
        }
        let own_pictures = &self.app.own_pictures;
        let writer =
            Writer { config, keys, own_pictures, senders: &self.setup.senders, facts: &facts };
        Ok(match writer.write(mail.id, content) {
            Ok(outgoing) => Prepared::Ready(Box::new(outgoing)),
            Err(error) => Prepared::GivenUp(format!("it cannot be written: {error}")),
        })
    }
}
