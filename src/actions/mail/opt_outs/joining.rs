//! Anyone can type an address, so a new entry takes over its address's opt-out. Only the person's
//! own confirmation of that entry lifts it.

use std::collections::HashSet;
use std::time::Duration;

use super::lookup::hash_of;
use app::UnitOfWork;
use app::write_queue::Join;
use clock::Time;
use db::Conn;
use db::engine::trip::{Answers, Trip};
use db::mail::opt_outs;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Slug;

/// Whether the entry was made although its address had opted out, and that has not been lifted.
pub fn predates_join(entry: &Entry) -> bool {
    entry.standing.unsubscribed_at.is_some_and(|time| time < entry.created_at)
}

/// The `unsubscribed_at` of an entry whose address had opted out before it joined. The true time of
/// an opt-out is not stored.
pub fn just_before_join(entry: &Entry) -> Time {
    entry.created_at - Duration::from_secs(1)
}

/// The opt-outs of the addresses in a batch of joins, each as a product and a hash.
pub struct JoinersOptOuts {
    found: HashSet<(Slug, String)>,
    taken_over: Vec<(Slug, String)>,
}

impl JoinersOptOuts {
    /// Adds the lookup to a trip that the joins make anyway.
    pub fn ask(
        trip: &mut Trip,
        joins: &[&Join],
    ) -> db::Result<impl FnOnce(&Answers) -> db::Result<Self> + use<>> {
        let hashes = joins.iter().map(|it| (&it.product, &it.address_hash));
        let asked = trip.add(opt_outs::with_hashes(&Vec::from_iter(hashes)))?;
        Ok(move |answers: &Answers| Ok(Self { found: answers.to(asked)?, taken_over: Vec::new() }))
    }

    pub fn includes(&self, join: &Join) -> bool {
        self.found.contains(&opt_out_of(join))
    }

    /// Gives the join's new entry back, unsubscribed if its address has opted out.
    pub fn applied_to(&mut self, join: &Join, mut entry: Entry) -> Entry {
        if !self.found.is_empty()
            && let Some(opt_out) = self.found.take(&opt_out_of(join))
        {
            entry.standing.unsubscribed_at = Some(just_before_join(&entry));
            self.taken_over.push(opt_out);
        }
        entry
    }

    /// Unties the opt-outs that new entries took over from the imports that brought them. An import
    /// does not know of these entries, so undoing it must not lift their opt-outs.
    #[boxed]
    pub async fn save(&self, conn: &mut Conn) -> db::Result<()> {
        opt_outs::detach_from_imports(conn, &self.taken_over).await
    }
}

fn opt_out_of(join: &Join) -> (Slug, String) {
    (join.product.clone(), join.address_hash.clone())
}

/// For loaded entries whose people are about to confirm for themselves. That lifts an opt-out from
/// before they joined, but not one from after.
pub async fn lift_by_confirming(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    for &id in ids {
        let Some(entry) = work.locked.entry(id) else { continue };
        if entry.status() == Status::Pending
            && predates_join(entry)
            && let Some(hash) = hash_of(&work.app.keys, entry)
        {
            opt_outs::lift(&mut work.tx, &[(&entry.product, hash.as_str())]).await?;
            if let Some(standing) = work.locked.change_standing(id) {
                standing.unsubscribed_at = None;
            }
        }
    }
    Ok(())
}
