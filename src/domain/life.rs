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
    /// Invited, and did not come in time.
    Expired,
    Left,
    Erased,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Confirm,
    Invite,
    RevokeInvite,
    Expire,
    Admit,
    /// By the person's own wish, or by the owner's.
    Leave,
    /// Only through a signed link.
    ComeBack,
    /// The owner undoes a removal.
    Reinstate,
    Erase,
    /// Gives a new entry the status that it had in the list that it is imported from.
    CarryOver(Status),
}

impl Status {
    /// The status that `step` leads to, or `None` where it cannot be taken from this one.
    pub fn after(self, step: Step) -> Option<Self> {
        use Status::{Admitted, Confirmed, Erased, Expired, Invited, Left, Pending};
        let (from, to): (&[Self], _) = match step {
            Step::Confirm => (&[Pending], Confirmed),
            Step::Invite => (&[Confirmed], Invited),
            Step::RevokeInvite => (&[Invited], Confirmed),
            Step::Expire => (&[Invited], Expired),
            Step::Admit => (&[Confirmed, Invited, Expired], Admitted),
            Step::Leave => (&[Confirmed, Invited], Left),
            Step::ComeBack => (&[Left, Expired], Confirmed),
            Step::Reinstate => (&[Left], Confirmed),
            Step::Erase => (&[Pending, Confirmed, Invited, Admitted, Expired, Left], Erased),
            Step::CarryOver(status) => (&[Pending, Confirmed], status),
        };
        from.contains(&self).then_some(to)
    }

    pub fn allows(self, step: Step) -> bool {
        self.after(step).is_some()
    }
}
