//! Who came, by source, campaign, language, device or answer. Each row opens its people.

use std::cmp::Reverse;

use askama::Template;

use super::percent::{ENOUGH, conversion, rate_text};
use super::period::Period;
use super::verdict::Verdict;
use crate::Console;
use crate::text::{counted, percent};
use actions::page::funnel;
use actions::products::dashboard::Dashboard;
use domain::line::label::{Label, LabelKind};
use domain::page::funnel::{Counts, OTHER};
use domain::products::Product;
use domain::products::questions::{Question, QuestionKind};

const KINDS: [(LabelKind, &str); 5] = [
    (LabelKind::Source, "Source"),
    (LabelKind::Campaign, "Campaign"),
    (LabelKind::Language, "Language"),
    (LabelKind::Device, "Device"),
    (LabelKind::Answer, "Answer"),
];
/// Further rows and choices are shown on request.
const ROWS_SHOWN: usize = 8;
/// What stands for a name that this member may not read.
const MASK: &str = "…";

#[derive(Template)]
#[template(path = "admin/overview/breakdown.html")]
pub struct Breakdown<'a> {
    console: &'a Console,
    product: &'a Product,
    period: &'a Period,
    totals: &'a Dashboard,
    kind: LabelKind,
    title: &'static str,
    rows: Vec<Row>,
    /// Those whose campaign, language or device is not known.
    rest: Option<Row>,
    verdict: Option<Verdict>,
}

struct Row {
    title: String,
    counts: Counts,
    /// The row's people, for a member who may see them.
    people: Option<String>,
    /// The query that charts this row alone.
    chart: Option<String>,
}

impl Row {
    fn unlinked(title: &str, counts: Counts) -> Self {
        Self { title: title.into(), counts, people: None, chart: None }
    }

    fn conversion(&self) -> String {
        rate_text(conversion(self.counts))
    }

    /// Below every rate for a row with too few visitors, so that luck does not head the table.
    fn sure_conversion(&self) -> f64 {
        conversion(self.counts).filter(|_| !self.is_uncertain()).unwrap_or(-1.0)
    }

    fn is_uncertain(&self) -> bool {
        self.counts.views < ENOUGH && conversion(self.counts).is_some()
    }
}

/// How many gave one answer.
struct Choice {
    title: String,
    count: i64,
    people: Option<String>,
}

impl<'a> Breakdown<'a> {
    pub async fn read(
        console: &'a Console,
        product: &'a Product,
        period: &'a Period,
        totals: &'a Dashboard,
    ) -> db::Result<Self> {
        let asked = console.query.get("by").parse().ok();
        let (kind, title) =
            kinds(product).find(|(kind, _)| Some(*kind) == asked).unwrap_or(KINDS[0]);
        let (app, slug) = (&console.app, &product.slug);
        let everyone = match kind {
            // Everyone has a source, and answers have no rest.
            LabelKind::Source | LabelKind::Answer => None,
            // The whole is read first, so that a join between the reads leaves no rest.
            _ => funnel::over_time(app, slug, None, &[period.whole()]).await?.pop(),
        };
        let found = match kind {
            LabelKind::Answer => Vec::new(),
            _ => funnel::breakdown(app, slug, kind, period.whole()).await?,
        };
        let mut breakdown = Self {
            console,
            product,
            period,
            totals,
            kind,
            title,
            rows: Vec::new(),
            rest: None,
            verdict: None,
        };
        breakdown.rest = breakdown.rest_beside(everyone.unwrap_or_default(), &found);
        breakdown.rows = found.iter().map(|(name, counts)| breakdown.row(name, *counts)).collect();
        if breakdown.is_by_conversion() {
            breakdown.rows.sort_by(|a, b| b.sure_conversion().total_cmp(&a.sure_conversion()));
        }

        let named = breakdown.rows.iter().filter(|row| row.title != OTHER && row.title != MASK);
        let named = Vec::from_iter(named.map(|row| (row.title.as_str(), row.counts)));
        breakdown.verdict = (named.len() > 1).then(|| Verdict::of(kind.into(), &named));
        Ok(breakdown)
    }

