//! The Invites page: how invites stand, the form for the next wave, and the waves so far.

use std::collections::HashMap;

use askama::Template;

use super::autopilot;
use super::plan_form::USUAL_SIZE;
use super::unconfirmed::Unconfirmed;
use crate::Console;
use crate::line::audience::{self, Audience, Counting};
use crate::text::counted;
use db::access::waves::Wave;
use domain::id::Id;
use domain::line::life::Status;
use domain::products::Product;
use web::Answer;
use web::extract::Segments;
use web::paged::{CURSOR, Paged};

const WAVES_PER_PAGE: usize = 20;
const UNDELIVERED_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "admin/access/invites.html")]
struct Invites<'a> {
    console: &'a Console,
    product: &'a Product,
    audience: Audience,
    /// What the autopilot does, in a line.
    autopilot: String,
    counts: HashMap<Status, i64>,
    waves: Paged<Wave>,
    /// Some of the entries whose invite's mail did not arrive, with their addresses.
    undelivered: Paged<(Id, String)>,
    unconfirmed: Unconfirmed,
}

impl Invites<'_> {
    fn count(&self, status: Status) -> i64 {
        self.counts.get(&status).copied().unwrap_or(0)
    }

    fn settings_summary(&self) -> String {
        let settings = &self.product.settings;
        let life = counted(settings.invite_days, "day", "days");
        match &settings.launch_url {
            Some(url) => format!("Invites lead to {url} and work for {life}."),
            None => format!("Your app's URL is not set. Invites work for {life}."),
        }
    }
}

pub async fn show(mut console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = audience::read(&console.query)?;
    let audience = Audience::load(&console, product, &filter, Counting::Waiting).await?;
    let autopilot = autopilot::summary(&console, product).await?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let conn = &mut *console.read().await?;
    let slug = &product.slug;
    let counts = db::products::counts(conn, slug).await?;
    let waves = db::access::waves::newest(conn, slug, before, WAVES_PER_PAGE as i64 + 1).await?;
    let undelivered =
        db::access::invites::undelivered(conn, slug, UNDELIVERED_SHOWN as i64 + 1).await?;
    let waiting = counts.get(&Status::Confirmed).copied().unwrap_or(0);
    console.form.push("people", waiting.clamp(1, USUAL_SIZE).to_string());
    console.answer(&Invites {
        console: &console,
        product,
        audience,
        autopilot,
        counts,
        waves: Paged::cut(waves, WAVES_PER_PAGE),
        undelivered: Paged::cut(undelivered, UNDELIVERED_SHOWN),
        unconfirmed: Unconfirmed::read(&console, conn, product).await?,
    })
}
