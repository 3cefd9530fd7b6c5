//! A daily or weekly summary, for the members and the webhook endpoints that ask for one.

use crate::mail::backlog;
use crate::page::funnel::breakdown;
use crate::referrals::rewards;
use crate::team::time_zone;
use crate::{backup, products};
use app::{App, Error, Result};
use clock::{DAY, HOUR, Time};
use db::campaigns::digests;
use db::contests;
use db::mail::outbox::{self, NewMail};
use db::referrals::credits;
use db::team::admin_products::Products;
use db::team::admins;
use db::webhooks::deliveries::{self, Delivery};
use db::webhooks::endpoints::{self, Endpoint};
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::campaigns::digest::{Period, Reader};
use domain::contests::Phase;
use domain::id::Id;
use domain::line::label::LabelKind;
use domain::line::life::Status;
use domain::mail::content::{Digest, DigestLine, MailContent};
use domain::page::funnel::last_days;
use domain::products::Product;
use domain::team::role::Role;
use domain::webhooks::event::EventKind;
use i18n::group_digits;

const SOURCES_NAMED: usize = 3;

/// Sets how often an admin gets a digest. `None` stops the digests.
#[boxed]
pub async fn ask_for(app: &App, admin: Id, period: Option<Period>) -> Result<()> {
    let mut tx = app.db.write().await?;
    let zone = time_zone::get(&mut tx).await?;
    let next = period.map(|period| (period, period.next_after(app.clock.now(), &zone)));
    digests::set(&mut tx, admin, next).await?;
    Ok(tx.commit().await?)
}

/// Queues the digests that are due. It leaves none for later, so it always returns false.
#[boxed]
pub async fn step(app: &App) -> Result<bool> {
    let now = app.clock.now();
    let members = digests::due(&mut *app.db.read().await?, now).await?;
    for (admin, period) in members {
        queue_email(app, admin, period, now).await?;
    }
    let endpoints = digests::due_at_endpoints(&mut *app.db.read().await?, now).await?;
    for endpoint in endpoints {
        queue_delivery(app, endpoint, now).await?;
    }
    Ok(false)
}

async fn queue_email(app: &App, admin: Id, period: Period, now: Time) -> Result<()> {
    let Some(admin) = admins::get(&mut *app.db.read().await?, admin).await? else { return Ok(()) };
    let mut products = products::all(app).await?;
    products.retain(|product| admin.sees(&product.slug));
    let sees_server = admin.role >= Role::Viewer && admin.has_all_products();
    let lines = lines(app, period, now, &products, admin.role, sees_server).await?;
    let reader = Reader {
        admin: admin.id,
        role: admin.role.to_string(),
        products: products.into_iter().map(|product| product.slug).collect(),
        sees_server,
    };

    let mut tx = app.db.write().await?;
    let next = period.next_after(now, &time_zone::get(&mut tx).await?);
    if digests::take(&mut tx, admin.id, now, next).await? && !lines.is_empty() {
        let digest =
            Digest { to: admin.email, subject: period.title().into(), lines, reader: Some(reader) };
        let mail = NewMail::to_given_address(MailContent::Digest(digest));
        outbox::enqueue(&mut tx, &[mail], &app.clock).await?;
    }
    tx.commit().await?;
    app.mail_queued.notify_one();
    Ok(())
}

async fn queue_delivery(app: &App, endpoint: Endpoint, now: Time) -> Result<()> {
    let Some(period) = endpoint.digest_period() else { return Ok(()) };
    let mut products = products::all(app).await?;
    if let Some(only) = &endpoint.product {
        products.retain(|product| product.slug == *only);
    }
    // Viewers can read the log of deliveries, so the digest holds only what they may see.
    let lines =
        lines(app, period, now, &products, Role::Viewer, endpoint.product.is_none()).await?;
    let mut delivery = Delivery::new(&app.clock, endpoint.id, EventKind::digest(period));
    delivery.data.insert("title".into(), period.title().into());
    delivery.data.insert("lines".into(), serde_json::to_value(&lines).map_err(Error::fault)?);
    delivery.data.insert("url".into(), app.config.base_url.url("/admin").into());

    let mut tx = app.db.write().await?;
    db::webhooks::lock(&mut tx).await?;
    let Some(mut current) = endpoints::get(&mut tx, endpoint.id).await? else { return Ok(()) };
    // Another node may have queued the digest meanwhile, or an owner changed what it is about.
    if current.digest_due_at != endpoint.digest_due_at || current.product != endpoint.product {
        return Ok(());
    }
    current.digest_due_at = Some(period.next_after(now, &time_zone::get(&mut tx).await?));
    endpoints::save(&mut tx, &current).await?;
    if !lines.is_empty() {
        deliveries::add(&mut tx, &[delivery]).await?;
    }
    Ok(tx.commit().await?)
}

