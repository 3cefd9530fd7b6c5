//! Whether someone may come in, and on what grounds. Judging changes nothing.

use std::collections::HashSet;
use std::time::Duration;

use app::App;
use clock::Time;
use db::Conn;
use db::access::{code_claims, codes, gate};
use db::line::{entries, gmail};
use db::mail::{blocked_domains, suppressions};
use domain::access::code::{self, Code};
use domain::access::gate::Reason;
use domain::access::invite::{Invite, InviteState};
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::line::life::Status;
use domain::products::Product;
use limits::allowance::CODE_GUESSES;

/// The person about whom the owner's app asks, and the code that they have brought.
pub struct AccessQuestion<'a> {
    pub address: EmailAddress,
    pub code: Option<&'a str>,
    /// False where the app has sent only an invite's code, and the address is that invite's.
    /// Nothing but the invite then speaks for the person.
    pub is_verified: bool,
}

impl AccessQuestion<'_> {
    fn may_be_spelled_otherwise(&self) -> bool {
        self.is_verified && self.address.is_at_gmail()
    }
}

/// What a yes rests on.
#[derive(Clone)]
pub enum Grounds {
    /// The gate has said yes to their entry.
    EarlierYes,
    /// The gate has said yes to their address, which has no admitted entry.
    UnlistedYes,
    /// The person was admitted without the gate.
    Admitted,
    OwnInvite(Invite),
    AnothersInvite(Invite),
    Code(Code),
    Launch,
}

pub struct Verdict {
    pub reason: Reason,
    /// `None` for a no.
    pub grounds: Option<Grounds>,
    pub entry: Option<Entry>,
    /// The hash of the address that was asked about, if the entry has another spelling of it.
    pub spelling_hash: Option<String>,
    pub own_invite: Option<Invite>,
    /// When the invite or the code that was judged stops working.
    pub expires_at: Option<Time>,
    /// After too many guesses, the time until a code is looked at again.
    pub wait: Duration,
}

impl Verdict {
    pub fn status(&self) -> Option<Status> {
        self.entry.as_ref().map(Entry::status)
    }

    fn yes(self, reason: Reason, grounds: Grounds) -> Self {
        Self { reason, grounds: Some(grounds), ..self }
    }

    fn no(self, reason: Reason) -> Self {
        Self { reason, grounds: None, ..self }
    }

    fn on_code(self, code: Code, now: Time) -> Self {
        let verdict = Self { expires_at: code.expires_at, ..self };
        match code.refusal(now) {
            Some(refusal) => verdict.no(refusal.into()),
            None => verdict.yes(reason_of_code(code.host_id), Grounds::Code(code)),
        }
    }

    fn on_invite(self, invite: Invite, grounds: fn(Invite) -> Grounds, now: Time) -> Self {
        let verdict = Self { expires_at: invite.expires_at, ..self };
        match invite.state_at(now) {
            InviteState::Open => verdict.yes(Reason::Invite, grounds(invite)),
            InviteState::Redeemed => verdict.no(Reason::CodeUsed),
            InviteState::Expired => verdict.no(Reason::InviteExpired),
        }
    }
}

fn reason_of_code(host_id: Option<Id>) -> Reason {
    if host_id.is_some() { Reason::Pass } else { Reason::Code }
}

