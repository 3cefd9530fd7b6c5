//! What the owner does to entries, singly or for a selection.

mod address;
pub mod own_entry;
pub mod rerank;
pub mod status;
mod story;

use std::collections::BTreeSet;

pub use address::correct_address;
pub(crate) use address::require_free;
pub use story::{FRIENDS_PER_PAGE, Story, story};

use super::data::own_data;
use super::signup::confirm;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::db::notes::{self, Note};
use crate::db::outbox::NewMail;
use crate::db::{entries, labels};
use crate::domain::entry::Entry;
use crate::domain::id::Id;
use crate::domain::label::Label;
use crate::domain::life::{Status, Step};
use crate::domain::mail_kind::MailKind;
use crate::domain::product::Slug;
use crate::domain::text;
use crate::i18n::Phrase;

/// Keeps the transaction short.
pub const MAX_SELECTION: usize = 100;
const MAX_PLACES: i64 = 100_000_000;
const MAX_NOTE_CHARS: usize = 2000;

#[derive(Debug, Clone)]
pub enum Change {
    Confirm,
    /// The confirmation mail, or the status link for someone who has confirmed.
    Resend,
    /// By this many places, backwards if negative.
    Bump(i64),
    ToFront,
    Tag(String),
    Untag(String),
    Note(String),
    /// Takes someone out of the line, or deletes an entry that never confirmed.
    Remove,
    Erase,
}

/// Applies one change to each of these entries that it suits, and gives how many that was.
pub async fn change(
    app: &App,
    actor: &Actor,
    product: &Slug,
    ids: &[Id],
    change: &Change,
) -> Result<usize> {
    let ids = Vec::from_iter(BTreeSet::from_iter(ids.iter().copied()));
    if !(1..=MAX_SELECTION).contains(&ids.len()) {
        let limit = format!("Select 1 to {MAX_SELECTION} entries.");
        return Err(Error::invalid("id", Phrase::english(limit)));
    }
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    work.locked.load(&mut work.tx, &ids).await?;
    let known = labels::of_entries(&mut work.tx, &ids).await?;
    let has = |entry: &Entry, tag| known.get(&entry.id).is_some_and(|all| all.contains(tag));
    let mut chosen: Vec<_> = (ids.iter().filter_map(|id| work.locked.entry(*id)))
        .filter(|entry| change.suits(entry.status()))
        .cloned()
        .collect();

    // Tags and notes can say who someone is, so the audit log does not quote them.
    let deed = match change {
        Change::Confirm => {
            confirm::confirm_and_welcome(&mut work, chosen.iter().map(|entry| entry.id)).await?;
            "Confirmed an entry".into()
        }
        Change::Resend => {
            chosen.iter().for_each(|entry| mail_link(&mut work, entry.id, MailKind::Reminder));
            "Sent an entry its link again".into()
        }
        Change::Bump(places) => bump(&mut work, &chosen, *places)?,
        Change::ToFront => {
            move_to_front(&mut work, product, &mut chosen).await?;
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
            add_notes(&mut work, actor, &chosen, text).await?;
            "Added a note to an entry".into()
        }
        Change::Remove => {
            for entry in &chosen {
                if !own_entry::take_out_of_line(&mut work, entry).await? {
                    work.locked.delete(entry.id);
                }
            }
            "Removed an entry".into()
        }
        Change::Erase => {
            for entry in &chosen {
                own_data::erase(&mut work, entry).await?;
            }
            String::from("Erased an entry")
        }
    };
    chosen.iter().for_each(|entry| work.record(actor, entry.id, &deed));
    work.commit().await?;
    Ok(chosen.len())
}

impl Change {
    pub fn suits(&self, status: Status) -> bool {
        match self {
            Self::Confirm => status.allows(Step::Confirm),
            Self::Bump(_) | Self::ToFront => status == Status::Confirmed,
            Self::Remove => status == Status::Pending || status.allows(Step::Leave),
            _ => status != Status::Erased,
        }
    }
}

/// Mails the confirm link to an entry that is pending, and `otherwise` to any other. The owner
/// need not wait for the cooldown, but starts a new one.
fn mail_link(work: &mut UnitOfWork<'_>, id: Id, otherwise: MailKind) {
    let is_pending = work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Pending);
    work.mail_link(NewMail::to(id, if is_pending { MailKind::Confirmation } else { otherwise }));
}

/// Gives the deed.
fn bump(work: &mut UnitOfWork<'_>, chosen: &[Entry], places: i64) -> Result<String> {
    if places == 0 || !(-MAX_PLACES..=MAX_PLACES).contains(&places) {
        let range = format!("Use a whole number from -{MAX_PLACES} to {MAX_PLACES}, but not 0.");
        return Err(Error::invalid("places", Phrase::english(range)));
    }
    for entry in chosen {
        if let Some(entry) = work.locked.change_standing(entry.id) {
            entry.bump += places;
        }
    }
    Ok(format!("Moved an entry {} by {}", if places > 0 { "up" } else { "down" }, places.abs()))
}

/// They keep their order among themselves.
async fn move_to_front(work: &mut UnitOfWork<'_>, slug: &Slug, chosen: &mut [Entry]) -> Result<()> {
    let boost = work.locked.product(slug).ok_or(Error::NotFound)?.settings.boost;
    let front = entries::lowest_score(&mut work.tx, slug).await?.unwrap_or(0);
    chosen.sort_by_key(|entry| (entry.standing.score, std::cmp::Reverse(entry.standing.position)));
    for (before, score) in chosen.iter().zip(front - chosen.len() as i64..) {
        if let Some(entry) = work.locked.change_standing(before.id) {
            entry.bump += entry.score_with(boost).unwrap_or(score) - score;
        }
    }
    Ok(())
}

fn tag(text: &str) -> Result<Label> {
    Label::tag(text).map_err(|problem| Error::invalid("tag", problem))
}

async fn add_notes(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    chosen: &[Entry],
    text: &str,
) -> Result<()> {
    let text = match text::paragraphs(text, MAX_NOTE_CHARS) {
        Ok(text) if text.is_empty() => Err(Phrase::english("Write the note first.")),
        checked => checked,
    };
    let text = text.map_err(|problem| Error::invalid("note", problem))?;
    let note = |entry: &Entry| Note {
        id: Id::new(&work.app.clock),
        entry_id: entry.id,
        author: actor.to_string(),
        text: text.clone(),
    };
    let new: Vec<_> = chosen.iter().map(note).collect();
    Ok(notes::add(&mut work.tx, &new).await?)
}
