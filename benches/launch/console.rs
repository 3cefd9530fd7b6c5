//! Times each page of the console, as a signed-in owner.

use std::time::{Duration, Instant};

use admin::guarded_routes;
use anyhow::{Result, ensure};
use domain::token::Purpose;
use sqlx::AssertSqlSafe;
use ulid::Ulid;

use crate::Bench;
use crate::http::{self, Connection};
use crate::process::Server;
use crate::report::Timing;
use crate::requests::{self, PRODUCT};

const PAGE_GOAL: Duration = Duration::from_millis(100);
const SEARCH_GOAL: Duration = Duration::from_secs(1);

pub async fn run(bench: &mut Bench) -> Result<()> {
    let top_referrer = AssertSqlSafe(format!(
        "SELECT id FROM entries WHERE product = '{PRODUCT}' AND referrals > 0
        ORDER BY referrals DESC LIMIT 1"
    ));
    let id: String =
        sqlx::query_scalar(top_referrer).fetch_one(&mut bench.store.connect().await?).await?;
    let server = Server::waitlist(bench, &[]).await?;
    let mut connection = Connection::open(server.address).await?;
    let cookie = sign_in(&mut connection).await?;

    let mut timings = Vec::new();
    for page in pages(bench.options.entries) {
        let request = http::get(&page.replace("{slug}", PRODUCT).replace("{id}", &id), &cookie);
        let goal = if ["search=", "answerText=", "domain="].iter().any(|text| page.contains(text)) {
            SEARCH_GOAL
        } else {
            PAGE_GOAL
        };
        let mut timing = Timing { goal: Some(goal), ..Timing::default() };
        for _ in 0..bench.options.runs {
            let started = Instant::now();
            let status = connection.fetch(&request, |_| ()).await?;
            // A route that only takes a form, or leads to another page, is no page.
            if status == 405 || status == 303 && !connection.location().contains("sign-in") {
                break;
            }
            timing.times.push(started.elapsed());
            if status != 200 {
                eprintln!("{page} answered {status}");
                timing.errors += 1;
            }
        }
        timings.extend((!timing.times.is_empty()).then_some((page, timing)));
    }
    let memory = server.stop().await?;
    for (page, timing) in timings {
        bench.report.add_page(&page, Timing { memory, ..timing });
    }
    Ok(())
}

/// Creates the owner, and gives their `Cookie` header.
pub async fn sign_in(connection: &mut Connection) -> Result<String> {
    let token = requests::sign(Purpose::SetUp, &Ulid::generate().to_string(), 0)?;
    let form = "email=owner%40example.com&password=only+for+the+benchmark";
    let path = format!("/admin/set-up/{token}");
    let request = http::post(&path, "application/x-www-form-urlencoded", form);
    let status = connection.fetch(&request, |_| ()).await?;
    ensure!(status == 303, "setting up the owner answered {status}");
    Ok(format!("cookie: {}\r\n", connection.cookies()))
}

/// The console's own table gives the routes, so that a new page is timed without being added here.
fn pages(entries: u64) -> Vec<String> {
    let routes =
        guarded_routes().into_iter().filter(|route| route.method == "GET").map(|route| route.path);
    // There the slug is a provider's.
    let routes = routes.filter(|path| !path.starts_with("/admin/visitor-sign-in/"));
    // Downloads are not pages, and most IDs name things that the sample list lacks.
    let routes = routes.filter(|route| !route.ends_with("/download"));
    let plain = routes.filter(|route| !route.replace("{slug}", "").contains(['{', '.']));
    let mut pages: Vec<_> = plain.map(|route| route.replace("/wave", "/wave?people=500")).collect();
    // A sample address ends in its position, so this matches one in the middle of the list.
    let few = format!("?search={}%40", entries / 2 + 1);
    let views = [
        "/{id}",
        "?sort=rank",
        "?status=confirmed",
        "?status=pending",
        "?source=newsletter",
        "?source=newsletter&sort=rank",
        "?source=direct",
        "?device=phone",
        "?tag=unused",
        "?sort=referrals",
        "?sort=referrals&status=confirmed",
        "?sort=referrals&source=newsletter",
        "?minReferrals=5",
        "?maxReferrals=0&sort=rank",
        "?anySource=podcast&anySource=conference",
        "?anyTag=unused&anyTag=other",
        "?anyAnswer=role%3DDesigner&anyAnswer=role%3DOther&sort=rank",
        "?since=2001-01-01&until=2001-02-01&sort=rank",
        "?domain=example.com",
        "?domain=nowhere.example",
        "?answerText=side+project",
        "?answerText=nobody",
        "?search=nobody",
        &few,
    ];
    pages.extend(views.map(|view| format!("/admin/products/{{slug}}/entries{view}")));
    let overviews = ["?days=1", "?days=365", "?by=campaign", "?by=answer", "?source=newsletter"];
    pages.extend(overviews.map(|view| format!("/admin/products/{{slug}}{view}")));
    pages.extend(["logo", "m", "ada.novak"].map(|text| format!("/admin/search?q={text}")));
    pages.sort();
    pages
}
