//! The owner moves people in the line.

use serde::{Deserialize, Serialize};

use super::placing::{self, MAX_PUSHED};
use app::{Error, Result, UnitOfWork};
use db::line::entries;
use db::line::ranks::{self, Place, Slot};
use domain::id::Id;
use domain::products::Slug;
use i18n::Phrase;

const MAX_PLACES: i64 = 100_000_000;

/// An entry's rank before a move, and after it.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Move {
    pub id: Id,
    pub from: i64,
    pub to: i64,
}

/// How far a bulk change has come in its earlier transactions. A change to a selection takes one
/// transaction, and has the default.
#[derive(Clone, Copy, Default)]
pub struct BulkProgress {
    pub is_bulk: bool,
    /// How many entries the earlier transactions have been through.
    pub seen: i64,
    /// The lowest score reserved for the entries being moved up, or the highest for a move down.
    pub edge: Option<i64>,
}

pub fn check(places: i64) -> Result<()> {
    if places == 0 || !(-MAX_PLACES..=MAX_PLACES).contains(&places) {
        let range = format!("Use a whole number from -{MAX_PLACES} to {MAX_PLACES}, but not 0.");
        return Err(Error::invalid("places", Phrase::english(range)));
    }
    Ok(())
}

/// Moves each entry up by this many places, or down if the number is negative, stopping at the end
/// of the line. The moved entries keep their order among themselves, and so does everyone else.
pub async fn by_places(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    ids: &[Id],
    places: i64,
    progress: BulkProgress,
) -> Result<Vec<Move>> {
    check(places)?;
    let mut before = in_rank_order(work, ids).await?;
    if places < 0 {
        before.reverse();
    }
    let edge = match progress.edge {
        Some(edge) => edge,
        None => edge_for(work, product, before.len() as i64, places < 0).await?,
    };
    for ((rank, place), moved) in before.iter().zip(progress.seen..) {
        // At either end of the line, those already moved have taken the outermost places.
        let wanted = rank - places;
        if places > 0 && wanted <= moved {
            set_score(work, product, place.id, edge + moved);
        } else if places < 0 && wanted > place.waiting - moved {
            set_score(work, product, place.id, edge - moved);
        } else {
            move_to_rank(work, place, wanted, places < 0).await?;
        }
        work.save_entries().await?;
    }
    keep_newcomers_behind(work, product).await?;
    report(work, &before).await
}

/// Moves the entries to the front of the line. They keep their order among themselves.
pub async fn to_front(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    ids: &[Id],
    progress: BulkProgress,
) -> Result<Vec<Move>> {
    let before = in_rank_order(work, ids).await?;
    let first = match progress.edge {
        Some(edge) => edge + progress.seen,
        None => edge_for(work, product, before.len() as i64, false).await?,
    };
    for ((_, place), score) in before.iter().zip(first..) {
        set_score(work, product, place.id, score);
    }
    work.save_entries().await?;
    report(work, &before).await
}

/// Finds `count` free scores ahead of everyone, and returns the lowest. With `is_behind`, it finds
/// them behind everyone, and returns the highest.
pub async fn edge_for(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    count: i64,
    is_behind: bool,
) -> db::Result<i64> {
    if is_behind {
        Ok(entries::highest_score(&mut work.tx, product).await?.unwrap_or(0) + count)
    } else {
        Ok(entries::lowest_score(&mut work.tx, product).await?.unwrap_or(0) - count)
    }
}

