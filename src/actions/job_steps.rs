//! What the steps of background jobs share.

use std::collections::BTreeMap;

use domain::id::Id;
use domain::products::Slug;

/// Runs a job's step for each item, so that an item that keeps failing holds up none behind it.
///
/// It returns true if any item has more to do. A failure is returned only once no item has, so that
/// the others go on at full speed and the failure is still reported.
pub async fn step_each<T, E, F>(
    items: impl IntoIterator<Item = T>,
    step: impl Fn(T) -> F,
) -> Result<bool, E>
where
    F: Future<Output = Result<bool, E>>,
{
    let mut has_more = false;
    let mut failure = None;
    for item in items {
        match step(item).await {
            Ok(more) => has_more |= more,
            Err(error) => failure = Some(error),
        }
    }
    match failure {
        Some(error) if !has_more => Err(error),
        _ => Ok(has_more),
    }
}

/// Groups entries by their product, so that a step takes one product's lock at a time.
pub fn group_by_product(entries: Vec<(Slug, Id)>) -> Vec<Vec<Id>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (product, id) in entries {
        groups.entry(product).or_default().push(id);
    }
    groups.into_values().collect()
}
