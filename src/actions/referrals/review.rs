//! The owner's decisions about credits that look unusual, or whose referrer is disputed.

use std::collections::BTreeMap;

use super::credit::{self, CreditOrigin};
use super::grants;
use crate::contests::standings;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::line::labels;
use db::referrals::credits;
use domain::boxed;
use domain::id::Id;
use domain::line::label::{Label, LabelKind};
use domain::products::Slug;
use domain::referrals::credit::{Credit, CreditState, Flag};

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
    /// It counts, and is no longer flagged.
    Accept,
    Withdraw,
    /// Undoes a withdrawal. A flagged credit then awaits review again.
    Restore,
}

impl Decision {
    fn applies_to(self) -> &'static [CreditState] {
        if self == Self::Restore { &[CreditState::Withdrawn] } else { CreditState::REVIEWABLE }
    }

    fn state_for(self, credit: &Credit) -> CreditState {
        match self {
            Self::Withdraw => CreditState::Withdrawn,
            Self::Restore if credit.flag == Some(Flag::Disputed) => CreditState::InReview,
            Self::Accept | Self::Restore => CreditState::Counted,
        }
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
#[boxed]
pub async fn decide(
    app: &App,
    actor: &Actor,
    product: &Slug,
    friends: &[Id],
    decision: Decision,
) -> Result<usize> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    if work.locked.product(product).is_none() {
        return Err(Error::NotFound);
    }
    let mut decided = credits::for_friends(&mut work.tx, friends).await?;
    decided.retain(|credit| {
        credit.product == *product
            && decision.applies_to().contains(&credit.state)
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
    if decision == Decision::Accept {
        credits::clear_flags(&mut work.tx, &friends).await?;
    }
    let new_states =
        Vec::from_iter(decided.iter().map(|it| (it.friend_id, decision.state_for(it))));
    credits::set_states(&mut work.tx, &new_states).await?;

    let mut first_counted = Vec::new();
    for credit in &decided {
        let Some(referrer) = work.locked.change_standing(credit.referrer_id) else { continue };
        let counts = decision.state_for(credit) == CreditState::Counted;
        let counted_before = credit.state == CreditState::Counted;
        let by = if counts == counted_before {
            0
        } else if counts {
            1
        } else {
            -1
        };
        // A credit from before the referrer came back is outside their score, whether or not it
        // counts.
        if referrer.came_back_at.is_some_and(|time| credit.created_at < time) {
            referrer.unscored_referrals += by;
        }
        if counts && credit.state == CreditState::InReview {
            first_counted.push(credit.clone());
        } else {
            referrer.referrals += by;
        }
    }
    credit::count(&mut work, &first_counted, CreditOrigin::Live).await?;

    let mut counts = BTreeMap::<Id, i64>::new();
    for referrer in &referrers {
        *counts.entry(*referrer).or_default() += 1;
    }
    for (referrer, count) in counts {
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

/// Decides the flagged credits that the owner was shown, and none that came since, in short
/// transactions.
#[boxed]
pub async fn decide_flagged(
    app: &App,
    actor: &Actor,
    product: &Slug,
    shown: Shown,
    decision: Decision,
) -> Result<usize> {
    let Shown { referrer, count, newest } = shown;
    let states = decision.applies_to();
    let mut conn = app.db.read().await?;
    let friends =
        credits::flagged_until(&mut conn, product, referrer, states, newest, count.max(0)).await?;
    drop(conn);
    let mut total = 0;
    for friends in friends.chunks(CREDITS_PER_STEP) {
        total += decide(app, actor, product, friends, decision).await?;
    }
    Ok(total)
}
