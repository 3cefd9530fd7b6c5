//! A product's first page: whether it is working, and what to do next.

mod alarms;
mod breakdown;
mod chart;
mod figures;
mod next_step;
mod percent;
mod period;
mod verdict;
mod whole_list;

use askama::Template;

use self::alarms::Alarms;
use self::breakdown::Breakdown;
use self::figures::Figures;
use self::next_step::NextStep;
use self::period::{Period, RECENT_PERIODS};
use self::whole_list::WholeList;
use crate::Console;
use crate::line::confirming::Panel;
use crate::route::{Route, get, post};
use actions::line::confirming::Confirming;
use actions::products::dashboard::Dashboard;
use db::line::search::Search;
use domain::line::entry::Entry;
use domain::line::filter::Filter;
use domain::line::label::Label;
use domain::line::life::Status;
use domain::line::paging::Sort;
use domain::links;
use domain::products::Product;
use domain::team::role::Role::{Editor, Reports};
use web::Answer;
use web::extract::Segments;

const LATEST_PEOPLE: i64 = 6;

pub fn routes() -> Vec<Route> {
    vec![
        get(Reports, "/admin/products/{slug}", show),
        post(Editor, "/admin/products/{slug}/checklist", next_step::skip),
    ]
}

#[derive(Template)]
#[template(path = "admin/overview/page.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    totals: &'a Dashboard,
    period: &'a Period,
    alarms: Alarms<'a>,
    next_step: Option<NextStep>,
    figures: Figures<'a>,
    breakdown: Breakdown<'a>,
    latest: Vec<Entry>,
    whole_list: WholeList<'a>,
    confirming: Panel<'a>,
}

impl Page<'_> {
    fn link(&self) -> String {
        self.console.app.config.base_url.url(&links::join(self.product.address()))
    }

    fn origin_of(&self, entry: &Entry) -> String {
        let source = Label::of_origin(entry).into_iter().next();
        source.map(|it| self.console.hidden_codes.masked(&it.name).into()).unwrap_or_default()
    }
}

async fn latest_people(console: &Console, product: &Product) -> db::Result<Vec<Entry>> {
    if !console.sees_people() {
        return Ok(Vec::new());
    }
    let conn = &mut *console.read().await?;
    let search = Search::plan(conn, &product.slug, Filter::default(), Sort::Newest).await?;
    let entries = search.page(conn, None, LATEST_PEOPLE).await?.into_iter().map(|it| it.entry);
    Ok(entries.filter(|entry| entry.status() != Status::Erased).collect())
}

async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let console = &console;
    let app = &console.app;
    let product = &console.product(&slug).await?;
    let totals = &Dashboard::read(app, &product.slug).await?;
    let period = &Period::read(console, &product.slug).await?;
    let confirming = &Confirming::read(app, &product.slug, period.whole()).await?;
    console.answer(&Page {
        console,
        product,
        totals,
        period,
        alarms: Alarms::read(console, product, totals, confirming).await?,
        next_step: NextStep::choose(console, product, totals).await?,
        figures: Figures::new(console, period),
        breakdown: Breakdown::read(console, product, period, totals).await?,
        latest: latest_people(console, product).await?,
        whole_list: WholeList { console, product, totals },
        confirming: Panel { console, confirming },
    })
}
