//! Times `waitlist import` into an empty list, while a server takes joins.

use std::cell::Cell;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use indicatif::HumanCount;
use jiff::Timestamp;

use crate::Bench;
use crate::load::{Expect, Load};
use crate::process::{self, LONGEST_COMMAND, Server};
use crate::report::{Goal, Rate, Timing};
use crate::requests::{self, PRODUCT};

const FILE: &str = "people.csv";
/// The start of 2025.
const FIRST_JOIN: i64 = 1_735_689_600;

pub async fn run(bench: &mut Bench) -> Result<()> {
    let rows = bench.options.entries;
    let title = format!("Import {} rows", HumanCount(rows));
    eprintln!("{title}…");
    write_file(&bench.store.path(FILE), rows)?;
    bench.store.reset(None).await?;
    let server = Server::waitlist(bench, &[]).await?;

    // At most 200 a second. A full load would measure how the two share the cores.
    let rest = Duration::from_millis(40);
    let load = Load { connections: 8, rest, ..Load::full(server.address, Expect::Status(202)) };
    let importing = Cell::new(true);
    let joins = requests::joins(&bench.store).await?;
    let joins = load.run(LONGEST_COMMAND, joins.take_while(|_| importing.get()));
    let import = async {
        let outcome = process::run(bench, &["import", FILE, "--product", PRODUCT]).await;
        importing.set(false);
        outcome
    };
    let (joins, (time, memory)) = tokio::try_join!(joins, import)?;

    let joins = Rate { memory: server.stop().await?, ..joins };
    bench.report.add_rate("Joins during an import, paced", joins, Goal::default());
    let errors = bench.store.count("entries WHERE status = 'confirmed'").await?.abs_diff(rows);
    let goal = (rows == 1_000_000).then_some(Duration::from_secs(60));
    bench.report.add_command(title, Timing { times: vec![time], memory, errors, goal });
    Ok(())
}

/// In order of date, and so in no order of address, as other tools export.
fn write_file(path: &Path, rows: u64) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "email,name,created_at")?;
    for row in 0..rows {
        let joined = Timestamp::from_second(FIRST_JOIN + row as i64)?;
        writeln!(file, "{:08x}.{row}@example.org,Person {row},{joined}", rand::random::<u32>())?;
    }
    Ok(file.into_inner()?.sync_all()?)
}
