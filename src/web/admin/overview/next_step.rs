//! The one most useful thing to do next: what people wait for, then setting up, then growing.

use crate::Console;
use crate::paths::route;
use crate::text::counted;
use actions::contests;
use actions::products::dashboard::Dashboard;
use actions::products::dashboard::checklist::{self, Step};
use actions::referrals::rewards;
use app::Result;
use clock::days;
use db::campaigns::broadcasts;
use db::products::figures;
use domain::contests::Phase;
use domain::id::Id;
use domain::line::life::Status;
use domain::products::Product;
use domain::referrals::boost::better_boost;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

/// A list needs this many people waiting before anything but sharing its link is worth the time.
const A_START: i64 = 25;
/// After this many days without news, people forget what they joined.
const QUIET_DAYS: u64 = 30;

pub struct NextStep {
    pub title: String,
    pub detail: String,
    pub button: &'static str,
    pub path: String,
    /// The name and the value of the field that passes over this step, if it can be.
    pub skip: Option<(&'static str, String)>,
    /// All the steps of setting up, while this is one of them.
    pub set_up: Vec<(Step, bool)>,
}

/// The ways to grow, the most useful first.
#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
enum Suggestion {
    Provider,
    Share,
    Boost,
    Reward,
    Update,
    Invite,
}

impl NextStep {
    fn new(
        title: impl ToString,
        detail: impl ToString,
        button: &'static str,
        path: String,
    ) -> Self {
        let title = title.to_string();
        Self { title, detail: detail.to_string(), button, path, skip: None, set_up: Vec::new() }
    }

