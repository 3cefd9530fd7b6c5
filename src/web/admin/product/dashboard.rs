//! A product's first page: how it is doing, and what needs the owner.

use std::time::Duration;

use askama::Template;

use super::chart::Chart;
use super::counted;
use crate::actions::mail::backlog;
use crate::actions::products::dashboard::Dashboard;
use crate::app::Backlog;
use crate::clock::days;
use crate::domain::label::Label;
use crate::domain::life::Status;
use crate::domain::links;
use crate::domain::product::Product;
use crate::domain::questions::{Question, QuestionKind};
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::extract::Segments;

const SPANS: [u64; 4] = [7, 30, 90, 365];
const USUAL_SPAN: u64 = 30;
const STUCK_AFTER: Duration = Duration::from_secs(15 * 60);
const CHOICES_SHOWN: usize = 8;

#[derive(Template)]
#[template(path = "admin/dashboard.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    figures: &'a Dashboard,
    joined: i64,
    confirmed: i64,
    span: u64,
    charts: [Chart; 2],
    stuck: Option<Backlog>,
}

/// One bar of a list.
struct Share {
    name: String,
    count: i64,
    link: Option<String>,
}

impl Page<'_> {
    fn share(&self, name: &str, count: i64, filter: Option<(&str, &str)>) -> Share {
        let link = filter.map(|(by, value)| self.console.entries_path(self.product, by, value));
        Share { name: name.into(), count, link }
    }

    fn funnel(&self) -> Vec<Share> {
        let invited = self.figures.count(&[Status::Invited, Status::Admitted, Status::Expired]);
        vec![
            self.share("Joined", self.joined, None),
            self.share("Confirmed", self.confirmed, None),
            self.share("Invited", invited, None),
            self.share("Admitted", self.figures.count(&[Status::Admitted]), None),
        ]
    }

    fn sources(&self) -> Vec<Share> {
        let sources = self.figures.top_sources.iter();
        sources.map(|(name, count)| self.share(name, *count, Some(("source", name)))).collect()
    }

    fn sharers(&self) -> Vec<Share> {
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

    fn answers(&self, question: &Question) -> Vec<Share> {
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

    fn per_person(&self) -> String {
        format!("{:.2}", self.figures.referrals() as f64 / self.confirmed.max(1) as f64)
    }
}

fn percent(part: impl std::borrow::Borrow<i64>, whole: impl std::borrow::Borrow<i64>) -> String {
    format!("{:.0}%", 100.0 * *part.borrow() as f64 / *whole.borrow().max(&1) as f64)
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let (app, product) = (&console.app, &console.product(&slug).await?);
    let figures = &Dashboard::read(app, &product.slug).await?;
    let span = console.query.get("days").parse().ok().filter(|span| SPANS.contains(span));
    let span = span.unwrap_or(USUAL_SPAN);
    let days: Vec<_> = (0..span).rev().map(|ago| app.clock.now() - days(ago)).collect();
    let series = [("Joins", &figures.joins), ("Confirmations", &figures.confirmations)];
    let counts = days.iter().flat_map(|day| series.map(|(_, counts)| counts.on(*day)));
    let most = counts.max().unwrap_or(0);
    console.answer(&Page {
        console: &console,
        product,
        figures,
        joined: figures.joins.total(),
        confirmed: figures.confirmations.total(),
        span,
        charts: series.map(|(title, counts)| Chart::new(title, counts, &days, most)),
        // The layout tells of a pause.
        stuck: Some(backlog::last_known(app))
            .filter(|backlog| backlog.oldest >= STUCK_AFTER && !backlog.is_paused()),
    })
}
