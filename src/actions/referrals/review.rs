//! The owner's decisions about credits that look unusual.

use std::collections::BTreeMap;

use super::grants;
use crate::actions::contests::standings;
use crate::app::{Actor, App, Error, Result, UnitOfWork};
use crate::clock::Time;
use crate::db::{credits, labels};
use crate::domain::credit::{Credit, CreditState};
use crate::domain::id::Id;
use crate::domain::label::{Label, LabelKind};
use crate::domain::product::Slug;

const CREDITS_PER_STEP: usize = 500;

/// What the owner decides about a credit.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::VariantArray,
    serde::Deserialize,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = Verdict)]
pub enum Decision {
    /// It goes on counting, and is no longer flagged.
    Accept,
    Withdraw,
    /// Undoes a withdrawal. A flagged credit then awaits review again.
    Restore,
}

impl Decision {
    fn applies_to(self) -> CreditState {
        if self == Self::Restore { CreditState::Withdrawn } else { CreditState::Counted }
    }

    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Accept => "Accepted",
            Self::Withdraw => "Withdrew",
            Self::Restore => "Restored",
        }
    }
}

/// Decides these friends' credits, and gives how many changed. Ranks follow at once.
pub async fn decide(
    app: &App,
    actor: &Actor,
    product: &Slug,
    friends: &[Id],
    decision: Decision,
) -> Result<usize> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    let mut decided = credits::for_friends(&mut work.tx, friends).await?;
    decided.retain(|credit| {
        credit.product == *product
            && credit.state == decision.applies_to()
            && (decision != Decision::Accept || credit.flag.is_some())
    });
    let (friends, referrers): (Vec<_>, Vec<_>) =
        decided.iter().map(|credit| (credit.friend_id, credit.referrer_id)).unzip();
    work.locked.load(&mut work.tx, &referrers).await?;
    if decision == Decision::Restore {
        labels::add_flags(&mut work.tx, &friends).await?;
    } else {
        let label = |it: &Credit| Some((it.friend_id, Label::new(LabelKind::Flag, it.flag?)));
        labels::remove(&mut work.tx, &Vec::from_iter(decided.iter().filter_map(label))).await?;
    }
    let by = match decision {
        Decision::Accept => {
            credits::clear_flags(&mut work.tx, &friends).await?;
            0
        }
        Decision::Withdraw => {
            credits::set_state(&mut work.tx, &friends, CreditState::Withdrawn).await?;
            -1
        }
        Decision::Restore => {
            credits::set_state(&mut work.tx, &friends, CreditState::Counted).await?;
            1
        }
    };

    for credit in &decided {
        // A credit from before they came back is outside their score, whether or not it counts.
        if let Some(referrer) = work.locked.change_standing(credit.referrer_id)
            && referrer.came_back_at.is_some_and(|time| credit.created_at < time)
        {
            referrer.unscored_referrals += by;
        }
    }
    let mut counts = BTreeMap::<Id, i64>::new();
    referrers.iter().copied().for_each(|referrer| *counts.entry(referrer).or_default() += 1);
    for (referrer, count) in counts {
        if let Some(standing) = work.locked.change_standing(referrer) {
            standing.referrals += by * count;
        }
        let deed = format!("{} {count} of an entry's referrals", decision.past_tense());
        work.record(actor, referrer, deed);
    }
    if decision != Decision::Withdraw {
        grants::settle(&mut work, &referrers).await?;
    }
    standings::recount(&mut work, product, &referrers).await?;
    work.commit().await?;
    Ok(decided.len())
}

/// One referrer's flagged credits, as the owner was shown them.
pub struct Shown {
    pub referrer: Id,
    pub count: i64,
    pub newest: Time,
}

/// Decides those and none that came since, in short transactions.
pub async fn decide_flagged(
    app: &App,
    actor: &Actor,
    product: &Slug,
    shown: Shown,
    decision: Decision,
) -> Result<usize> {
    let (Shown { referrer, count, newest }, state) = (shown, decision.applies_to());
    let mut conn = app.db.read().await?;
    let friends =
        credits::flagged_until(&mut conn, product, referrer, state, newest, count.max(0)).await?;
    drop(conn);
    let mut total = 0;
    for friends in friends.chunks(CREDITS_PER_STEP) {
        total += decide(app, actor, product, friends, decision).await?;
    }
    Ok(total)
}