/// Answers a question. A person's own invite or earlier yes is tried first, so that no code is
/// spent without need.
pub async fn judge(
    app: &App,
    conn: &mut Conn,
    product: &Product,
    question: &AccessQuestion<'_>,
    now: Time,
) -> db::Result<Verdict> {
    let entry = entry_of(app, conn, product, question, now).await?;
    let is_spelled_otherwise =
        entry.as_ref().is_some_and(|entry| entry.person.email_key != Some(question.address.key()));
    let mut earlier = None;
    let mut own_invite = None;
    let mut way_in = None;
    if let Some(entry) = &entry {
        // Read in this order, a yes that is given meanwhile is never seen without its invite.
        earlier = gate::of_entry(conn, entry.id).await?.map(|(reason, _)| reason);
        own_invite = db::access::invites::of_entry(conn, entry.id).await?;
        way_in = codes::used_codes(conn, &[entry.id]).await?.remove(&entry.id);
    }
    let verdict = Verdict {
        reason: Reason::NotInvited,
        grounds: None,
        entry,
        spelling_hash: is_spelled_otherwise.then(|| spelling_hash(app, product, &question.address)),
        expires_at: own_invite.as_ref().and_then(|invite| invite.expires_at),
        own_invite: own_invite.clone(),
        wait: Duration::ZERO,
    };
    let is_given_away = own_invite.as_ref().is_some_and(Invite::is_given_away);
    let own_reason = way_in.as_ref().map_or(Reason::Invite, |it| reason_of_code(it.host_id));

    if !question.is_verified {
        let code = question.code.and_then(|text| text.parse().ok());
        match own_invite.clone().filter(|invite| code.as_ref() == Some(&invite.code)) {
            None => return Ok(verdict.no(Reason::CodeUnknown)),
            Some(invite) if invite.state_at(now) != InviteState::Open => {
                return Ok(verdict.on_invite(invite, Grounds::OwnInvite, now));
            }
            Some(_) => {}
        }
    }
    // An entry makes one account, under the first spelling that was let in.
    if question.may_be_spelled_otherwise()
        && earlier.is_some()
        && let Some(entry) = &verdict.entry
        && gate::spelling_of(conn, entry.id).await? != verdict.spelling_hash
    {
        if product.settings.launched {
            return Ok(verdict.yes(Reason::Launched, Grounds::Launch));
        }
        return Ok(verdict.no(Reason::CodeUsed));
    }
    if let Some(invite) = own_invite.filter(|invite| invite.state_at(now) == InviteState::Open) {
        return Ok(verdict.yes(earlier.unwrap_or(own_reason), Grounds::OwnInvite(invite)));
    }
    if let Some(reason) = earlier {
        return Ok(verdict.yes(reason, Grounds::EarlierYes));
    }
    if product.settings.launched {
        return Ok(verdict.yes(Reason::Launched, Grounds::Launch));
    }
    let without_code = match verdict.status() {
        Some(Status::Rejected) => return Ok(verdict.no(Reason::Rejected)),
        Some(Status::Admitted | Status::Expired) if is_given_away => Reason::CodeUsed,
        Some(Status::Admitted) => return Ok(verdict.yes(Reason::Admitted, Grounds::Admitted)),
        Some(Status::Confirmed) => Reason::Waiting,
        Some(Status::Invited | Status::Expired) => Reason::InviteExpired,
        Some(Status::Pending | Status::Left | Status::Erased) | None => Reason::NotInvited,
    };

    let verdict =
        judge_without_own_invite(app, conn, product, question, verdict.no(without_code), now)
            .await?;
    // An entry spends only one code.
    if way_in.is_some() && matches!(verdict.grounds, Some(Grounds::Code(_))) {
        return Ok(verdict.no(Reason::CodeUsed));
    }
    if verdict.grounds.is_some() && is_blocked(conn, &question.address).await? {
        return Ok(verdict.no(Reason::DomainBlocked));
    }
    Ok(verdict)
}

/// The entry of the person who is asked about. Google may spell their address otherwise than they did.
async fn entry_of(
    app: &App,
    conn: &mut Conn,
    product: &Product,
    question: &AccessQuestion<'_>,
    now: Time,
) -> db::Result<Option<Entry>> {
    let slug = &product.slug;
    let address = &question.address;
    let own = entries::by_addresses(conn, &[(slug, address.key())]).await?.pop();
    if !question.may_be_spelled_otherwise() {
        return Ok(own);
    }
    // A yes stays with its spelling, whatever entries the mailbox has got since.
    if let Some(id) = gate::entry_of_spelling(conn, &spelling_hash(app, product, address)).await? {
        return entries::get(conn, id).await;
    }
    // Anyone can make a pending entry, so one that has no way in does not hide the person's own.
    if let Some(entry) = &own
        && (entry.status() != Status::Pending || claimed_code(conn, entry, now).await?.is_some())
    {
        return Ok(own);
    }
    if gate::of_unlisted(conn, slug, &suppressions::hash(&app.keys, address)).await?.is_some() {
        return Ok(own);
    }
    Ok(gmail::oldest_confirmed(conn, slug, address).await?.or(own))
}

