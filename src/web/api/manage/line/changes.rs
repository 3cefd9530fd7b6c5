//! Doing one thing to several entries, or to all that match a filter, such as a flood's.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::filter::FilterBody;
use crate::guarded::Guarded;
use crate::manage::request::{IdempotencyKey, Repeatable};
use crate::manage::{Created, Reply, product, time};
use actions::limits::floods;
use actions::line::entries::{self, Change, Changed, bulk};
use app::{Actor, Error};
use db::line::bulk_changes::BulkChange;
use domain::id::Id;
use domain::limits::flood::{Flood, Sign};
use domain::line::filter::Filter;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::extract::Segments;
use web::middleware::Reach;

/// How long a caller waits for a change to all that match.
const MAX_WAIT: Duration = Duration::from_secs(5);

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Write, Reach::ProductInPath, routes!(change_entries))
        .route(Scope::Read, Reach::ProductInPath, routes!(get_change))
        .route(Scope::Write, Reach::ProductInPath, routes!(stop_change))
        .route(Scope::Read, Reach::ProductInPath, routes!(list_floods))
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Confirm,
    Resend,
    /// A reminder to confirm, unless one of their mails still waits or left within a day.
    AskAgain,
    /// In real places, and backwards if negative.
    Bump {
        places: i64,
    },
    ToFront,
    Tag {
        tag: String,
    },
    Untag {
        tag: String,
    },
    Note {
        note: String,
    },
    /// Opts their address out. Only they can undo it.
    Unsubscribe,
    Remove,
    Reject {
        /// Whether they are mailed that they have been.
        #[serde(default)]
        tell: bool,
    },
    /// More guest passes, for those who are admitted.
    GivePasses {
        passes: i64,
    },
    /// The guest passes that nobody has used.
    TakePasses,
    /// Undoes a rejection, or a removal by the owner.
    Reinstate,
    Erase,
}

impl From<Action> for Change {
    fn from(action: Action) -> Self {
        match action {
            Action::Confirm => Self::Confirm,
            Action::Resend => Self::Resend,
            Action::AskAgain => Self::AskAgain,
            Action::Bump { places } => Self::Bump(places),
            Action::ToFront => Self::ToFront,
            Action::Tag { tag } => Self::Tag(tag),
            Action::Untag { tag } => Self::Untag(tag),
            Action::Note { note } => Self::Note(note),
            Action::Unsubscribe => Self::Unsubscribe,
            Action::Remove => Self::Remove,
            Action::Reinstate => Self::Reinstate,
            Action::Reject { tell } => Self::Reject { tell },
            Action::GivePasses { passes } => Self::GivePasses(passes),
            Action::TakePasses => Self::TakePasses,
            Action::Erase => Self::Erase,
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Changes)]
struct ChangeRequest {
    #[schema(min_items = 1, max_items = 100)]
    ids: Option<Vec<Id>>,
    /// In place of `ids`. An empty one matches every entry.
    filter: Option<FilterBody>,
    /// With a filter: only counts what matches, as `total`, and names that count as `counted`.
    #[serde(default)]
    dry_run: bool,
    /// With a dry run's filter: takes only those whom that run counted.
    counted: Option<Id>,
    /// The action's members, and any that are unknown.
    #[serde(flatten)]
    #[schema(ignore)]
    others: BTreeMap<String, IgnoredAny>,
    #[serde(flatten)]
    action: Action,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ChangeResult)]
struct Outcome {
    #[serde(flatten)]
    so_far: Changed,
    /// This and the rest are for a change by filter.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Id>,
    /// From a dry run, for the change that is to follow it.
    #[serde(skip_serializing_if = "Option::is_none")]
    counted: Option<Id>,
    /// How many matched at the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<i64>,
    /// How many it has been through.
    #[serde(skip_serializing_if = "Option::is_none")]
    seen: Option<i64>,
    /// Missing while it is under way.
    #[serde(skip_serializing_if = "Option::is_none")]
    finished_at: Option<String>,
}

impl From<BulkChange> for Outcome {
    fn from(bulk: BulkChange) -> Self {
        Self {
            so_far: Changed { changed: bulk.changed as usize, moves: Vec::new() },
            id: Some(bulk.id),
            counted: None,
            total: Some(bulk.total),
            seen: Some(bulk.seen),
            finished_at: time(bulk.finished_at),
        }
    }
}

