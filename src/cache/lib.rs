//! Values that a node keeps in memory for a time.
//!
//! moka bounds each cache, and drops what has gone unused for longest. It expires nothing: the
//! injected clock says what is stale, and a stale value can still stand in during an outage.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use moka::policy::EvictionPolicy;
use tokio_util::sync::CancellationToken;

use clock::{Time, days};

/// The life of a value that is never stale, since its key or its reader tells its version.
pub const FOREVER: Duration = days(1000 * 365);
/// One caller loads a value again this long before it is stale, so that the others need not wait.
const RENEWAL_MARGIN: Duration = Duration::from_millis(200);
/// A load that hangs holds up other callers for this long. They then load for themselves.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub struct Cache<V> {
    store: Store,
    bytes_of: fn(&V) -> usize,
}

pub enum Lookup<'a, V> {
    Hit(V),
    /// The caller loads the value, and holds this until it has inserted it or given up.
    Miss(Loading<'a>),
}

impl<V: Clone + Send + Sync + 'static> Cache<V> {
    pub fn new(max_entries: u32) -> Self {
        // With one unit of room for each entry, only their number counts.
        Self::with_max_bytes(max_entries, max_entries, |_| 0)
    }

    pub fn with_max_bytes(max_entries: u32, max_bytes: u32, bytes_of: fn(&V) -> usize) -> Self {
        Self { store: Store::new(max_entries, max_bytes), bytes_of }
    }

    /// Gives a fresh value. If another caller is loading it, this waits for that load.
    pub async fn look_up(&self, key: &str, now: Time) -> Lookup<'_, V> {
        let found = match self.store.look_up(key, now) {
            Step::Done(found) => found,
            // The wait is boxed, or every request would set aside room for its timer.
            Step::WaitFor(load) => Box::pin(self.store.wait_for(load, key, now)).await,
        };
        match found {
            Lookup::Hit(entry) => match entry.value() {
                Some(value) => Lookup::Hit(value),
                None => Lookup::Miss(Loading(None)),
            },
            Lookup::Miss(loading) => Lookup::Miss(loading),
        }
    }

    /// Gives a fresh value, and waits for nobody.
    pub fn get(&self, key: &str, now: Time) -> Option<V> {
        self.store.fresh(key, now)?.value()
    }

    pub fn get_even_if_stale(&self, key: &str) -> Option<V> {
        self.store.any(key)?.value()
    }

    pub fn insert(&self, key: &str, value: V, loaded_at: Time, life: Duration) {
        let bytes = (self.bytes_of)(&value);
        let entry = Entry { value: Box::new(value), bytes, loaded_at, stale_at: loaded_at + life };
        self.store.insert(key, entry);
    }

    pub fn remove_where(&self, is_outdated: &dyn Fn(&V) -> bool) {
        self.store.remove_where(&|entry| entry.value.downcast_ref::<V>().is_some_and(is_outdated));
    }
}

/// The value's type is erased, since moka's code is compiled again for each type that it holds.
struct Entry {
    value: Box<dyn Any + Send + Sync>,
    bytes: usize,
    loaded_at: Time,
    stale_at: Time,
}

impl Entry {
    /// A `Cache<V>` stores only values of type `V`, so it always gets one back.
    fn value<V: Clone + 'static>(&self) -> Option<V> {
        self.value.downcast_ref::<V>().cloned()
    }
}

/// All of a cache that does not depend on the type of its values.
struct Store {
    entries: moka::sync::Cache<String, Arc<Entry>>,
    /// The loads that are under way, by key. A token is cancelled when its load ends.
    loads: Mutex<HashMap<String, CancellationToken>>,
}

enum Step<'a> {
    Done(Lookup<'a, Arc<Entry>>),
    WaitFor(CancellationToken),
}

impl Store {
    fn new(max_entries: u32, max_bytes: u32) -> Self {
        // The least weight bounds the number of entries. The greatest lets any one entry fit.
        let least_weight = max_bytes / max_entries;
        let weigh = move |_: &String, entry: &Arc<Entry>| {
            u32::try_from(entry.bytes).unwrap_or(max_bytes).clamp(least_weight, max_bytes)
        };
        let entries = moka::sync::Cache::builder()
            .max_capacity(max_bytes.into())
            .weigher(weigh)
            // The default policy can refuse a new entry, which its waiting callers would then miss.
            .eviction_policy(EvictionPolicy::lru())
            .build();
        Self { entries, loads: Mutex::default() }
    }

    fn loads(&self) -> MutexGuard<'_, HashMap<String, CancellationToken>> {
        self.loads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn any(&self, key: &str) -> Option<Arc<Entry>> {
        self.entries.get(key)
    }

    /// An entry from the future is stale too, since the system's clock can be set back.
    fn fresh(&self, key: &str, now: Time) -> Option<Arc<Entry>> {
        self.any(key).filter(|entry| (entry.loaded_at..entry.stale_at).contains(&now))
    }

