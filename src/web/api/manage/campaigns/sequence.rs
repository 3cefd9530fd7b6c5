//! The steps of a product's sequence.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::line::entries::Address;
use crate::manage::line::filter::FilterBody;
use crate::manage::request::{IdempotencyKey, Repeatable};
use crate::manage::{Created, Done, Reply, product};
use actions::campaigns::sequence;
use app::{Actor, App, Error, Result};
use db::campaigns::sequences;
use domain::campaigns::sequence::{Cause, CauseKind, Step, StepState, parse_delay, split_delay};
use domain::id::Id;
use domain::products::{Product, Settings};
use domain::referrals::reward::RewardId;
use domain::team::api_key::Scope;
use i18n::Phrase;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::middleware::Reach;

type StepPath = Segments<(String, Id)>;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::ProductInPath, routes!(list_steps))
        .route(Scope::Write, Reach::ProductInPath, routes!(create_step))
        .route(Scope::Write, Reach::ProductInPath, routes!(change_step))
        .route(Scope::Write, Reach::ProductInPath, routes!(delete_step))
        .route(Scope::Write, Reach::ProductInPath, routes!(test_step))
        .route(Scope::Read, Reach::ProductInPath, routes!(count_earlier_people))
        .route(Scope::Write, Reach::ProductInPath, routes!(reach_earlier_people))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Step)]
struct StepBody {
    id: String,
    after: CauseKind,
    /// Its reward's number of referrals, unless that has been removed.
    reward: Option<i64>,
    reward_id: Option<RewardId>,
    delay: String,
    repeats: bool,
    subject: String,
    markdown: String,
    filter: FilterBody,
    state: StepState,
    sent: i64,
    skipped: i64,
    unsubscribed: i64,
}

impl StepBody {
    fn of(step: Step, settings: &Settings) -> Self {
        let (delay, unit) = split_delay(step.delay());
        let reward_id = step.cause.reward_id();
        let Step { subject, markdown, state, sent, skipped, unsubscribed, .. } = step;
        Self {
            id: step.id.to_string(),
            after: step.cause.kind(),
            reward: reward_id.and_then(|id| Some(settings.offered_reward(id)?.referrals)),
            reward_id,
            delay: format!("{delay}{unit}"),
            repeats: step.repeats == 1,
            subject,
            markdown,
            filter: step.filter.into(),
            state,
            sent,
            skipped,
            unsubscribed,
        }
    }
}

/// A new step needs `after`, `delay`, `subject` and `markdown`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct StepChanges {
    #[schema(example = "confirmed")]
    after: Option<CauseKind>,
    /// For `after: "reward"`, that reward's number of referrals.
    reward: Option<i64>,
    /// In place of `reward`.
    reward_id: Option<RewardId>,
    /// A whole number and `s`, `m`, `h` or `d`.
    #[schema(example = "2d")]
    delay: Option<String>,
    /// For `after: "friend"`: again when more friends count, at most once a day.
    repeats: Option<bool>,
    #[schema(example = "Two days in")]
    subject: Option<String>,
    #[schema(example = "You are number {{ rank }}.")]
    markdown: Option<String>,
    filter: Option<FilterBody>,
    /// False pauses it, or keeps a new one off.
    on: Option<bool>,
}

impl StepChanges {
    async fn save(self, app: &App, actor: &Actor, product: &Product, step: Step) -> Result<Step> {
        let reward_id = match (self.reward_id, self.reward) {
            (Some(id), _) => Some(id),
            (None, Some(number)) => {
                product.settings.reward_named(&number.to_string()).map(|it| it.id)
            }
            (None, None) => step.cause.reward_id(),
        };
        let delay = self
            .delay
            .as_deref()
            .map(parse_delay)
            .transpose()
            .map_err(|why| Error::invalid("delay", why))?;
        let kind = self.after.unwrap_or(step.cause.kind());
        let changed = Step {
            cause: Cause::new(kind, reward_id).ok_or_else(sequence::unknown_reward)?,
            delay: delay.unwrap_or(step.delay),
            repeats: self.repeats.map_or(step.repeats, i64::from),
            subject: self.subject.unwrap_or(step.subject),
            markdown: self.markdown.unwrap_or(step.markdown),
            filter: self.filter.map(TryInto::try_into).transpose()?.unwrap_or(step.filter),
            ..step
        };
        let saved = sequence::save(app, actor, changed).await?;
        match self.on {
            Some(on) => sequence::switch(app, actor, &saved.product, saved.id, on).await,
            None => Ok(saved),
        }
    }
}

