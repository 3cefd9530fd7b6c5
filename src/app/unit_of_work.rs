//! One transaction that changes entries, together with the mail, webhooks and audit records
//! that the changes cause.

use std::collections::BTreeSet;

use crate::{Actor, App, Error, Result, events};
use clock::Time;
use db::Tx;
use db::campaigns::sequences;
use db::line::locked_entries::LockedEntries;
use db::mail::outbox::{self, NewMail};
use db::team::audit;
use domain::boxed;
use domain::campaigns::sequence::Cause;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::products::Slug;
use domain::token::Token;
use domain::webhooks::event::Event;

pub struct UnitOfWork<'a> {
    pub app: &'a App,
    pub tx: Tx,
    pub locked: LockedEntries,
    pub now: Time,
    mails: Vec<NewMail>,
    events: Vec<Event>,
    records: Vec<audit::Record>,
}

impl<'a> UnitOfWork<'a> {
    /// Locks these products and those of these entries, and loads the entries.
    #[boxed]
    pub async fn within(
        app: &'a App,
        mut tx: Tx,
        products: BTreeSet<Slug>,
        ids: &[Id],
    ) -> db::Result<Self> {
        let locked = LockedEntries::lock(&mut tx, products, ids).await?;
        Ok(Self {
            app,
            tx,
            locked,
            mails: Vec::new(),
            events: Vec::new(),
            records: Vec::new(),
            now: app.clock.now(),
        })
    }

    #[boxed]
    pub async fn on_entries(app: &'a App, ids: &[Id]) -> db::Result<Self> {
        Self::within(app, app.db.write().await?, BTreeSet::new(), ids).await
    }

    #[boxed]
    pub async fn on_product(app: &'a App, slug: &Slug) -> db::Result<Self> {
        Self::within(app, app.db.write().await?, [slug.clone()].into(), &[]).await
    }

    /// Locks the entry that a verified token opens, and gives the entry as it is under the lock.
    #[boxed]
    pub async fn on_token(app: &'a App, token: &Token) -> Result<(Self, Entry)> {
        let work = Self::on_entries(app, &[token.subject]).await?;
        let entry = work.locked.entry(token.subject).filter(|entry| entry.honours(token));
        let entry = entry.cloned().ok_or(Error::InvalidToken)?;
        Ok((work, entry))
    }

    pub fn queue_mail(&mut self, mail: NewMail) {
        self.mails.push(mail);
    }

    /// Queues an event for webhooks and sequences.
    pub fn announce(&mut self, event: Event) {
        if let Some(id) = event.entry_id {
            self.locked.note_change(id);
        }
        self.events.push(event);
    }

    /// Mails an entry a link that someone asked for, and starts its cooldown.
    pub fn mail_link(&mut self, mail: NewMail) {
        if let Some(standing) = mail.entry_id.and_then(|id| self.locked.change_standing(id)) {
            standing.start_cooldown(self.now);
            self.queue_mail(mail);
        }
    }

    /// Writes the changes to entries so far, for a statement that must see them.
    #[boxed]
    pub async fn save_entries(&mut self) -> db::Result<()> {
        self.locked.save(&mut self.tx).await
    }

    /// Adds to the audit log that `actor` did something to one of the loaded entries.
    pub fn record(&mut self, actor: &Actor, id: Id, deed: impl std::fmt::Display) {
        self.locked.note_change(id);
        let product = self.locked.entry(id).map(|entry| &entry.product);
        self.records.push(actor.record(&self.app.clock, product, Some(id), deed));
    }

    pub async fn commit(mut self) -> db::Result<()> {
        let mut causes = Vec::new();
        for event in &self.events {
            if let Some(id) = event.entry_id
                && let Some(entry) = self.locked.entry(id)
                && let Some(cause) = Cause::of(event)
            {
                causes.push((entry.id, &entry.product, cause));
            }
        }
        sequences::trigger(&mut self.tx, &causes, self.now).await?;
        events::queue(&mut self.tx, &self.app.clock, &self.locked, &self.events).await?;
        let Self { app, mut tx, locked, mails, records, now, events } = self;
        audit::add(&mut tx, &records).await?;
        locked.finish(&mut tx, now).await?;
        outbox::enqueue(&mut tx, &mails, &app.clock).await?;
        tx.commit().await?;
        if !mails.is_empty() {
            app.mail_queued.notify_one();
        }
        if !mails.is_empty() || !events.is_empty() {
            app.job_waker.wake();
        }
        Ok(())
    }
}
