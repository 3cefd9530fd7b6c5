//! Queues the steps that are due. It stays only a little ahead of sending, so that whether a step
//! fits a person is judged as late as possible.

use std::collections::HashSet;

use async_trait::async_trait;

use super::pacing::Pacing;
use crate::campaigns::broadcasts::mails_ahead;
use crate::chunks::{self, Chunk};
use crate::step_each;
use app::{App, UnitOfWork};
use clock::Time;
use db::Conn;
use db::access::invites;
use db::campaigns::{broadcasts, sequences};
use db::line::search::{Ranked, Search};
use db::mail::outbox::{NewMail, counts};
use db::mail::state;
use domain::access::invite::Invite;
use domain::boxed;
use domain::campaigns::broadcast::is_subscribed;
use domain::campaigns::sequence::{Cause, Step, StepState};
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::paging::{Cursor, Sort};
use domain::mail::MailState;
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;
use domain::products::Slug;
use domain::webhooks::event::{Event, EventKind};

const PEOPLE_AT_ONCE: i64 = 500;
const RELEASED_AT_ONCE: i64 = 2000;

/// Does some of the work that the steps have. Returns true while there may be more to do at once.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    // Releasing ends before queueing goes on, or it would meet those who are put off again.
    let releasing = sequences::next_releasing(&mut *app.db.read().await?).await?;
    if let Some((step, product)) = releasing {
        let mut work = UnitOfWork::on_product(app, &product).await?;
        sequences::release_some(&mut work.tx, step, RELEASED_AT_ONCE).await?;
        work.commit().await?;
        return Ok(true);
    }
    let steps = sequences::with_work(&mut *app.db.read().await?, app.clock.now()).await?;
    step_each(&steps, |step| advance(app, step)).await
}

async fn advance(app: &App, step: &Step) -> db::Result<bool> {
    let mut has_more = false;
    if step.reached_to.is_some() {
        has_more |= chunks::advance::<EarlierPeople>(app, step).await?.has_more();
    }
    has_more |= chunks::advance::<DuePeople>(app, step).await?.has_more();
    Ok(has_more)
}

/// The next of those who met a step's cause before the step existed, and whom the owner has added.
struct EarlierPeople(Vec<Ranked>);

#[async_trait]
impl Chunk for EarlierPeople {
    type Row = Step;
    type Error = sqlx::Error;

    async fn read(_: &App, conn: &mut Conn, seen: &Step) -> db::Result<Option<Self>> {
        let Some(product) = db::products::get(conn, &seen.product).await? else { return Ok(None) };
        let earlier = seen.earlier_people(&product.settings);
        let search = Search::plan(conn, &seen.product, earlier, Sort::Oldest).await?;
        let after = seen.reached_to.as_ref().and_then(|text| text.parse().ok());
        Ok(Some(Self(search.page(conn, after, PEOPLE_AT_ONCE).await?)))
    }

    fn product(step: &Step) -> &Slug {
        &step.product
    }

    async fn reload(conn: &mut Conn, seen: &Step) -> db::Result<Option<Step>> {
        sequences::get(conn, seen.id).await
    }

    fn is_unchanged(seen: &Step, current: &Step) -> bool {
        current.reached_to == seen.reached_to
    }

    async fn apply(self, work: &mut UnitOfWork<'_>, step: &mut Step) -> db::Result<bool> {
        let Self(page) = self;
        let ids = Vec::from_iter(page.iter().map(|ranked| ranked.entry.id));
        work.locked.load(&mut work.tx, &ids).await?;
        let known = sequences::known(&mut work.tx, step.id, &ids).await?;
        let known: HashSet<_> = known.into_iter().map(|(id,)| id).collect();
        let invites = invites::of_entries(&mut work.tx, &ids).await?;
        let mut people = Vec::new();
        for id in ids {
            let Some(entry) = work.locked.entry(id) else { continue };
            if is_subscribed(entry) && !known.contains(&id) {
                people.push((id, Some(waiting_since(step, entry, invites.get(&id), work.now))));
            }
        }
        sequences::set_waiting(&mut work.tx, step.id, &people).await?;

        let is_full_page = page.len() as i64 == PEOPLE_AT_ONCE;
        step.reached_to = match page.last() {
            Some(last) if is_full_page => Some(Cursor::from(&last.entry).to_string()),
            _ => None,
        };
        sequences::save(&mut work.tx, step).await?;
        Ok(true)
    }
}

