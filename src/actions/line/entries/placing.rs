//! Finds the scores that put an entry at an exact place in the line.
//!
//! Lower scores go first, and among equals the later turn. So two neighbours often have no score
//! between them, and others have to make room. All of this is written for a move up. A move down is
//! a move up in the mirrored line.

use std::cmp::Reverse;

use db::line::ranks::Slot;

/// How many entries may be pushed back for one that is moved. It keeps a transaction short.
pub const MAX_PUSHED: i64 = 200;
/// Once this many entries are ahead on one score, the next entry to share a score takes the one
/// after.
const MAX_SHARING: usize = 50;

/// Reverses the entries and negates their scores and turns, which turns a move down into a move up.
pub fn mirror(slots: &mut [Slot]) {
    slots.reverse();
    for slot in slots {
        (slot.score, slot.turn) = (-slot.score, -slot.turn);
    }
}

fn order(slot: &Slot) -> (i64, Reverse<i64>) {
    (slot.score, Reverse(slot.turn))
}

/// The lowest score with which `slot` is behind `ahead`.
fn score_behind(ahead: &Slot, slot: &Slot) -> i64 {
    if slot.turn > ahead.turn { ahead.score + 1 } else { ahead.score }
}

/// The highest score with which `slot` is ahead of `behind`.
fn score_ahead_of(behind: &Slot, slot: &Slot) -> i64 {
    if slot.turn < behind.turn { behind.score - 1 } else { behind.score }
}

/// Puts `mover` between `ahead` and the first of `following`, who are pushed back until a free score
/// takes up the difference. Gives the slots that change, or `None` if too many would.
pub fn push_back(mover: Slot, ahead: Option<Slot>, following: &[Slot]) -> Option<Vec<Slot>> {
    let lowest = ahead.map(|ahead| score_behind(&ahead, &mover));
    let highest = following.first().map(|behind| score_ahead_of(behind, &mover));
    let mut last = Slot { score: lowest.max(highest).unwrap_or(mover.score), ..mover };
    let mut changed = vec![last];
    for slot in following {
        let needed = score_behind(&last, slot);
        if slot.score >= needed {
            return Some(changed);
        }
        last = Slot { score: needed, ..*slot };
        changed.push(last);
    }
    ((following.len() as i64) < MAX_PUSHED).then_some(changed)
}

/// Puts `mover` right behind `ahead` on a score that it shares, and deals out the turns of all who
/// share it in the order wanted. `nearby` is everyone else with the score of `ahead` or the next,
/// in order.
pub fn share_score(mover: Slot, ahead: Slot, nearby: &[Slot]) -> Vec<Slot> {
    let (before, after) = nearby.split_at(nearby.partition_point(|it| order(it) <= order(&ahead)));
    let (score, before) =
        if before.len() < MAX_SHARING { (ahead.score, before) } else { (ahead.score + 1, &[][..]) };
    let mut sharing = before.to_vec();
    sharing.push(mover);
    sharing.extend(after.iter().take_while(|slot| slot.score <= score));

    let mut turns = Vec::from_iter(sharing.iter().map(|slot| slot.turn));
    turns.sort_unstable_by_key(|turn| Reverse(*turn));
    sharing.into_iter().zip(turns).map(|(slot, turn)| Slot { score, turn, ..slot }).collect()
}
