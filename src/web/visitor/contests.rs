//! A contest as visitors see it: a card on other pages, its own page, and the files to check it by.

use std::sync::Arc;

use askama::Template;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::Page;
use actions::contests::standings::ContestStanding;
use actions::contests::{self, deciding};
use actions::products;
use app::Error;
use domain::contests::{Contest, Phase, draw};
use domain::id::Id;
use domain::line::life::Status;
use domain::markdown;
use domain::products::Product;
use i18n::Phrase;
use web::download::attachment;
use web::extract::Segments;
use web::problem::as_missing_page;
use web::{Answer, html};

const PRIZES_ON_A_CARD: usize = 6;

type ContestSegments = Segments<(String, Id)>;

/// What any page says of a contest.
pub struct ContestSummary<'a> {
    pub page: &'a Page,
    pub contest: &'a Contest,
    /// Whether the reader has a link to share, or can get one.
    pub can_enter: bool,
}

impl ContestSummary<'_> {
    fn phase(&self) -> Phase {
        self.contest.phase(self.page.app.clock.now())
    }

    pub fn state(&self) -> Phrase {
        let Contest { starts_at, ends_at, outcome, .. } = self.contest;
        let (key, time) = match self.phase() {
            Phase::Upcoming => ("contest-upcoming", *starts_at),
            Phase::Running if self.can_enter => ("contest-running", *ends_at),
            Phase::Running => ("contest-ending", *ends_at),
            Phase::Frozen => ("contest-frozen", *ends_at),
            Phase::Published => {
                ("contest-published", outcome.round.map_or(*ends_at, draw::time_of))
            }
            Phase::Decided => ("contest-decided", *ends_at),
            Phase::Cancelled => ("contest-cancelled", outcome.over_at.unwrap_or(*ends_at)),
        };
        let said = self.page.say(key).time_left("wait", time.since(self.page.app.clock.now()));
        said.text("time", self.contest.show_time(time)).text("reason", &outcome.cancelled_for)
    }

    /// Each with how it is won.
    fn prizes(&self) -> impl Iterator<Item = (Phrase, &String)> {
        let tops = self.contest.terms.top_prizes.len() as i64;
        (1..).zip(self.contest.prizes()).map(move |(place, prize)| {
            let key = if place <= tops { "contest-top-prize" } else { "contest-draw-prize" };
            (self.page.say(key).number("place", place), prize)
        })
    }

    pub fn first_prizes(&self) -> Vec<(Phrase, &String)> {
        let is_open = matches!(self.phase(), Phase::Upcoming | Phase::Running);
        if !is_open {
            return Vec::new();
        }
        self.prizes().take(PRIZES_ON_A_CARD).collect()
    }

    pub fn path(&self, rest: &str) -> String {
        self.page.product_path(&format!("/contests/{}{rest}", self.contest.id))
    }

    pub fn link_text(&self) -> Phrase {
        let has_results = self.contest.outcome.published_at.is_some();
        self.page.say(if has_results { "contest-results" } else { "contest-more" })
    }
}

#[derive(Template)]
#[template(path = "visitor/contest_card.html")]
pub struct Card<'a> {
    summary: ContestSummary<'a>,
    standing: &'a ContestStanding,
}

impl<'a> Card<'a> {
    /// `can_enter` is for a person's own page, where they have a link to share.
    pub fn new(page: &'a Page, standing: &'a ContestStanding, can_enter: bool) -> Self {
        Self { summary: ContestSummary { page, contest: &standing.contest, can_enter }, standing }
    }

    fn own_code(&self) -> Option<&str> {
        let ContestStanding { contest, entrant, .. } = self.standing;
        let is_listed = contest.outcome.published_at.is_some();
        entrant.as_ref().filter(|it| is_listed && it.takes_part(contest)).map(|it| &*it.code)
    }

    fn own_standing(&self) -> Vec<Phrase> {
        let ContestStanding { contest, entrant, place } = self.standing;
        let phase = self.summary.phase();
        if phase == Phase::Cancelled {
            return Vec::new();
        }
        let say = |key| self.summary.page.say(key);
        let own = match entrant.as_ref().filter(|it| it.weight > 0) {
            None if phase == Phase::Running && self.summary.can_enter => {
                return vec![say("contest-not-entered")];
            }
            None => return Vec::new(),
            Some(own) if own.disqualified_for.is_some() => {
                return vec![say("contest-own-disqualified")];
            }
            // The owner may have chosen not to tell them, so they read what anyone far from the top does.
            Some(own) if own.status == Status::Rejected => own,
            Some(own) if !own.takes_part(contest) => return vec![say("contest-own-out")],
            Some(own) => own,
        };
        let result = match contest.prize_of(&own.code) {
            Some(prize) => Some(say("contest-own-prize").text("prize", prize)),
            None if contest.outcome.declined.contains(&own.code) => {
                Some(say("contest-own-declined"))
            }
            None if phase == Phase::Decided => Some(say("contest-own-no-prize")),
            None => place.map(|place| say("contest-own-place").number("place", place)),
        };
        result.into_iter().chain([say("contest-own-friends").number("count", own.weight)]).collect()
    }
}

#[derive(Template)]
#[template(path = "visitor/contest.html")]
struct ContestPage<'a> {
    page: &'a Page,
    contest: &'a Contest,
    summary: ContestSummary<'a>,
}

async fn find(page: Page, slug: &str, id: Id) -> Result<(Page, Contest, Arc<Product>), Error> {
    let product = products::named(&page.app, slug).await.map_err(as_missing_page)?;
    let contest = contests::get(&page.app, &product.slug, id).await?;
    Ok((page.about(&product), contest, product))
}

pub async fn show(page: Page, Segments((slug, id)): ContestSegments) -> Answer {
    let (page, contest, product) = &find(page, &slug, id).await?;
    let can_enter = product.settings.invites_sharing();
    html(&ContestPage { page, contest, summary: ContestSummary { page, contest, can_enter } })
}

/// A part at a time, since anyone can ask for it and it can be long.
fn parts(page: Page, id: Id) -> impl Stream<Item = Result<String, Error>> {
    stream::try_unfold((page.app, 0), move |(app, number)| async move {
        let part = db::contests::list_part(&mut *app.db.read().await?, id, number).await?;
        Ok(part.map(|part| (part, (app, number + 1))))
    })
}

pub async fn list(page: Page, Segments((slug, id)): ContestSegments) -> Answer {
    let (page, contest, _) = find(page, &slug, id).await?;
    if contest.outcome.published_at.is_none() {
        return Err(Error::NotFound.into());
    }
    attachment("list.csv", parts(page, id).map_ok(String::into_bytes)).await
}

pub async fn results(page: Page, Segments((slug, id)): ContestSegments) -> Answer {
    let (page, contest, _) = find(page, &slug, id).await?;
    if contest.outcome.over_at.is_none() {
        return Err(Error::NotFound.into());
    }
    let results = deciding::results(&contest).ok_or(Error::NotFound)?;
    let json = serde_json::to_string(&results).map_err(Error::fault)?;
    // The list is the last field, still empty, and only its line ends need escaping.
    let end = r#""}"#;
    let text = |text: &str| stream::iter([Ok(text.to_owned())]);
    let list = parts(page, id).map_ok(|part| part.replace('\n', "\\n"));
    let whole = text(json.strip_suffix(end).unwrap_or(&json)).chain(list).chain(text(end));
    attachment("results.json", whole.map_ok(String::into_bytes)).await
}
