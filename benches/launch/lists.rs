//! The lists that scenarios start from. Each is filled once, and then copied.

use serde_json::json;
use std::fs;
use std::time::Duration;

use anyhow::Result;
use data_encoding::HEXLOWER;
use indicatif::HumanCount;
use sha2::{Digest, Sha256};

use crate::extremes::manage;
use crate::process::Server;
use crate::report::Timing;
use crate::requests::PRODUCT;
use crate::store::Store;
use crate::{Bench, baseline, process};

/// Welcome mails, since each states a rank and so costs the most to write.
const QUEUE_A_MAIL_EACH: &str = "
    INSERT INTO outbox (id, entry_id, kind, priority, state, due_at)
    SELECT id, id, 'welcome', 1, 'queued', created_at FROM entries ORDER BY id";

/// Makes the working database a list of confirmed entries.
pub async fn confirmed(bench: &mut Bench, entries: u64) -> Result<()> {
    let name = name("list", entries)?;
    if !bench.store.has(&name).await? {
        fill(bench, entries).await?;
    }
    bench.store.reset(Some(&name)).await
}

/// Makes the working database such a list, with a mail queued for every entry.
pub async fn with_backlog(bench: &mut Bench, entries: u64) -> Result<()> {
    let name = name("backlog", entries)?;
    if !bench.store.has(&name).await? {
        confirmed(bench, entries).await?;
        bench.store.execute(QUEUE_A_MAIL_EACH).await?;
        bench.store.save(&name).await?;
    }
    bench.store.reset(Some(&name)).await
}

/// Makes the working database such a list, in which everyone waits for a step that is far off.
pub async fn in_a_sequence(bench: &mut Bench, entries: u64) -> Result<()> {
    confirmed(bench, entries).await?;
    let server = Server::waitlist(bench, &[]).await?;
    let step =
        json!({"after": "confirmed", "delay": "365d", "subject": "Hello", "markdown": "Soon."});
    manage(server.address, "POST", &format!("/products/{PRODUCT}/sequence"), step).await?;
    server.stop().await?;
    let sql = "INSERT INTO step_people (entry_id, step_id, waiting_since)
               SELECT e.id, s.id, e.confirmed_at FROM entries e, sequence_steps s ORDER BY e.id";
    bench.store.execute(sql).await
}

/// Makes this store's working database the baseline's.
pub async fn baseline(store: &Store, entries: u64) -> Result<()> {
    let sql = baseline::fill(entries, store.is_postgres());
    let name = format!("baseline_{entries}_{}", fingerprint(sql.as_bytes()));
    if !store.has(&name).await? {
        store.reset(None).await?;
        store.execute(&sql).await?;
        store.save(&name).await?;
    }
    store.reset(Some(&name)).await
}

/// Times `waitlist demo`, and saves what it made as a template.
pub async fn fill(bench: &mut Bench, entries: u64) -> Result<()> {
    let title = format!("Fill {} entries", HumanCount(entries));
    eprintln!("{title}…");
    bench.store.reset(None).await?;
    let server = Server::waitlist(bench, &[]).await?;
    let questions = json!([
    {"key": "role", "label": "Role", "kind": "one_choice", "choices": ["Engineer", "Designer", "Other"]},
    {"key": "use", "label": "Use", "kind": "short_text"},
    ]);
    manage(
        server.address,
        "PATCH",
        &format!("/products/{PRODUCT}"),
        json!({"questions": questions}),
    )
    .await?;
    server.stop().await?;
    let arguments = ["demo", "--product", PRODUCT, "--entries", &entries.to_string()];
    let (time, memory) = process::run(bench, &arguments).await?;
    let errors = bench.store.count("entries").await?.abs_diff(entries);
    let goal = (entries == 1_000_000).then_some(Duration::from_secs(60));
    bench.report.add_command(title, Timing { times: vec![time], memory, errors, goal });
    bench.store.save(&name("list", entries)?).await
}

/// The name changes with the migrations, so that a kept list never has an old schema.
fn name(kind: &str, entries: u64) -> Result<String> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations"))?;
    let mut files = folder.map(|file| fs::read(file?.path())).collect::<Result<Vec<_>, _>>()?;
    files.sort();
    Ok(format!("{kind}_{entries}_{}", fingerprint(&files.concat())))
}

fn fingerprint(bytes: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(bytes)[..4])
}
