//! Inviting the next people in line, or chosen ones.

use std::time::{Duration, Instant};

use async_trait::async_trait;

use super::invites::{self, Eligible};
use super::last_calls;
use crate::chunks::{self, Chunk};
use crate::line::entries::rerank;
use crate::step_each;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::access::waves::{self, Wave};
use db::line::search::{Ranked, Search};
use db::{Conn, products};
use domain::access::autopilot::check_size;
use domain::boxed;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::life::Status;
use domain::line::paging::{Cursor, Sort};
use domain::products::{Product, Slug};
use i18n::Phrase;

pub const MAX_CHOSEN: usize = 1000;
const INVITES_PER_STEP: i64 = 500;
/// How long a caller waits for its wave. The worker finishes one that takes longer.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The people whom a wave is to invite.
pub enum Invitees {
    Next {
        size: i64,
        filter: Box<Filter>,
    },
    /// The next people as a preview found them. Nobody takes the place of one who has gone since.
    Previewed {
        ids: Vec<Id>,
        filter: Box<Filter>,
    },
    Chosen(Vec<Id>),
}

/// Refuses a wave that makes no sense, naming `size_field` if its size is why.
pub fn check(size: i64, filter: &Filter, size_field: &str) -> Result<i64> {
    check_filter(filter)?;
    check_size(size).map_err(|problem| Error::invalid(size_field, problem))
}

pub fn check_filter(filter: &Filter) -> Result<()> {
    if filter.status.is_some_and(|status| status != Status::Confirmed) {
        return Err(Error::Conflict(
            "A wave invites only those who are waiting, whose status is confirmed.".into(),
        ));
    }
    Ok(())
}

/// The first `limit` people that a wave with this filter would invite now, and the number of all
/// who match, if that is known.
#[boxed]
pub async fn preview(
    app: &App,
    product: &Slug,
    filter: &Filter,
    limit: i64,
) -> db::Result<(Vec<Ranked>, Option<i64>)> {
    let mut conn = app.db.read().await?;
    let search = Search::plan(&mut conn, product, filter.clone(), Sort::Rank).await?;
    Ok((search.page(&mut conn, None, limit).await?, search.total))
}

/// Runs a wave. If one with this `id` exists, it is only carried on and returned, so a repeat
/// invites nobody more.
#[boxed]
pub async fn run(
    app: &App,
    actor: &Actor,
    id: Id,
    product: &Slug,
    invitees: Invitees,
) -> Result<Wave> {
    let started = Instant::now();
    create(app, actor, id, product, invitees).await?;
    loop {
        let wave = advance(app, id).await?.ok_or(Error::NotFound)?;
        if wave.finished_at.is_some() || started.elapsed() > LONGEST_WAIT {
            return Ok(wave);
        }
    }
}

async fn create(
    app: &App,
    actor: &Actor,
    id: Id,
    product: &Slug,
    invitees: Invitees,
) -> Result<()> {
    let (size, filter, named) = match invitees {
        Invitees::Next { size, filter } => (check(size, &filter, "size")?, Some(*filter), None),
        Invitees::Previewed { ids, filter } => (check_named(&ids)?, Some(*filter), Some(ids)),
        Invitees::Chosen(ids) => (check_named(&ids)?, None, Some(ids)),
    };
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    if let Some(stored) = waves::get(&mut work.tx, id).await? {
        return if stored.product == *product { Ok(()) } else { Err(Error::NotFound) };
    }
    let Some(ids) = named else {
        begin(&mut work, actor, id, product, size, filter).await?;
        return Ok(work.commit().await?);
    };
    let mut wave = new_wave(actor, id, product, size, filter);
    let eligible = if wave.filter.is_some() { Eligible::Waiting } else { Eligible::WaitingOrLost };
    work.locked.load(&mut work.tx, &ids).await?;
    let invited = invites::invite_among(&mut work, &ids, eligible, Some(id)).await?;
    wave.invited = invited.len() as i64;
    finish(&mut wave, &work);
    waves::save(&mut work.tx, &wave).await?;
    if !invited.is_empty() {
        record_start(&mut work, actor, product, wave.invited).await?;
    }
    if wave.filter.is_none() {
        for id in invited {
            work.record(actor, id, "Invited");
        }
    } else if !invited.is_empty() {
        // Only a wave with a preview sends last calls, since the preview announces them.
        last_calls::follow_wave(&mut work, product).await?;
    }
    Ok(work.commit().await?)
}

/// Returns the number of these entries, or an error if a wave cannot take that many.
fn check_named(ids: &[Id]) -> Result<i64> {
    if !(1..=MAX_CHOSEN).contains(&ids.len()) {
        let why = format!("Choose 1 to {MAX_CHOSEN} people.");
        return Err(Error::invalid("entries", Phrase::english(why)));
    }
    Ok(ids.len() as i64)
}

/// Records a wave, for [`advance`] to carry out.
pub async fn begin(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    id: Id,
    product: &Slug,
    size: i64,
    filter: Option<Filter>,
) -> db::Result<()> {
    waves::save(&mut work.tx, &new_wave(actor, id, product, size, filter)).await?;
    record_start(work, actor, product, size).await
}

async fn record_start(
    work: &mut UnitOfWork<'_>,
    actor: &Actor,
    product: &Slug,
    size: i64,
) -> db::Result<()> {
    actor.did(work.app, &mut work.tx, Some(product), format!("Started a wave of {size}")).await
}

