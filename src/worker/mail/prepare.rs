//! Decides whether a due mail should still be sent, and renders it if so.

use std::collections::{HashMap, HashSet};

use crate::actions::App;
use crate::clock::Time;
use crate::db::admins::Admin;
use crate::db::outbox::Mail;
use crate::db::{self, Tx, admins, consents, entries, products, ranks, suppressions};
use crate::domain::address::EmailAddress;
use crate::domain::entry::{Entry, Status};
use crate::domain::id::Id;
use crate::domain::links;
use crate::domain::mail::{MailKind, MailState, SuppressionReason};
use crate::domain::product::{Product, Slug, Wording};
use crate::i18n::Language;
use crate::limits::allowance::MAILBOX;
use crate::mail::Outgoing;
use crate::mail::facts::{Brand, Facts, Person};
use crate::mail::letter::Writer;

pub enum Prepared {
    Ready(Box<Outgoing>),
    /// It should not be sent.
    Dropped(MailState, String),
    /// It should be sent, but cannot be.
    GivenUp(String),
}

/// What one round's mails have in common, read once.
pub struct Preparation<'a> {
    app: &'a App,
    now: Time,
    entries: HashMap<Id, Entry>,
    products: HashMap<Slug, Product>,
    recipients: HashMap<Id, EmailAddress>,
    suppressed: HashMap<String, SuppressionReason>,
}

impl<'a> Preparation<'a> {
    pub async fn load(
        app: &'a App,
        tx: &mut Tx,
        mails: impl Iterator<Item = &Mail>,
        now: Time,
    ) -> db::Result<Self> {
        let mails: Vec<_> = mails.collect();
        let ids: Vec<_> = mails.iter().filter_map(|mail| mail.entry_id).collect();
        let entries = entries::by_ids(tx, &ids).await?;
        let mut products = HashMap::new();
        for slug in entries.iter().map(|entry| &entry.product).collect::<HashSet<_>>() {
            products.extend(products::get(tx, slug).await?.map(|product| (slug.clone(), product)));
        }
        let entries = entries.into_iter().map(|entry| (entry.id, entry)).collect();
        let mut this = Self {
            app,
            now,
            entries,
            products,
            recipients: HashMap::new(),
            suppressed: HashMap::new(),
        };
        for mail in mails {
            let recipient = this.recipient(tx, mail).await?;
            this.recipients.extend(recipient.map(|address| (mail.id, address)));
        }
        let hashes: Vec<_> = this
            .recipients
            .values()
            .map(|address| suppressions::hash(&app.keys, address))
            .collect();
        this.suppressed = suppressions::among(tx, &hashes).await?;
        Ok(this)
    }

    fn subject(&self, mail: &Mail) -> Option<(&Entry, &Product)> {
        let entry = self.entries.get(&mail.entry_id?)?;
        Some((entry, self.products.get(&entry.product)?))
    }

    async fn recipient(&self, tx: &mut Tx, mail: &Mail) -> db::Result<Option<EmailAddress>> {
        let address = match (mail.kind, self.subject(mail)) {
            (MailKind::Test, _) => mail.detail.clone(),
            (MailKind::Message, Some((_, product))) => match &product.settings.reply_to {
                Some(address) => Some(address.clone()),
                None => admins::all(tx)
                    .await?
                    .into_iter()
                    .find(Admin::is_active_owner)
                    .map(|admin| admin.email),
            },
            (_, subject) => subject.map(|(entry, _)| entry.email.clone()),
        };
        Ok(address.and_then(|address| address.parse().ok()))
    }

    /// On the first attempt, also takes the mailbox's allowance and stores the facts in `mail`.
    pub async fn prepare(&self, tx: &mut Tx, mail: &mut Mail) -> db::Result<Prepared> {
        let App { config, keys, .. } = self.app;
        let frozen: Option<Facts> =
            mail.facts.as_deref().and_then(|json| serde_json::from_str(json).ok());
        if let Some(reason) =
            self.subject(mail).and_then(|(entry, _)| obsolete(mail, entry, frozen.as_ref()))
        {
            return Ok(Prepared::Dropped(MailState::Cancelled, reason.into()));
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

        let facts = match frozen {
            Some(facts) if facts.expires_at <= self.now => {
                let last = mail.reason.as_deref().unwrap_or("no answer was recorded");
                return Ok(Prepared::GivenUp(format!(
                    "still not sent when its link expired: {last}"
                )));
            }
            Some(facts) => facts,
            None => self.gather(tx, mail, to).await?,
        };
        mail.facts = serde_json::to_string(&facts).ok();
        let writer = Writer { config, keys, facts: &facts };
        Ok(match writer.write(mail.id, mail.kind, mail.detail.as_deref().unwrap_or_default()) {
            Ok(outgoing) => Prepared::Ready(Box::new(outgoing)),
            Err(error) => Prepared::GivenUp(format!("it cannot be written: {error}")),
        })
    }

    async fn gather(&self, tx: &mut Tx, mail: &Mail, to: &EmailAddress) -> db::Result<Facts> {
        let life = mail.kind.link_life(self.app.config.confirm_ttl);
        let date = self.now.start_of_second();
        let mut facts = Facts {
            date,
            expires_at: date + life,
            key_id: self.app.keys.current_id(),
            to: to.for_delivery(),
            locale: Language::default().tag().into(),
            brand: Brand { name: "Waitlist".into(), ..Brand::default() },
            wording: Wording::default(),
            person: None,
        };
        let Some((entry, product)) = self.subject(mail) else { return Ok(facts) };

        let (rank, consent) = match mail.kind {
            kind if kind.asks_to_confirm() => {
                (None, consents::wording(tx, entry.consent_id.as_deref()).await?)
            }
            _ => (ranks::place(tx, entry.id).await?.and_then(|place| place.rank), None),
        };
        let code =
            entry.referral_code.as_ref().filter(|_| product.settings.referrals && rank.is_some());
        if mail.kind != MailKind::Message {
            facts.locale = entry.language().unwrap_or_default().tag().into();
        }
        facts.brand = product.into();
        facts.wording = product.settings.wording(mail.kind);
        facts.person = Some(Person {
            id: entry.id,
            generation: entry.generation,
            email: entry.address().map(|address| address.for_delivery()).unwrap_or_default(),
            has_left: entry.status == Status::Left,
            position: entry.position.unwrap_or_default(),
            rank,
            referrals: entry.referrals,
            share_route: code.map(|code| links::share(&entry.product, code)),
            consent,
        });
        Ok(facts)
    }
}

/// Why a mail is no longer wanted, if it is not.
fn obsolete(mail: &Mail, entry: &Entry, frozen: Option<&Facts>) -> Option<&'static str> {
    let kind = mail.kind;
    let generation = frozen.and_then(|facts| facts.person.as_ref()).map(|person| person.generation);
    let has_left = entry.status == Status::Left;
    match kind {
        MailKind::Message => None,
        // Its batch may have arrived, and without it would be a new one that mails everyone again.
        // So it stays although it is needless, unless the person has asked for no more.
        _ if mail.parcel_id.is_some() && !kind.is_update() => None,
        _ if generation.is_some_and(|generation| generation != entry.generation) => {
            Some("its link has been replaced")
        }
        _ if kind.asks_to_confirm() && entry.status != Status::Pending => Some("already confirmed"),
        MailKind::Left if !has_left => Some("the person has come back"),
        _ if has_left && (kind == MailKind::Welcome || kind.is_update()) => {
            Some("the person has left")
        }
        _ if kind.is_update() && entry.unsubscribed_at.is_some() => {
            Some("the person has stopped updates")
        }
        _ => None,
    }
}
