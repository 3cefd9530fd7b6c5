//! Ending the waitlist, and admitting everyone.

use super::invites;
use crate::{products, step_each};
use app::{Actor, App, Result, UnitOfWork};
use db::Conn;
use db::line::search::Search;
use domain::access::invite::{Invite, InviteState};
use domain::boxed;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::line::life::{Status, Step};
use domain::line::paging::Sort;
use domain::mail::content::MailContent;
use domain::products::{Product, Settings, Slug};

const ADMITTED_PER_STEP: i64 = 500;

/// Ends the waitlist, or reopens it. Reopening does not undo any admission.
#[boxed]
pub async fn set_launched(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    launched: bool,
) -> Result<Product> {
    let edit = |settings: &mut Settings| {
        settings.launched = launched;
        settings.open = !launched;
        if launched {
            settings.autopilot = None;
        }
    };
    products::change(app, actor, slug, edit).await
}

/// Admits a few more people on each launched product. Returns true if there were any.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    let mut launched = products::all(app).await?;
    launched.retain(|product| product.settings.launched);
    Ok(step_each(launched, |product| admit_some(app, product.slug)).await?)
}

async fn admit_some(app: &App, product: Slug) -> db::Result<bool> {
    let ids = next_to_admit(&mut *app.db.read().await?, &product).await?;
    if ids.is_empty() {
        return Ok(false);
    }
    let mut work = UnitOfWork::on_entries(app, &ids).await?;
    admit_if_launched(&mut work, &ids).await?;
    work.commit().await?;
    Ok(true)
}

async fn next_to_admit(conn: &mut Conn, product: &Slug) -> db::Result<Vec<Id>> {
    for (status, sort) in [
        (Status::Invited, Sort::Oldest),
        (Status::Confirmed, Sort::Rank),
        (Status::Expired, Sort::Oldest),
    ] {
        let filter = Filter { status: Some(status), ..Filter::default() };
        let search = Search::plan(conn, product, filter, sort).await?;
        let next = search.page(conn, None, ADMITTED_PER_STEP).await?;
        if !next.is_empty() {
            return Ok(next.iter().map(|ranked| ranked.entry.id).collect());
        }
    }
    db::access::invites::accepted_without_app(conn, product, ADMITTED_PER_STEP).await
}

/// Admits those of these loaded entries whose product has launched. Each ends with an invite that
/// never expires, so that an app that still asks for a code lets them in, and with a mail of it.
pub async fn admit_if_launched(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let has_launched = |id: &&Id| {
        let product = work.locked.entry(**id).and_then(|entry| work.locked.product(&entry.product));
        product.is_some_and(|product| product.settings.launched)
    };
    let ids: Vec<_> = ids.iter().filter(has_launched).copied().collect();
    let mut held = db::access::invites::of_entries(&mut work.tx, &ids).await?;
    let mut lasting = Vec::new();
    for id in ids {
        let old = held.remove(&id);
        let may_be_admitted =
            work.locked.entry(id).is_some_and(|it| it.status().allows(Step::Admit));
        if !may_be_admitted && !invites::needs_code(work, id, old.as_ref()) {
            continue;
        }
        let invite = match old.filter(|old| old.state_at(work.now) == InviteState::Open) {
            Some(open) if open.undelivered_at.is_some() => {
                work.queue_mail(invites::mail_of(&open, MailContent::Invite));
                open.renewed(None)
            }
            Some(open) => Invite { life: None, remind_at: None, expires_at: None, ..open },
            None => invites::issue(work, id, None, None),
        };
        lasting.push(invite);
        invites::change_status(work, id, Step::Admit);
    }
    db::access::invites::save(&mut work.tx, &lasting).await
}
