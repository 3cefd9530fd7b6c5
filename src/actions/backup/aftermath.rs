//! Between a backup and its restore, the server has given out links, numbers and mail of which the
//! backup knows nothing. The same backup may also have been restored before. This keeps the restored
//! server from giving any of that out again.

use rand::seq::SliceRandom;

use clock::{Clock, Time};
use db::Conn;
use db::backup::revival;
use db::mail::state;
use domain::id::Id;
use domain::line::ticket::SERIAL_BITS;
use domain::mail::kind::MailKind;

/// Mail that is not bulk, and that nobody is waiting for at this moment.
const HELD_WITH_BULK: [MailKind; 3] = [MailKind::Digest, MailKind::Prize, MailKind::PrizeDeclined];

pub async fn prevent_repeats(tx: &mut Conn, clock: &Clock, made_at: Time) -> db::Result<()> {
    for (product, last_ticket, revision) in revival::counters(tx).await? {
        let last_ticket = random_skip(last_ticket, 1 << SERIAL_BITS);
        let era = random_skip(revision >> revival::ERA_SHIFT, i64::MAX >> revival::ERA_SHIFT);
        revival::set_counters(tx, &product, last_ticket, era << revival::ERA_SHIFT).await?;
    }
    reorder_coupons(tx, clock).await?;

    let mut shared = state::lock(tx).await?;
    shared.brake.bulk_paused_at = Some(clock.now());
    shared.brake.restored_from = Some(made_at);
    state::save(tx, shared).await?;
    revival::queue_as_bulk(tx, &HELD_WITH_BULK).await
}

/// A number far past `last`. It is random, since two restores of one backup share all that they
/// could compute it from. It uses a small share of the numbers left, so that they never run out.
fn random_skip(last: i64, end: i64) -> i64 {
    let least = ((end - last) / 256).max(1);
    last + rand::random_range(least..=4 * least)
}

/// A pool gives its oldest coupon first, so those are the ones that may be gone. They go to the
/// back, and the newer half comes in a random order, which differs with each restore.
async fn reorder_coupons(tx: &mut Conn, clock: &Clock) -> db::Result<()> {
    let mut unused = revival::unused_coupons(tx).await?;
    for pool in unused.chunk_by_mut(|one, other| one.pool == other.pool) {
        pool.reverse();
        let newer = pool.len() / 2;
        pool[..newer].shuffle(&mut rand::rng());
    }
    for some in unused.chunks(1000) {
        let moves = Vec::from_iter(some.iter().map(|coupon| (coupon.id, Id::new(clock))));
        revival::renumber_coupons(tx, &moves).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_hundreds_of_restores_serials_still_fit_and_still_leap_past_millions() {
        let (end, mut last) = (1 << SERIAL_BITS, 0);
        for _ in 0..300 {
            let next = random_skip(last, end);
            assert!(next > last + 10_000_000 && next < end);
            last = next;
        }
    }
}
