//! Applies one of the owner's changes to the entries that they have selected, in one transaction.
//! A [bulk change](super::bulk) applies its change here too, a part at a time.

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::moves::{self, BulkProgress, Move};
use super::{own_entry, own_link, renumber};
use crate::access::{passes, review};
use crate::line::signup::{confirm, reminders};
use crate::mail::opt_outs;
use crate::privacy::own_data;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::line::labels;
use db::line::notes::{self, Note};
use domain::boxed;
use domain::id::Id;
use domain::line::change::Change;
use domain::line::confirming::{Confirmer, Way};
use domain::line::entry::Entry;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::mail::content::MailContent;
use domain::products::Slug;
use domain::text;
use i18n::Phrase;

/// The most entries that one selection can hold. The limit keeps the transaction short.
pub const MAX_SELECTION: usize = 100;
const MAX_NOTE_CHARS: usize = 2000;

#[derive(Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Changed {
    /// Those that it did not suit are left as they are.
    pub changed: usize,
    /// For a move, the ranks of each entry that was waiting.
    pub moves: Vec<Move>,
}

/// Applies one change to each of these entries that it suits.
#[boxed]
pub async fn change(
    app: &App,
    actor: &Actor,
    product: &Slug,
    ids: &[Id],
    change: &Change,
) -> Result<Changed> {
    let ids = Vec::from_iter(BTreeSet::from_iter(ids.iter().copied()));
    if !(1..=MAX_SELECTION).contains(&ids.len()) {
        let limit = format!("Select 1 to {MAX_SELECTION} entries.");
        return Err(Error::invalid("id", Phrase::english(limit)));
    }
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    let changed = apply(&mut work, actor, product, &ids, change, BulkProgress::default()).await?;
    if matches!(change, Change::Remove | Change::Erase) {
        renumber::request(&mut work, product).await?;
    }
    work.commit().await?;
    Ok(changed)
}

