//! A daily or weekly mail to the admins who ask for one.

use crate::mail::backlog;
use crate::page::funnel::Funnel;
use crate::referrals::rewards;
use crate::team::time_zone;
use crate::{backup, products};
use app::{App, Result};
use clock::{DAY, HOUR, Time};
use db::campaigns::digests;
use db::contests;
use db::mail::outbox::{self, NewMail};
use db::referrals::credits;
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::campaigns::digest::Period;
use domain::contests::Phase;
use domain::id::Id;
use domain::line::life::Status;
use domain::mail::content::{Digest, DigestLine, MailContent};
use domain::page::funnel::{Counts, last_days};
use domain::products::Product;
use domain::team::role::Role;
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
    let due = digests::due(&mut *app.db.read().await?, now).await?;
    for (admin, period, address) in due {
        let zone = time_zone::get(&mut *app.db.read().await?).await?;
        let mut days = last_days(period.days() + 1, now, &zone);
        // Today is not over, so it is left out.
        days.pop();
        let span = match (days.first(), days.last()) {
            (Some(first), Some(last)) => first.start..last.end,
            _ => now - DAY..now,
        };
        let when = if period == Period::Daily { "yesterday" } else { "in the last seven days" };
        let mut health = vec![mail_line(app).await?];
        health.extend(app.db.shortage().map(|shortage| shortage.to_string()));
        health.extend(backup::health(app).await?.trouble().map(|why| why.replace('\n', " ")));
        let mut lines = Vec::from_iter(health.into_iter().map(DigestLine::Text));
        let reader = db::team::admins::get(&mut *app.db.read().await?, admin).await?;
        let role = reader.map_or(Role::Viewer, |reader| reader.role);
        let hidden = db::access::codes::hidden_from(&mut *app.db.read().await?, role).await?;
        for product in products::all(app).await? {
            let texts = product_lines(app, &product, span.clone(), &hidden).await?;
            lines.push(DigestLine::Heading(product.settings.name.clone()));
            lines.extend(texts.into_iter().map(DigestLine::Text));
        }
        let mut tx = app.db.write().await?;
        if digests::take(&mut tx, admin, now, period.next_after(now, &zone)).await? {
            let digest = Digest { to: address, subject: format!("Your waitlist {when}"), lines };
            let mail = NewMail::to_given_address(MailContent::Digest(digest));
            outbox::enqueue(&mut tx, &[mail], &app.clock).await?;
        }
        tx.commit().await?;
        app.mail_queued.notify_one();
    }
    Ok(false)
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
        troubles.push(format!("Mail is paused: {}", why.replace('\n', " ")));
    }
    if backlog.oldest > HOUR {
        troubles.push(format!("Mails waiting: {}, some for over an hour.", number(backlog.mails)));
    }
    if failed > 0 {
        troubles.push(format!("Mails that failed since yesterday: {}.", number(failed)));
    }
    Ok(if troubles.is_empty() {
        "There is no trouble with mail.".into()
    } else {
        troubles.join(" ")
    })
}

async fn product_lines(
    app: &App,
    product: &Product,
    span: std::ops::Range<Time>,
    hidden: &HiddenCodes,
) -> Result<Vec<String>> {
    let funnel = Funnel::read(app, &product.slug, vec![span]).await?;
    let Counts { joins, confirms, .. } = funnel.over_time(None).pop().unwrap_or_default();
    let conn = &mut *app.db.read().await?;
    let waiting =
        db::products::counts(conn, &product.slug).await?.remove(&Status::Confirmed).unwrap_or(0);
    let mut lines = vec![format!(
        "Joined: {}. Confirmed: {}. Waiting now: {}.",
        number(joins),
        number(confirms),
        number(waiting)
    )];
    let best = funnel.sources.iter().filter(|source| source.total.confirms > 0).take(SOURCES_NAMED);
    let best = Vec::from_iter(
        best.map(|it| format!("{:.60} ({})", hidden.masked(&it.name), number(it.total.confirms))),
    );
    if !best.is_empty() {
        lines.push(format!("Best sources, by confirmations: {}.", best.join(", ")));
    }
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