/// Do one thing to several entries, or to all that match a filter.
#[utoipa::path(post, path = "/products/{slug}/entries/changes", tag = "Entries", params(IdempotencyKey), request_body = ChangeRequest, responses((status = OK, body = Outcome), (status = ACCEPTED, body = Outcome, description = "It goes on in the background.")))]
async fn change_entries(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    Repeatable(changes, once): Repeatable<ChangeRequest>,
) -> Created<Outcome> {
    let slug = &product(&app, &slug).await?.slug;
    let change = Change::from(changes.action);
    // Unknown members are refused, because a misspelt `dryRun` would start a real run, and could
    // erase everyone.
    let is_unknown = |name: &&String| {
        !["action", "places", "tag", "note", "tell", "passes"].contains(&name.as_str())
    };
    if changes.filter.is_some()
        && let Some(name) = changes.others.keys().find(is_unknown)
    {
        return Err(Error::invalid(name, Phrase::english("There is no such member.")).into());
    }
    let filter = changes.filter.map(Filter::try_from).transpose()?;
    let outcome = match (changes.ids, filter, changes.dry_run, changes.counted) {
        (Some(ids), None, false, None) => {
            let so_far = once.run(|_| entries::change(&app, &actor, slug, &ids, &change)).await?;
            Outcome { so_far, ..Outcome::default() }
        }
        (None, Some(filter), true, None) => {
            let id = Id::new(&app.clock);
            let counts = bulk::count(&app, id, slug, filter).await?;
            Outcome {
                counted: Some(id),
                total: Some(counts.iter().map(|(_, count)| count).sum()),
                ..Outcome::default()
            }
        }
        (None, Some(filter), false, counted) => {
            let what = (filter, change);
            let run = async |fresh| {
                let bulk = match counted {
                    Some(id) => bulk::run(&app, &actor, id, slug, what, MAX_WAIT).await?,
                    None => bulk::count_and_run(&app, &actor, fresh, slug, what, MAX_WAIT).await?,
                };
                Ok(bulk.id)
            };
            bulk::get(&app, slug, once.run(run).await?).await?.into()
        }
        _ => {
            let advice = "Give either ids or a filter. Only a filter can have dryRun or counted, and not both.";
            return Err(Error::invalid("ids", Phrase::english(advice)).into());
        }
    };
    let goes_on = outcome.id.is_some() && outcome.finished_at.is_none();
    Ok((if goes_on { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(outcome)))
}

/// The progress of a change by filter.
#[utoipa::path(get, path = "/products/{slug}/entries/changes/{id}", tag = "Entries", responses((status = OK, body = Outcome)))]
async fn get_change(app: Shared, Segments((slug, id)): Segments<(String, Id)>) -> Reply<Outcome> {
    Ok(Json(bulk::get(&app, &product(&app, &slug).await?.slug, id).await?.into()))
}

/// Stop a change by filter. Those that it has changed stay so.
#[utoipa::path(post, path = "/products/{slug}/entries/changes/{id}/stop", tag = "Entries", responses((status = OK, body = Outcome)))]
async fn stop_change(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Reply<Outcome> {
    Ok(Json(bulk::stop(&app, &actor, &product(&app, &slug).await?.slug, id).await?.into()))
}

#[derive(Serialize, ToSchema)]
#[schema(as = Flood)]
struct FloodBody {
    /// `domain`, `networks` or `silence`.
    sign: &'static str,
    /// How many entries the filter finds.
    unconfirmed: i64,
    filter: FilterBody,
}

#[derive(Serialize, ToSchema)]
struct Floods {
    floods: Vec<FloodBody>,
}

/// What looks like junk among the latest joins, each with the filter that finds it.
#[utoipa::path(get, path = "/products/{slug}/floods", tag = "Entries", responses((status = OK, body = Floods)))]
async fn list_floods(app: Shared, Segments(slug): Segments<String>) -> Reply<Floods> {
    let describe = |flood: Flood| FloodBody {
        sign: match flood.sign {
            Sign::Domain(_) => "domain",
            Sign::Networks(_) => "networks",
            Sign::Silence => "silence",
        },
        unconfirmed: flood.unconfirmed,
        filter: flood.filter().into(),
    };
    let floods = floods::find(&app, &product(&app, &slug).await?.slug).await?;
    Ok(Json(Floods { floods: floods.into_iter().map(describe).collect() }))
}
