//! The gate's answers to "may this person have an account?".

use serde::Serialize;

use super::code::CodeRefusal;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = GateReason)]
pub enum Reason {
    Invite,
    Code,
    Pass,
    /// They had been let in before, such as by an import.
    Admitted,
    Launched,
    NotInvited,
    Waiting,
    InviteExpired,
    Rejected,
    CodeUnknown,
    CodeUsed,
    CodeEnded,
    TooManyGuesses,
    DomainBlocked,
    InvalidAddress,
}

impl Reason {
    pub fn allows(self) -> bool {
        matches!(self, Self::Invite | Self::Code | Self::Pass | Self::Admitted | Self::Launched)
    }
}

impl From<CodeRefusal> for Reason {
    fn from(refusal: CodeRefusal) -> Self {
        match refusal {
            CodeRefusal::Unknown => Self::CodeUnknown,
            CodeRefusal::Used => Self::CodeUsed,
            CodeRefusal::Ended => Self::CodeEnded,
        }
    }
}