/// What a digest says of these products to a reader with this role.
async fn lines(
    app: &App,
    period: Period,
    now: Time,
    products: &[Product],
    role: Role,
    sees_server: bool,
) -> Result<Vec<DigestLine>> {
    let zone = time_zone::get(&mut *app.db.read().await?).await?;
    let mut days = last_days(period.days() + 1, now, &zone);
    // Today is not over, so it is left out.
    days.pop();
    let span = match (days.first(), days.last()) {
        (Some(first), Some(last)) => first.start..last.end,
        _ => now - DAY..now,
    };
    let mut health = Vec::new();
    if sees_server {
        health.push(mail_line(app).await?);
        health.extend(app.db.shortage().map(|shortage| shortage.to_string()));
        health.extend(backup::health(app).await?.trouble().map(|why| why.replace('\n', " ")));
    }
    let mut lines = Vec::from_iter(health.into_iter().map(DigestLine::Text));
    let slugs = Products::Chosen(products.iter().map(|product| product.slug.clone()).collect());
    let hidden = db::access::codes::hidden_within(&mut *app.db.read().await?, role, &slugs).await?;
    for product in products {
        let mut texts = figure_lines(app, product, span.clone(), role, &hidden).await?;
        if role >= Role::Viewer {
            texts.extend(task_lines(app, product).await?);
        }
        lines.push(DigestLine::Heading(product.settings.name.clone()));
        lines.extend(texts.into_iter().map(DigestLine::Text));
    }
    Ok(lines)
}

fn number(number: i64) -> String {
    group_digits(number, ",")
}

async fn mail_line(app: &App) -> Result<String> {
    let backlog = backlog::measure(app).await?;
    let tallies =
        db::products::tallies::totals_from(&mut *app.db.read().await?, app.clock.now() - DAY)
            .await?;
    let failed = tallies.get("failed").copied().unwrap_or(0);
    let mut troubles = Vec::new();
    if let Some(why) = backlog.fault().or(backlog.bulk_fault()) {
        troubles.push(format!("Email is paused: {}", why.replace('\n', " ")));
    }
    if backlog.oldest > HOUR {
        troubles.push(format!("Emails waiting: {}, some for over an hour.", number(backlog.mails)));
    }
    if failed > 0 {
        troubles.push(format!("Emails that failed since yesterday: {}.", number(failed)));
    }
    Ok(if troubles.is_empty() {
        "There is no trouble with email.".into()
    } else {
        troubles.join(" ")
    })
}

async fn figure_lines(
    app: &App,
    product: &Product,
    span: std::ops::Range<Time>,
    role: Role,
    hidden: &HiddenCodes,
) -> Result<Vec<String>> {
    let mut sources = breakdown(app, &product.slug, LabelKind::Source, span).await?;
    let joins = sources.iter().map(|(_, counts)| counts.joins).sum();
    let confirms = sources.iter().map(|(_, counts)| counts.confirms).sum();
    let conn = &mut *app.db.read().await?;
    let waiting =
        db::products::counts(conn, &product.slug).await?.remove(&Status::Confirmed).unwrap_or(0);
    let mut lines = vec![format!(
        "Joined: {}. Confirmed: {}. Waiting now: {}.",
        number(joins),
        number(confirms),
        number(waiting)
    )];
    sources.retain(|(name, counts)| counts.confirms > 0 && role.may_read_origin(name));
    let best = sources.iter().take(SOURCES_NAMED);
    let best = Vec::from_iter(
        best.map(|(name, it)| format!("{:.60} ({})", hidden.masked(name), number(it.confirms))),
    );
    if !best.is_empty() {
        lines.push(format!("Best sources, by confirmations: {}.", best.join(", ")));
    }
    Ok(lines)
}

/// What waits for someone to act in the console.
async fn task_lines(app: &App, product: &Product) -> Result<Vec<String>> {
    let conn = &mut *app.db.read().await?;
    let mut lines = Vec::new();
    let flagged = credits::count_flagged(conn, &product.slug).await?;
    if flagged > 0 {
        lines.push(format!("Referrals that await your review: {}.", number(flagged)));
    }
    if let Some(contest) = contests::open(conn, &product.slug).await?
        && contest.phase(app.clock.now()) == Phase::Frozen
    {
        let title = &contest.terms.title;
        lines.push(format!("“{title}” has ended, and waits for you to publish its list."));
    }
    for (reward, pool) in rewards::running_low(conn, product).await? {
        lines.push(format!("Coupons left for “{}”: {}.", reward.title, number(pool.left)));
    }
    Ok(lines)
}
