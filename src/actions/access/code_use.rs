//! Skipping the line with a shared code or a guest pass. Anyone can type an address, so joining
//! only claims the code, and confirming spends it.

use std::collections::BTreeSet;

use super::passes::{self, AdmittedAs};
use super::{invites, verdict};
use crate::referrals::grants;
use app::{App, Error, Result, UnitOfWork};
use clock::DAY;
use db::Conn;
use db::access::{code_claims, codes};
use db::line::labels;
use domain::access::code::{self, Code, CodeRefusal};
use domain::access::invite::Invite;
use domain::access::passes::guest_tag;
use domain::boxed;
use domain::id::Id;
use domain::line::entry::Entry;
use domain::line::life::Step;
use domain::line::ticket::record::TicketRecord;
use domain::mail::content::MailContent;
use domain::products::Slug;
use limits::allowance::CODE_GUESSES;

/// The code that a visitor has brought, if it works now. Each unknown one counts against `guesser`.
#[boxed]
pub async fn look_up(
    app: &App,
    product: &Slug,
    text: &str,
    guesser: &str,
) -> Result<std::result::Result<Code, CodeRefusal>> {
    let now = app.clock.now();
    let mut conn = app.db.read().await?;
    let found = codes::find(&mut conn, product, &code::key_of(text)).await?;
    let wait = CODE_GUESSES.wait(&mut conn, &app.keys, guesser, now).await?;
    drop(conn);
    // The limit holds for a right guess too, or it would tell the right ones from the wrong. But a
    // code that this client has brought before is no guess, so a crowd's typos do not lock it out.
    let code_id = found.as_ref().map_or(Id::MIN, |code| code.id);
    let brought = app.keys.hash("brought code", &format!("{guesser} {code_id}"));
    let is_accepted = wait.is_zero() && found.is_some();
    // A client's accepted codes are remembered for a day as counts of the limiter. Adding zero only
    // reads the count.
    let requests = if is_accepted { 1 } else { 0 };
    let is_known = app.limiter.add(brought, requests, DAY).await.requests > 0;
    if !wait.is_zero() && !is_known {
        app.count_hit(CODE_GUESSES.name);
        return Err(Error::TooManyRequests(wait));
    }
    let Some(code) = found else {
        let mut tx = app.db.write().await?;
        app.allow(&mut tx, CODE_GUESSES, guesser).await?;
        tx.commit().await?;
        return Ok(Err(CodeRefusal::Unknown));
    };
    match code.refusal(now) {
        Some(refusal) => Ok(Err(refusal)),
        None => Ok(Ok(code)),
    }
}

/// The entry whose mailed invite has the code that a visitor has brought. Such a code is too long
/// to guess, so no guess is counted.
#[boxed]
pub async fn invited_with(app: &App, product: &Slug, text: &str) -> Result<Option<Entry>> {
    let symbols = code::symbols_in(text);
    let holder = verdict::holder_of(&mut *app.db.read().await?, &symbols).await?;
    Ok(holder.filter(|entry| entry.product == *product))
}

/// Whether the entry has claimed a code that confirming would try.
#[boxed]
pub async fn has_claim(conn: &mut Conn, entry: &Entry) -> db::Result<bool> {
    let claims = code_claims::of_entries(conn, &[entry.id]).await?;
    Ok(entry.status().can_use_a_code() && claims.iter().any(|claim| claim.refusal.is_none()))
}

/// Spends a code at once, for someone who has confirmed before and has just shown again that the
/// entry is theirs. Returns false if the code has not let them in.
#[boxed]
pub async fn use_now(app: &App, id: Id, code: &Code) -> Result<bool> {
    let mut work = UnitOfWork::on_entries(app, &[id]).await?;
    if !may_spend(&work, id) {
        return Ok(false);
    }
    code_claims::add(&mut work.tx, &[(id, code.id)], work.now).await?;
    admit_claimants(&mut work, &[id]).await?;
    let is_in = !may_spend(&work, id);
    work.commit().await?;
    Ok(is_in)
}