    fn look_up(&self, key: &str, now: Time) -> Step<'_> {
        let fresh = self.fresh(key, now);
        if let Some(entry) = &fresh
            && now + RENEWAL_MARGIN < entry.stale_at
        {
            return Step::Done(Lookup::Hit(entry.clone()));
        }
        let mut loads = self.loads();
        match (loads.get(key).cloned(), fresh) {
            (Some(_), Some(entry)) => Step::Done(Lookup::Hit(entry)),
            (Some(load), None) => Step::WaitFor(load),
            (None, _) => {
                loads.insert(key.into(), CancellationToken::new());
                Step::Done(Lookup::Miss(Loading(Some((self, key.into())))))
            }
        }
    }

    /// Waits for another caller's load. If that brings nothing, all who waited load at once, since
    /// taking turns would make the last of them sit through every other's failure.
    async fn wait_for(
        &self,
        load: CancellationToken,
        key: &str,
        now: Time,
    ) -> Lookup<'_, Arc<Entry>> {
        let _ = tokio::time::timeout(LONGEST_WAIT, load.cancelled()).await;
        match self.any(key) {
            // The loader may have read the clock after this caller did.
            Some(entry) if now < entry.stale_at => Lookup::Hit(entry),
            _ => Lookup::Miss(Loading(None)),
        }
    }

    fn insert(&self, key: &str, entry: Entry) {
        self.entries.insert(key.into(), Arc::new(entry));
        // By itself, moka lets dozens of inserts pass before it evicts.
        self.entries.run_pending_tasks();
    }

    fn remove_where(&self, is_outdated: &dyn Fn(&Entry) -> bool) {
        for (key, entry) in self.entries.iter() {
            if is_outdated(&entry) {
                self.entries.invalidate(key.as_str());
            }
        }
    }
}

/// Other callers for the same key wait until this is dropped. It is empty for a caller who has
/// waited in vain, and for whom nobody waits.
#[must_use]
pub struct Loading<'a>(Option<(&'a Store, String)>);

impl Drop for Loading<'_> {
    fn drop(&mut self) {
        let Some((store, key)) = &self.0 else { return };
        if let Some(load) = store.loads().remove(key) {
            load.cancel();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use futures_util::future::join_all;

    use super::*;
    use clock::SECOND;

    const START: Time = Time::LONG_AGO;

    #[test]
    fn a_value_is_fresh_for_its_life_by_the_callers_clock() {
        let cache = Cache::new(1);
        cache.insert("key", 7, Time::from_millis(1000), SECOND);
        let seen = [999, 1000, 1999, 2000].map(|at| cache.get("key", Time::from_millis(at)));
        assert_eq!(seen, [None, Some(7), Some(7), None]);
        assert_eq!(cache.get_even_if_stale("key"), Some(7));
        cache.remove_where(&|value| *value == 7);
        assert_eq!(cache.get_even_if_stale("key"), None);
    }

    #[tokio::test]
    async fn one_caller_renews_a_value_shortly_before_it_is_stale() {
        let cache = Cache::new(1);
        cache.insert("key", 7, START, SECOND);
        assert!(matches!(cache.look_up("key", Time::from_millis(799)).await, Lookup::Hit(7)));
        let renewal = cache.look_up("key", Time::from_millis(800)).await;
        assert!(matches!(renewal, Lookup::Miss(_)));
        assert!(matches!(cache.look_up("key", Time::from_millis(999)).await, Lookup::Hit(7)));
    }

    #[tokio::test(start_paused = true)]
    async fn callers_who_miss_together_share_one_load() {
        let cache = Cache::new(1);
        let loads = AtomicUsize::new(0);
        let call = async || {
            if let Lookup::Miss(_loading) = cache.look_up("key", START).await {
                loads.fetch_add(1, Ordering::Relaxed);
                tokio::task::yield_now().await;
                cache.insert("key", 7, START, SECOND);
            }
        };
        join_all([call(), call(), call()]).await;
        assert_eq!(loads.load(Ordering::Relaxed), 1);
    }

    #[tokio::test(start_paused = true)]
    async fn a_load_that_hangs_or_is_given_up_leaves_others_to_load() {
        let cache = Cache::<i32>::new(1);
        let hanging = cache.look_up("key", START).await;
        assert!(matches!(cache.look_up("key", START).await, Lookup::Miss(_)));
        drop(hanging);
        assert!(cache.store.loads().is_empty());
    }

    #[test]
    fn the_oldest_values_go_when_there_are_too_many_or_too_large() {
        let cache = Cache::<usize>::with_max_bytes(4, 100, |bytes| *bytes);
        let keys = ["a", "b", "c", "d", "e", "f"];
        let kept = || Vec::from_iter(keys.iter().filter_map(|key| cache.get(key, START)));
        for (key, bytes) in keys.iter().zip(1..=5) {
            cache.insert(key, bytes, START, SECOND);
        }
        assert_eq!(kept(), [2, 3, 4, 5]);
        cache.insert("f", 1000, START, SECOND);
        assert_eq!(kept(), [1000]);
    }
}