/// Does the work of [`change`] within a transaction that holds the product's lock.
pub(super) async fn apply(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    product: &Slug,
    ids: &[Id],
    change: &Change,
    progress: BulkProgress,
) -> Result<Changed> {
    work.locked.load(&mut work.tx, ids).await?;
    let known = labels::of_entries(&mut work.tx, ids).await?;
    let has = |entry: &Entry, tag| known.get(&entry.id).is_some_and(|all| all.contains(tag));
    let loaded = ids.iter().filter_map(|id| work.locked.entry(*id));
    let mut chosen: Vec<_> = loaded.filter(|entry| change.suits(entry)).cloned().collect();

    let suited: Vec<_> = chosen.iter().map(|entry| entry.id).collect();
    let mut moves = Vec::new();
    // Tags and notes can say who someone is, so the audit log does not quote them.
    let deed = match change {
        Change::Confirm => {
            let owner = &Confirmer::by(Way::Owner);
            let asked = Vec::from_iter(suited.iter().map(|id| (*id, owner)));
            confirm::confirm_and_welcome(work, &asked).await?;
            "Confirmed an entry".into()
        }
        Change::Resend => {
            for entry in &chosen {
                own_link::mail_for_owner(work, entry.id, MailContent::Reminder);
            }
            "Sent an entry its link again".into()
        }
        Change::AskAgain => {
            let asked: HashSet<_> =
                reminders::ask_once_more(work, &suited).await?.into_iter().collect();
            chosen.retain(|entry| asked.contains(&entry.id));
            "Asked an entry once more to confirm".into()
        }
        Change::Bump(places) => {
            moves = moves::by_places(work, product, &suited, *places, progress).await?;
            chosen.retain(|entry| moves.iter().any(|it| it.id == entry.id && it.from != it.to));
            let direction = if *places > 0 { "up" } else { "down" };
            format!("Moved an entry {direction} by {}", places.abs())
        }
        Change::ToFront => {
            moves = moves::to_front(work, product, &suited, progress).await?;
            "Moved an entry to the front".into()
        }
        Change::Tag(text) => {
            let tag = tag(text)?;
            chosen.retain(|entry| !has(entry, &tag));
            let tags: Vec<_> = chosen.iter().map(|entry| (entry, tag.clone())).collect();
            labels::add(&mut work.tx, &tags).await?;
            "Tagged an entry".into()
        }
        Change::Untag(text) => {
            let tag = tag(text)?;
            chosen.retain(|entry| has(entry, &tag));
            let tags: Vec<_> = chosen.iter().map(|entry| (entry.id, tag.clone())).collect();
            labels::remove(&mut work.tx, &tags).await?;
            "Took a tag off an entry".into()
        }
        Change::Note(text) => {
            add_notes(work, actor, &chosen, text).await?;
            "Added a note to an entry".into()
        }
        Change::Unsubscribe => {
            for entry in &chosen {
                opt_outs::set_subscribed(work, entry, false).await?;
            }
            "Unsubscribed an entry".into()
        }
        Change::Remove => {
            for entry in &chosen {
                if !own_entry::take_out_of_line(work, entry).await? {
                    work.locked.retract(entry.id);
                } else if let Some(standing) = work.locked.change_standing(entry.id) {
                    standing.removed_at = Some(work.now);
                }
            }
            "Removed an entry".into()
        }
        Change::Reject { tell } => {
            review::reject(work, &suited, *tell).await?;
            "Rejected an entry".into()
        }
        Change::GivePasses(count) => {
            passes::check_count(*count)?;
            let served: HashSet<_> =
                passes::give(work, &suited, |_| *count).await?.into_iter().collect();
            chosen.retain(|entry| served.contains(&entry.id));
            "Gave an entry guest passes".into()
        }
        Change::TakePasses => {
            let hosts: HashSet<_> = passes::take_back(work, &suited).await?.into_iter().collect();
            chosen.retain(|entry| hosts.contains(&entry.id));
            "Took an entry's unused guest passes back".into()
        }
        Change::Reinstate => {
            review::reinstate(work, &suited).await?;
            "Put an entry back in line".into()
        }
        Change::Erase => {
            own_data::erase(work, &chosen).await?;
            String::from("Erased an entry")
        }
    };
    // A flood's entries have no page left to show a record on, and would bury the audit log.
    let is_bulk_removal = progress.is_bulk && matches!(change, Change::Remove);
    for entry in &chosen {
        let is_flood = is_bulk_removal && entry.status() == Status::Pending;
        if !is_flood {
            work.record(actor, entry.id, &deed);
        }
    }
    Ok(Changed { changed: chosen.len(), moves })
}

fn tag(text: &str) -> Result<Label> {
    Label::tag(text).map_err(|problem| Error::invalid("tag", problem))
}

fn note_text(text: &str) -> Result<String> {
    let text = match text::paragraphs(text, MAX_NOTE_CHARS) {
        Ok(text) if text.is_empty() => Err(Phrase::english("Write the note first.")),
        checked => checked,
    };
    text.map_err(|problem| Error::invalid("note", problem))
}

/// Refuses now what would otherwise fail at every step.
pub(super) fn check(change: &Change) -> Result<()> {
    match change {
        Change::Bump(places) => moves::check(*places),
        Change::GivePasses(count) => passes::check_count(*count),
        Change::Tag(text) | Change::Untag(text) => tag(text).map(drop),
        Change::Note(text) => note_text(text).map(drop),
        _ => Ok(()),
    }
}

async fn add_notes(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    chosen: &[Entry],
    text: &str,
) -> Result<()> {
    let text = note_text(text)?;
    let note = |entry: &Entry| Note {
        id: Id::new(&work.app.clock),
        entry_id: entry.id,
        author: actor.to_string(),
        text: text.clone(),
    };
    let new: Vec<_> = chosen.iter().map(note).collect();
    Ok(notes::add(&mut work.tx, &new).await?)
}