/// Admits those of these loaded and confirmed entries whose code still works, in this order, and
/// mails each the way in.
pub async fn admit_claimants(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<()> {
    let uses = settle_claims(work, ids).await?;
    admit(work, &uses).await?;
    let new = Vec::from_iter(uses.iter().map(|(id, _)| Invite::new(*id, None, None)));
    for invite in &new {
        work.queue_mail(invites::mail_of(invite, MailContent::Admission));
    }
    db::access::invites::save(&mut work.tx, &new).await
}

/// Admits a loaded entry that had confirmed before, if one of the tickets that its person has just
/// proved has a code. A stranger can claim a code for any address, so only a code on the person's
/// own ticket lets them in. The records must be as they were before the proof, which empties them.
pub async fn admit_if_ticket_has_code(
    work: &mut UnitOfWork<'_>,
    id: Id,
    proved: &[TicketRecord],
) -> db::Result<()> {
    if proved.iter().any(|record| record.entry_id == Some(id) && record.code_id.is_some()) {
        admit_claimants(work, &[id]).await?;
    }
    Ok(())
}

/// Picks each entry's latest claim that works, and notes why the others do not.
async fn settle_claims(work: &mut UnitOfWork<'_>, ids: &[Id]) -> db::Result<Vec<(Id, Code)>> {
    let mut claims = code_claims::of_entries(&mut work.tx, ids).await?;
    claims.retain(|claim| claim.refusal.is_none() && may_spend(work, claim.entry_id));
    // The sort is stable, so each entry's claims stay in their order, the latest first.
    claims.sort_by_cached_key(|claim| ids.iter().position(|id| *id == claim.entry_id));
    let mut codes =
        codes::by_ids(&mut work.tx, &Vec::from_iter(claims.iter().map(|claim| claim.code_id)))
            .await?;
    let mut uses = Vec::new();
    let mut refused = Vec::new();
    let mut served = BTreeSet::new();
    for claim in claims {
        let Some(code) = codes.get_mut(&claim.code_id) else {
            refused.push((claim.entry_id, claim.code_id, CodeRefusal::Ended));
            continue;
        };
        if let Some(refusal) = code.refusal(work.now) {
            refused.push((claim.entry_id, claim.code_id, refusal));
        } else if served.insert(claim.entry_id) {
            code.used += 1;
            uses.push((claim.entry_id, code.clone()));
        }
    }
    code_claims::refuse(&mut work.tx, &refused).await?;
    Ok(uses)
}

/// Whether a code could let this loaded entry in. After the launch nobody needs one.
fn may_spend(work: &UnitOfWork<'_>, id: Id) -> bool {
    work.locked.entry(id).is_some_and(|entry| {
        let product = work.locked.product(&entry.product);
        entry.status().can_use_a_code() && product.is_some_and(|it| !it.settings.launched)
    })
}

/// Spends a use of each code, which the caller has seen to work, and tags its entry.
pub async fn spend(work: &mut UnitOfWork<'_>, uses: &[(Id, Code)]) -> db::Result<()> {
    codes::spend(&mut work.tx, uses, work.now).await?;
    let mut tags = Vec::new();
    for (id, code) in uses {
        if let Some(entry) = work.locked.entry(*id) {
            tags.push((entry, if code.is_pass() { guest_tag() } else { code.tag() }));
        }
    }
    labels::add(&mut work.tx, &tags).await
}

/// Makes someone who has left or expired fit to be admitted, with the rewards that waited for them.
pub async fn bring_back(work: &mut UnitOfWork<'_>, id: Id) -> db::Result<()> {
    if work.locked.take_step(id, Step::ComeBack) {
        grants::settle(work, &[id]).await?;
    }
    Ok(())
}

/// Lets each of these confirmed entries in with its code.
pub async fn admit(work: &mut UnitOfWork<'_>, uses: &[(Id, Code)]) -> db::Result<()> {
    spend(work, uses).await?;
    for (id, _) in uses {
        bring_back(work, *id).await?;
        invites::change_status(work, *id, Step::Admit);
    }
    let (guests, members): (Vec<_>, Vec<_>) = uses.iter().partition(|(_, code)| code.is_pass());
    for (admitted_as, group) in [(AdmittedAs::Members, members), (AdmittedAs::Guests, guests)] {
        let ids = Vec::from_iter(group.iter().map(|(id, _)| *id));
        code_claims::delete_for(&mut work.tx, &ids).await?;
        passes::give_on_admission(work, &ids, admitted_as).await?;
    }
    Ok(())
}
