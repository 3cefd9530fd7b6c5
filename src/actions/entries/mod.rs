//! What the owner does to entries, singly or for a selection.

mod address;
mod moves;
pub mod own_entry;
pub(crate) mod own_link;
pub mod rerank;
pub mod status;
mod story;

use std::collections::BTreeSet;

pub use address::correct_address;
pub(crate) use address::{ON_THE_LIST, OPTED_OUT, has_opted_out, refusal};
pub use moves::Move;
pub use story::{FRIENDS_PER_PAGE, Story, story};

use serde::{Deserialize, Serialize};

use super::data::own_data;
use super::signup::confirm;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::db::labels;
use crate::db::notes::{self, Note};
use crate::db::outbox::NewMail;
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
const MAX_NOTE_CHARS: usize = 2000;

#[derive(Debug, Clone)]
pub enum Change {
    Confirm,
    /// The confirmation mail, or the status link for someone who has confirmed.
    Resend,
    /// By this many real places, backwards if negative.
    Bump(i64),
    ToFront,
    Tag(String),
    Untag(String),
    Note(String),
    /// Takes someone out of the line, or deletes an entry that never confirmed.
    Remove,
    /// Gives someone whom the owner removed their place back.
    Reinstate,
    Erase,
}

#[derive(Debug, Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Changed {
    /// Those that it did not suit are left as they are.
    pub changed: usize,
    /// For a move, the ranks of each entry that was waiting.
    pub moves: Vec<Move>,
}

/// Applies one change to each of these entries that it suits.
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
    work.locked.load(&mut work.tx, &ids).await?;
    let known = labels::of_entries(&mut work.tx, &ids).await?;
    let has = |entry: &Entry, tag| known.get(&entry.id).is_some_and(|all| all.contains(tag));
    let mut chosen: Vec<_> = (ids.iter().filter_map(|id| work.locked.entry(*id)))
        .filter(|entry| change.suits(entry))
        .cloned()
        .collect();

    let suited: Vec<_> = chosen.iter().map(|entry| entry.id).collect();
    let mut moves = Vec::new();
    // Tags and notes can say who someone is, so the audit log does not quote them.
    let deed = match change {
        Change::Confirm => {
            confirm::confirm_and_welcome(&mut work, suited).await?;
            "Confirmed an entry".into()
        }
        Change::Resend => {
            chosen.iter().for_each(|entry| mail_link(&mut work, entry.id, MailKind::Reminder));
            "Sent an entry its link again".into()
        }
        Change::Bump(places) => {
            moves = moves::by_places(&mut work, &suited, *places).await?;
            chosen.retain(|entry| moves.iter().any(|it| it.id == entry.id && it.from != it.to));
            format!(
                "Moved an entry {} by {}",
                if *places > 0 { "up" } else { "down" },
                places.abs()
            )
        }
        Change::ToFront => {
            moves = moves::to_front(&mut work, product, &suited).await?;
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
                } else if let Some(standing) = work.locked.change_standing(entry.id) {
                    standing.removed_at = Some(work.now);
                }
            }
            "Removed an entry".into()
        }
        Change::Reinstate => {
            for id in suited {
                work.locked.take_step(id, Step::Reinstate);
                // Removing them ended their links.
                work.mail_link(NewMail::to(id, MailKind::NewLinks));
            }
            "Put an entry back in line".into()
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
    Ok(Changed { changed: chosen.len(), moves })
}

impl Change {
    pub fn suits(&self, entry: &Entry) -> bool {
        let status = entry.status();
        match self {
            Self::Confirm => status.allows(Step::Confirm),
            Self::Bump(_) | Self::ToFront => status == Status::Confirmed,
            Self::Remove => status == Status::Pending || status.allows(Step::Leave),
            Self::Reinstate => entry.standing.removed_at.is_some(),
            Self::Erase => status.allows(Step::Erase),
            Self::Resend | Self::Tag(_) | Self::Untag(_) | Self::Note(_) => {
                status != Status::Erased
            }
        }
    }
}

/// Mails the confirm link to an entry that is pending, and `otherwise` to any other. The owner
/// need not wait for the cooldown, but starts a new one.
fn mail_link(work: &mut UnitOfWork<'_>, id: Id, otherwise: MailKind) {
    let is_pending = work.locked.entry(id).is_some_and(|entry| entry.status() == Status::Pending);
    work.mail_link(NewMail::to(id, if is_pending { MailKind::Confirmation } else { otherwise }));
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
