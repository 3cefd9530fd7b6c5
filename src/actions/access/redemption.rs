//! Checking and redeeming: the gate's answers, told as the state of an invite.

use super::gate::{self, Endpoint};
use super::verdict::{self, AccessQuestion, Grounds, Verdict};
use app::{Actor, App, Error, Result};
use clock::Time;
use db::access::codes;
use domain::access::code::{self, Code, CodeRefusal};
use domain::access::gate::Reason;
use domain::access::invite::InviteState;
use domain::boxed;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::form_fields::EMAIL;
use domain::products::{Product, Slug};
use i18n::Phrase;

pub const NO_INVITE: Error = Error::Missing(
    "There is no such invite. It may be mistyped, or have been revoked or replaced.",
);

/// A request from the owner's app to check or redeem an invite. It has a code, an address that the
/// app has verified, or both.
pub struct InviteRequest<'a> {
    pub product: Product,
    pub email: Option<&'a str>,
    pub code: Option<&'a str>,
}

pub struct Checked {
    /// `None` for a shared code or a pass that came with no address.
    pub email: Option<String>,
    /// `None` for someone who is not on the list.
    pub entry_id: Option<Id>,
    pub state: InviteState,
    pub expires_at: Option<Time>,
}

/// The product that has an invite with this code.
#[boxed]
pub async fn product_of_invite(app: &App, code: &str) -> Result<Option<Slug>> {
    let holder = verdict::holder_of(&mut *app.db.read().await?, code).await?;
    Ok(holder.map(|entry| entry.product))
}

/// Tells what redeeming would find, and uses nothing up.
#[boxed]
pub async fn check(app: &App, actor: &Actor, request: &InviteRequest<'_>) -> Result<Checked> {
    let Some(question) = question(app, request).await? else {
        let code = shared_code_or_pass(app, request).await?;
        let state = match code.refusal(app.clock.now()) {
            None => InviteState::Open,
            Some(CodeRefusal::Used) => InviteState::Redeemed,
            Some(CodeRefusal::Ended | CodeRefusal::Unknown) => InviteState::Expired,
        };
        return Ok(Checked { email: None, entry_id: None, state, expires_at: code.expires_at });
    };
    let verdict = gate::answer(app, actor, &request.product, &question, Endpoint::Check).await?;
    Ok(Checked {
        state: state(&verdict, &question.address, app.clock.now())?,
        expires_at: verdict.expires_at,
        entry_id: verdict.entry.as_ref().map(|entry| entry.id),
        email: Some(email(verdict, &question)),
    })
}

/// Lets the person in, and returns their address. A repeat with the same key succeeds too.
#[boxed]
pub async fn redeem(
    app: &App,
    actor: &Actor,
    request: &InviteRequest<'_>,
    idempotency_key: Option<&str>,
) -> Result<String> {
    let Some(question) = question(app, request).await? else {
        shared_code_or_pass(app, request).await?;
        let why = "A shared code or a guest pass needs the address of the person who brings it.";
        return Err(Error::invalid(EMAIL, Phrase::english(why)));
    };
    let key_hash = idempotency_key.map(|key| app.keys.hash("redemption", key));
    let endpoint = Endpoint::Redeem(key_hash.clone());
    let verdict = gate::answer(app, actor, &request.product, &question, endpoint).await?;
    let is_repeat = key_hash.is_some()
        && verdict.own_invite.as_ref().is_some_and(|invite| invite.redeemed_by == key_hash);
    match state(&verdict, &question.address, app.clock.now())? {
        InviteState::Redeemed if !is_repeat => Err(Error::InviteRedeemed),
        InviteState::Open | InviteState::Redeemed => Ok(email(verdict, &question)),
        InviteState::Expired => Err(Error::InviteExpired),
    }
}

/// The question that a request puts to the gate. `None` where the request names nobody: it has no
/// address, and its code is no invite's.
async fn question<'a>(
    app: &App,
    request: &InviteRequest<'a>,
) -> Result<Option<AccessQuestion<'a>>> {
    let code = request.code.filter(|code| !code.trim().is_empty());
    if let Some(email) = request.email {
        return Ok(Some(AccessQuestion {
            address: parse_address(email)?,
            code,
            is_verified: true,
        }));
    }
    let holder = verdict::holder_of(&mut *app.db.read().await?, code.unwrap_or_default()).await?;
    let holder = holder.filter(|entry| entry.product == request.product.slug);
    let address = holder.as_ref().and_then(Entry::address);
    Ok(address.map(|address| AccessQuestion { address, code, is_verified: false }))
}

async fn shared_code_or_pass(app: &App, request: &InviteRequest<'_>) -> Result<Code> {
    let key = code::key_of(request.code.unwrap_or_default());
    codes::find(&mut *app.db.read().await?, &request.product.slug, &key).await?.ok_or(NO_INVITE)
}

fn email(verdict: Verdict, question: &AccessQuestion<'_>) -> String {
    verdict.entry.map_or_else(|| question.address.as_typed().into(), |entry| entry.person.email)
}

/// Translates a verdict into the state of an invite. It is open where the gate says yes to someone
/// who was not in before.
fn state(verdict: &Verdict, address: &EmailAddress, now: Time) -> Result<InviteState> {
    if let Some(grounds) = &verdict.grounds {
        let was_in = match grounds {
            Grounds::EarlierYes | Grounds::UnlistedYes | Grounds::Admitted => true,
            Grounds::Launch => verdict.status() == Some(Status::Admitted),
            Grounds::OwnInvite(_) | Grounds::AnothersInvite(_) | Grounds::Code(_) => false,
        };
        return Ok(if was_in { InviteState::Redeemed } else { InviteState::Open });
    }
    match (verdict.reason, &verdict.own_invite) {
        (Reason::CodeUsed, _) => Ok(InviteState::Redeemed),
        (Reason::InviteExpired | Reason::CodeEnded, _) => Ok(InviteState::Expired),
        // The person is back in line, and their last invite has ended.
        (Reason::Waiting, Some(invite)) => Ok(invite.state_at(now)),
        (Reason::TooManyGuesses, _) => Err(Error::TooManyRequests(verdict.wait)),
        (Reason::DomainBlocked, _) => Err(Error::invalid(
            EMAIL,
            Phrase::new("address-blocked").text("domain", address.domain()),
        )),
        _ => Err(NO_INVITE),
    }
}
