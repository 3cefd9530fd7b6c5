//! Changes to loaded entries in memory, each of which marks what saving has to write.

use super::{LockedEntries, Tracked, Unsaved};
use domain::id::Id;
use domain::line::entry::{Entry, NO_ANSWERS, Person};
use domain::line::life::Step;
use domain::line::standing::Standing;

impl LockedEntries {
    /// Opens a loaded entry's standing for a change. Saving then works out its score again.
    pub fn change_standing(&mut self, id: Id) -> Option<&mut Standing> {
        let tracked = self.entries.get_mut(&id)?;
        tracked.unsaved.standing = true;
        Some(&mut tracked.entry.standing)
    }

    /// Has saving work out the entry's score again, as after a change to its product's boost.
    pub fn rescore(&mut self, id: Id) {
        if let Some(tracked) = self.entries.get_mut(&id) {
            tracked.unsaved.standing = true;
        }
    }

    pub fn change_person(&mut self, id: Id) -> Option<&mut Person> {
        let tracked = self.entries.get_mut(&id)?;
        tracked.unsaved.person = true;
        Some(&mut tracked.entry.person)
    }

    /// Changes a loaded entry's status. Returns false if its status does not allow the step.
    pub fn take_step(&mut self, id: Id, step: Step) -> bool {
        self.entry(id).is_some_and(|entry| entry.status().allows(step))
            && self.change_standing(id).is_some_and(|standing| standing.take(step))
    }

    /// Erases a loaded entry. Saving also clears its answers, and what is kept about it outside its
    /// row.
    pub fn erase(&mut self, id: Id) {
        if self.take_step(id, Step::Erase)
            && let Some(person) = self.change_person(id)
        {
            *person = Person::default();
        }
    }

    pub fn delete(&mut self, id: Id) {
        if let Some(tracked) = self.entries.get_mut(&id) {
            tracked.unsaved.deletion = true;
        }
    }

    /// Deletes it, and takes it out of the figures of the days that it joined and confirmed on.
    pub fn retract(&mut self, id: Id) {
        if let Some(Tracked { unsaved, .. }) = self.entries.get_mut(&id) {
            unsaved.deletion = true;
            unsaved.retraction = true;
        }
    }

    pub fn add(&mut self, entry: Entry, answers: String) {
        let unsaved = Unsaved { answers: Some(answers), ..Unsaved::default() };
        self.entries.insert(entry.id, Tracked { entry, stored: None, unsaved });
    }

    /// Adds a row that only holds a position, and does not count as a join.
    pub fn add_blank(&mut self, entry: Entry) {
        let unsaved =
            Unsaved { answers: Some(NO_ANSWERS.into()), retraction: true, ..Unsaved::default() };
        self.entries.insert(entry.id, Tracked { entry, stored: None, unsaved });
    }

    /// Lists the entry in the feed of changes, after a change outside its row, such as a new tag.
    pub fn note_change(&mut self, id: Id) {
        if let Some(Tracked { entry, .. }) = self.entries.get(&id) {
            self.changed.entry(entry.product.clone()).or_default().insert(id);
        }
    }

    pub fn note_tickets_closed(&mut self, id: Id) {
        if let Some(tracked) = self.entries.get_mut(&id) {
            tracked.unsaved.has_closed_tickets = true;
        }
    }
}
