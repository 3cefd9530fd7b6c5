//! An entry's life: its statuses, and the steps between them.

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Pending,
    /// Waiting in line.
    Confirmed,
    Invited,
    Admitted,
    /// Invited, and did not come in time, or another address used the invite.
    Expired,
    Left,
    /// Turned down by the owner.
    Rejected,
    Erased,
}

impl Status {
    /// As the console says it. There, "confirmed" counts everyone who has ever confirmed.
    pub fn in_words(self) -> &'static str {
        if self == Self::Confirmed { "waiting" } else { self.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Confirm,
    /// Only the owner invites someone whose invite has expired.
    Invite,
    RevokeInvite,
    Expire,
    Admit,
    /// By the person's own wish, or by the owner's.
    Leave,
    /// Only through a signed link.
    ComeBack,
    Reject,
    /// The owner undoes a removal or a rejection.
    Reinstate,
    Erase,
    /// Gives a new entry the status that it had in the list that it is imported from.
    CarryOver(Status),
}

impl Status {
    /// The status that `step` leads to, or `None` where it cannot be taken from this one.
    pub fn after(self, step: Step) -> Option<Self> {
        use Status::{Admitted, Confirmed, Erased, Expired, Invited, Left, Pending, Rejected};
        let (from, to): (&[Self], _) = match step {
            Step::Confirm => (&[Pending], Confirmed),
            Step::Invite => (&[Confirmed, Expired], Invited),
            Step::RevokeInvite => (&[Invited], Confirmed),
            Step::Expire => (&[Invited], Expired),
            Step::Admit => (&[Confirmed, Invited, Expired], Admitted),
            Step::Leave => (&[Confirmed, Invited], Left),
            Step::ComeBack => (&[Left, Expired], Confirmed),
            Step::Reject => (&[Confirmed, Invited], Rejected),
            Step::Reinstate => (&[Left, Rejected], Confirmed),
            Step::Erase => {
                (&[Pending, Confirmed, Invited, Admitted, Expired, Left, Rejected], Erased)
            }
            Step::CarryOver(status) => (&[Pending, Confirmed], status),
        };
        from.contains(&self).then_some(to)
    }

    /// Whether their time on the list has ended without their being let in.
    pub fn is_out(self) -> bool {
        matches!(self, Self::Left | Self::Rejected | Self::Erased)
    }

    /// Whether a shared code or a pass would get them further. It confirms them, or brings them back.
    pub fn can_use_a_code(self) -> bool {
        matches!(self, Self::Pending | Self::Confirmed | Self::Expired | Self::Left)
    }

    pub fn allows(self, step: Step) -> bool {
        self.after(step).is_some()
    }
}
