//! The steps of a story, and inventing one from a seed.
//!
//! Any step can come at any time. One that makes no sense then is refused or does nothing, so a
//! story still plays with steps left out.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// An address. There are few, so that steps often meet on one.
pub type Who = &'static str;

/// The last three share a domain, which flags them as friends.
const CAST: [Who; 8] = [
    "ann@a.example",
    "bob@b.example",
    "cy@c.example",
    "dee@d.example",
    "eve@e.example",
    "fay@team.example",
    "gus@team.example",
    "hal@team.example",
];

pub const SHARED_CODE: &str = "PRESS";
const STEPS: usize = 36;

#[derive(Debug, Clone, Copy)]
pub enum Step {
    Join {
        who: Who,
        through: Option<Who>,
    },
    JoinAndConfirm {
        who: Who,
        through: Option<Who>,
    },
    JoinWithSharedCode(Who),
    Confirm(Who),
    Unsubscribe(Who),
    Resubscribe(Who),
    Leave(Who),
    ComeBack(Who),
    Flood,

    StrangerTypes {
        who: Who,
        through: Option<Who>,
    },
    BefriendTicket {
        who: Who,
        of: Who,
    },
    TypeCode {
        of: Who,
        into: Who,
    },
    CorrectTicket {
        from: Who,
        to: Who,
    },

    Add {
        who: Who,
        confirmed: bool,
    },
    Correct {
        who: Who,
        to: Who,
    },
    /// One of the API's actions that take no value.
    Change {
        who: Who,
        action: &'static str,
    },
    Erase(Who),
    Move {
        first_rank: usize,
        people: usize,
        places: i64,
    },
    ClearFlood,
    Import {
        who: Who,
        status: &'static str,
    },
    UndoImport,
    Rename(&'static str),

    AddReward {
        friends: i64,
    },
    /// `reward` counts through those that there are, here and below.
    EditReward {
        reward: usize,
        friends: i64,
        retitle: bool,
    },
    RemoveReward {
        reward: usize,
    },
    AddCoupon {
        reward: usize,
    },
    ReviewCredit {
        friend: Who,
        verdict: &'static str,
    },

    Wave(usize),
    RevokeInvite(Who),
    ResendInvite(Who),
    Redeem(Who),
    Gate {
        who: Who,
        brings: Brought,
    },
    Launch,
    Reopen,

    Broadcast,
    AddToSequence {
        after: &'static str,
        delay: &'static str,
        only: Option<Who>,
    },
    HoldMail,
    MailboxFull(Who),
    MailFlows,
    CancelSteps,
    Retry(&'static str),

    Wait {
        hours: u64,
    },
    Restart,
    BackUp,
    Restore,
}

#[derive(Debug, Clone, Copy)]
pub enum Brought {
    Nothing,
    SharedCode,
    InviteOf(Who),
    PassOf(Who),
}

struct Dice(StdRng);

impl Dice {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.0).unwrap()
    }

    fn flip(&mut self) -> bool {
        self.0.random()
    }

    /// The first of the cast come up most, so that a few people go through a lot.
    fn who(&mut self) -> Who {
        let among = self.one_of(&[1, 2, 4, CAST.len()]);
        self.one_of(&CAST[..among])
    }

    fn maybe_who(&mut self) -> Option<Who> {
        let who = self.who();
        self.flip().then_some(who)
    }
}

type Feature = fn(&mut Dice) -> Step;

const FEATURES: [Feature; 10] = [
    joining, opting_out, editing, importing, rewarding, letting_in, mailing, moving, flooding,
    upkeep,
];

/// Each story keeps to a few features, since a fault between two needs several steps of both.
pub fn invent(seed: u64) -> Vec<Step> {
    let mut dice = Dice(StdRng::seed_from_u64(seed));
    let count = dice.one_of(&[2, 3, 4, FEATURES.len()]);
    let mut features: Vec<Feature> = FEATURES.sample(&mut dice.0, count).copied().collect();
    features.push(joining);
    if dice.flip() {
        features.extend([using_tickets as Feature; 2]);
    }
    let mut story: Vec<_> =
        CAST[..3].iter().map(|who| Step::JoinAndConfirm { who, through: None }).collect();
    while story.len() < STEPS {
        story.push(dice.one_of(&features)(&mut dice));
    }
    // What has gone wrong may show only in the mail that follows, or at the gate.
    story.extend([Step::MailFlows, Step::Broadcast]);
    story.extend(CAST[..2].iter().map(|who| Step::Gate { who, brings: Brought::Nothing }));
    story
}

fn joining(dice: &mut Dice) -> Step {
    let (who, through) = (dice.one_of(&CAST), dice.maybe_who());
    let confirmed = dice.flip();
    dice.one_of(&[
        Step::Join { who, through },
        Step::JoinAndConfirm { who, through },
        Step::JoinAndConfirm { who, through },
        Step::Confirm(who),
        Step::Add { who, confirmed },
    ])
}

