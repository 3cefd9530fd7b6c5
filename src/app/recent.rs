//! Values that are read from the database at most about once a second.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::clock::Time;

/// How long another node's change can go unseen.
const LIFE: Duration = Duration::from_secs(1);
/// One caller reads anew at this age, so that in a rush the others need not all wait at the end.
const RENEWED_AFTER: Duration = Duration::from_millis(800);

struct Kept<V> {
    value: V,
    read_at: Time,
    is_being_renewed: bool,
}

pub struct Recent<K, V>(Mutex<HashMap<K, Kept<V>>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    fn all(&self) -> MutexGuard<'_, HashMap<K, Kept<V>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` tells the caller to read it, and [keep](Self::keep) it.
    pub fn get(&self, key: &K, now: Time) -> Option<V> {
        let mut all = self.all();
        let kept = all.get_mut(key).filter(|it| (it.read_at..it.read_at + LIFE).contains(&now))?;
        let renews = now >= kept.read_at + RENEWED_AFTER
            && !std::mem::replace(&mut kept.is_being_renewed, true);
        (!renews).then(|| kept.value.clone())
    }

    pub fn however_old(&self, key: &K) -> Option<V> {
        self.all().get(key).map(|kept| kept.value.clone())
    }

    pub fn keep(&self, key: K, value: V, read_at: Time) {
        self.all().insert(key, Kept { value, read_at, is_being_renewed: false });
    }

    pub fn forget(&self, is_outdated: impl Fn(&V) -> bool) {
        self.all().retain(|_, kept| !is_outdated(&kept.value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_caller_renews_a_value_shortly_before_it_ends() {
        let recent = Recent::default();
        recent.keep((), 7, Time::from_millis(1000));
        let seen = [999, 1000, 1799, 1800, 1800, 1999, 2000]
            .map(|at| recent.get(&(), Time::from_millis(at)));
        assert_eq!(seen, [None, Some(7), Some(7), None, Some(7), Some(7), None]);
    }
}
