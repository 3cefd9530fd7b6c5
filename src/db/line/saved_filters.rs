//! Filters that have been given a name. A caller that writes one must hold its product's lock.

use std::collections::BTreeSet;

use crate::{Conn, Result, to_json};
use clock::Clock;
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::privacy::mentions::{BLANK, addresses_in};
use domain::products::Slug;

#[derive(Debug, Clone, row_derive::FromRow)]
pub struct SavedFilter {
    pub id: Id,
    pub product: Slug,
    pub name: String,
    pub filter: Filter,
}

/// Whether two filters have the same conditions, in any order.
pub fn are_alike(one: &Filter, other: &Filter) -> bool {
    let [one, other] = [one, other].map(|filter| BTreeSet::from_iter(filter.parameters()));
    one == other
}

/// A product's saved filters, in the order of their names.
#[boxed]
pub async fn of_product(conn: &mut Conn, product: &Slug) -> Result<Vec<SavedFilter>> {
    let sql = "SELECT * FROM saved_filters WHERE product = $1";
    let mut all: Vec<SavedFilter> = sqlx::query_as(sql).bind(product).fetch_all(conn).await?;
    // The two engines sort text differently.
    all.sort_by_key(|saved| saved.name.to_lowercase());
    Ok(all)
}

#[boxed]
pub async fn save(conn: &mut Conn, saved: &SavedFilter) -> Result<()> {
    let sql = "INSERT INTO saved_filters (id, product, name, filter) VALUES ($1, $2, $3, $4)
               ON CONFLICT (id) DO UPDATE SET name = $3, filter = $4";
    let query = sqlx::query(sql).bind(saved.id).bind(&saved.product).bind(&saved.name);
    query.bind(to_json(&saved.filter)?).execute(conn).await.map(drop)
}

#[boxed]
pub async fn delete(conn: &mut Conn, id: Id) -> Result<()> {
    sqlx::query("DELETE FROM saved_filters WHERE id = $1").bind(id).execute(conn).await.map(drop)
}

/// Gives a new product those saved filters of another that [may be copied](may_copy).
#[boxed]
pub async fn copy(conn: &mut Conn, clock: &Clock, from: &Slug, to: &Slug) -> Result<()> {
    let codes = shared_codes(conn, from).await?;
    for saved in of_product(conn, from).await? {
        if may_copy(&saved.filter, &codes) {
            save(conn, &SavedFilter { id: Id::new(clock), product: to.clone(), ..saved }).await?;
        }
    }
    Ok(())
}

/// All of a product's shared codes, the ended ones too.
#[boxed]
pub async fn shared_codes(conn: &mut Conn, product: &Slug) -> Result<HiddenCodes> {
    let sql = "SELECT text FROM codes WHERE product = $1 AND host_id IS NULL";
    Ok(HiddenCodes::new(sqlx::query_scalar(sql).bind(product).fetch_all(conn).await?))
}

/// Whether a filter names no person and none of these codes. Erasing people and masking codes work
/// within one product, so neither would reach a copy.
pub fn may_copy(filter: &Filter, codes: &HiddenCodes) -> bool {
    codes.in_filter(filter) == *filter && !names_people(filter)
}

/// Any search counts, since a part of an address or a referral code can say who someone is.
fn names_people(filter: &Filter) -> bool {
    filter.search.is_some()
        || filter.flood.is_some()
        || !filter.networks.is_empty()
        || filter.texts().any(|text| text.contains(BLANK) || !addresses_in(text).is_empty())
}