    fn row(&self, name: &str, counts: Counts) -> Row {
        let Self { console, product, period, kind, .. } = *self;
        let label = Label::new(kind, name);
        if console.hidden_codes.hides_label(&label) || !console.admin.role.may_read_origin(name) {
            return Row::unlinked(MASK, counts);
        }
        let mut row = Row::unlinked(&label.title(), counts);
        if kind == LabelKind::Source {
            row.chart = Some(period.with("source", name));
        }
        if console.sees_people() && counts.joins > 0 && name != OTHER {
            let mut filter = period.filter();
            filter.push(<&str>::from(kind), name);
            row.people =
                Some(console.product_path(product, &format!("/entries?{}", filter.encode())));
        }
        row
    }

    fn rest_beside(&self, everyone: Counts, found: &[(String, Counts)]) -> Option<Row> {
        let mut rest = everyone;
        for (_, counts) in found {
            rest.views = (rest.views - counts.views).max(0);
            rest.joins = (rest.joins - counts.joins).max(0);
            rest.confirms = (rest.confirms - counts.confirms).max(0);
            rest.referrals = (rest.referrals - counts.referrals).max(0);
        }
        let title = if self.kind == LabelKind::Campaign { "No campaign" } else { "Not known" };
        (!found.is_empty() && rest.views + rest.joins > 0).then(|| Row::unlinked(title, rest))
    }

    fn tabs(&self) -> Vec<(&'static str, String, bool)> {
        let tab = |(kind, title): (LabelKind, _)| {
            (title, self.period.with("by", kind.into()), kind == self.kind)
        };
        kinds(self.product).map(tab).collect()
    }

    fn is_by_conversion(&self) -> bool {
        self.console.query.holds("order", "conversion")
    }

    fn limit(&self) -> usize {
        if self.console.query.has("all") { usize::MAX } else { ROWS_SHOWN }
    }

    fn shown_rows(&self) -> Vec<&Row> {
        self.rows.iter().take(self.limit()).chain(&self.rest).collect()
    }

    fn has_uncertain_rows(&self) -> bool {
        self.shown_rows().into_iter().any(Row::is_uncertain)
    }

    fn most_joins(&self) -> i64 {
        self.shown_rows().iter().map(|row| row.counts.joins).max().unwrap_or(0).max(1)
    }

    fn choices(&self, question: &Question) -> Vec<Choice> {
        let Self { console, product, totals, .. } = *self;
        let choice = |title: &str, choice| {
            let label = Label::answer(question, choice).name;
            let count = totals.answers.get(&label).copied().unwrap_or(0);
            let has_link = console.sees_people() && count > 0;
            let people = has_link.then(|| console.entries_path(product, "answer", &label));
            Choice { title: title.into(), count, people }
        };
        let mut choices: Vec<_> = match question.kind {
            QuestionKind::TickBox => vec![choice("Ticked", None)],
            QuestionKind::ShortText | QuestionKind::LongText => vec![choice("Answered", None)],
            QuestionKind::OneChoice | QuestionKind::SeveralChoices => {
                question.choices.iter().map(|it| choice(it, Some(it))).collect()
            }
        };
        let prefix = Label::answer(question, Some("")).name;
        let chosen = totals.answers.keys().filter_map(|label| label.strip_prefix(&prefix));
        let dropped = chosen.filter(|it| !question.choices.iter().any(|offered| offered == it));
        choices.extend(dropped.map(|it| choice(&format!("{it} (no longer offered)"), Some(it))));
        choices.sort_by_key(|choice| Reverse(choice.count));
        choices.truncate(self.limit());
        choices
    }

    /// The number of people that a question's percentages are of. Leaving a box or a text empty is
    /// an answer too.
    fn respondents(&self, question: &Question) -> i64 {
        if question.kind.has_choices() {
            self.totals.answered.get(&question.key).copied().unwrap_or(0)
        } else {
            self.totals.not_erased()
        }
    }
}

fn kinds(product: &Product) -> impl Iterator<Item = (LabelKind, &'static str)> {
    let has_questions = !product.settings.questions.is_empty();
    KINDS.into_iter().filter(move |(kind, _)| *kind != LabelKind::Answer || has_questions)
}
