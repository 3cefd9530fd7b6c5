//! A product's entries: listing, joining and looking up, and their credits.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::entry_body::{EntryBody, describe, describe_one};
use super::filter::FilterBody;
use crate::guarded::Guarded;
use crate::manage::request::{IdempotencyKey, Paging, Repeatable};
use crate::manage::{Created, Reply, product};
use actions::line::entries::changes::{self, ChangedEntries};
use actions::line::entries::{Changed, MAX_SELECTION};
use actions::line::signup::add;
use actions::line::signup::join::Details;
use actions::referrals::review::{self, Decision};
use app::write_queue::AdditionOptions;
use app::{Actor, App, Error, Result};
use db::line::search::{Ranked, Search};
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::line::entry::Entry;
use domain::line::filter::Filter;
use domain::line::paging::{Cursor, Sort};
use domain::line::source::Source;
use domain::products::{Product, Slug};
use domain::referrals::code::Referrals;
use domain::team::api_key::Scope;
use i18n::{Language, Phrase};
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::fields::{Fields, Query};
use web::middleware::Reach;

const CHANGED_SINCE: &str = "changedSince";

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_entries))
        .route(Scope::Write, Reach::ProductInPath, routes!(add_entry))
        .route(Scope::Read, Reach::ProductInPath, routes!(look_up_entry))
        .route(Scope::Write, Reach::ProductInPath, routes!(review_credits))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Entries {
    entries: Vec<EntryBody>,
    next_cursor: Option<String>,
    /// As `changedSince`, it gives what changes from this answer on.
    change_cursor: String,
    /// With `changedSince`: the IDs of those that are gone without a trace, as unconfirmed ones go.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    deleted: Option<Vec<Id>>,
}

