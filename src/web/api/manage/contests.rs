//! Referral contests.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::request::Paging;
use super::{Created, Done, Reply, in_camel_case, product};
use crate::guarded::Guarded;
use actions::contests::{self, deciding, standings};
use app::{Actor, App, Error, Result};
use db::contests::entrants;
use domain::contests::{Contest, Outcome, Phase, Terms};
use domain::id::Id;
use domain::line::filter::parse_time;
use domain::links;
use domain::products::Slug;
use domain::team::api_key::Scope;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;

type ContestPath = Segments<(String, Id)>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_contests))
        .route(Scope::Write, Reach::ProductInPath, routes!(create_contest))
        .route(Scope::Read, Reach::ProductInPath, routes!(get_contest))
        .route(Scope::Write, Reach::ProductInPath, routes!(replace_contest))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_contest))
        .route(Scope::Write, Reach::ProductInPath, routes!(command_contest))
        .route(Scope::Read, Reach::ProductInPath, routes!(list_entrants))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Contest)]
struct ContestBody {
    id: String,
    url: String,
    title: String,
    rules: String,
    starts_at: String,
    ends_at: String,
    top_prizes: Vec<String>,
    draw_prizes: Vec<String>,
    phase: Phase,
    /// Once the list is published.
    list_hash: Option<String>,
    round: Option<u32>,
    /// The entrants' codes, for the top prizes and then the drawn ones.
    winners: Vec<Option<String>>,
    declined: Vec<String>,
    /// Why the draw waits, if it does.
    relay_failure: Option<String>,
}

async fn answer(app: &App, contest: Contest) -> Reply<ContestBody> {
    let address = db::products::address(&mut *app.db.read().await?, &contest.product).await?;
    Ok(Json(describe(app, &address, contest)))
}

