//! Ending the waitlist, and admitting everyone.

use super::invites;
use crate::actions::products;
use crate::app::{Actor, App, Result, UnitOfWork};
use crate::db;
use crate::db::search::Search;
use crate::domain::filter::{Filter, Sort};
use crate::domain::id::Id;
use crate::domain::invite::{Invite, InviteState};
use crate::domain::life::{Status, Step};
use crate::domain::product::{Product, Settings, Slug};

const ADMITTED_PER_STEP: i64 = 500;

/// Ends the waitlist, or reopens it. Those who have been admitted stay so.
pub async fn set_launched(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    launched: bool,
) -> Result<Product> {
    let edit = |settings: &mut Settings| {
        (settings.launched, settings.open) = (launched, !launched);
        settings.autopilot.take_if(|_| launched);
    };
    products::change(app, actor, slug, edit).await
}

/// Admits a few more on each launched product, also those who confirm late. True while it does.
pub async fn step(app: &App) -> Result<bool> {
    let mut admitted = false;
    for product in products::all(app).await?.iter().filter(|product| product.settings.launched) {
        for (status, sort) in [
            (Status::Invited, Sort::Oldest),
            (Status::Confirmed, Sort::Rank),
            (Status::Expired, Sort::Oldest),
        ] {
            let mut conn = app.db.read().await?;
            let filter = Filter { status: Some(status), ..Filter::default() };
            let search = Search::plan(&mut conn, &product.slug, filter, sort).await?;
            let next = search.page(&mut conn, None, ADMITTED_PER_STEP).await?;
            drop(conn);
            if !next.is_empty() {
                admit(app, &Vec::from_iter(next.iter().map(|ranked| ranked.entry.id))).await?;
                admitted = true;
                break;
            }
        }
    }
    Ok(admitted)
}

/// Each gets an invite that never expires, so an app that still asks for a code lets them in.
async fn admit(app: &App, ids: &[Id]) -> db::Result<()> {
    let mut work = UnitOfWork::on_entries(app, ids).await?;
    let mut held = db::invites::of_entries(&mut work.tx, ids).await?;
    let mut lasting = Vec::new();
    for id in ids {
        if !work.locked.entry(*id).is_some_and(|entry| entry.status().allows(Step::Admit)) {
            continue;
        }
        lasting.push(
            match held.remove(id).filter(|invite| invite.state_at(work.now) == InviteState::Open) {
                Some(open) => Invite { life: None, remind_at: None, expires_at: None, ..open },
                None => invites::issue(&mut work, *id, None, None),
            },
        );
        invites::advance(&mut work, *id, Step::Admit);
    }
    db::invites::save(&mut work.tx, &lasting).await?;
    work.commit().await
}