/// When an earlier person met the step's cause, as nearly as that is on record.
fn waiting_since(step: &Step, entry: &Entry, invite: Option<&Invite>, now: Time) -> Time {
    let recorded = match step.cause {
        Cause::Invited => invite.and_then(|invite| invite.sent_at).or(Some(now)),
        Cause::Admitted => invite.and_then(|invite| invite.redeemed_at),
        Cause::Confirmed | Cause::Friend | Cause::Reward(_) => None,
    };
    recorded.or(entry.standing.confirmed_at).unwrap_or(entry.created_at)
}

/// The next people for whom a step is due. Their own rows serve as the cursor, since someone who
/// has been dealt with is not due any more.
struct DuePeople {
    due: Vec<Id>,
    /// The entries in `due` that match the step's filter.
    matching: Vec<Id>,
    read_at: Time,
    /// How many more of the step's mails the outbox should hold.
    room: i64,
}

#[async_trait]
impl Chunk for DuePeople {
    type Row = Step;
    type Error = sqlx::Error;

    async fn read(app: &App, conn: &mut Conn, seen: &Step) -> db::Result<Option<Self>> {
        let read_at = app.clock.now();
        let unsent = broadcasts::unsent(conn, seen.id, read_at).await?;
        let room = (mails_ahead(app, conn).await? - unsent.due).clamp(0, PEOPLE_AT_ONCE);
        let due = sequences::due(conn, seen, read_at, room).await?;
        if seen.state != StepState::On || (due.is_empty() && unsent.held == 0) {
            return Ok(None);
        }
        let matching = Search::among(conn, &seen.product, seen.filter.clone(), due.clone()).await?;
        Ok(Some(Self { due, matching, read_at, room }))
    }

    fn product(step: &Step) -> &Slug {
        &step.product
    }

    async fn reload(conn: &mut Conn, seen: &Step) -> db::Result<Option<Step>> {
        sequences::get(conn, seen.id).await
    }

    fn is_unchanged(seen: &Step, current: &Step) -> bool {
        current.state == seen.state && current.filter == seen.filter
    }

    async fn apply(self, work: &mut UnitOfWork<'_>, step: &mut Step) -> db::Result<bool> {
        queue_due(work, step, self).await?;
        Ok(true)
    }
}

/// Queues the step for each of the people, puts it off, or skips them if it does not fit them.
async fn queue_due(work: &mut UnitOfWork<'_>, step: &Step, people: DuePeople) -> db::Result<()> {
    let DuePeople { due, matching, read_at, room } = people;
    let Some(product) = work.locked.product(&step.product).cloned() else { return Ok(()) };
    // A step's mail that ends makes its recipient's other steps due again. Without this lock, one
    // could end after the pacing is read and before the person is put off, and release nothing.
    state::lock(&mut work.tx).await?;
    broadcasts::release_held(&mut work.tx, step.id, work.now).await?;
    // Another node may have dealt with some of them since.
    let mut ids = sequences::due(&mut work.tx, step, read_at, room).await?;
    ids.retain(|id| due.contains(id));
    work.locked.load(&mut work.tx, &ids).await?;
    let pacing =
        Pacing::load(&mut work.tx, &ids, product.settings.several_steps_a_day, work.now).await?;

    let mut done = Vec::new();
    let mut put_off = Vec::new();
    let mut skipped = Vec::new();
    for id in ids {
        let fits = matching.contains(&id)
            && work.locked.entry(id).is_some_and(|entry| step.fits(entry, &product.settings));
        if !fits {
            skipped.push(id);
        } else if let Some(until) = pacing.put_off_to(id, step.id) {
            put_off.push((id, until));
            continue;
        } else {
            work.queue_mail(NewMail::to(id, MailContent::Step(step.id)));
            work.announce(
                Event::about(id, EventKind::StepQueued).with("step_id", step.id.to_string()),
            );
        }
        done.push((id, None));
    }
    sequences::set_waiting(&mut work.tx, step.id, &done).await?;
    sequences::put_off(&mut work.tx, step, &put_off).await?;
    sequences::release_people(&mut work.tx, &skipped).await?;
    let outcome = (MailKind::Step, Some(step.id), MailState::Cancelled);
    counts::add(&mut work.tx, &vec![outcome; skipped.len()]).await?;
    Ok(())
}
