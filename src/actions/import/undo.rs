//! Undoing an import: the newest first, and only while nobody in it has been mailed or has acted.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Counts;
use super::journal::{Page, checksum};
use crate::mail::opt_outs::copy_to_entries;
use crate::referrals::credit;
use crate::step_each;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::access::gate;
use db::import::runs::{self, Run, RunState};
use db::import::uploads::{self, ImportState};
use db::line::entries;
use db::mail::{opt_outs, suppressions};
use db::{BrokenInvariant, Conn};
use domain::boxed;
use domain::id::Id;
use domain::line::entry::{Entry, Person};
use domain::line::life::Step;
use domain::line::standing::Numbers;
use domain::mail::MAIL_RETENTION;
use domain::products::Slug;
use i18n::group_digits;

/// An import can be undone only while the outbox still shows who has been mailed.
pub const POSSIBLE_FOR: Duration = MAIL_RETENTION;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Undone {
    pub removed: i64,
    /// How many of the removed have left a blank row, since others had confirmed after them.
    pub blank: i64,
    pub restored: i64,
    pub lifted: i64,
    /// How many stay, because they were mailed or acted while the import was being undone.
    pub spared: i64,
    pub confirmed: i64,
}

impl Undone {
    pub fn of(run: &Run) -> Self {
        serde_json::from_str(&run.undone).unwrap_or_default()
    }
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Entries removed: {}.", group_digits(self.removed, ","))?;
        let others = [
            (self.blank, "Left as blank rows, which keep later people's positions and bar nobody"),
            (self.restored, "Entries put back as they were"),
            (self.lifted, "Opt-outs and bounces lifted"),
            (self.confirmed, "People who had joined here by themselves, and stay confirmed"),
            (self.spared, "People who stay, since they were mailed or acted meanwhile"),
        ];
        for (count, what) in others {
            if count > 0 {
                write!(f, " {what}: {}.", group_digits(count, ","))?;
            }
        }
        Ok(())
    }
}

pub fn counts(run: &Run) -> Counts {
    serde_json::from_str(&run.counts).unwrap_or_default()
}

/// Lists a product's runs that are recent enough to be undone, the newest first.
pub async fn runs(app: &App, product: &Slug) -> Result<Vec<Run>> {
    let mut all = runs::all(&mut *app.db.read().await?).await?;
    all.retain(|run| run.product == *product && app.clock.now() < run.id.made_at() + POSSIBLE_FOR);
    Ok(all)
}

fn read(changes: &str) -> db::Result<Page> {
    serde_json::from_str(changes).map_err(|error| sqlx::Error::Decode(error.into()))
}

/// Who on a page has been mailed, and who else has acted or been changed.
async fn touched(
    conn: &mut Conn,
    page: &Page,
) -> db::Result<(Vec<Entry>, HashSet<Id>, HashSet<Id>)> {
    let added = Vec::from_iter(page.added.iter().map(|(id, _)| *id));
    let checksums =
        page.added.iter().copied().chain(page.changed.iter().map(|(id, sum, _)| (*id, *sum)));
    let checksums = HashMap::<_, _>::from_iter(checksums);
    let found = entries::by_ids(conn, &Vec::from_iter(checksums.keys().copied())).await?;
    let mailed = HashSet::from_iter(runs::mailed(conn, &added).await?.into_iter().map(|(id,)| id));
    let written_at = page.written_at.unwrap_or(Time::LONG_AGO);
    let shared = runs::with_friends_since(conn, &added, written_at).await?;
    let changed = found
        .iter()
        .filter(|entry| checksums.get(&entry.id) != Some(&checksum(entry)))
        .map(|entry| entry.id);
    let let_in = gate::among(conn, &added).await?;
    let acted = changed
        .chain(shared.into_iter().chain(let_in).map(|(id,)| id))
        .filter(|id| !mailed.contains(id))
        .collect();
    Ok((found, mailed, acted))
}

