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

/// The sample list is a month old and has few sources, which would flatter the Overview. This adds
/// a year before it, in each half hour of which 50 of 200 sites sent visitors and people confirmed.
const A_BUSY_YEAR: &str = "
    CREATE TABLE numbers AS
    WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 17520) SELECT n FROM up;
    CREATE TABLE slots AS
    WITH spans (digit, span) AS (VALUES (1, 1800000), (2, 14400000), (3, 86400000), (4, 1382400000))
    SELECT product, n, digit, span, (first - n * CAST(1800000 AS BIGINT)) / span * span AS slot
    FROM (SELECT product, MIN(slot) AS first FROM funnel WHERE span = 1800000 GROUP BY 1) AS list
    CROSS JOIN numbers CROSS JOIN spans;

    INSERT INTO funnel
    SELECT product, 'source', span, slot, 'site' || ((s.n + 4 * site.n) % 200), 3 * COUNT(*), 0, 0, 0
    FROM slots s CROSS JOIN numbers site WHERE site.n <= 50 GROUP BY 1, 3, 4, 5
    UNION ALL
    SELECT product, 'source', span, slot, '', 150 * COUNT(*), 0, 0, 0 FROM slots WHERE true GROUP BY 1, 3, 4
    ON CONFLICT (product, kind, span, slot, name) DO UPDATE SET views = funnel.views + excluded.views;

    INSERT INTO figures
    WITH kinds (kind) AS (VALUES ('confirm_way'), ('confirm_time'), ('provider_joins'), ('provider_confirms'))
    SELECT product, kind, (digit * 1000000000000 + slot / 1000) || ' group' || what.n, COUNT(*)
    FROM slots CROSS JOIN kinds CROSS JOIN numbers what WHERE what.n <= 8 GROUP BY 1, 2, 3;
    DROP TABLE slots;
    DROP TABLE numbers";

pub async fn run(bench: &mut Bench) -> Result<()> {
    bench.store.execute(A_BUSY_YEAR).await?;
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
    // Days that differ from those of UTC are the slower to add up.
    let form = "email=owner%40example.com&password=only+for+the+benchmark&zone=Asia%2FKolkata";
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
    // Downloads are not pages, and the others, like most IDs, name things that the sample list lacks.
    let skipped = ["/download", "/page/logo", "/team-sign-in/remove"];
    let routes = routes.filter(|route| !skipped.iter().any(|end| route.ends_with(end)));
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
    let overviews = [
        "?days=1",
        "?days=90",
        "?days=365",
        "?by=campaign",
        "?by=answer",
        "?source=newsletter",
        "?days=365&by=language&source=site7",
    ];
    pages.extend(overviews.map(|view| format!("/admin/products/{{slug}}{view}")));
    // Any ID will do for a draft that is not saved.
    pages.push("/admin/products/{slug}/broadcasts/new?draft={id}".into());
    pages.extend(["logo", "m", "ada.novak"].map(|text| format!("/admin/search?q={text}")));
    pages.sort();
    pages
}
