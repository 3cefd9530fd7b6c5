//! What the unsubscribe link in a mail does. It speaks for the address that the mail went to.

use super::changing::set_subscribed;
use app::{App, Error, Result, UnitOfWork};
use db::Conn;
use db::line::{corrected_addresses, entries};
use db::mail::{opt_outs, suppressions};
use domain::boxed;
use domain::line::entry::Entry;
use domain::mail::unsubscribe_token::UnsubscribeToken;
use domain::products::Slug;

/// Whom a link is about, as things stand today.
pub struct Recipient {
    pub product: Slug,
    /// The entry that has the address now, or else the entry that was mailed, unless that is
    /// deleted.
    pub entry: Option<Entry>,
    /// The link can resume updates only while the address is that entry's, since a mistyped address
    /// may be a stranger's.
    pub may_resume: bool,
    pub has_opted_out: bool,
    address_hash: Option<String>,
}

pub fn verify(app: &App, token: &str) -> Result<UnsubscribeToken> {
    UnsubscribeToken::verify(token, &app.keys, app.clock.now()).ok_or(Error::InvalidToken)
}

#[boxed]
pub async fn open(app: &App, token: &str) -> Result<Recipient> {
    let token = verify(app, token)?;
    find(app, &mut *app.db.read().await?, &token).await
}

async fn find(app: &App, conn: &mut Conn, token: &UnsubscribeToken) -> Result<Recipient> {
    let mailed = entries::get(conn, token.entry).await?;
    let (product, address) = match (&token.mailed_to, &mailed) {
        (Some((product, address)), _) => (product.clone(), Some(address.clone())),
        (None, Some(entry)) => (entry.product.clone(), entry.address()),
        (None, None) => return Err(Error::InvalidToken),
    };
    let key = address.as_ref().map(|address| (&product, address.key()));
    let holder = entries::by_addresses(conn, key.as_slice()).await?.pop();
    let address_hash = address.map(|address| suppressions::hash(&app.keys, &address));
    let hash = address_hash.as_deref().map(|hash| (&product, hash));
    let has_opted_out = !opt_outs::among(conn, hash.as_slice()).await?.is_empty();
    // A link that names only its entry may have gone to the address from before a correction.
    let is_address_in_doubt =
        token.mailed_to.is_none() && corrected_addresses::any_of(conn, &[token.entry]).await?;
    let may_resume = holder.is_some() && !is_address_in_doubt;
    Ok(Recipient { product, entry: holder.or(mailed), may_resume, has_opted_out, address_hash })
}

#[boxed]
pub async fn stop(app: &App, token: &str) -> Result<()> {
    let (mut work, recipient) = lock(app, token).await?;
    if let Some(hash) = &recipient.address_hash {
        opt_outs::add(&mut work.tx, &[(&recipient.product, hash.as_str())]).await?;
    }
    if let Some(entry) = &recipient.entry {
        set_subscribed(&mut work, entry, false).await?;
    }
    Ok(work.commit().await?)
}

#[boxed]
pub async fn resume(app: &App, token: &str) -> Result<()> {
    let (mut work, recipient) = lock(app, token).await?;
    if recipient.may_resume
        && let Some(entry) = &recipient.entry
    {
        set_subscribed(&mut work, entry, true).await?;
    }
    Ok(work.commit().await?)
}

async fn lock<'a>(app: &'a App, token: &str) -> Result<(UnitOfWork<'a>, Recipient)> {
    let product = open(app, token).await?.product;
    let mut work = UnitOfWork::on_product(app, &product).await?;
    work.locked.product(&product).ok_or(Error::InvalidToken)?;
    let recipient = find(app, &mut work.tx, &verify(app, token)?).await?;
    work.locked.track(Vec::from_iter(recipient.entry.clone()));
    Ok((work, recipient))
}
