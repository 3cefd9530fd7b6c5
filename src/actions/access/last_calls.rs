//! Where a product keeps its unconfirmed people, a wave or the launch asks each of them once to
//! confirm. That mail is their *last call*.

use std::collections::HashSet;
use std::time::Duration;

use crate::step_each;
use app::{App, UnitOfWork};
use clock::Time;
use db::Conn;
use db::access::last_calls;
use db::mail::outbox::{NewMail, due};
use db::mail::{blocked_domains, state, suppressions};
use domain::boxed;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::line::standing::COOLDOWN;
use domain::mail::content::MailContent;
use domain::mail::kind::Priority;
use domain::products::{Product, Settings, Slug};

const ENTRIES_PER_STEP: i64 = 500;
/// A step queues only as many mails as can leave within this time, so that later invites hardly
/// wait.
const QUEUE_AHEAD: Duration = Duration::from_secs(10);
/// Up to this many entries, the number that will be asked is worked out address by address.
const COUNTED_EXACTLY: i64 = 1000;

/// Starts the last calls after a wave has invited some of the next in line.
pub async fn follow_wave(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    if work.locked.product(slug).is_some_and(|product| product.settings.keeps_unconfirmed()) {
        begin(work, slug).await?;
    }
    Ok(())
}

/// Starts or stops the last calls as a change of the product's settings requires.
pub async fn follow_settings(
    work: &mut UnitOfWork<'_>,
    slug: &Slug,
    before: &Settings,
) -> db::Result<()> {
    let Some(Product { settings, .. }) = work.locked.product(slug) else { return Ok(()) };
    let has_launched = settings.launched && !before.launched;
    let has_reopened = before.launched && !settings.launched;
    let is_switched_off = before.keep_unconfirmed && !settings.keep_unconfirmed;
    if settings.keep_unconfirmed && has_launched {
        begin(work, slug).await
    } else if is_switched_off || (settings.keep_unconfirmed && has_reopened) {
        stop(work, slug).await
    } else {
        Ok(())
    }
}

async fn begin(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    let mut progress = last_calls::progress(&mut work.tx, slug).await?;
    progress.called_at = work.now;
    progress.due_at = Some(work.now);
    save(work, progress).await
}

/// Stops the last calls. The people who have not had one yet are left for the next wave.
async fn stop(work: &mut UnitOfWork<'_>, slug: &Slug) -> db::Result<()> {
    let mut progress = last_calls::progress(&mut work.tx, slug).await?;
    progress.due_at = None;
    save(work, progress).await
}

/// Saves the progress, and puts the purge of unconfirmed people off for as long as a confirm link
/// works. Until then they can still answer, and a setting that was switched off by mistake can be
/// switched on again.
async fn save(work: &mut UnitOfWork<'_>, mut progress: last_calls::Progress) -> db::Result<()> {
    progress.kept_until = work.now + work.app.config.confirm_ttl;
    last_calls::save_progress(&mut work.tx, &progress).await
}

/// Whether the product's pending entries stay past their retention period at this time.
pub async fn is_keeping(conn: &mut Conn, product: &Product, now: Time) -> db::Result<bool> {
    if product.settings.keeps_unconfirmed() {
        return Ok(true);
    }
    let progress = last_calls::progress(conn, &product.slug).await?;
    Ok(progress.due_at.is_some() || now < progress.kept_until)
}

/// How many would get a last call if a wave started now.
#[derive(Default)]
pub struct Audience {
    pub people: i64,
    /// False where `people` includes some who will be skipped.
    pub is_exact: bool,
    /// An earlier wave has not finished asking.
    pub is_under_way: bool,
}

#[boxed]
pub async fn audience(app: &App, conn: &mut Conn, product: &Product) -> db::Result<Audience> {
    if !product.settings.keeps_unconfirmed() {
        return Ok(Audience::default());
    }
    let now = app.clock.now();
    let progress = last_calls::progress(conn, &product.slug).await?;
    let is_under_way = progress.due_at.is_some();
    let unread = last_calls::count_unread(conn, &progress, now).await?;
    if unread > COUNTED_EXACTLY {
        return Ok(Audience { people: unread, is_exact: false, is_under_way });
    }
    let entries = last_calls::next(conn, &progress, now, COUNTED_EXACTLY).await?;
    let askable = askable(app, conn, &product.slug, &entries).await?;
    Ok(Audience { people: askable.len() as i64, is_exact: true, is_under_way })
}

