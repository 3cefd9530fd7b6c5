//! Who has referred the most, if the owner shows that.

use askama::Template;
use axum::http::HeaderMap;

use crate::contests::Card;
use crate::remembered::unless_outdated;
use crate::{Page, remembered};
use actions::contests::standings::{self, ContestStanding};
use actions::line::entries::status;
use actions::products;
use app::Error;
use db::contests::entrants;
use db::line::entries;
use domain::contests::Phase;
use domain::id::Id;
use domain::line::address::EmailAddress;
use web::extract::Segments;
use web::problem::as_missing_page;
use web::{Answer, html};

const PLACES: i64 = 20;

#[derive(Template)]
#[template(path = "visitor/leaderboard.html")]
struct Leaderboard {
    page: Page,
    /// Masked names, with their referrals. This browser's person has none.
    leaders: Vec<(Option<String>, i64)>,
    /// The referrals of this browser's person, where they are not among the leaders.
    own_referrals: Option<i64>,
    contest: Option<ContestStanding>,
}

pub async fn show(page: Page, Segments(slug): Segments<String>, headers: HeaderMap) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    if !product.settings.shows_leaderboard() {
        return Err(Error::NotFound.into());
    }
    let mut you = None;
    if let Some(token) = remembered::member_token(&headers, &product.slug) {
        you = unless_outdated(status::place(&page.app, &token).await)?
            .filter(|it| !it.status.is_out());
    }
    let now = page.app.clock.now();
    let conn = &mut *page.app.db.read().await?;
    let contest = standings::shown_to(conn, &product, you.as_ref().map(|it| it.id), now).await?;
    let contest = contest.into_iter().find(|it| it.contest.is_featured(now));
    let mut own_referrals = you.as_ref().map(|it| it.referrals);
    // While a contest is on, its order is the one that matters.
    let mut top: Vec<(Id, String, i64)> = match &contest {
        Some(ContestStanding { contest, .. })
            if matches!(contest.phase(now), Phase::Running | Phase::Frozen) =>
        {
            own_referrals = None;
            let leaders = entrants::leaders(conn, contest.id, PLACES).await?.into_iter();
            leaders.map(|it| (it.entry_id, it.email, it.weight)).collect()
        }
        _ => {
            let leaders = entries::top_referrers(conn, &product.slug, PLACES).await?.into_iter();
            leaders.map(|it| (it.id, it.person.email, it.standing.referrals)).collect()
        }
    };
    // Someone who was rejected in silence is on nobody else's board, but still on their own.
    if let Some(place) = you.as_ref().filter(|you| top.iter().all(|(id, ..)| *id != you.id)) {
        let entrant = contest.as_ref().and_then(|it| it.entrant.as_ref());
        let points = entrant.filter(|it| it.disqualified_for.is_none()).map(|it| it.weight);
        if let Some(count @ 1..) = own_referrals.or(points) {
            top.insert(
                top.partition_point(|(.., theirs)| *theirs >= count),
                (place.id, String::new(), count),
            );
            top.truncate(PLACES as usize);
        }
    }
    let is_you = |id: &Id| you.as_ref().is_some_and(|place| place.id == *id);
    let leader = |(id, email, referrals): &(Id, String, i64)| {
        if is_you(id) {
            return Some((None, *referrals));
        }
        Some((Some(email.parse::<EmailAddress>().ok()?.masked_name()), *referrals))
    };
    if top.iter().any(|(id, ..)| is_you(id)) {
        own_referrals = None;
    }
    html(&Leaderboard {
        page: page.clone().about(&product),
        leaders: top.iter().filter_map(leader).collect(),
        own_referrals,
        contest,
    })
}