fn spelling_hash(app: &App, product: &Product, address: &EmailAddress) -> String {
    app.keys.hash("gate spelling", &format!("{} {}", product.slug, address.key()))
}

/// Judges someone whom the owner has not let in. They may have an unlisted yes, a code that they
/// bring now, or one that they claimed when they joined.
async fn judge_without_own_invite(
    app: &App,
    conn: &mut Conn,
    product: &Product,
    question: &AccessQuestion<'_>,
    mut verdict: Verdict,
    now: Time,
) -> db::Result<Verdict> {
    let hash = suppressions::hash(&app.keys, &question.address);
    if let Some((reason, _)) = gate::of_unlisted(conn, &product.slug, &hash).await? {
        return Ok(verdict.yes(reason, Grounds::UnlistedYes));
    }
    if let Some(text) = question.code {
        verdict.wait = CODE_GUESSES.wait(conn, &app.keys, &question.address.mailbox(), now).await?;
        verdict = if verdict.wait.is_zero() {
            judge_code(conn, product, text, verdict, now).await?
        } else {
            verdict.no(Reason::TooManyGuesses)
        };
    }
    // Someone who joined through a code's link has claimed that code. The app has verified their
    // address, which proves as much as confirming, so the claim lets them in.
    if verdict.grounds.is_none()
        && let Some(entry) = &verdict.entry
        && let Some(code) = claimed_code(conn, entry, now).await?
    {
        return Ok(verdict.on_code(code, now));
    }
    Ok(verdict)
}

async fn judge_code(
    conn: &mut Conn,
    product: &Product,
    text: &str,
    verdict: Verdict,
    now: Time,
) -> db::Result<Verdict> {
    if let Some(code) = codes::find(conn, &product.slug, &code::key_of(text)).await? {
        return Ok(verdict.on_code(code, now));
    }
    let invite = match holder_of(conn, text).await? {
        Some(holder) if holder.product == product.slug => {
            db::access::invites::of_entry(conn, holder.id).await?
        }
        _ => None,
    };
    Ok(match invite {
        Some(invite) => verdict.on_invite(invite, Grounds::AnothersInvite, now),
        None => verdict.no(Reason::CodeUnknown),
    })
}

/// The entry whose invite has this code, in any product.
pub async fn holder_of(conn: &mut Conn, text: &str) -> db::Result<Option<Entry>> {
    let Ok(code) = text.parse() else { return Ok(None) };
    match db::access::invites::holder_of(conn, &code).await? {
        Some(id) => entries::get(conn, id).await,
        None => Ok(None),
    }
}

/// The latest code that the entry has claimed and that still works.
async fn claimed_code(conn: &mut Conn, entry: &Entry, now: Time) -> db::Result<Option<Code>> {
    if !entry.status().can_use_a_code() {
        return Ok(None);
    }
    let mut claims = code_claims::of_entries(conn, &[entry.id]).await?;
    claims.retain(|claim| claim.refusal.is_none());
    let ids = Vec::from_iter(claims.iter().map(|claim| claim.code_id));
    let mut codes = codes::by_ids(conn, &ids).await?;
    Ok(ids.iter().filter_map(|id| codes.remove(id)).find(|code| code.refusal(now).is_none()))
}

async fn is_blocked(conn: &mut Conn, address: &EmailAddress) -> db::Result<bool> {
    let lookup = blocked_domains::among(&Vec::from_iter(address.domain_and_parents()));
    let blocked: HashSet<String> = lookup.on(conn).await?;
    Ok(!blocked.is_empty())
}
