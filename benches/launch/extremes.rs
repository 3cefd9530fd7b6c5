//! The costliest input that the limits allow, and lists whose scores are all equal or far apart.
//! Passing 256 MiB is an error.

use std::fs::{self, File};
use std::io::Write;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use crate::http::{self, Connection};
use crate::process::{self, Server};
use crate::report::Timing;
use crate::requests::{ADMIN_TOKEN, PRODUCT};
use crate::{Bench, console};

const MEMORY_CAP_MIB: u64 = 256;
const JOINS_AT_ONCE: usize = 2400;
const COMMAS: usize = 200_000_000;
const TIED: usize = 200_000;
const FRIENDS: usize = 40_000;

pub async fn run(bench: &mut Bench) -> Result<()> {
    rlimit::increase_nofile_limit(2 * JOINS_AT_ONCE as u64)?;
    large_joins(bench).await?;
    large_files(bench).await?;
    for (scores, referrals_per_turn) in [("distinct", 0), ("equal", 1)] {
        ties(bench, scores, referrals_per_turn).await?;
    }
    for boost in [3, 1_000_000] {
        far_apart(bench, boost).await?;
    }
    Ok(())
}

fn report(bench: &mut Bench, title: &str, time: Duration, memory: Option<u64>) {
    let errors = u64::from(memory > Some(MEMORY_CAP_MIB * 1024));
    let timing = Timing { times: vec![time], memory, errors, goal: None };
    bench.report.add_timing(title.into(), timing, MEMORY_CAP_MIB);
}

/// Times `work` against a server of its own.
pub async fn measure(
    bench: &mut Bench,
    title: &str,
    work: impl AsyncFnOnce(SocketAddr) -> Result<()>,
) -> Result<()> {
    eprintln!("{title}…");
    let server = Server::waitlist(bench, &[]).await?;
    let started = Instant::now();
    work(server.address).await.with_context(|| title.to_owned())?;
    let time = started.elapsed();
    report(bench, title, time, server.stop().await?);
    Ok(())
}

/// A call below the management API. Gives the answer's body.
pub async fn manage(server: SocketAddr, method: &str, route: &str, body: Value) -> Result<Vec<u8>> {
    let headers = format!("authorization: Bearer {ADMIN_TOKEN}\r\n");
    let request =
        http::request(method, &format!("/v1/waitlist/admin{route}"), &headers, &body.to_string());
    let (mut connection, mut answer) = (Connection::open(server).await?, Vec::new());
    let status = connection.fetch(&request, |bytes| answer.extend(bytes)).await?;
    ensure!(status < 300, "{route} answered {status}: {}", String::from_utf8_lossy(&answer));
    Ok(answer)
}

async fn read_all_pages(server: SocketAddr, sort: &str, entries: usize) -> Result<()> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Page {
        entries: Vec<serde::de::IgnoredAny>,
        next_cursor: Option<String>,
    }
    let (mut read, mut query) = (0, Some(String::new()));
    while let Some(cursor) = query {
        let route = format!("/products/{PRODUCT}/entries?limit=1000&sort={sort}{cursor}");
        let page: Page =
            serde_json::from_slice(&manage(server, "GET", &route, Value::Null).await?)?;
        read += page.entries.len();
        query = page.next_cursor.map(|cursor| format!("&cursor={cursor}"));
    }
    ensure!(read == entries, "the pages had {read} of {entries} entries");
    Ok(())
}

async fn export(server: SocketAddr, query: &str, entries: usize) -> Result<()> {
    let route = format!("/export.csv?product={PRODUCT}&{query}");
    let lines = manage(server, "GET", &route, Value::Null).await?.split(|it| *it == b'\n').count();
    ensure!(lines > entries, "the export has {lines} lines for {entries} entries");
    Ok(())
}

/// Each has 64 KiB of the JSON that grows most when it is parsed, and tries until it is taken.
async fn join_at_once(server: SocketAddr, field: &str, count: usize) -> Result<()> {
    let junk = json!(vec![json!({"": 0}); 9000]);
    let join = async |number| {
        let body = format!(
            r#"{{"product":"{PRODUCT}","email":"{field}{number}@example.com","{field}":{junk}}}"#
        );
        let request = http::post("/v1/waitlist", "application/json", &body);
        for _ in 0..300 {
            let attempt = async { Connection::open(server).await?.fetch(&request, |_| ()).await };
            match attempt.await {
                Ok(202) => return Ok(()),
                Ok(503) | Err(_) => tokio::time::sleep(Duration::from_millis(200)).await,
                Ok(status) => bail!("a join answered {status}"),
            }
        }
        bail!("a join was never taken")
    };
    stream::iter(0..count).map(join).buffer_unordered(count).try_collect().await
}

async fn large_joins(bench: &mut Bench) -> Result<()> {
    bench.store.reset(None).await?;
    for field in ["source", "answers"] {
        let title = format!("{JOINS_AT_ONCE} joins at once, each with 64 KiB of {field}");
        measure(bench, &title, async |server| join_at_once(server, field, JOINS_AT_ONCE).await)
            .await?;
    }
    let entries = 2 * JOINS_AT_ONCE;
    measure(bench, "Listing and exporting those", async |server| {
        read_all_pages(server, "newest", entries).await?;
        export(server, "format=spreadsheet", entries).await?;
        export(server, "format=jsonl", entries).await
    })
    .await
}

