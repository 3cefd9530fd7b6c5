//! Guest passes: giving them, mailing them and taking them back.

use std::collections::HashMap;

use crate::mail::reach;
use app::{App, Error, Result, UnitOfWork};
use db::access::{codes, passes};
use db::mail::outbox::NewMail;
use db::products::figures;
use domain::access::passes::{MAX_PASSES, new_pass};
use domain::boxed;
use domain::id::Id;
use domain::mail::content::MailContent;
use domain::products::Settings;
use domain::products::rules::within;
use domain::token::Purpose;
use i18n::Phrase;

/// How people were admitted. Guests came in with a pass, and members in any other way.
#[derive(Clone, Copy, PartialEq)]
pub enum AdmittedAs {
    Members,
    Guests,
}

/// Gives these loaded entries, which have just been admitted, their product's number of passes.
pub async fn give_on_admission(
    work: &mut UnitOfWork<'_>,
    ids: &[Id],
    admitted_as: AdmittedAs,
) -> db::Result<()> {
    let count = |settings: &Settings| match admitted_as {
        AdmittedAs::Guests if !settings.guests_get_passes => 0,
        _ => settings.guest_passes,
    };
    give(work, ids, count).await.map(drop)
}

pub fn check_count(count: i64) -> Result<()> {
    within(count, 1..=MAX_PASSES).map_err(|why| Error::invalid("passes", why))
}

/// Gives each of these loaded hosts `count` passes, or as many as the limits leave room for, and
/// mails them. Returns the hosts who have got any.
pub async fn give(
    work: &mut UnitOfWork<'_>,
    hosts: &[Id],
    count: impl Fn(&Settings) -> i64,
) -> db::Result<Vec<Id>> {
    let mut requests = Vec::new();
    for &host in hosts {
        let Some(entry) = work.locked.entry(host) else { continue };
        let Some(product) = work.locked.product(&entry.product) else { continue };
        let count = count(&product.settings);
        // After the launch nobody needs a pass.
        if count > 0 && !product.settings.launched {
            requests.push((host, product.slug.clone(), count, product.settings.max_guest_passes));
        }
    }
    let hosts = Vec::from_iter(requests.iter().map(|(host, ..)| *host));
    let held = passes::unused(&mut work.tx, &hosts).await?;
    let mut totals = HashMap::new();
    let mut new = Vec::new();
    let mut served = Vec::new();
    for (host, product, count, cap) in requests {
        let mut count = count.min(MAX_PASSES - held.get(&host).map_or(0, Vec::len) as i64);
        if cap > 0 {
            let total = match totals.get(&product) {
                Some(total) => *total,
                None => figures::get(&mut work.tx, &product, figures::PASSES, "").await?,
            };
            count = count.min(cap - total).max(0);
            totals.insert(product.clone(), total + count);
        }
        if count > 0 {
            new.extend(
                (0..count).map(|_| new_pass(Id::new(&work.app.clock), product.clone(), host)),
            );
            work.queue_mail(NewMail::to(host, MailContent::Passes));
            served.push(host);
        }
    }
    codes::add(&mut work.tx, &new).await?;
    Ok(served)
}

/// Ends these hosts' unused passes. Returns the host of each pass that was ended.
pub async fn take_back(work: &mut UnitOfWork<'_>, hosts: &[Id]) -> db::Result<Vec<Id>> {
    passes::end_unused(&mut work.tx, hosts).await
}

/// Replaces a host's unused passes with new ones, since their mail may have gone to someone else.
pub async fn replace(work: &mut UnitOfWork<'_>, host: Id) -> db::Result<()> {
    let ended = passes::end_unused(&mut work.tx, &[host]).await?;
    let Some(product) = work.locked.entry(host).map(|entry| entry.product.clone()) else {
        return Ok(());
    };
    let new = ended.iter().map(|_| new_pass(Id::new(&work.app.clock), product.clone(), host));
    codes::add(&mut work.tx, &Vec::from_iter(new)).await?;
    if !ended.is_empty() {
        work.queue_mail(NewMail::to(host, MailContent::Passes));
    }
    Ok(())
}

/// Mails a host their unused passes again. The status page never shows them, since its link may
/// have been pasted anywhere.
#[boxed]
pub async fn mail_again(app: &App, token: &str) -> Result<()> {
    let (mut work, entry) = UnitOfWork::on_token(app, &app.verify(token, Purpose::Status)?).await?;
    reach::require_mailable(app, &mut work.tx, &entry).await?;
    let has_launched = work.locked.product(&entry.product).is_some_and(|it| it.settings.launched);
    if has_launched || passes::unused(&mut work.tx, &[entry.id]).await?.is_empty() {
        return Err(Error::Refused(Phrase::new("passes-none")));
    }
    reach::require_cooldown_over(app, &mut work.tx, &entry, work.now).await?;
    work.mail_link(NewMail::to(entry.id, MailContent::PassesAgain));
    Ok(work.commit().await?)
}
