//! Draws the previews of pages and share links. They are drawn one at a time and with pauses, so
//! that a crawl of share links cannot slow joins.

use std::time::{Duration, Instant};

use data_encoding::HEXLOWER;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::logo;
use crate::referrals::referrers::{Referrer, Referrers};
use app::heavy_work::SMALL_WORK_BYTES;
use app::page_cache::File;
use app::{App, Error, Result};
use clock::{DAY, MINUTE};
use db::line::{ranks, tickets};
use domain::boxed;
use domain::line::life::Status;
use domain::line::ticket::TicketCodes;
use domain::page::palette::Style;
use domain::products::{Product, Settings};
use domain::referrals::code::GivenCode;
use i18n::Language;
use pictures::link_preview::{self, Card};

/// After a drawing, the next waits this many times as long: a tenth of one core at most.
const PAUSE_FACTOR: u32 = 9;
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// How far a share link's number can be behind.
pub const TICKET_LIFE: Duration = MINUTE.saturating_mul(10);

pub enum Preview {
    Wanted(File),
    /// The page's, for a share link whose turn would be too long in coming.
    StandIn(File),
}

/// Changes with anything that is drawn.
pub fn version(
    Settings { name, description, accent, look, logo_version, open, hide_ranks, .. }: &Settings,
) -> String {
    let drawn =
        json!([name, description, accent, look, logo_version, open, hide_ranks]).to_string();
    HEXLOWER.encode(&Sha256::digest(drawn)[..6])
}

#[boxed]
pub async fn get(
    app: &App,
    product: &Product,
    language: Language,
    code: Option<GivenCode>,
) -> Result<Preview> {
    let code = if product.settings.hide_ranks { None } else { code };
    let page_key =
        format!("preview {} {} {}", product.slug, version(&product.settings), language.tag());
    let key = code.as_ref().map_or(page_key.clone(), |code| format!("{page_key} {code}"));
    let cached = |key: &str| app.pages.files.get(key, app.clock.now());
    if let Some(file) = cached(&key) {
        return Ok(Preview::Wanted(file));
    }
    let _permit = match (app.pages.preview_queue.try_acquire(), cached(&page_key)) {
        (Err(_), Some(file)) => return Ok(Preview::StandIn(file)),
        // With the queue full, a share link waits only for the page's preview, which is drawn once.
        (Err(_), None) if code.is_some() => {
            let (Preview::Wanted(file) | Preview::StandIn(file)) =
                Box::pin(get(app, product, language, None)).await?;
            return Ok(Preview::StandIn(file));
        }
        (permit, _) => permit.ok(),
    };
    let lock = app.pages.preview_lock.clone().lock_owned().await;
    let number = match &code {
        Some(code) if cached(&key).is_none() => number_of(app, product, code).await?,
        _ => None,
    };
    let (key, life) = if number.is_some() || cached(&key).is_some() {
        (key, TICKET_LIFE)
    } else {
        (page_key, DAY)
    };
    if let Some(file) = cached(&key) {
        return Ok(Preview::Wanted(file));
    }
    let draw = prepare(app, product, language, number).await?;
    // A drawing holds a few copies of its own pixels, and at most one stored picture.
    let reservation = app.heavy_work.reserve(SMALL_WORK_BYTES).await?;
    // The drawing has its own task, so that a client which hangs up cannot cut the pause short.
    let drawing = tokio::spawn(async move {
        let started = Instant::now();
        let drawn = tokio::task::spawn_blocking(draw).await;
        drop(reservation);
        let pause = tokio::time::sleep((PAUSE_FACTOR * started.elapsed()).min(LONGEST_PAUSE));
        tokio::spawn(async move {
            pause.await;
            drop(lock);
        });
        drawn
    });
    let bytes =
        drawing.await.and_then(|drawn| drawn).map_err(Error::fault)?.map_err(Error::Fault)?;
    let file = File { media_type: "image/jpeg".into(), bytes: bytes.into() };
    app.pages.files.insert(&key, file.clone(), app.clock.now(), life);
    Ok(Preview::Wanted(file))
}

/// A ticket's comes from the ticket alone, and for as long as its page is shown.
async fn number_of(app: &App, product: &Product, code: &GivenCode) -> db::Result<Option<i64>> {
    let conn = &mut *app.db.read().await?;
    if let Some(serial) = TicketCodes::of(product, &app.keys).serial(code) {
        let ticket = tickets::get(conn, &product.slug, serial).await?.map(|it| it.ticket);
        return Ok(ticket
            .filter(|it| app.clock.now() < it.created_at + app.config.pending_retention)
            .map(|it| it.number));
    }
    let referrers = Referrers::look_up(conn, &app.keys, &[(product, code)]).await?;
    let Some(Referrer::Member(id)) = referrers.named_by(&product.slug, code) else {
        return Ok(None);
    };
    Ok(ranks::place(conn, id)
        .await?
        .filter(|place| place.status == Status::Confirmed)
        .and_then(|place| place.rank))
}

type Draw = Box<dyn FnOnce() -> anyhow::Result<Vec<u8>> + Send>;

async fn prepare(
    app: &App,
    product: &Product,
    language: Language,
    number: Option<i64>,
) -> Result<Draw> {
    let Product { slug, settings, .. } = product;
    if number.is_none()
        && let Some(id) = &settings.look.preview_picture
    {
        let file = db::page::pictures::file(&mut *app.db.read().await?, slug, id, false).await?;
        if let Some((_, bytes)) = file {
            return Ok(Box::new(move || link_preview::crop(&bytes)));
        }
    }
    let say = |key| settings.say(language, key);
    let ours = say(if settings.open { "join-title" } else { "closed-title" }).to_string();
    let (headline, footnote) = match (number, settings.look.headline.clone()) {
        (Some(number), _) => (
            Some(say("status-rank").number("rank", number).to_string()),
            say("share-message").to_string(),
        ),
        (None, Some(headline)) if settings.open => (Some(headline), say("join-button").to_string()),
        (None, headline) => (headline, settings.summary()),
    };
    let card = Card {
        logo_replaces_name: settings.logo_replaces_name(),
        style: Style::of(settings),
        logo: logo::file(app, product).await?.map(|logo| logo.bytes.into()),
        name: settings.name.clone(),
        lead_in: number.map(|_| say("preview-my-place").to_string()),
        headlines: headline
            .into_iter()
            .chain([ours, app.config.base_url.host().to_string()])
            .collect(),
        footnote,
    };
    Ok(Box::new(move || card.draw()))
}