async fn in_rank_order(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<Vec<(i64, Place)>> {
    let places = ranks::places(&mut work.tx, ids).await?.into_values();
    let mut ranked: Vec<_> = places.filter_map(|place| Some((place.rank?, place))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked)
}

/// Moves one entry to an exact rank. A move down is worked out as a move up in the mirrored line.
async fn move_to_rank(
    work: &mut UnitOfWork<'_>,
    place: &Place,
    rank: i64,
    is_down: bool,
) -> db::Result<()> {
    let id = place.id;
    let product = &place.product;
    let standing = work.locked.entry(id).map(|entry| &entry.standing);
    let Some((score, turn)) = standing.and_then(|it| it.score.zip(it.turn)) else { return Ok(()) };
    let others_as_if_up = |mut slots: Vec<Slot>| {
        slots.retain(|slot| slot.id != id);
        if is_down {
            placing::mirror(&mut slots);
        }
        slots
    };
    let sign = if is_down { -1 } else { 1 };
    let mover = Slot { id, score: sign * score, turn: sign * turn };

    // This reads the neighbour that the moved entry stops at, and as many entries as could be
    // pushed.
    let (first, last) =
        if is_down { (rank - MAX_PUSHED, rank + 1) } else { (rank - 1, rank + MAX_PUSHED) };
    let first = first.max(1);
    let stretch = ranks::slots_from(&mut work.tx, product, first, last - first + 1).await?;
    let stretch = others_as_if_up(stretch);
    let is_outermost = rank == if is_down { place.waiting } else { 1 };
    let (ahead, following) = match stretch.split_first() {
        Some((ahead, following)) if !is_outermost => (Some(*ahead), following),
        _ => (None, &stretch[..]),
    };

    let mut changed = match (placing::push_back(mover, ahead, following), ahead) {
        (Some(changed), _) => changed,
        (None, Some(ahead)) => {
            let lower = if is_down { -ahead.score - 1 } else { ahead.score };
            let nearby = ranks::slots_on_two_scores(&mut work.tx, product, lower).await?;
            placing::share_score(mover, ahead, &others_as_if_up(nearby))
        }
        // At the end of the line there is always a free score.
        (None, None) => Vec::new(),
    };
    if is_down {
        placing::mirror(&mut changed);
    }
    set_slots(work, &changed).await
}

/// Gives these entries their new scores and turns. The difference in score goes into the bump, so
/// that each entry's referrals keep their worth.
async fn set_slots(work: &mut UnitOfWork<'_>, slots: &[Slot]) -> db::Result<()> {
    work.locked.load(&mut work.tx, &Vec::from_iter(slots.iter().map(|slot| slot.id))).await?;
    for slot in slots {
        if let Some(standing) = work.locked.change_standing(slot.id)
            && let Some((score, turn)) = standing.score.zip(standing.turn)
        {
            standing.bump += (slot.turn - turn) - (slot.score - score);
            standing.turn = Some(slot.turn);
        }
    }
    Ok(())
}

/// A newcomer's score is the next turn, which has to be above any score that a move has given.
async fn keep_newcomers_behind(work: &mut UnitOfWork<'_>, product: &Slug) -> db::Result<()> {
    let highest = entries::highest_score(&mut work.tx, product).await?.unwrap_or(0);
    if let Some(counters) = work.locked.change_counters(product) {
        counters.last_turn = counters.last_turn.max(highest);
    }
    Ok(())
}

fn set_score(work: &mut UnitOfWork<'_>, product: &Slug, id: Id, score: i64) {
    let boost = work.locked.product(product).map_or(0, |product| product.settings.boost);
    if let Some(standing) = work.locked.change_standing(id) {
        standing.bump += standing.score_with(boost).unwrap_or(score) - score;
    }
}

/// Reads the entries' new ranks, and pairs them with the old ones.
async fn report(work: &mut UnitOfWork<'_>, before: &[(i64, Place)]) -> Result<Vec<Move>> {
    let ids: Vec<_> = before.iter().map(|(_, place)| place.id).collect();
    let after = ranks::places(&mut work.tx, &ids).await?;
    let moved = |&(from, Place { id, .. }): &(i64, Place)| {
        Some(Move { id, from, to: after.get(&id)?.rank? })
    };
    Ok(before.iter().filter_map(moved).collect())
}
