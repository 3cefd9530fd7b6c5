//! The list of the kinds of mail.

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MailKind {
    Confirmation,
    /// Asks someone who has not confirmed to do so, one more time.
    ConfirmationReminder,
    /// Asks someone whom the owner imported to confirm.
    ImportConfirmation,
    /// Tells someone who has not confirmed that people are being let in.
    LastCall,
    /// Asks someone who is on the list already to confirm that a code is to let them in.
    CodeConfirmation,
    /// "You are number N."
    Welcome,
    /// "Here is your link again."
    Reminder,
    Reward,
    /// A reward with its coupon, because its holder asked.
    RewardAgain,
    Invite,
    /// The one reminder before an invite expires.
    InviteReminder,
    /// The invite again, because its person asked.
    InviteAgain,
    /// The invite of someone whom a shared code or a guest pass has let in.
    Admission,
    Passes,
    /// The passes again, because their holder asked.
    PassesAgain,
    Rejection,
    NewLinks,
    Left,
    DataLink,
    Broadcast,
    /// One step of a product's sequence.
    Step,
    Prize,
    /// Tells a winner that the owner has recorded them as declining their prize.
    PrizeDeclined,
    /// This and the next two go to an admin.
    Digest,
    PasswordReset,
    TeamInvitation,
    /// From a visitor to the owner.
    Message,
    Test,
}