/// Mostly among three who have not confirmed at the start, so that their tickets meet.
fn using_tickets(dice: &mut Dice) -> Step {
    let among = dice.one_of(&[&CAST[3..6], &CAST[3..6], &CAST[..]]);
    let (who, other, through) = (dice.one_of(among), dice.one_of(among), dice.maybe_who());
    let friend = dice.one_of(&CAST[3..]);
    dice.one_of(&[
        Step::Join { who, through },
        Step::Join { who, through: Some(other) },
        Step::StrangerTypes { who, through },
        Step::BefriendTicket { who: friend, of: who },
        Step::BefriendTicket { who: friend, of: who },
        Step::TypeCode { of: who, into: who },
        Step::TypeCode { of: who, into: other },
        Step::CorrectTicket { from: who, to: other },
        Step::CorrectTicket { from: who, to: other },
        Step::CorrectTicket { from: who, to: friend },
        Step::Wait { hours: 2 },
    ])
}

fn opting_out(dice: &mut Dice) -> Step {
    let who = dice.who();
    dice.one_of(&[
        Step::Unsubscribe(who),
        Step::Unsubscribe(who),
        Step::Resubscribe(who),
        Step::Leave(who),
        Step::ComeBack(who),
        Step::Broadcast,
    ])
}

fn editing(dice: &mut Dice) -> Step {
    let (who, to) = (dice.who(), dice.one_of(&CAST));
    let action =
        dice.one_of(&["confirm", "remove", "reject", "reinstate", "resend", "unsubscribe"]);
    dice.one_of(&[
        Step::Change { who, action },
        Step::Change { who, action },
        Step::Change { who, action },
        Step::Correct { who, to },
        Step::Correct { who, to },
        Step::Erase(who),
    ])
}

fn importing(dice: &mut Dice) -> Step {
    let who = dice.who();
    let status = dice.one_of(&["subscribed", "unconfirmed", "unsubscribed", "unsubscribed"]);
    let import = Step::Import { who, status };
    dice.one_of(&[import, import, import, Step::UndoImport, Step::Broadcast])
}

fn rewarding(dice: &mut Dice) -> Step {
    let (reward, friends) = (dice.one_of(&[0, 1]), dice.one_of(&[1, 1, 2, 3]));
    let (who, through, retitle) = (dice.one_of(&CAST[3..]), Some(dice.who()), dice.flip());
    let verdict = dice.one_of(&["accept", "withdraw", "restore"]);
    dice.one_of(&[
        Step::AddReward { friends },
        Step::AddReward { friends },
        Step::AddCoupon { reward },
        Step::AddCoupon { reward },
        Step::AddCoupon { reward },
        Step::EditReward { reward, friends, retitle },
        Step::RemoveReward { reward },
        Step::JoinAndConfirm { who, through },
        Step::JoinAndConfirm { who, through },
        Step::ReviewCredit { friend: who, verdict },
    ])
}

fn letting_in(dice: &mut Dice) -> Step {
    let (who, other) = (dice.who(), dice.who());
    let brings =
        dice.one_of(&[Brought::SharedCode, Brought::InviteOf(other), Brought::PassOf(other)]);
    let ending = dice.one_of(&[Step::Launch, Step::Reopen, Step::Reopen]);
    dice.one_of(&[
        Step::Wave(1),
        Step::Wave(2),
        Step::RevokeInvite(who),
        Step::ResendInvite(who),
        Step::Redeem(who),
        Step::Gate { who, brings: Brought::Nothing },
        Step::Gate { who, brings: Brought::Nothing },
        Step::Gate { who, brings },
        Step::Gate { who, brings },
        Step::JoinWithSharedCode(who),
        ending,
    ])
}

fn mailing(dice: &mut Dice) -> Step {
    let after = dice.one_of(&["confirmed", "confirmed", "friend", "invited", "admitted"]);
    let (delay, only, who) = (dice.one_of(&["1s", "1d"]), dice.maybe_who(), dice.who());
    let state = dice.one_of(&["failed", "cancelled"]);
    dice.one_of(&[
        Step::Broadcast,
        Step::AddToSequence { after, delay, only },
        Step::AddToSequence { after, delay, only },
        Step::HoldMail,
        Step::MailboxFull(who),
        Step::MailFlows,
        Step::CancelSteps,
        Step::Retry(state),
        Step::Wait { hours: 25 },
        Step::Wait { hours: 25 },
    ])
}

fn moving(dice: &mut Dice) -> Step {
    Step::Move {
        first_rank: dice.one_of(&[1, 2, 3, 4, 5]),
        people: dice.one_of(&[1, 2, 3]),
        places: dice.one_of(&[-2, -1, 1, 2, 3]),
    }
}

fn flooding(dice: &mut Dice) -> Step {
    let who = dice.who();
    dice.one_of(&[
        Step::Flood,
        Step::ClearFlood,
        Step::ClearFlood,
        Step::Wait { hours: 2 },
        Step::Import { who, status: "unconfirmed" },
    ])
}

fn upkeep(dice: &mut Dice) -> Step {
    let (hours, slug) = (dice.one_of(&[2, 25, 8 * 24, 31 * 24]), dice.one_of(&["launch", "lamp"]));
    dice.one_of(&[
        Step::Wait { hours },
        Step::Wait { hours },
        Step::Rename(slug),
        Step::Restart,
        Step::BackUp,
        Step::Restore,
    ])
}
