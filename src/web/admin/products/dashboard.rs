//! A product's first page: how it is doing, and what needs the owner.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use askama::Template;

use crate::Console;
use crate::limits::crowds::Notices;
use crate::page::funnel::{Period, SPANS};
use crate::text::counted;
use actions::contests;
use actions::limits::floods;
use actions::mail::backlog;
use actions::products::dashboard::Dashboard;
use actions::referrals::rewards;
use app::Backlog;
use db::mail::blocked_domains;
use domain::contests::{Contest, Phase};
use domain::limits::flood::{Flood, Sign};
use domain::line::label::Label;
use domain::line::life::Status;
use domain::links;
use domain::mail::kind::Priority;
use domain::products::questions::{Question, QuestionKind};
use domain::products::{Product, Reward};
use domain::referrals::boost::better_boost;
use domain::referrals::coupons::Pool;
use web::Answer;
use web::extract::Segments;

const STUCK_AFTER: Duration = Duration::from_secs(15 * 60);
const CHOICES_SHOWN: usize = 8;

#[derive(Template)]
#[template(path = "admin/products/dashboard.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    figures: &'a Dashboard,
    joined: i64,
    confirmed: i64,
    period: Period,
    stuck: Option<Arc<Backlog>>,
    floods: Vec<Flood>,
    crowds: Notices,
    low_coupons: Vec<(Reward, Pool)>,
    contest: Option<Contest>,
    /// The floods' domains that are blocked already.
    blocked: HashSet<String>,
}

/// One bar of a list.
struct Bar {
    name: String,
    count: i64,
    link: Option<String>,
}

impl Page<'_> {
    fn share(&self, name: &str, count: i64, filter: Option<(&str, &str)>) -> Bar {
        let link = filter.map(|(by, value)| self.console.entries_path(self.product, by, value));
        Bar { name: name.into(), count, link }
    }

    fn funnel(&self) -> Vec<Bar> {
        let invited = self.figures.count(&[Status::Invited, Status::Admitted, Status::Expired]);
        vec![
            self.share("Joined", self.joined, None),
            self.share("Confirmed", self.confirmed, None),
            self.share("Invited", invited, None),
            self.share("Admitted", self.figures.count(&[Status::Admitted]), None),
        ]
    }

    fn sharers(&self) -> Vec<Bar> {
        let bands = [
            ("1 friend", 1..=1),
            ("2 friends", 2..=2),
            ("3 to 5", 3..=5),
            ("6 to 10", 6..=10),
            ("More than 10", 11..=i64::MAX),
        ];
        let people = |band| self.figures.referrers.range(band).map(|(_, people)| people).sum();
        bands.map(|(name, band)| self.share(name, people(band), None)).into()
    }

    fn answers(&self, question: &Question) -> Vec<Bar> {
        let share = |name: &str, choice| {
            let label = Label::answer(question, choice).name;
            let count = self.figures.answers.get(&label).copied().unwrap_or(0);
            self.share(name, count, Some(("answer", &label)))
        };
        let mut shares: Vec<_> = match question.kind {
            QuestionKind::TickBox => vec![share("Ticked", None)],
            QuestionKind::ShortText | QuestionKind::LongText => vec![share("Answered", None)],
            _ => question.choices.iter().map(|choice| share(choice, Some(choice))).collect(),
        };
        let prefix = Label::answer(question, Some("")).name;
        let chosen = self.figures.answers.keys().filter_map(|label| label.strip_prefix(&prefix));
        let dropped =
            chosen.filter(|choice| !question.choices.iter().any(|offered| offered == choice));
        shares.extend(
            dropped.map(|choice| share(&format!("{choice} (no longer offered)"), Some(choice))),
        );
        shares.sort_by_key(|share| -share.count);
        shares.truncate(CHOICES_SHOWN);
        shares
    }

    /// The number of people that a question's percentages are of. Leaving a box or a text empty is
    /// an answer too.
    fn respondents(&self, question: &Question) -> i64 {
        if question.kind.has_choices() {
            self.figures.answered.get(&question.key).copied().unwrap_or(0)
        } else {
            self.figures.not_erased()
        }
    }

    fn per_person(&self) -> String {
        format!("{:.2}", self.figures.referrals() as f64 / self.confirmed.max(1) as f64)
    }
}

/// Bulk mail that waits for a quota is not stuck.
fn is_as_planned(backlog: &Backlog) -> bool {
    backlog.awaited == 0 && backlog.forecast.room(Priority::Bulk) == 0
}

fn percent(part: impl std::borrow::Borrow<i64>, whole: impl std::borrow::Borrow<i64>) -> String {
    format!("{:.0}%", 100.0 * *part.borrow() as f64 / *whole.borrow().max(&1) as f64)
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let app = &console.app;
    let product = &console.product(&slug).await?;
    let figures = &Dashboard::read(app, &product.slug).await?;
    let period = Period::read(&console, &product.slug).await?;
    let floods = floods::find(app, &product.slug).await?;
    let domains: Vec<_> = floods.iter().filter_map(Flood::domain).collect();
    let blocked = blocked_domains::among(&domains).on(&mut *console.read().await?).await?;
    let low_coupons = rewards::running_low(&mut *console.read().await?, product).await?;
    let backlog = backlog::last_known(app);
    // A fault is left out here, since the layout shows it on every page.
    let is_stuck =
        backlog.oldest >= STUCK_AFTER && backlog.fault().is_none() && !is_as_planned(&backlog);
    console.answer(&Page {
        floods,
        crowds: Notices::read(app).await?,
        low_coupons,
        contest: contests::featured(app, product).await?,
        blocked,
        console: &console,
        product,
        figures,
        joined: figures.joins.total(),
        confirmed: figures.confirmations.total(),
        period,
        stuck: is_stuck.then_some(backlog),
    })
}
