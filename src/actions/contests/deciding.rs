//! A contest's end: the list is fixed first, and the randomness comes later and from outside.

use std::fmt::Write;
use std::time::Duration;

use anyhow::Context;

use super::{announce, commit, get, lock, require};
use crate::step_each;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::contests::{self, entrants};
use db::mail::outbox::NewMail;
use domain::boxed;
use domain::contests::draw::{self, CHAIN, Results};
use domain::contests::{Contest, ContestState, MAX_DECLINES, Outcome, Phase};
use domain::id::Id;
use domain::mail::content::MailContent;
use domain::products::Slug;
use domain::webhooks::event::{Event, EventKind};
use i18n::Phrase;

const RELAY_TIMEOUT: Duration = Duration::from_secs(10);
const ASK_AGAIN_AFTER: Duration = Duration::from_secs(30);
const MAX_RELAY_BYTES: usize = 16 * 1024;

/// Fixes the list of entrants. A contest with no drawn prize is decided at once.
#[boxed]
pub async fn publish(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<Contest> {
    // Taking the lock once waits for any credit that was being given as the contest ended.
    let (_, seen) = lock(app, product, id, &[Phase::Frozen], "published").await?;
    // A long list is read without the lock, and thrown away if the owner changed it meanwhile.
    let mut list = String::new();
    let mut out = Vec::new();
    let mut outcome = seen.outcome.clone();
    entrants::walk(&mut *app.db.read().await?, id, |entrant| {
        if entrant.takes_part(&seen) {
            outcome.entrants += 1;
            let _ = writeln!(list, "{},{}", entrant.code, entrant.weight);
        } else if entrant.disqualified_for.is_some() {
            outcome.disqualified += 1;
        } else {
            out.push(entrant.entry_id);
        }
    })
    .await?;

    let (mut work, mut contest) = lock(app, product, id, &[Phase::Frozen], "published").await?;
    let flagged = entrants::count_flagged(&mut work.tx, &contest).await?;
    if flagged > 0 {
        return Err(Error::Conflict(format!(
            "First accept or withdraw the contest's flagged referrals. Left to review: {flagged}."
        )));
    }
    if contest.revision != seen.revision {
        return Err(Error::Conflict(
            "The list changed just now, so nothing was published. Please try again.".into(),
        ));
    }
    entrants::mark_out(&mut work.tx, id, &out).await?;
    contests::save_list(&mut work.tx, id, &list).await?;
    let round = (!contest.terms.draw_prizes.is_empty()).then(|| draw::round_for(work.now));
    contest.outcome =
        Outcome { published_at: Some(work.now), list_hash: draw::hash(&list), round, ..outcome };
    contest.state = ContestState::Published;
    contest.due_at = round.map(draw::time_of);
    announce(&mut work, &contest, EventKind::ContestPublished);
    if round.is_none() {
        decide(&mut work, &mut contest, [0; 32]).await?;
    }
    commit(work, actor, contest, "Published the list of").await
}

/// Draws the winners. `value` is the round's signature, alone or in the relay's JSON.
#[boxed]
pub async fn draw_with(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    value: &str,
) -> Result<Contest> {
    let contest = get(app, product, id).await?;
    require(&contest, &[Phase::Published], app.clock.now(), "drawn")?;
    let json: serde_json::Value = serde_json::from_str(value).unwrap_or_default();
    let signature = json["signature"].as_str().unwrap_or(value).trim().to_lowercase();
    let randomness = randomness_of(&contest, &signature).await?;
    let (mut work, mut contest) = lock(app, product, id, &[Phase::Published], "drawn").await?;
    contest.outcome.signature = Some(signature);
    decide(&mut work, &mut contest, randomness).await?;
    commit(work, actor, contest, "Drew the winners of").await
}

async fn randomness_of(contest: &Contest, signature: &str) -> Result<[u8; 32]> {
    let Some(round) = contest.outcome.round else { return Ok([0; 32]) };
    let signature = signature.to_owned();
    let verified = tokio::task::spawn_blocking(move || draw::randomness(round, &signature))
        .await
        .map_err(Error::fault)?;
    verified.ok_or_else(|| {
        Error::invalid(
            "signature",
            Phrase::english(format!("That is not drand's signature of round {round}.")),
        )
    })
}

async fn decide(
    work: &mut UnitOfWork<'_>,
    contest: &mut Contest,
    randomness: [u8; 32],
) -> Result<()> {
    contest.state = ContestState::Decided;
    contest.due_at = None;
    contest.relay_failure = None;
    contest.outcome.over_at = Some(work.now);
    announce(work, contest, EventKind::ContestDecided);
    award(work, contest, randomness).await
}

/// Works the winners out, and tells those who are new.
async fn award(
    work: &mut UnitOfWork<'_>,
    contest: &mut Contest,
    randomness: [u8; 32],
) -> Result<()> {
    let list = contests::list(&mut work.tx, contest.id).await?;
    let terms = &contest.terms;
    let winners = draw::winners(
        &list,
        terms.top_prizes.len(),
        terms.draw_prizes.len(),
        randomness,
        &contest.outcome.declined,
    );
    let before = std::mem::replace(&mut contest.outcome.winners, winners.map_err(Error::Fault)?);
    let new = contest.outcome.winners.iter().filter(|winner| !before.contains(winner)).flatten();
    // A winner who has been erased is not found, and holds the prize until the owner passes it on.
    let found = entrants::by_codes(&mut work.tx, contest.id, &Vec::from_iter(new)).await?;
    work.locked.load(&mut work.tx, &Vec::from_iter(found.iter().map(|it| it.entry_id))).await?;
    for entrant in &found {
        let Some(prize) = contest.prize_of(&entrant.code) else { continue };
        let entry = entrant.entry_id;
        work.queue_mail(NewMail::to(entry, MailContent::Prize(prize.clone())));
        work.announce(
            Event::about(entry, EventKind::PrizeWon)
                .with("prize", &**prize)
                .with("contest_id", contest.id.to_string()),
        );
    }
    Ok(())
}

/// Passes a winner's prize on to the next in order. The winner is told, and the results show it, so
/// that the owner cannot do it quietly.
#[boxed]
pub async fn decline(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    code: &str,
) -> Result<Contest> {
    let seen = get(app, product, id).await?;
    require(&seen, &[Phase::Decided], app.clock.now(), "declined in")?;
    let randomness =
        randomness_of(&seen, seen.outcome.signature.as_deref().unwrap_or_default()).await?;
    let (mut work, mut contest) = lock(app, product, id, &[Phase::Decided], "declined in").await?;
    let prize = match contest.prize_of(code) {
        Some(prize) if contest.outcome.declined.len() < MAX_DECLINES => prize.clone(),
        _ => {
            return Err(Error::Conflict(
                "That code holds no prize that could be passed on.".into(),
            ));
        }
    };
    for entrant in entrants::by_codes(&mut work.tx, id, &[&code.into()]).await? {
        work.queue_mail(NewMail::to(entrant.entry_id, MailContent::PrizeDeclined(prize.clone())));
    }
    contest.outcome.declined.push(code.into());
    award(&mut work, &mut contest, randomness).await?;
    commit(work, actor, contest, "Passed on a declined prize of").await
}

/// The public results of a published contest, with the list left empty, since that can be long.
pub fn results(contest: &Contest) -> Option<Results> {
    let Contest { terms, outcome, .. } = contest.clone();
    Some(Results {
        title: terms.title,
        top_prizes: terms.top_prizes,
        draw_prizes: terms.draw_prizes,
        published_at: outcome.published_at?.to_string(),
        list_hash: outcome.list_hash,
        round: outcome.round,
        signature: outcome.signature,
        declined: outcome.declined,
        winners: outcome.winners,
        list: String::new(),
    })
}

pub fn round_url(app: &App, round: u32) -> String {
    format!("{}/{CHAIN}/public/{round}", app.config.drand_url)
}

/// Announces the contests that have ended, and draws those whose round has come.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    let due = contests::due(&mut *app.db.read().await?, app.clock.now()).await?;
    step_each(&due, |contest| advance(app, contest)).await
}

