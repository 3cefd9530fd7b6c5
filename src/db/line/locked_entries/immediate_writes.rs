//! Changes to loaded entries that are written at once, since saving does not cover them.

use super::{LockedEntries, Tracked};
use crate::line::confirm_counts::Progress;
use crate::line::{answers, entry_writes, labels, referred};
use crate::page::funnel;
use crate::products::figures;
use crate::{BrokenInvariant, Conn, Result};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::label::{Label, LabelKind};

impl LockedEntries {
    #[boxed]
    pub async fn set_referrer(
        &mut self,
        tx: &mut Conn,
        ids: &[Id],
        referrer: Option<Id>,
    ) -> Result<()> {
        let mut figures = figures::FigureDeltas::default();
        let mut moved = Vec::new();
        for id in ids {
            let Some(Tracked { entry, stored, .. }) = self.entries.get_mut(id) else { continue };
            let by = match (entry.referred_by, referrer) {
                (None, Some(_)) => 1,
                (Some(_), None) => -1,
                _ => 0,
            };
            if entry.standing.position.is_some() {
                figures.add(&entry.product, figures::REFERRED, String::new(), by);
            }
            if by != 0 {
                moved.extend(stored.map(|stored| stored.in_funnel(entry)));
            }
            entry.referred_by = referrer;
            self.note_change(*id);
        }
        entry_writes::set_referrer(tx, ids, referrer).await?;
        self.known_sources.clear();
        referred::refile(tx, &moved, referrer).await?;
        figures.save(tx).await
    }

    /// Counts a saved, pending entry's join under another mailbox provider, or under none. An entry
    /// that has confirmed did so at the address that it had then, so it stays where it is counted.
    #[boxed]
    pub async fn set_mailbox_provider(
        &mut self,
        tx: &mut Conn,
        id: Id,
        provider: Option<String>,
    ) -> Result<()> {
        let Some(mut entry) = self.entry(id).cloned() else { return Ok(()) };
        if entry.person.mailbox_provider.is_none() || entry.standing.confirmed_at.is_some() {
            return Ok(());
        }
        let mut figures = figures::FigureDeltas::default();
        Progress::of(&entry).count(&mut figures, &entry, -1);
        entry.person.mailbox_provider = provider;
        Progress::of(&entry).count(&mut figures, &entry, 1);
        if let Some(person) = self.change_person(id) {
            *person = entry.person;
        }
        figures.save(tx).await
    }

    /// Replaces a saved, pending entry's details with those that another of its tickets brought.
    /// Its answers, its labels and the funnel are written at once.
    #[boxed]
    pub async fn replace_person(&mut self, tx: &mut Conn, new: Entry, answers: &str) -> Result<()> {
        let id = new.id;
        let tracked = self.entries.get_mut(&id).ok_or(BrokenInvariant::EntryNotLoaded)?;
        let mut funnel = funnel::FunnelDeltas::default();
        funnel.refile(&new, &Label::of_origin(&tracked.entry), &Label::of_origin(&new));
        tracked.entry = new;
        tracked.unsaved.person = true;
        tracked.unsaved.standing = true;
        self.known_sources.clear();
        funnel.save(tx, &[]).await?;

        let entry = self.entry(id).ok_or(BrokenInvariant::EntryNotLoaded)?;
        let product = self.product(&entry.product).ok_or(BrokenInvariant::ProductNotLocked)?;
        let old = labels::of_entries(tx, &[id]).await?.into_values().flatten();
        let old = old.filter(|label| label.kind == LabelKind::Answer || label.kind.is_of_origin());
        labels::take_back(tx, &Vec::from_iter(old.map(|label| (id, label)))).await?;
        let new = Label::of_new_entry(entry, answers, &product.settings.questions).into_iter();
        labels::add(tx, &Vec::from_iter(new.map(|label| (entry, label)))).await?;
        answers::replace(tx, id, answers).await
    }
}