/// Queues a few more last calls for each product, while no other mail waits. Returns true if there
/// may be more.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    let due = last_calls::due(&mut conn, now).await?;
    if due.is_empty()
        || !due::lanes(&mut conn, now).await?.is_empty()
        || state::get(&mut conn).await?.brake.is_on()
    {
        return Ok(false);
    }
    let providers = app.mail_forecast(&mut conn).await?.providers;
    drop(conn);
    let room = providers
        .iter()
        .map(|provider| provider.mails_within(QUEUE_AHEAD, Priority::Bulk, 0))
        .fold(0, i64::saturating_add)
        .clamp(1, ENTRIES_PER_STEP);
    step_each(&due, |slug| advance(app, slug, room)).await
}

async fn advance(app: &App, slug: &Slug, room: i64) -> db::Result<bool> {
    if has_invites_to_queue(&mut *app.db.read().await?, slug).await? {
        return Ok(false);
    }
    let mut work = UnitOfWork::on_product(app, slug).await?;
    let mut progress = last_calls::progress(&mut work.tx, slug).await?;
    // Another node may have finished since, or the owner may have deleted the product.
    if progress.due_at.is_none() || work.locked.product(slug).is_none() {
        return Ok(false);
    }
    let mut entries = last_calls::next(&mut work.tx, &progress, progress.called_at, room).await?;
    progress.due_at = (entries.len() as i64 == room).then_some(work.now);
    // Someone who was sent a link within the cooldown is asked when that is over.
    let cooldown_ends_at = |entry: &Entry| entry.standing.last_mailed_at + COOLDOWN;
    if let Some(index) = entries.iter().position(|entry| work.now < cooldown_ends_at(entry)) {
        progress.due_at = entries.get(index).map(cooldown_ends_at);
        entries.truncate(index);
    }
    if let Some(last) = entries.last() {
        progress.read_to_time = last.standing.last_mailed_at;
        progress.read_to_id = last.id;
    }

    let asked = askable(app, &mut work.tx, slug, &entries).await?;
    let hashes = Vec::from_iter(asked.iter().map(|(_, hash)| (slug, hash.as_str())));
    last_calls::add(&mut work.tx, &hashes).await?;
    for (id, _) in &asked {
        work.queue_mail(NewMail::to(*id, MailContent::LastCall));
    }
    save(&mut work, progress).await?;
    work.commit().await?;
    Ok(!entries.is_empty())
}

/// Whether a wave or the launch is still letting people in, whose invites go first.
async fn has_invites_to_queue(conn: &mut Conn, slug: &Slug) -> db::Result<bool> {
    if db::access::waves::under_way(conn).await?.iter().any(|wave| wave.product == *slug) {
        return Ok(true);
    }
    let product = db::products::get(conn, slug).await?;
    let counts = db::products::counts(conn, slug).await?;
    let has_people_to_admit = [Status::Confirmed, Status::Invited, Status::Expired]
        .iter()
        .any(|status| counts.get(status).is_some_and(|count| *count > 0));
    Ok(has_people_to_admit && product.is_some_and(|product| product.settings.launched))
}

/// Picks the pending entries that may be mailed and have had no last call. Returns each one's ID
/// and the hash of its address.
async fn askable(
    app: &App,
    conn: &mut Conn,
    slug: &Slug,
    entries: &[Entry],
) -> db::Result<Vec<(Id, String)>> {
    let mut people: Vec<(Id, EmailAddress, String)> = Vec::new();
    for entry in entries.iter().filter(|entry| entry.standing.unsubscribed_at.is_none()) {
        if let Some(address) = entry.address() {
            let hash = suppressions::hash(&app.keys, &address);
            people.push((entry.id, address, hash));
        }
    }
    let hashes = Vec::from_iter(people.iter().map(|(.., hash)| hash.clone()));
    let suppressed = suppressions::among(conn, &hashes).await?;
    let addresses = Vec::from_iter(hashes.iter().map(|hash| (slug, hash.as_str())));
    let called = last_calls::among(conn, &addresses).await?;
    let domains =
        Vec::from_iter(people.iter().flat_map(|(_, address, _)| address.domain_and_parents()));
    let blocked: HashSet<String> = blocked_domains::among(&domains).on(conn).await?;

    let mut askable = Vec::new();
    for (id, address, hash) in &people {
        let is_blocked = address.domain_and_parents().any(|domain| blocked.contains(domain));
        if !is_blocked && !suppressed.contains_key(hash) && !called.contains(hash) {
            askable.push((*id, hash.clone()));
        }
    }
    Ok(askable)
}