/// List entries.
///
/// A page of large answers is shorter than `limit`. Only a null `nextCursor` means the end.
#[utoipa::path(
    get, path = "/products/{slug}/entries", tag = "Entries",
    params(FilterBody, Paging, ("sort" = Option<String>, Query, description = "`oldest`, the default, `newest`, `referrals`, or `rank`, which lists those who wait."),
        ("changedSince" = Option<String>, Query, description = "An earlier `changeCursor`. It takes no filter.")),
    responses((status = OK, body = Entries))
)]
async fn list_entries(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<Entries> {
    let product = product(&app, &slug).await?;
    if query.has(CHANGED_SINCE) {
        return list_changes(&app, &product, &query).await;
    }
    let slug = &product.slug;
    let mut names = Filter::names();
    names.push(CHANGED_SINCE);
    let paging = Paging::read(&query, &names)?;
    let filter = Filter::from_pairs(query.pairs()).map_err(Error::from)?;
    let sort = if query.has("sort") { filter.sort } else { Sort::Oldest };
    let mut conn = app.db.read().await?;
    let change_cursor = changes::present(&app, &mut conn, &product).await?.to_string();
    let search = Search::plan(&mut conn, slug, filter, sort).await?;
    let mut found = search.page(&mut conn, paging.cursor()?, paging.rows_to_read()).await?;
    let cursor_of = |last: &Ranked| Cursor::from(&last.entry);
    let mut next_cursor = paging.cut(&mut found, cursor_of);
    let (answers, is_cut) = db::line::answers::of_page(&mut conn, &mut found).await?;
    if is_cut {
        next_cursor = found.last().map(|last| cursor_of(last).to_string());
    }
    Ok(Json(Entries {
        entries: describe(&app, &mut conn, found, answers).await?,
        next_cursor,
        change_cursor,
        deleted: None,
    }))
}

/// A filter would hide those that have changed so that they no longer match.
async fn list_changes(app: &App, product: &Product, query: &Fields) -> Reply<Entries> {
    let paging = Paging::read(query, &[CHANGED_SINCE])?;
    let since = query.parsed(CHANGED_SINCE, "the changeCursor of an earlier answer")?;
    let cursor = paging.cursor()?.or(since).ok_or(Error::NotFound)?;
    let mut limit = paging.limit as usize;
    let conn = &mut *app.db.read().await?;
    loop {
        let ChangedEntries { entries: mut ids, next, has_more } =
            changes::since(app, conn, product, cursor, limit).await?;
        let places = db::line::ranks::places(conn, &ids).await?;
        let with_rank = |entry: Entry| Ranked {
            rank: places.get(&entry.id).and_then(|place| place.rank),
            entry,
        };
        let mut found =
            Vec::from_iter(db::line::entries::by_ids(conn, &ids).await?.into_iter().map(with_rank));
        let (answers, is_cut) = db::line::answers::of_page(conn, &mut found).await?;
        if is_cut {
            limit = found.len();
            continue;
        }
        ids.retain(|id| !answers.contains_key(id));
        let entries = describe(app, conn, found, answers).await?;
        return Ok(Json(Entries {
            entries,
            next_cursor: has_more.then(|| next.to_string()),
            change_cursor: next.to_string(),
            deleted: Some(ids),
        }));
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewEntry {
    #[schema(example = "ann@example.com")]
    email: String,
    /// True if you have verified the address, so that the person is in line at once.
    #[serde(default)]
    confirmed: bool,
    /// True if the person has asked to be back. Otherwise an erased or opted-out address gets 409.
    #[serde(default)]
    rejoin: bool,
    #[schema(value_type = Option<Value>)]
    answers: Option<Box<RawValue>>,
    /// The referrer's code.
    #[serde(default, rename = "ref")]
    referral: String,
    #[serde(default)]
    locale: String,
    /// Any of the five `utm_` fields, and `referrer`.
    #[serde(default)]
    #[schema(value_type = Value)]
    source: Source,
}

/// Join someone without a captcha.
///
/// For an address that is on the list, it does what joining again does, and gives that entry.
#[utoipa::path(post, path = "/products/{slug}/entries", tag = "Entries", params(IdempotencyKey), request_body = NewEntry, responses((status = CREATED, body = EntryBody)))]
async fn add_entry(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    Repeatable(new, once): Repeatable<NewEntry>,
) -> Created<EntryBody> {
    let product = product(&app, &slug).await?;
    let details = Details {
        referrals: Referrals::one(&new.referral),
        answers: new.answers.as_deref(),
        language: Language::find(&new.locale),
        source: new.source.clone(),
        device: None,
        code: None,
    };
    let options = AdditionOptions { confirmed: new.confirmed, rejoin: new.rejoin };
    let id = once
        .run(|_| add::vouched_for(&app, &actor, &product, &new.email, details, options))
        .await?;
    Ok((StatusCode::CREATED, Json(describe_one(&app, id).await?)))
}

async fn with_address(app: &App, product: &Slug, address: &EmailAddress) -> Result<Entry> {
    let mut found =
        db::line::entries::by_addresses(&mut *app.db.read().await?, &[(product, address.key())])
            .await?;
    found.pop().ok_or(Error::Missing("That address is not on this product's list."))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Address {
    #[schema(example = "ann@example.com")]
    pub email: String,
}

/// Look an address up.
///
/// A POST, so that the address stays out of proxies' logs. It needs only the read scope.
#[utoipa::path(post, path = "/products/{slug}/entries/lookup", tag = "Entries", request_body = Address, responses((status = OK, body = EntryBody)))]
async fn look_up_entry(
    app: Shared,
    Segments(slug): Segments<String>,
    JsonBody(Address { email }): JsonBody<Address>,
) -> Reply<EntryBody> {
    let address = parse_address(&email).map_err(Error::from)?;
    let entry = with_address(&app, &product(&app, &slug).await?.slug, &address).await?;
    Ok(Json(describe_one(&app, entry.id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Review {
    /// The entries whose confirmation earned the credits.
    #[schema(max_items = 100)]
    friends: Vec<Id>,
    verdict: Decision,
}

/// Accept, withdraw or restore referral credits.
#[utoipa::path(post, path = "/products/{slug}/credits", tag = "Entries", request_body = Review, responses((status = OK, body = Changed)))]
async fn review_credits(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(review): JsonBody<Review>,
) -> Reply<Changed> {
    let slug = product(&app, &slug).await?.slug;
    if review.friends.len() > MAX_SELECTION {
        return Err(Error::invalid(
            "friends",
            Phrase::english(format!("Name at most {MAX_SELECTION}.")),
        )
        .into());
    }
    Ok(Json(Changed {
        changed: review::decide(&app, &actor, &slug, &review.friends, review.verdict).await?,
        moves: Vec::new(),
    }))
}