    /// `None` for a member who could not take any step.
    pub async fn choose(
        console: &Console,
        product: &Product,
        totals: &Dashboard,
    ) -> Result<Option<Self>> {
        if !console.may_change() {
            return Ok(None);
        }
        if let Some(step) = awaited(console, product, totals).await? {
            return Ok(Some(step));
        }
        if let Some(step) = set_up(console, product).await? {
            return Ok(Some(step));
        }
        suggested(console, product, totals).await
    }
}

/// What people are waiting for the team to do.
async fn awaited(
    console: &Console,
    product: &Product,
    totals: &Dashboard,
) -> Result<Option<NextStep>> {
    let path = |rest: &str| console.product_path(product, rest);
    if let Some(contest) = contests::featured(&console.app, product).await? {
        let step = |title, state| {
            let detail = format!("“{}” {state}.", contest.terms.title);
            NextStep::new(title, detail, "Open contest", path(&format!("/contests/{}", contest.id)))
        };
        if contest.relay_failure.is_some() {
            return Ok(Some(step("Check your contest", "cannot be drawn yet")));
        }
        if contest.phase(console.app.clock.now()) == Phase::Frozen {
            return Ok(Some(step("Finish your contest", "has ended, and awaits your review")));
        }
    }
    let low_coupons = rewards::running_low(&mut *console.read().await?, product).await?;
    if let Some((reward, pool)) = low_coupons.first() {
        let state = if pool.left == 0 { "have run" } else { "are running" };
        let mut left = format!("{} left", console.number(pool.left));
        if pool.owed > 0 {
            left += &format!(", and {} owed", console.number(pool.owed));
        }
        let title = format!("Coupons for “{}” {state} out", reward.title);
        let path = path(&format!("/rewards/{}", reward.id));
        return Ok(Some(NextStep::new(title, left + ".", "Add coupons", path)));
    }
    let detail = if totals.in_review > 0 {
        let one = "referral counts only once you accept it";
        counted(totals.in_review, one, "referrals count only once you accept them")
    } else if totals.flagged > 0 {
        counted(totals.flagged, "referral looks unusual", "referrals look unusual")
    } else {
        return Ok(None);
    };
    Ok(Some(NextStep::new("Review referrals", detail + ".", "Review", path("/referrals"))))
}

async fn set_up(console: &Console, product: &Product) -> Result<Option<NextStep>> {
    let mut steps = checklist::steps(&console.app, product).await?;
    steps.retain(|(step, _)| *step != Step::TestMail || console.is_owner());
    let Some(&(step, _)) = steps.iter().find(|(_, is_done)| !is_done) else { return Ok(None) };
    let next =
        NextStep::new(step.title(), step.advice(), "Continue", console.step_path(&step, product));
    Ok(Some(NextStep { skip: Some(("step", step.to_string())), set_up: steps, ..next }))
}

async fn suggested(
    console: &Console,
    product: &Product,
    totals: &Dashboard,
) -> Result<Option<NextStep>> {
    if product.settings.launched {
        return Ok(None);
    }
    let dismissed =
        figures::all(&mut *console.read().await?, &product.slug, figures::DISMISSED).await?;
    for suggestion in <Suggestion as strum::VariantArray>::VARIANTS {
        let name = suggestion.to_string();
        if !dismissed.contains_key(&name)
            && let Some(step) = suggestion.step(console, product, totals).await?
        {
            return Ok(Some(NextStep { skip: Some(("suggestion", name)), ..step }));
        }
    }
    Ok(None)
}

impl Suggestion {
    /// `None` where the suggestion does not apply.
    async fn step(
        self,
        console: &Console,
        product: &Product,
        totals: &Dashboard,
    ) -> Result<Option<NextStep>> {
        let settings = &product.settings;
        let waiting = totals.count(&[Status::Confirmed]);
        let has_started = waiting >= A_START;
        let step = |title, detail: &str, button, rest| {
            NextStep::new(title, detail, button, console.product_path(product, rest))
        };
        Ok(match self {
            Self::Provider if console.is_owner() => console.printing_warning().map(|warning| {
                let path = console.path("/mail/providers/new");
                NextStep::new("Connect an email provider", warning, "Connect a provider", path)
            }),
            Self::Share if settings.open && totals.joins.total() < A_START => {
                let detail = "Post it where your first users are, and see below which place works.";
                Some(step("Share your link", detail, "Share", "/share"))
            }
            Self::Boost => better_boost(settings, waiting).map(|boost| {
                let detail = format!(
                    "A friend moves someone up by {}, which is hardly felt in a line of {}. {} places would be felt.",
                    counted(settings.boost, "place", "places"),
                    console.number(waiting),
                    console.number(boost),
                );
                step("Make referrals worth more", &detail, "Change it", "/rewards#boost")
            }),
            Self::Reward if has_started && settings.invites_sharing() && settings.rewards.is_empty() => {
                let detail = "Give people a reason to pass their link on.";
                Some(step("Offer a reward", detail, "Add a reward", "/page?only=rewards"))
            }
            Self::Update if has_started && is_quiet(console, product).await? => {
                let people = console.number(waiting);
                let detail = format!("{people} people are waiting, and have had no broadcast in {QUIET_DAYS} days.");
                Some(step("Send an update", &detail, "Write an email", "/broadcasts/new"))
            }
            Self::Invite if has_started && totals.ever_invited() == 0 => {
                let detail = "When you are ready, start with a few from the front of the line.";
                Some(step("Invite your first people", detail, "Invite people", "/invites"))
            }
            Self::Provider | Self::Share | Self::Reward | Self::Update | Self::Invite => None,
        })
    }
}

/// Whether no broadcast has been sent lately, and none is scheduled.
async fn is_quiet(console: &Console, product: &Product) -> Result<bool> {
    let since = console.app.clock.now() - days(QUIET_DAYS);
    let newest =
        broadcasts::newest(&mut *console.read().await?, &product.slug, Id::MAX, 20).await?;
    Ok(newest.iter().all(|broadcast| broadcast.send_at.is_none_or(|time| time < since)))
}

/// Passes over steps of setting up, or over a suggestion.
pub async fn skip(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    if let Ok(suggestion) = form.get("suggestion").parse::<Suggestion>() {
        checklist::dismiss(&console.app, &product.slug, &suggestion.to_string()).await?;
    } else {
        let steps: Vec<_> = form.all("step").iter().filter_map(|step| step.parse().ok()).collect();
        checklist::tick(&console.app, &product.slug, &steps).await?;
    }
    console.redirect(&route(product.address(), ""))
}
