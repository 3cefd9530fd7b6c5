//! One run in one mode, from an empty database to the table of counts.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use crate::crowd::{Crowd, Errand};
use crate::deadline;
use crate::evidence::Evidence;
use crate::failover;
use crate::faults::Fault;
use crate::options::{Mode, Options};
use crate::post::{Kind, Post};
use crate::seats;
use crate::site::{Budget, Site};
use crate::{calm, checks};

/// Enough to keep up with the crowd.
const BUDGET: Budget = Budget { per_second: 200, burst: 50 };
const BETWEEN_ARRIVALS: Duration = Duration::from_millis(250);

type Rows = Vec<(String, String)>;
/// For each fault, how long the server took to recover each time.
type Recoveries = BTreeMap<Fault, Vec<Duration>>;

pub async fn run(mode: Mode, options: &Options, folder: &Path) -> Result<String> {
    let started = Instant::now();
    let post = Post::open(options.seed).await;
    let site = Site::build(mode, options, folder, post.url()).await?;
    let crowd = Crowd::new(&site, &post, options.seed)?;
    let mut rows = tokio::select! {
        rows = launch(&crowd, mode, options) => rows?,
        error = crowd.live() => return Err(error),
    };
    rows.extend(
        failover::lose_a_provider(mode, options, &folder.join("failover"))
            .await
            .context("losing a provider")?,
    );
    rows.extend(
        seats::race(mode, options, &folder.join("seats")).await.context("racing for seats")?,
    );
    rows.extend(
        deadline::pass(mode, options, &folder.join("deadline"))
            .await
            .context("ending a contest")?,
    );
    let seconds = started.elapsed().as_secs();
    let mut table = format!("\n{mode}, seed {}: passed in {seconds} s\n", options.seed);
    table.extend(rows.iter().map(|(name, figure)| format!("  {name:<46}{figure:>14}\n")));
    Ok(table)
}

async fn launch(crowd: &Crowd<'_>, mode: Mode, options: &Options) -> Result<Rows> {
    let Crowd { site, .. } = crowd;
    site.start(calm::BUDGET).await?;
    crowd.set_boost(2).await?;
    let setting_delay = calm::nodes_act_as_one(crowd).await?;
    site.stop().await?;

    site.start(BUDGET).await?;
    let recoveries = tokio::select! {
        recoveries = storm(crowd, mode, options) => recoveries?,
        never = keep_arriving(crowd) => never,
    };
    crowd.settle().await?;

    let in_doubt = (recoveries.iter())
        .map(|(fault, times)| times.len() * fault.mails_in_doubt(site.nodes.len()));
    let evidence = Evidence::gather(crowd, in_doubt.sum()).await?;
    checks::all(&evidence)?;
    let (is_content, findings) = site.doctor().await?;
    ensure!(is_content, "the doctor disagrees:\n{findings}");
    site.stop().await?;
    for node in &site.nodes {
        ensure!(!node.has_panicked()?, "a node's log holds a panic");
    }
    let sabotages = checks::sabotage::all_is_noticed(&evidence, site).await?;

    let mut rows = fault_rows(&recoveries);
    rows.extend(counts(&evidence));
    if site.nodes.len() > 1 {
        rows.push(("A setting reached every node in".into(), seconds(setting_delay)));
    }
    rows.push(("Sabotages that the checks noticed".into(), sabotages.to_string()));
    Ok(rows)
}

async fn keep_arriving<T>(crowd: &Crowd<'_>) -> T {
    loop {
        crowd.send(Errand::Join);
        sleep(BETWEEN_ARRIVALS).await;
    }
}

/// The owner acts just before a fault, so that it strikes in the middle of the work.
async fn storm(crowd: &Crowd<'_>, mode: Mode, options: &Options) -> Result<Recoveries> {
    let mut random = StdRng::seed_from_u64(options.seed);
    let times = |fault| if fault == Fault::Kill { options.kills } else { options.rounds };
    let mut plan: Vec<_> = (Fault::value_variants().iter())
        .filter(|fault| options.includes(**fault, mode))
        .flat_map(|fault| vec![*fault; times(*fault)])
        .collect();
    ensure!(!plan.is_empty(), "these options leave no fault");
    plan.shuffle(&mut random);

    let mut recoveries = Recoveries::new();
    for (index, fault) in plan.iter().enumerate() {
        sleep(Duration::from_millis(random.random_range(100..700))).await;
        if index % 2 == 0 {
            crowd.send(Errand::Wave { size: random.random_range(1..=6) });
        }
        if index == plan.len() / 3 {
            crowd.send(Errand::SetBoost(5));
        }
        if index == plan.len() / 2 {
            crowd.send(Errand::Broadcast);
        }
        let recovery = fault.strike(crowd, &mut random).await;
        let recovery = recovery.with_context(|| format!("fault {}, {fault}", index + 1))?;
        recoveries.entry(*fault).or_default().push(recovery);
    }
    Ok(recoveries)
}

fn seconds(time: Duration) -> String {
    format!("{:.1} s", time.as_secs_f64())
}

fn fault_rows(recoveries: &Recoveries) -> Rows {
    let row = |(fault, times): (&Fault, &Vec<Duration>)| {
        let slowest = times.iter().max().copied().unwrap_or_default();
        (format!("{fault} (slowest recovery)"), format!("{} ({})", times.len(), seconds(slowest)))
    };
    recoveries.iter().map(row).collect()
}

fn counts(evidence: &Evidence) -> Rows {
    let Evidence { record, tally, mails, .. } = evidence;
    let people = || record.people.values();
    let joined = people().filter(|person| person.answered.is_some()).count();
    let mut refusals = tally.refusals.clone();
    refusals.sort_unstable();
    let refusal = |index: usize| seconds(refusals.get(index).copied().unwrap_or_default());
    let (median, slowest) =
        (refusal(refusals.len() / 2), refusal(refusals.len().saturating_sub(1)));
    let rows: [(&str, &dyn ToString); 14] = [
        ("Requests", &tally.requests),
        ("  cut off by a fault", &tally.unanswered),
        ("  answered 503", &refusals.len()),
        ("  median and slowest 503", &format!("{median}, {slowest}")),
        ("Joins answered, all kept", &joined),
        ("Joins kept although not answered with 202", &(evidence.entries.len() - joined)),
        ("Confirmed", &evidence.places.len()),
        ("Referrals credited", &evidence.credits_earned().values().sum::<i64>()),
        (
            "Invited (waves)",
            &format!("{} ({})", evidence.got(Kind::Invite).len(), evidence.waves.len()),
        ),
        ("Redeemed", &people().filter(|person| !person.redemptions.is_empty()).count()),
        ("Got the broadcast", &evidence.got(Kind::Broadcast).len()),
        ("Mails received", &mails.len()),
        (
            "  repeats (most allowed)",
            &format!("{} ({})", evidence.repeats(), evidence.mails_in_doubt),
        ),
        ("Bounced, with the reason recorded", &evidence.excuses.len()),
    ];
    rows.map(|(name, figure)| (name.into(), figure.to_string())).into()
}
