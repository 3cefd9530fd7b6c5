//! Closes the gaps that unused turns have left, which referrals would otherwise have to cross.

use app::UnitOfWork;
use db::line::{tickets, turns};
use db::settings::{self, IMPORT_FRONT, IMPORT_TURNS};
use domain::line::entry::Entry;
use domain::products::Slug;

const TURNS_PER_STEP: i64 = 1000;

/// Renumbers the next range of turns. Working upwards from 1 keeps the turns in order between
/// transactions.
pub async fn advance(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    let Some(counters) = work.locked.change_counters(slug) else { return Ok(()) };
    let has_work = counters.renumbered_to.is_some() || counters.unused_turns > 0;
    if !has_work || counters.turns_fixed_until > Some(work.now) {
        return Ok(());
    }
    counters.turns_fixed_until = None;
    let from = counters.renumbered_to.unwrap_or(0);
    if from == 0 {
        counters.unused_turns = 0;
    }
    // An import that was broken off must not go on with numbers from before.
    for name in [IMPORT_FRONT, IMPORT_TURNS] {
        settings::remove_starting(&mut work.tx, &format!("{name} {slug} ")).await?;
    }

    let first = 1 + turns::highest_to(&mut work.tx, slug, from).await?;
    let mut stretch = turns::after(&mut work.tx, slug, from, TURNS_PER_STEP).await?;
    let mut records = tickets::holding_after(&mut work.tx, slug, from, TURNS_PER_STEP).await?;
    let mut old: Vec<_> = stretch.iter().filter_map(|entry| entry.standing.turn).collect();
    old.extend(records.iter().filter_map(|record| record.turn));
    old.sort_unstable();
    old.truncate(TURNS_PER_STEP as usize);
    let is_last_range = old.len() < TURNS_PER_STEP as usize;
    let end = if is_last_range { None } else { old.last().copied() };
    let to = end.unwrap_or(i64::MAX);
    let last_turn = counters.last_turn;
    stretch.retain(|entry| entry.standing.turn <= Some(to));
    records.retain(|record| record.turn <= Some(to));
    let moved = turns::moved_between(&mut work.tx, slug, from, to).await?;
    // A number that someone was moved to is no gap. Closing it would give entries equal scores, and
    // reorder them.
    let moved_to = moved.iter().filter_map(|it| Some(it.standing.turn? - it.standing.bump));
    old.extend(moved_to.filter(|number| *number <= last_turn));
    old.sort_unstable();
    old.dedup();
    counters.renumbered_to = end;
    if end.is_none() {
        counters.last_turn = first + old.len() as i64 - 1;
    }

    let renumbered = |number: i64| {
        if number <= from || number > to {
            return number;
        }
        let used_before = old.partition_point(|turn| *turn < number) as i64;
        // Someone who was moved beyond the last turn stays as far beyond it.
        let beyond_last_turn = (number - last_turn - 1).max(0);
        first + used_before + beyond_last_turn
    };
    records.retain(|record| record.turn != record.turn.map(renumbered));
    for record in &mut records {
        record.turn = record.turn.map(renumbered);
    }
    tickets::save(&mut work.tx, &records).await?;
    let mut changes = Vec::new();
    for Entry { id, standing, .. } in stretch.iter().chain(&moved) {
        let Some(turn) = standing.turn else { continue };
        // `turn - bump` is the turn that the owner has moved the entry to, so it is renumbered too.
        let new_turn = renumbered(turn);
        let moved_to = renumbered(turn - standing.bump);
        if (new_turn, new_turn - moved_to) != (turn, standing.bump) {
            changes.push((*id, new_turn, new_turn - moved_to));
        }
    }
    work.locked.track(stretch.into_iter().chain(moved).collect());
    for (id, turn, bump) in changes {
        if let Some(standing) = work.locked.change_standing(id) {
            (standing.turn, standing.bump) = (Some(turn), bump);
        }
    }
    Ok(())
}

/// Schedules a renumbering if there is any gap at all. It is called after the owner has removed or
/// erased entries.
pub async fn request(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    work.save_entries().await?;
    if let Some(counters) = work.locked.change_counters(slug).filter(|it| it.unused_turns > 0) {
        counters.renumbered_to = Some(0);
    }
    Ok(())
}