/// Why it cannot be undone, if it cannot. This reads all of its entries.
#[boxed]
pub async fn obstacle(app: &App, run: &Run) -> Result<Option<String>> {
    let newer = runs(app, &run.product)
        .await?
        .into_iter()
        .find(|it| it.id > run.id && it.state != RunState::Undone);
    if let Some(newer) = newer {
        return Ok(Some(format!(
            "“{}” was imported after it, and may rest on it. Undo that one first. If that one has to stay, so does this.",
            newer.file_name
        )));
    }
    if uploads::get(&mut *app.db.read().await?, run.id)
        .await?
        .is_some_and(|it| it.state == ImportState::Running)
    {
        return Ok(Some("It is still being imported. Stop it first.".into()));
    }
    let mut mailed = 0;
    let mut acted = 0;
    let mut before = Id::MAX;
    loop {
        let conn = &mut *app.db.read().await?;
        let Some((id, changes)) = runs::page_before(conn, run.id, before).await? else {
            break;
        };
        let (_, some_mailed, some_acted) = touched(conn, &read(&changes)?).await?;
        mailed += some_mailed.len();
        acted += some_acted.len();
        before = id;
    }
    let reasons = [
        (mailed, "People in it who have been mailed"),
        (acted, "People in it who have acted, brought a friend or been changed"),
    ];
    let reasons = String::from_iter(
        reasons
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, who)| format!(" {who}: {}.", group_digits(count as i64, ","))),
    );
    if reasons.is_empty() {
        return Ok(None);
    }
    Ok(Some(format!(
        "Everyone in it stays, and so do its opt-outs, because it has had effects that undoing \
         would hide.{reasons} You can still remove or erase people under Entries, and anyone who \
         opted out can join again."
    )))
}

/// Marks a run for the worker to undo. A repeat does nothing.
#[boxed]
pub async fn begin(app: &App, actor: &Actor, run: &Run) -> Result<()> {
    if run.state != RunState::Imported {
        return Ok(());
    }
    if let Some(why) = obstacle(app, run).await? {
        return Err(Error::Conflict(why));
    }
    let mut work = UnitOfWork::on_product(app, &run.product).await?;
    if let Some(run) =
        runs::get(&mut work.tx, run.id).await?.filter(|it| it.state == RunState::Imported)
    {
        let deed = format!("Undid an import: {}", counts(&run));
        actor.did(app, &mut work.tx, Some(&run.product), deed).await?;
        runs::save(&mut work.tx, &Run { state: RunState::Undoing, ..run }).await?;
    }
    Ok(work.commit().await?)
}

/// Undoes a batch of each run that is being undone, and forgets those whose time is up.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let runs = runs::all(&mut *app.db.read().await?).await?;
    step_each(&runs, |run| async move {
        if run.state == RunState::Undoing {
            return undo_last_page(app, run).await;
        }
        if app.clock.now() < run.id.made_at() + POSSIBLE_FOR {
            return Ok(false);
        }
        let mut tx = app.db.write().await?;
        if !runs::drop_last_page(&mut tx, run.id).await? {
            runs::delete(&mut tx, run.id).await?;
        }
        tx.commit().await.map(|()| true)
    })
    .await
}

async fn undo_last_page(app: &App, seen: &Run) -> db::Result<bool> {
    let slug = &seen.product;
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let Some(mut run) = runs::get(&mut work.tx, seen.id).await? else { return Ok(false) };
    if work.locked.product(slug).is_none() {
        return Ok(false);
    }
    let mut undone = Undone::of(&run);
    match runs::page_before(&mut work.tx, run.id, Id::MAX).await? {
        Some((_, changes)) => undo(&mut work, &run, read(&changes)?, &mut undone).await?,
        None => run.state = RunState::Undone,
    }
    runs::drop_last_page(&mut work.tx, run.id).await?;
    run.undone = serde_json::json!(undone).to_string();
    runs::save(&mut work.tx, &run).await?;
    work.commit().await?;
    app.products.forget(slug);
    Ok(true)
}