async fn large_files(bench: &mut Bench) -> Result<()> {
    for (shape, line) in [("on one line", COMMAS), ("in lines of 1 MB", 1_000_000)] {
        bench.store.reset(None).await?;
        let commas = (",".repeat(line - 1) + "x\n").repeat(COMMAS / line);
        measure(bench, &format!("Previewing 200 MB of commas {shape}"), async |server| {
            preview(server, &commas).await
        })
        .await?;
    }

    bench.store.reset(None).await?;
    process::run(bench, &["demo", "--product", PRODUCT, "--entries", "1"]).await?;
    process::run(bench, &["backup", "backup.gz"]).await?;
    let backup = std::io::read_to_string(flate2::read::GzDecoder::new(File::open(
        bench.store.path("backup.gz"),
    )?))?;
    let mut file =
        GzEncoder::new(File::create(bench.store.path("long.gz"))?, Compression::default());
    write!(file, "{}[", backup.split_inclusive('\n').take(2).collect::<String>())?;
    let cells = "0,".repeat(500_000);
    (0..900).try_for_each(|_| file.write_all(cells.as_bytes()))?;
    file.finish()?;
    bench.store.reset(None).await?;
    let (status, time, memory) = process::attempt(bench, &["restore", "long.gz"]).await?;
    ensure!(status.code() == Some(1), "a line of 900 MB was not refused: {status}");
    report(bench, "Refusing a backup with a line of 900 MB", time, memory);
    Ok(())
}

async fn preview(server: SocketAddr, file: &str) -> Result<()> {
    let mut connection = Connection::open(server).await?;
    let cookie = console::sign_in(&mut connection).await?;
    let headers = format!("{cookie}content-type: multipart/form-data; boundary=part\r\n");
    let part = "content-disposition: form-data; name=\"file\"; filename=\"commas.csv\"";
    let body = format!("--part\r\n{part}\r\n\r\n{file}\r\n--part--\r\n");
    let upload =
        http::request("POST", &format!("/admin/products/{PRODUCT}/import"), &headers, &body);
    ensure!(connection.fetch(&upload, |_| ()).await? == 303, "the upload was refused");
    let (request, mut page) = (http::get(connection.location(), &cookie), Vec::new());
    connection.fetch(&request, |bytes| page.extend(bytes)).await?;
    ensure!(!String::from_utf8(page)?.contains(r#"name="start""#), "the file was not refused");
    Ok(())
}

/// With a boost of 1, one more referral for each turn gives everyone the same score.
async fn ties(bench: &mut Bench, scores: &str, referrals_per_turn: usize) -> Result<()> {
    bench.store.reset(None).await?;
    let server = Server::waitlist(bench, &[]).await?;
    manage(server.address, "PATCH", &format!("/products/{PRODUCT}"), json!({"boost": 1})).await?;
    server.stop().await?;
    let rows = (0..TIED).map(|turn| format!("p{turn}@example.com,{}\n", turn * referrals_per_turn));
    fs::write(
        bench.store.path("tied.csv"),
        "email,referrals\n".to_owned() + &rows.collect::<String>(),
    )?;
    process::run(bench, &["import", "tied.csv", "--product", PRODUCT]).await?;
    let different = bench.store.count("(SELECT DISTINCT score FROM entries) AS scores").await?;
    ensure!((different == 1) == (referrals_per_turn == 1), "there are {different} scores");

    let title = |what| format!("{what} {TIED} entries with {scores} scores");
    measure(bench, &title("Exporting"), async |server| {
        export(server, "format=spreadsheet", TIED).await
    })
    .await?;
    measure(bench, &title("Paging by rank through"), async |server| {
        read_all_pages(server, "rank", TIED).await
    })
    .await?;
    measure(bench, &title("Inviting"), async |server| {
        let waves = format!("/products/{PRODUCT}/waves");
        let mut wave: Value =
            serde_json::from_slice(&manage(server, "POST", &waves, json!({"size": TIED})).await?)?;
        let route = format!("{waves}/{}", wave["id"].as_str().context("the wave has no ID")?);
        while wave["finishedAt"].is_null() {
            tokio::time::sleep(Duration::from_millis(100)).await;
            wave = serde_json::from_slice(&manage(server, "GET", &route, Value::Null).await?)?;
        }
        ensure!(wave["invited"] == TIED, "{wave}");
        Ok(())
    })
    .await
}

/// With a large boost, each friend takes their referrer out of one bucket and into another.
async fn far_apart(bench: &mut Bench, boost: i64) -> Result<()> {
    bench.store.reset(None).await?;
    let server = Server::waitlist(bench, &[]).await?;
    let (address, product) = (server.address, format!("/products/{PRODUCT}"));
    manage(address, "PATCH", &product, json!({"boost": boost})).await?;
    let add = async |number: usize, code: &Value| {
        let person =
            json!({"email": format!("p{number}@example.com"), "confirmed": true, "ref": code});
        manage(address, "POST", &format!("{product}/entries"), person).await
    };
    let referrer: Value = serde_json::from_slice(&add(0, &json!("")).await?)?;
    let friends = stream::iter(1..=FRIENDS).map(|number| add(number, &referrer["referralCode"]));
    friends.buffer_unordered(64).try_for_each(async |_| Ok(())).await?;
    server.stop().await?;
    ensure!(bench.store.count("credits").await? == FRIENDS as u64, "some friends did not count");
    let title = format!("Exporting {FRIENDS} friends of one person, at a boost of {boost}");
    measure(bench, &title, async |server| export(server, "format=spreadsheet", FRIENDS).await).await
}
