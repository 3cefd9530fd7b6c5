//! The owner moves people in the line.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::Earlier;
use crate::app::{Error, Result, UnitOfWork};
use crate::db::ranks::{self, Place};
use crate::db::{self, entries};
use crate::domain::id::Id;
use crate::domain::product::Slug;
use crate::i18n::Phrase;

const MAX_PLACES: i64 = 100_000_000;

/// An entry's rank before a move, and after it.
#[derive(Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Move {
    pub id: Id,
    pub from: i64,
    pub to: i64,
}

pub(super) fn check(places: i64) -> Result<()> {
    if places == 0 || !(-MAX_PLACES..=MAX_PLACES).contains(&places) {
        let range = format!("Use a whole number from -{MAX_PLACES} to {MAX_PLACES}, but not 0.");
        return Err(Error::invalid("places", Phrase::english(range)));
    }
    Ok(())
}

/// Moves each by this many real places, as near as equal scores allow. Backwards if negative.
/// They keep their order among themselves.
pub(super) async fn by_places(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    ids: &[Id],
    places: i64,
    earlier: Earlier,
) -> Result<Vec<Move>> {
    check(places)?;
    let mut before = in_rank_order(work, ids).await?;
    if places < 0 {
        before.reverse();
    }
    let edge = match earlier.edge {
        Some(edge) => edge,
        None => edge_for(work, product, before.len() as i64, places < 0).await?,
    };
    for ((rank, place), moved) in before.iter().zip(earlier.seen..) {
        // At either end of the line, those already moved have taken the outermost places.
        let score = match rank - places {
            wanted if places > 0 && wanted <= moved => Some(edge + moved),
            wanted if places < 0 && wanted > place.waiting - moved => Some(edge - moved),
            wanted => score_for(work, place, wanted).await?,
        };
        if let Some(score) = score {
            set_score(work, product, place.id, score);
            work.save_entries().await?;
        }
    }
    report(work, &before).await
}

/// They keep their order among themselves.
pub(super) async fn to_front(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    ids: &[Id],
    earlier: Earlier,
) -> Result<Vec<Move>> {
    let before = in_rank_order(work, ids).await?;
    let first = match earlier.edge {
        Some(edge) => edge + earlier.seen,
        None => edge_for(work, product, before.len() as i64, false).await?,
    };
    for ((_, place), score) in before.iter().zip(first..) {
        set_score(work, product, place.id, score);
    }
    work.save_entries().await?;
    report(work, &before).await
}

/// The outermost of so many free scores, ahead of everyone or behind them.
pub(super) async fn edge_for(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    count: i64,
    is_behind: bool,
) -> db::Result<i64> {
    Ok(match is_behind {
        true => entries::highest_score(&mut work.tx, product).await?.unwrap_or(0) + count,
        false => entries::lowest_score(&mut work.tx, product).await?.unwrap_or(0) - count,
    })
}

async fn in_rank_order(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<Vec<(i64, Place)>> {
    let places = ranks::places(&mut work.tx, ids).await?.into_values();
    let mut ranked: Vec<_> = places.filter_map(|place| Some((place.rank?, place))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked)
}

/// The score that takes an entry nearest to the wanted rank: that of whoever is there, or one beside it.
async fn score_for(
    work: &mut UnitOfWork<'_>,
    place: &Place,
    wanted: i64,
) -> db::Result<Option<i64>> {
    let own = work.locked.entry(place.id).and_then(|entry| entry.standing.score);
    let theirs = ranks::score_at(&mut work.tx, &place.product, wanted).await?;
    let Some((own, theirs)) = own.zip(theirs) else { return Ok(None) };
    let now = ranks::rank_after_gaining(&mut work.tx, place.id, 0).await?;
    let mut candidates = Vec::new();
    for score in theirs - 1..=theirs + 1 {
        let rank = ranks::rank_after_gaining(&mut work.tx, place.id, own - score).await?;
        // Of two that are as near, the one that moves them at all, and then by the smaller bump.
        candidates.extend(rank.map(|rank| {
            ((rank - wanted).abs(), Reverse(Some(rank) != now), (score - own).abs(), score)
        }));
    }
    Ok(candidates.into_iter().min().map(|(.., score)| score))
}

fn set_score(work: &mut UnitOfWork<'_>, product: &Slug, id: Id, score: i64) {
    let boost = work.locked.product(product).map_or(0, |product| product.settings.boost);
    if let Some(standing) = work.locked.change_standing(id) {
        standing.bump += standing.score_with(boost).unwrap_or(score) - score;
    }
}

async fn report(work: &mut UnitOfWork<'_>, before: &[(i64, Place)]) -> Result<Vec<Move>> {
    let ids: Vec<_> = before.iter().map(|(_, place)| place.id).collect();
    let after = ranks::places(&mut work.tx, &ids).await?;
    let moved = |&(from, Place { id, .. }): &(i64, Place)| {
        Some(Move { id, from, to: after.get(&id)?.rank? })
    };
    Ok(before.iter().filter_map(moved).collect())
}
