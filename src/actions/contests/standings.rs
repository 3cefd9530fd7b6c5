//! Who stands where in a contest, until its list is published.

use super::{check_reason, lock};
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::Conn;
use db::contests;
use db::contests::entrants::{self, Entrant, MAX_PLACE_SHOWN};
use domain::access::invite::InviteCode;
use domain::boxed;
use domain::contests::{Contest, ContestState, Phase};
use domain::id::Id;
use domain::products::{Product, Slug};
use domain::referrals::credit::Credit;

/// Enters credits that have just been counted in their product's contest.
pub async fn enter(work: &mut UnitOfWork<'_>, credits: &[Credit]) -> db::Result<()> {
    let mut candidates = Vec::new();
    for credit in credits {
        let product = work.locked.product(&credit.product);
        if product.is_some_and(|product| product.settings.contest.is_some()) {
            candidates.push((credit.referrer_id, credit.friend_id, Id::new(&work.app.clock)));
        }
    }
    let entered = entrants::add_credits(&mut work.tx, &candidates, work.now).await?;
    let mut with_codes = Vec::new();
    for (referrer, contest, credit_id) in entered {
        with_codes.push((referrer, contest, credit_id, InviteCode::generate().to_string()));
    }
    entrants::add_weight(&mut work.tx, &with_codes).await
}

/// Brings these referrers' weights in the open contest up to date, after a review of their credits.
pub async fn recount(
    work: &mut UnitOfWork<'_>,
    product: &Slug,
    referrers: &[Id],
) -> db::Result<()> {
    let Some(contest) = contests::open(&mut work.tx, product).await? else { return Ok(()) };
    entrants::recount(&mut work.tx, contest.id, referrers).await?;
    contests::raise_revision(&mut work.tx, contest.id).await
}

/// Disqualifies an entrant. With no reason, it takes a disqualification back.
#[boxed]
pub async fn disqualify(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    entry: Id,
    reason: Option<&str>,
) -> Result<()> {
    let reason = reason.map(check_reason).transpose()?;
    let (mut work, _) = lock(app, product, id, &[Phase::Running, Phase::Frozen], "changed").await?;
    if !entrants::disqualify(&mut work.tx, id, entry, reason.as_deref()).await? {
        return Err(Error::Missing("That entry does not take part in this contest."));
    }
    contests::raise_revision(&mut work.tx, id).await?;
    work.locked.load(&mut work.tx, &[entry]).await?;
    // The reason can say who someone is, so it is kept where an erasure reaches it.
    work.record(
        actor,
        entry,
        if reason.is_some() { "Disqualified an entrant" } else { "Took a disqualification back" },
    );
    Ok(work.commit().await?)
}

/// A contest as one person, or a stranger, is shown it.
pub struct ContestStanding {
    pub contest: Contest,
    pub entrant: Option<Entrant>,
    /// The person's place. It is known only near the top, and until the list is published.
    pub place: Option<i64>,
}

impl ContestStanding {
    /// Whether a friend who confirms now is a point for them, if they have not left the list.
    pub fn can_score(&self, now: Time) -> bool {
        self.contest.phase(now) == Phase::Running
            && self.entrant.as_ref().is_none_or(|entrant| entrant.disqualified_for.is_none())
    }

    #[boxed]
    pub async fn of(
        conn: &mut Conn,
        contest: Contest,
        entrant: Option<Entrant>,
    ) -> db::Result<Self> {
        let mut place = None;
        if let Some(own) = &entrant
            && contest.state == ContestState::Open
            && own.takes_part(&contest)
        {
            let leaders = entrants::leaders(conn, contest.id, MAX_PLACE_SHOWN).await?;
            let index = leaders.iter().position(|leader| leader.entry_id == own.entry_id);
            place = index.map(|index| index as i64 + 1);
        }
        Ok(Self { contest, entrant, place })
    }
}

/// The contests that a person is shown: the product's newest while that is featured, and each that
/// they took part in.
#[boxed]
pub async fn shown_to(
    conn: &mut Conn,
    product: &Product,
    entry: Option<Id>,
    now: Time,
) -> db::Result<Vec<ContestStanding>> {
    let Some(newest) = product.settings.contest else { return Ok(Vec::new()) };
    let mut entered = match entry {
        Some(entry) => entrants::of_entry(conn, entry).await?,
        None => Vec::new(),
    };
    let own =
        entered.iter().position(|it| it.contest_id == newest).map(|index| entered.remove(index));
    let mut candidates = vec![(newest, own)];
    candidates.extend(entered.into_iter().map(|entrant| (entrant.contest_id, Some(entrant))));
    let mut shown = Vec::new();
    for (id, entrant) in candidates {
        let Some(contest) = contests::get(conn, id).await? else { continue };
        if entrant.is_some() || contest.is_featured(now) {
            shown.push(ContestStanding::of(conn, contest, entrant).await?);
        }
    }
    Ok(shown)
}