async fn find(app: &App, slug: &str, id: Id) -> Result<Step> {
    sequence::get(app, &product(app, slug).await?.slug, id).await
}

#[derive(Serialize, ToSchema)]
struct Steps {
    steps: Vec<StepBody>,
}

/// List the sequence's steps.
#[utoipa::path(get, path = "/products/{slug}/sequence", tag = "Broadcasts", responses((status = OK, body = Steps)))]
async fn list_steps(app: Shared, Segments(slug): Segments<String>) -> Reply<Steps> {
    let Product { slug, settings, .. } = product(&app, &slug).await?;
    let steps = sequences::of_product(&mut *app.db.read().await?, &slug).await?;
    Ok(Json(Steps { steps: steps.into_iter().map(|step| StepBody::of(step, &settings)).collect() }))
}

/// Add a step, which is on for people from now on.
#[utoipa::path(post, path = "/products/{slug}/sequence", tag = "Broadcasts", params(IdempotencyKey), request_body = StepChanges, responses((status = CREATED, body = StepBody)))]
async fn create_step(
    app: Shared,
    actor: Extension<Actor>,
    Segments(slug): Segments<String>,
    Repeatable(new, once): Repeatable<StepChanges>,
) -> Created<StepBody> {
    let (app, actor, product) = (&app, &actor, &product(&app, &slug).await?);
    for (field, is_missing) in [("after", new.after.is_none()), ("delay", new.delay.is_none())] {
        if is_missing {
            return Err(Error::invalid(field, Phrase::english("A new step needs this.")).into());
        }
    }
    let state = if new.on == Some(false) { StepState::Off } else { StepState::On };
    let create = |id| async move {
        new.save(app, actor, product, Step { state, ..Step::blank(id, product.slug.clone()) })
            .await
            .map(|step| step.id)
    };
    let step = sequence::get(app, &product.slug, once.run(create).await?).await?;
    Ok((StatusCode::CREATED, Json(StepBody::of(step, &product.settings))))
}

/// Change a step, pause it or switch it on. What is missing stays as it is.
#[utoipa::path(patch, path = "/products/{slug}/sequence/{id}", tag = "Broadcasts", request_body = StepChanges, responses((status = OK, body = StepBody)))]
async fn change_step(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): StepPath,
    JsonBody(changes): JsonBody<StepChanges>,
) -> Reply<StepBody> {
    let product = product(&app, &slug).await?;
    let step = sequence::get(&app, &product.slug, id).await?;
    let saved = changes.save(&app, &actor, &product, step).await?;
    Ok(Json(StepBody::of(saved, &product.settings)))
}

/// Delete a step. Those who wait for it never get it.
#[utoipa::path(delete, path = "/products/{slug}/sequence/{id}", tag = "Broadcasts", responses((status = NO_CONTENT)))]
async fn delete_step(app: Shared, actor: Extension<Actor>, Segments((slug, id)): StepPath) -> Done {
    sequence::delete(&app, &actor, &product(&app, &slug).await?.slug, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Mail a step to one address, with a sample person's values.
#[utoipa::path(post, path = "/products/{slug}/sequence/{id}/test", tag = "Broadcasts", params(IdempotencyKey), request_body = Address, responses((status = ACCEPTED)))]
async fn test_step(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): StepPath,
    Repeatable(to, once): Repeatable<Address>,
) -> Done {
    let slug = product(&app, &slug).await?.slug;
    once.run(|_| sequence::send_test(&app, &actor, &slug, id, &to.email)).await?;
    Ok(StatusCode::ACCEPTED)
}

#[derive(Serialize, ToSchema)]
struct EarlierPeople {
    count: i64,
}

/// Count those whom a step fits, but who came before it was on.
#[utoipa::path(get, path = "/products/{slug}/sequence/{id}/earlier", tag = "Broadcasts", responses((status = OK, body = EarlierPeople)))]
async fn count_earlier_people(app: Shared, Segments((slug, id)): StepPath) -> Reply<EarlierPeople> {
    Ok(Json(EarlierPeople {
        count: sequence::count_earlier(&app, &find(&app, &slug, id).await?).await?,
    }))
}

/// Send a step to those earlier people too.
#[utoipa::path(post, path = "/products/{slug}/sequence/{id}/earlier", tag = "Broadcasts", responses((status = ACCEPTED)))]
async fn reach_earlier_people(
    app: Shared,
    actor: Extension<Actor>,
    Segments((slug, id)): StepPath,
) -> Done {
    sequence::reach_earlier(&app, &actor, &product(&app, &slug).await?.slug, id).await?;
    Ok(StatusCode::ACCEPTED)
}