async fn advance(app: &App, seen: &Contest) -> Result<bool> {
    let mut failure = None;
    if let Some(round) = seen.outcome.round {
        let drawn = match fetch(app, round).await {
            Ok(value) => {
                draw_with(app, &Actor::named("the draw"), &seen.product, seen.id, &value).await
            }
            Err(cause) => Err(Error::invalid("signature", Phrase::english(format!("{cause:#}")))),
        };
        match drawn {
            Err(Error::Invalid(refusals)) => {
                failure = refusals.first().map(|it| it.message.to_string())
            }
            Ok(_) | Err(Error::Conflict(_) | Error::NotFound) => return Ok(false),
            Err(error) => return Err(error),
        }
    }
    let mut work = UnitOfWork::on_product(app, &seen.product).await?;
    let contest = contests::get(&mut work.tx, seen.id)
        .await?
        .filter(|it| (it.state, it.due_at) == (seen.state, seen.due_at));
    let Some(mut contest) = contest else { return Ok(false) };
    if failure.is_some() {
        contest.due_at = Some(work.now + ASK_AGAIN_AFTER);
    } else {
        announce(&mut work, &contest, EventKind::ContestEnded);
        contest.due_at = None;
    }
    contest.relay_failure = failure;
    contests::save(&mut work.tx, &contest).await?;
    work.commit().await?;
    Ok(false)
}

async fn fetch(app: &App, round: u32) -> anyhow::Result<String> {
    let request = app.http.get(round_url(app, round)).timeout(RELAY_TIMEOUT).send();
    let mut response = request
        .await
        .and_then(|it| it.error_for_status())
        .map_err(|error| error.without_url())
        .context("The relay gave no round")?;
    let mut body = Vec::new();
    while body.len() < MAX_RELAY_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        body.extend(chunk);
    }
    Ok(String::from_utf8_lossy(&body).into())
}