async fn undo(
    work: &mut UnitOfWork<'_>,
    run: &Run,
    mut page: Page,
    undone: &mut Undone,
) -> db::Result<()> {
    // This lock keeps a mail from being taken for sending between the check and the deletion.
    db::mail::state::lock(&mut work.tx).await?;
    let (found, mailed, acted) = touched(&mut work.tx, &page).await?;
    let found_ids = Vec::from_iter(found.iter().map(|entry| entry.id));
    work.locked.track(found);
    let is_spared = |id: &Id| mailed.contains(id) || acted.contains(id);
    undone.spared += (mailed.len() + acted.len()) as i64;
    undone.confirmed += page.confirmed;

    page.changed.retain(|(id, ..)| !is_spared(id));
    for (id, _, before) in &page.changed {
        if let Some(standing) = work.locked.change_standing(*id) {
            before.restore(standing);
            undone.restored += 1;
        }
    }
    let restored = Vec::from_iter(page.changed.iter().map(|(id, ..)| *id));
    runs::delete_unsent_requests(&mut work.tx, &restored).await?;
    page.take_back_labels(&mut work.tx, &work.app.keys).await?;
    // Someone whom the file brought, and who stays, keeps the opt-out or bounce that they came with.
    for (id, _) in page.added.iter().filter(|(id, _)| is_spared(id)) {
        let Some(address) = work.locked.entry(*id).and_then(Entry::address) else { continue };
        let theirs = suppressions::hash(&work.app.keys, &address);
        page.opt_outs.retain(|hash| *hash != theirs);
        page.suppressions.retain(|hash| *hash != theirs);
    }
    undone.lifted +=
        opt_outs::lift_imported(&mut work.tx, &run.product, run.id, &page.opt_outs).await? as i64;
    copy_to_entries(work, &found_ids).await?;
    undone.lifted +=
        suppressions::lift_imported(&mut work.tx, run.id, &page.suppressions).await? as i64;
    if let Some(product) = work.locked.change_product(&run.product) {
        product.settings.imported_answers.retain(|key| !page.answer_keys.contains(key));
    }
    let added = page
        .added
        .iter()
        .filter(|(id, _)| !is_spared(id))
        .filter_map(|(id, _)| work.locked.entry(*id).cloned());
    let added = Vec::from_iter(added);
    remove(work, &run.product, added, undone).await
}

/// Removes the entries that an import added. Positions have no gaps, so only those at the very end
/// are given back, and the others leave a blank row.
async fn remove(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    mut added: Vec<Entry>,
    undone: &mut Undone,
) -> db::Result<()> {
    let referred = Vec::from_iter(added.iter().filter(|entry| entry.referred_by.is_some()));
    let mailboxes =
        Vec::from_iter(referred.iter().filter_map(|entry| credit::mailbox(work.app, entry)));
    let referred_ids = Vec::from_iter(referred.iter().map(|entry| entry.id));
    runs::forget_referrals(&mut work.tx, &referred_ids, &mailboxes).await?;
    added.sort_by_key(|entry| std::cmp::Reverse(entry.standing.position));
    for entry in added {
        work.locked.retract(entry.id);
        undone.removed += 1;
        let Some((position, turn)) = entry.standing.position.zip(entry.standing.turn) else {
            continue;
        };
        let counters =
            work.locked.change_counters(product).ok_or(BrokenInvariant::ProductNotLocked)?;
        if position == counters.last_position {
            counters.last_position -= 1;
            if turn == counters.last_turn {
                counters.last_turn -= 1;
            } else {
                counters.unused_turns += 1;
            }
            continue;
        }
        // The blank row gets a new ID, so that not even our own export takes it for an erased person.
        let mut blank = Entry::pending(
            Id::new(&work.app.clock),
            product.clone(),
            Person::default(),
            entry.created_at,
        );
        if entry.standing.referral_code.is_none() {
            return Err(BrokenInvariant::PositionWithoutReferralCode.into());
        }
        let code = (work.app.referral_codes)();
        blank.standing.confirm(Numbers { position, turn }, code, entry.created_at);
        blank.standing.take(Step::Erase);
        work.locked.add_blank(blank);
        undone.blank += 1;
    }
    Ok(())
}
