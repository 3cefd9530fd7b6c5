//! Writes what has changed in memory, with the scores and counts that follow from it.

use std::collections::BTreeSet;

use super::{LockedEntries, Tracked, Unsaved};
use crate::access::invites;
use crate::line::entry_writes::{self, ChangedRow, NewRow};
use crate::line::totals::{Counted, Totals};
use crate::line::{answers, entry_changes, labels, referred, tickets};
use crate::privacy::erasure;
use crate::referrals::credits;
use crate::{BrokenInvariant, Conn, Result, products};
use clock::Time;
use domain::access::invite::Invite;
use domain::boxed;
use domain::line::label::Label;
use domain::line::life::Status;

impl LockedEntries {
    /// Saves, and records which entries have changed. It is called just before the commit.
    #[boxed]
    pub async fn finish(mut self, tx: &mut Conn, now: Time) -> Result<()> {
        self.save(tx).await?;
        entry_changes::add(tx, &self.changed, &self.revisions, now).await
    }

    /// Writes the changes so far. The entries stay loaded, and can be changed further.
    #[boxed]
    pub async fn save(&mut self, tx: &mut Conn) -> Result<()> {
        self.work_out_scores()?;
        self.release_tickets_and_turns(tx).await?;
        self.write(tx).await?;
        self.mark_saved();
        self.save_products(tx).await
    }

    fn work_out_scores(&mut self) -> Result<()> {
        for Tracked { entry, unsaved, .. } in self.entries.values_mut() {
            if unsaved.standing || unsaved.answers.is_some() {
                let product =
                    self.products.get(&entry.product).ok_or(BrokenInvariant::ProductNotLocked)?;
                entry.standing.score = entry.standing.score_with(product.settings.boost);
            }
        }
        Ok(())
    }

    fn mark_saved(&mut self) {
        self.known_sources.clear();
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            if unsaved.person
                || unsaved.deletion
                || stored.is_none_or(|stored| stored.has_reportable_change(entry))
            {
                self.changed.entry(entry.product.clone()).or_default().insert(entry.id);
            }
        }
        self.entries.retain(|_, tracked| !tracked.unsaved.deletion);
        for tracked in self.entries.values_mut() {
            tracked.stored = Some(Counted::from(&tracked.entry));
            tracked.unsaved = Unsaved::default();
        }
    }

    async fn save_products(&mut self, tx: &mut Conn) -> Result<()> {
        for (slug, product) in &self.products {
            if self.changed_counters.remove(slug) {
                products::save_counters(tx, product).await?;
            }
            if let Some(before) = self.settings_before.remove(slug) {
                products::save_settings(tx, product, &before).await?;
            }
        }
        Ok(())
    }

    async fn release_tickets_and_turns(&mut self, tx: &mut Conn) -> Result<()> {
        let mut closing = Vec::new();
        let mut gaps = Vec::new();
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            let Some(stored) = stored else { continue };
            if stored.closes_tickets(entry, !unsaved.deletion) && !unsaved.has_closed_tickets {
                closing.push(entry.id);
            }
            if stored.leaves_a_gap(entry, !unsaved.deletion) {
                gaps.push(entry.product.clone());
            }
        }
        let mut records = tickets::records_of_entries(tx, &closing).await?;
        for record in &mut records {
            // An import confirms an entry as it stands, with its first ticket's referrer.
            if record.answers_bytes.is_some() {
                record.via = None;
            }
            self.close_ticket(record);
        }
        tickets::save(tx, &records).await?;
        for slug in gaps {
            self.change_counters(&slug).ok_or(BrokenInvariant::ProductNotLocked)?.unused_turns += 1;
        }
        Ok(())
    }

    async fn write(&self, tx: &mut Conn) -> Result<()> {
        let mut added = Vec::new();
        let mut standings = Vec::new();
        let mut people = Vec::new();
        let mut erased = Vec::new();
        let mut deleted = Vec::new();
        let mut retracted = Vec::new();
        let mut totals = Totals::default();
        for Tracked { entry, stored, unsaved } in self.entries.values() {
            if *unsaved == Unsaved::default() {
                continue;
            }
            totals.change(entry, *stored, !unsaved.deletion);
            if unsaved.retraction {
                totals.retract(entry, !unsaved.deletion);
            }
            if unsaved.deletion {
                deleted.push(entry.id);
                if unsaved.retraction {
                    retracted.push(entry.id);
                }
            } else if let Some(answers) = &unsaved.answers {
                added.push(NewRow(entry, answers));
            } else {
                if unsaved.standing {
                    standings.push(ChangedRow(entry.id, &entry.standing));
                }
                if unsaved.person {
                    people.push(ChangedRow(entry.id, &entry.person));
                    if entry.status() == Status::Erased {
                        erased.push(entry.id);
                    }
                }
            }
        }
        if !deleted.is_empty() {
            totals.save_funnel(tx).await?;
        }
        labels::retract(tx, &retracted).await?;
        erasure::forget(tx, &[&erased[..], &deleted].concat()).await?;
        answers::clear(tx, &erased).await?;
        credits::end_uncounted(tx, &erased).await?;
        entry_writes::delete(tx, &deleted).await?;
        // Friends are refiled by their stored standing, which has to be what the funnel has by now.
        entry_writes::update_standing(tx, &standings).await?;
        referred::refile_friends(tx, &deleted).await?;
        credits::forget_referrers(tx, &deleted).await?;
        entry_writes::update_person(tx, &people).await?;
        self.insert(tx, &added, &mut totals).await?;
        // A source is deleted with its last entry, so after an erasure or a deletion the known
        // sources may be gone.
        let is_unchanged = erased.is_empty() && deleted.is_empty();
        totals.save(tx, if is_unchanged { &self.known_sources } else { &[] }).await
    }

    async fn insert(
        &self,
        tx: &mut Conn,
        rows: &[NewRow<'_>],
        totals: &mut Totals<'_>,
    ) -> Result<()> {
        let mut new_labels = Vec::new();
        let mut unmailed = Vec::new();
        for &NewRow(entry, answers) in rows {
            let product =
                self.products.get(&entry.product).ok_or(BrokenInvariant::ProductNotLocked)?;
            let labels = BTreeSet::from_iter(Label::of_new_entry(
                entry,
                answers,
                &product.settings.questions,
            ));
            totals.count_labels(entry, &labels);
            new_labels.extend(labels.into_iter().map(|label| (entry, label)));
            // An import can bring the status `invited` without an invite. Such an entry gets an
            // invite that is never mailed.
            if entry.status() == Status::Invited {
                let invite = Invite::new(entry.id, None, None);
                unmailed.push(Invite { sent_at: Some(entry.created_at), ..invite });
            }
        }
        labels::add_first(tx, &new_labels).await?;
        entry_writes::insert(tx, rows).await?;
        invites::save(tx, &unmailed).await
    }
}