fn describe(app: &App, address: &Slug, contest: Contest) -> ContestBody {
    let phase = contest.phase(app.clock.now());
    let Contest {
        id,
        terms: Terms { title, rules, top_prizes, draw_prizes, .. },
        outcome: Outcome { list_hash, round, winners, declined, .. },
        relay_failure,
        ..
    } = contest;
    ContestBody {
        id: id.to_string(),
        url: app.config.base_url.url(&links::contest(address, id)),
        starts_at: contest.starts_at.to_string(),
        ends_at: contest.ends_at.to_string(),
        list_hash: Some(list_hash).filter(|hash| !hash.is_empty()),
        title,
        rules,
        top_prizes,
        draw_prizes,
        phase,
        round,
        winners,
        declined,
        relay_failure,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct NewContest {
    #[schema(example = "Spring contest")]
    title: String,
    /// Markdown.
    #[schema(example = "Prizes are posted within a month.")]
    rules: String,
    /// Now, if it is missing.
    starts_at: Option<String>,
    #[schema(example = "2027-06-01T12:00:00Z")]
    ends_at: String,
    #[serde(default)]
    #[schema(example = json!(["A year for free"]))]
    top_prizes: Vec<String>,
    #[serde(default)]
    draw_prizes: Vec<String>,
}

impl NewContest {
    async fn save(self, app: &App, actor: &Actor, slug: &str, id: Id) -> Reply<ContestBody> {
        let slug = product(app, slug).await?.slug;
        let Self { title, rules, starts_at, ends_at, top_prizes, draw_prizes } = self;
        let time = |field, text: &str| parse_time(text).map_err(|why| Error::invalid(field, why));
        let times = (
            starts_at.map_or(Ok(app.clock.now()), |text| time("startsAt", &text))?,
            time("endsAt", &ends_at)?,
        );
        let terms = Terms { title, rules, top_prizes, draw_prizes, ..Terms::default() };
        answer(
            app,
            contests::save(app, actor, &slug, id, terms, times).await.map_err(in_camel_case)?,
        )
        .await
    }
}

async fn find(app: &App, slug: &str, id: Id) -> Result<Contest> {
    contests::get(app, &product(app, slug).await?.slug, id).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Contests {
    contests: Vec<ContestBody>,
    next_cursor: Option<String>,
}

/// List the contests, the newest first.
#[utoipa::path(get, path = "/products/{slug}/contests", tag = "Referrals", params(Paging), responses((status = OK, body = Contests)))]
async fn list_contests(
    app: Shared,
    Segments(slug): Segments<String>,
    Query(query): Query,
) -> Reply<Contests> {
    let product = product(&app, &slug).await?;
    let paging = Paging::read(&query, &[])?;
    let before = paging.cursor()?.unwrap_or(Id::MAX);
    let mut found = db::contests::newest(
        &mut *app.db.read().await?,
        &product.slug,
        before,
        paging.rows_to_read(),
    )
    .await?;
    let next_cursor = paging.cut(&mut found, |last| last.id);
    Ok(Json(Contests {
        contests: found.into_iter().map(|it| describe(&app, product.address(), it)).collect(),
        next_cursor,
    }))
}

/// Announce a contest. A product has one at a time.
#[utoipa::path(post, path = "/products/{slug}/contests", tag = "Referrals", request_body = NewContest, responses((status = CREATED, body = ContestBody)))]
async fn create_contest(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    JsonBody(new): JsonBody<NewContest>,
) -> Created<ContestBody> {
    Ok((StatusCode::CREATED, new.save(&app, &actor, &slug, Id::new(&app.clock)).await?))
}

/// Read a contest.
#[utoipa::path(get, path = "/products/{slug}/contests/{id}", tag = "Referrals", responses((status = OK, body = ContestBody)))]
async fn get_contest(app: Shared, Segments((slug, id)): ContestPath) -> Reply<ContestBody> {
    answer(&app, find(&app, &slug, id).await?).await
}

/// Change a contest that has not begun.
#[utoipa::path(put, path = "/products/{slug}/contests/{id}", tag = "Referrals", request_body = NewContest, responses((status = OK, body = ContestBody)))]
async fn replace_contest(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): ContestPath,
    JsonBody(new): JsonBody<NewContest>,
) -> Reply<ContestBody> {
    new.save(&app, &actor, &slug, find(&app, &slug, id).await?.id).await
}

/// Delete a contest that has not begun.
#[utoipa::path(delete, path = "/products/{slug}/contests/{id}", tag = "Referrals", responses((status = NO_CONTENT)))]
async fn delete_contest(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): ContestPath,
) -> Done {
    contests::delete(&app, &actor, &product(&app, &slug).await?.slug, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "order", rename_all = "snake_case")]
enum ContestCommand {
    /// The reason is public.
    Cancel {
        reason: String,
    },
    /// `entry` is an entry's ID.
    Disqualify {
        entry: String,
        reason: String,
    },
    Requalify {
        entry: String,
    },
    /// Once it has ended and no flag is left.
    Publish,
    /// In place of the relay, with the round's signature.
    Draw {
        signature: String,
    },
    /// Passes on the prize that this code holds.
    Decline {
        code: String,
    },
}

/// Cancel a contest, judge its entrants, publish its list, draw it, or pass on a declined prize.
#[utoipa::path(post, path = "/products/{slug}/contests/{id}/command", tag = "Referrals", request_body = ContestCommand, responses((status = OK, body = ContestBody)))]
async fn command_contest(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): ContestPath,
    JsonBody(command): JsonBody<ContestCommand>,
) -> Reply<ContestBody> {
    let slug = &product(&app, &slug).await?.slug;
    let id_of = |entry: String| entry.parse().unwrap_or(Id::MIN);
    match command {
        ContestCommand::Cancel { reason } => {
            contests::cancel(&app, &actor, slug, id, &reason).await?;
        }
        ContestCommand::Disqualify { entry, reason } => {
            standings::disqualify(&app, &actor, slug, id, id_of(entry), Some(&reason)).await?;
        }
        ContestCommand::Requalify { entry } => {
            standings::disqualify(&app, &actor, slug, id, id_of(entry), None).await?;
        }
        ContestCommand::Publish => {
            deciding::publish(&app, &actor, slug, id).await?;
        }
        ContestCommand::Draw { signature } => {
            deciding::draw_with(&app, &actor, slug, id, &signature).await?;
        }
        ContestCommand::Decline { code } => {
            deciding::decline(&app, &actor, slug, id, &code).await?;
        }
    }
    answer(&app, contests::get(&app, slug, id).await?).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Entrant)]
struct EntrantBody {
    /// The entry's.
    id: String,
    email: String,
    code: String,
    friends: i64,
    takes_part: bool,
    disqualified_for: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Entrants {
    entrants: Vec<EntrantBody>,
    next_cursor: Option<String>,
}

/// List a contest's entrants, the leader first.
#[utoipa::path(get, path = "/products/{slug}/contests/{id}/entrants", tag = "Referrals", params(Paging), responses((status = OK, body = Entrants)))]
async fn list_entrants(
    app: Shared,
    Segments((slug, id)): ContestPath,
    Query(query): Query,
) -> Reply<Entrants> {
    let contest = find(&app, &slug, id).await?;
    let paging = Paging::read(&query, &[])?;
    let skip = paging.cursor::<u32>()?.map_or(0, i64::from);
    let mut found =
        entrants::page(&mut *app.db.read().await?, id, skip, paging.rows_to_read()).await?;
    let next_cursor = paging.cut(&mut found, |_| skip + paging.limit);
    let describe = |it: entrants::Entrant| EntrantBody {
        id: it.entry_id.to_string(),
        takes_part: it.takes_part(&contest),
        email: it.email,
        code: it.code,
        friends: it.weight,
        disqualified_for: it.disqualified_for,
    };
    Ok(Json(Entrants { entrants: found.into_iter().map(describe).collect(), next_cursor }))
}
