//! Someone who has confirmed before shows that some tickets for their address are their own.

use super::friends;
use app::{App, Result, UnitOfWork};
use db::line::tickets;
use domain::boxed;
use domain::id::Id;
use domain::line::ticket::TicketName;

/// Proves the tickets that a browser holds, once it has opened a mailed link of this entry.
#[boxed]
pub async fn by_link(app: &App, id: Id, held: &[TicketName]) -> Result<()> {
    if held.is_empty() {
        return Ok(());
    }
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    if prove(&mut work, id, held).await? {
        use_up_codes(&mut work, id);
    }
    Ok(work.commit().await?)
}

/// Marks the held tickets of this loaded entry as proved. The entry takes none of their contents,
/// but their links credit it from now on, and for the friends who came earlier too. Returns false
/// if no ticket was left to prove.
pub async fn prove(work: &mut UnitOfWork<'_>, id: Id, held: &[TicketName]) -> db::Result<bool> {
    let mut records = tickets::records_named(&mut work.tx, held).await?;
    records.retain(|record| record.entry_id == Some(id) && record.proved_at.is_none());
    for record in &mut records {
        record.proved_at = Some(work.now);
        record.confirmed_at.get_or_insert(work.now);
        if record.has_contents() {
            record.via = None;
        }
        work.locked.close_ticket(record);
        friends::start_crediting(work, record, id).await?;
    }
    tickets::save(&mut work.tx, &records).await?;
    Ok(!records.is_empty())
}

/// Ends all the six-digit codes mailed so far to a loaded entry, whose code or link has just been
/// used.
pub fn use_up_codes(work: &mut UnitOfWork<'_>, id: Id) {
    if let Some(standing) = work.locked.change_standing(id) {
        standing.codes_used_to = Some(Id::new(&work.app.clock));
        standing.answered_at = Some(work.now);
    }
}
