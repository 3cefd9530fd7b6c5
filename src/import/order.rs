//! Puts a file's people in order, once each, at 32 bytes of memory a person.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Person, Standing};

/// Where a person goes, and where the rest of them is in the spool.
#[derive(Clone, Copy)]
pub struct Slot {
    identity: u64,
    position: u32,
    joined_at: i64,
    pub offset: u64,
    /// What all of the person's rows come to.
    pub standing: Standing,
}

impl Slot {
    pub fn new(person: &Person, offset: u64) -> Self {
        Self {
            identity: match person.address() {
                Some(address) => hash(address.key()),
                None => hash(person.ours.as_ref().map(|ours| ours.id)),
            },
            position: person.position.and_then(|number| number.try_into().ok()).unwrap_or(u32::MAX),
            joined_at: person.joined_at.map_or(i64::MAX, |time| time.millis()),
            offset,
            standing: person.standing,
        }
    }

    fn place(&self) -> (u32, i64, u64) {
        (self.position, self.joined_at, self.offset)
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Sorts by position, then date, then row. Someone on several rows keeps the earliest.
pub fn arrange(slots: &mut Vec<Slot>) {
    slots.sort_unstable_by_key(|slot| (slot.identity, slot.place()));
    slots.dedup_by(|repeat, first| {
        let same = repeat.identity == first.identity;
        if same {
            first.standing = first.standing.with_repeat(repeat.standing);
        }
        same
    });
    slots.sort_unstable_by_key(Slot::place);
}

/// A hash that is the same for the same people in the same order.
pub fn fingerprint(slots: &[Slot]) -> u64 {
    slots.iter().fold(0, |so_far, slot| hash((so_far, slot.identity)))
}