fn new_wave(actor: &Actor, id: Id, product: &Slug, size: i64, filter: Option<Filter>) -> Wave {
    Wave {
        id,
        product: product.clone(),
        actor: actor.to_string(),
        filter,
        size,
        invited: 0,
        redeemed: 0,
        expired: 0,
        undelivered: 0,
        read_to: None,
        finished_at: None,
    }
}

/// Stops a wave that is still inviting. The invites that it has sent stay open.
#[boxed]
pub async fn stop(app: &App, actor: &Actor, product: &Slug, id: Id) -> Result<Wave> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let wave = waves::get(&mut work.tx, id).await?.filter(|wave| wave.product == *product);
    let mut wave = wave.ok_or(Error::NotFound)?;
    if wave.finished_at.is_none() {
        finish(&mut wave, &work);
        waves::save(&mut work.tx, &wave).await?;
        let deed = format!("Stopped a wave at {}", wave.invited);
        actor.did(app, &mut work.tx, Some(product), deed).await?;
        work.commit().await?;
    }
    Ok(wave)
}

fn finish(wave: &mut Wave, work: &UnitOfWork<'_>) {
    wave.finished_at = Some(work.now);
    if let Some(filter) = &mut wave.filter {
        filter.forget_search();
    }
}

/// Invites a few more people in each wave that is under way. Returns false if there was no such
/// wave.
#[boxed]
pub async fn step(app: &App) -> db::Result<bool> {
    let under_way = waves::under_way(&mut *app.db.read().await?).await?;
    step_each(under_way, |wave| async move { Ok(advance(app, wave.id).await?.is_some()) }).await
}

/// Invites the wave's next chunk of people, and returns the updated wave. Returns `None` if the
/// wave or its product has been deleted.
async fn advance(app: &App, id: Id) -> db::Result<Option<Wave>> {
    let seen = waves::get(&mut *app.db.read().await?, id).await?;
    match seen {
        Some(seen) if seen.finished_at.is_none() && seen.filter.is_some() => {
            Ok(chunks::advance::<NextInLine>(app, &seen).await?.into_row())
        }
        finished_or_gone => Ok(finished_or_gone),
    }
}

/// The next people whom a wave finds. Those of them who still wait under the lock are invited.
struct NextInLine {
    people: Vec<Ranked>,
    /// Fewer people were found than were asked for.
    is_end_of_line: bool,
    /// Without a filter the front of the line is always next, whoever has moved there meanwhile.
    needs_cursor: bool,
    /// The product as it was just before the people were read.
    product_before: Product,
}

#[async_trait]
impl Chunk for NextInLine {
    type Row = Wave;
    type Error = sqlx::Error;

    async fn read(_: &App, conn: &mut Conn, seen: &Wave) -> db::Result<Option<Self>> {
        let Some(filter) = seen.filter.clone() else { return Ok(None) };
        let Some(product_before) = products::get(conn, &seen.product).await? else {
            return Ok(None);
        };
        let wanted = (seen.size - seen.invited).min(INVITES_PER_STEP);
        let needs_cursor = Filter { without_revoked: false, ..filter.clone() }.needs_a_scan()
            || !filter.labels.is_empty();
        let search = Search::plan(conn, &seen.product, filter, Sort::Rank).await?;
        let after = seen.read_to.as_ref().and_then(|text| text.parse().ok());
        let people = search.page(conn, after, wanted).await?;
        let is_end_of_line = (people.len() as i64) < wanted;
        Ok(Some(Self { people, is_end_of_line, needs_cursor, product_before }))
    }

    fn product(wave: &Wave) -> &Slug {
        &wave.product
    }

    async fn reload(conn: &mut Conn, seen: &Wave) -> db::Result<Option<Wave>> {
        waves::get(conn, seen.id).await
    }

    fn is_unchanged(seen: &Wave, current: &Wave) -> bool {
        current.finished_at.is_none()
            && current.invited == seen.invited
            && current.read_to == seen.read_to
    }

    async fn apply(self, work: &mut UnitOfWork<'_>, wave: &mut Wave) -> db::Result<bool> {
        if work.locked.product(&wave.product).is_some_and(|product| self.is_in_order(product)) {
            self.invite(work, wave).await?;
        } else {
            // The wave helps to finish the re-rank, and then reads the line from its front.
            wave.read_to = None;
            rerank::advance(work, &wave.product).await?;
        }
        waves::save(&mut work.tx, wave).await?;
        Ok(wave.finished_at.is_none())
    }
}

impl NextInLine {
    /// Whether the people were read in the true order, which a re-rank at any time since rules out.
    fn is_in_order(&self, product: &Product) -> bool {
        !self.product_before.counters.is_reordering()
            && !product.counters.is_reordering()
            && self.product_before.settings.boost == product.settings.boost
    }

    async fn invite(&self, work: &mut UnitOfWork<'_>, wave: &mut Wave) -> db::Result<()> {
        let ids: Vec<_> = self.people.iter().map(|ranked| ranked.entry.id).collect();
        work.locked.load(&mut work.tx, &ids).await?;
        let invited = invites::invite_among(work, &ids, Eligible::Waiting, Some(wave.id)).await?;
        if wave.invited == 0 && !invited.is_empty() {
            last_calls::follow_wave(work, &wave.product).await?;
        }
        wave.invited += invited.len() as i64;
        wave.read_to = match self.people.last() {
            Some(last) if self.needs_cursor => Some(Cursor::from(&last.entry).to_string()),
            _ => None,
        };
        if wave.invited == wave.size || self.is_end_of_line {
            finish(wave, work);
        }
        Ok(())
    }
}
