//! The kinds of mail, each with its rules.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// People paste their status link, so their data needs a link that is fresh.
pub const DATA_LINK_LIFE: Duration = Duration::from_secs(15 * 60);
pub const RESET_LINK_LIFE: Duration = Duration::from_secs(30 * 60);
pub const INVITATION_LIFE: Duration = crate::clock::days(7);
/// The `detail` of a confirmation for someone who has brought a code.
pub const WITH_CODE: &str = "with a code";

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
    /// Asks once more.
    ConfirmationReminder,
    /// Asks someone whom the owner imported to confirm.
    ImportConfirmation,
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
    /// One of a sequence.
    Step,
    Prize,
    /// That the owner has recorded them as declining their prize.
    PrizeDeclined,
    /// This and the next two go to an admin.
    Digest,
    PasswordReset,
    TeamInvitation,
    /// From a visitor to the owner.
    Message,
    Test,
}

/// Lower goes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    Confirmation = 0,
    /// Other mail that its recipient is waiting for.
    Personal = 1,
    /// Mail that nobody is waiting for, which may not touch the send budget's reserve.
    Bulk = 2,
}

/// Who can cause a mail, and so which limits it meets.
#[derive(Clone, Copy, PartialEq)]
enum Cause {
    /// Anyone who can give an address. It counts against the mailbox's allowance.
    Anyone,
    /// The holder of a signed link, the owner, or the list itself.
    Trusted,
}

#[derive(Clone, Copy, PartialEq)]
enum OptOut {
    /// Its reader has just asked for it, so it has no unsubscribe link.
    NotOffered,
    /// It has the link, but is sent regardless: it is what the place in line was kept for.
    OfferedButSent,
    Honoured,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Recipient {
    Entry,
    Owner,
    /// The address on the first line of the mail's `detail`.
    Given,
}

/// The main link in a mail.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Confirm,
    Status,
    Data,
    Invite,
    Console,
    None,
}

/// What must still hold when a mail's turn comes.
#[derive(Clone, Copy, PartialEq)]
pub enum WantedWhile {
    Pending,
    InviteIsOpen,
    HasLeft,
    CodeCouldAdmit,
    HasPasses,
    IsToldOfRejection,
    /// Has not left, and has been neither rejected nor let in.
    StillToBeLetIn,
    Always,
}

/// It has no default, so that a new kind of mail has to state each rule.
struct Rules {
    name: &'static str,
    priority: Priority,
    cause: Cause,
    opt_out: OptOut,
    recipient: Recipient,
    link: Link,
    has_code: bool,
    wanted_while: WantedWhile,
    rewordable: bool,
}

impl MailKind {
    fn rules(self) -> Rules {
        match self {
            Self::Confirmation => Rules {
                name: "Confirmation",
                priority: Priority::Confirmation,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Confirm,
                has_code: true,
                wanted_while: WantedWhile::Pending,
                rewordable: true,
            },
            Self::ConfirmationReminder => Rules {
                name: "Reminder to confirm",
                priority: Priority::Bulk,
                cause: Cause::Anyone,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::Confirm,
                has_code: false,
                wanted_while: WantedWhile::Pending,
                rewordable: true,
            },
            Self::ImportConfirmation => Rules {
                name: "Confirmation after import",
                priority: Priority::Bulk,
                cause: Cause::Anyone,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::Confirm,
                has_code: false,
                wanted_while: WantedWhile::Pending,
                rewordable: true,
            },
            Self::Welcome => Rules {
                name: "Welcome",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::StillToBeLetIn,
                rewordable: true,
            },
            Self::Reminder => Rules {
                name: "Link again",
                priority: Priority::Personal,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: true,
                wanted_while: WantedWhile::Always,
                rewordable: true,
            },
            Self::Reward => Rules {
                name: "Reward",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: true,
            },
            Self::Invite => Rules {
                name: "Invite",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::OfferedButSent,
                recipient: Recipient::Entry,
                link: Link::Invite,
                has_code: false,
                wanted_while: WantedWhile::InviteIsOpen,
                rewordable: true,
            },
            Self::InviteReminder => Rules {
                name: "Invite reminder",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::Invite,
                has_code: false,
                wanted_while: WantedWhile::InviteIsOpen,
                rewordable: true,
            },
            Self::InviteAgain => Rules {
                name: "Invite again",
                priority: Priority::Personal,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Invite,
                has_code: true,
                wanted_while: WantedWhile::InviteIsOpen,
                rewordable: false,
            },
            Self::CodeConfirmation => Rules {
                name: "Confirmation of a code",
                priority: Priority::Confirmation,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Confirm,
                has_code: true,
                wanted_while: WantedWhile::CodeCouldAdmit,
                rewordable: false,
            },
            Self::Admission => Rules {
                name: "Let in by a code or pass",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Invite,
                has_code: false,
                wanted_while: WantedWhile::InviteIsOpen,
                rewordable: true,
            },
            Self::Passes => Rules {
                name: "Guest passes",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::HasPasses,
                rewordable: true,
            },
            Self::PassesAgain => Rules {
                name: "Guest passes again",
                priority: Priority::Personal,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::HasPasses,
                rewordable: false,
            },
            Self::Rejection => Rules {
                name: "Rejection",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::OfferedButSent,
                recipient: Recipient::Entry,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::IsToldOfRejection,
                rewordable: true,
            },
            Self::NewLinks => Rules {
                name: "New links",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: true,
            },
            Self::Left => Rules {
                name: "After leaving",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::HasLeft,
                rewordable: true,
            },
            Self::DataLink => Rules {
                name: "Data link",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Data,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: true,
            },
            Self::Broadcast => Rules {
                name: "Broadcast",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::RewardAgain => Rules {
                name: "Coupon again",
                priority: Priority::Personal,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::Step => Rules {
                name: "Step of the sequence",
                priority: Priority::Bulk,
                cause: Cause::Trusted,
                opt_out: OptOut::Honoured,
                recipient: Recipient::Entry,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::Prize => Rules {
                name: "Prize",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: true,
            },
            Self::PrizeDeclined => Rules {
                name: "Prize declined",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Entry,
                link: Link::Status,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::Digest => Rules {
                name: "Digest",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Given,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::PasswordReset => Rules {
                name: "Password reset",
                priority: Priority::Confirmation,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Given,
                link: Link::Console,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::TeamInvitation => Rules {
                name: "Invitation to the team",
                priority: Priority::Personal,
                cause: Cause::Anyone,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Given,
                link: Link::Console,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::Message => Rules {
                name: "Message",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Owner,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
            Self::Test => Rules {
                name: "Test",
                priority: Priority::Personal,
                cause: Cause::Trusted,
                opt_out: OptOut::NotOffered,
                recipient: Recipient::Given,
                link: Link::None,
                has_code: false,
                wanted_while: WantedWhile::Always,
                rewordable: false,
            },
        }
    }

    /// What the console calls it.
    pub fn name(self) -> &'static str {
        self.rules().name
    }

    /// The mails whose subject and text the owner can reword.
    pub fn rewordable() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|kind| kind.is_rewordable())
    }

    pub fn is_rewordable(self) -> bool {
        self.rules().rewordable
    }

    pub fn asks_to_confirm(self) -> bool {
        self.rules().link == Link::Confirm
    }

    /// Whether it has six digits to type into a ticket, as each mail does that a join can cause.
    pub fn has_code(self) -> bool {
        self.rules().has_code
    }

    pub fn opens_the_console(self) -> bool {
        self.rules().link == Link::Console
    }

    pub fn carries_invite(self) -> bool {
        self.rules().link == Link::Invite
    }

    pub fn tells_of_reward(self) -> bool {
        matches!(self, Self::Reward | Self::RewardAgain)
    }

    pub fn carries_passes(self) -> bool {
        self.rules().wanted_while == WantedWhile::HasPasses
    }

    /// The merge fields that the owner's wording of this mail can use.
    pub fn merge_fields(self) -> &'static [&'static str] {
        match self.rules().link {
            _ if self == Self::Welcome => {
                &["product", "position", "rank", "referrals", "share_url"]
            }
            _ if matches!(self, Self::Rejection | Self::Passes) => &["product"],
            Link::Confirm => &["product"],
            Link::Invite => &["product", "position", "referrals"],
            Link::Status | Link::Data | Link::Console | Link::None => {
                &["product", "position", "rank", "referrals"]
            }
        }
    }

    /// Only to someone who has confirmed, since anyone can type answers beside an address.
    pub fn merges_answers(self) -> bool {
        matches!(self, Self::Welcome | Self::Rejection)
    }

    /// How long its link works, and so how long sending it is worth trying.
    pub fn link_life(self, confirm_ttl: Duration) -> Duration {
        match self {
            Self::DataLink => DATA_LINK_LIFE,
            Self::PasswordReset => RESET_LINK_LIFE,
            Self::TeamInvitation => INVITATION_LIFE,
            _ => confirm_ttl,
        }
    }

    pub fn priority(self) -> Priority {
        self.rules().priority
    }

    pub fn is_bulk(self) -> bool {
        self.priority() == Priority::Bulk
    }

    /// Whether someone else can cause it by giving an address.
    pub fn is_unrequested(self) -> bool {
        self.rules().cause == Cause::Anyone
    }

    pub fn has_unsubscribe_link(self) -> bool {
        self.rules().opt_out != OptOut::NotOffered
    }

    /// Whether unsubscribing stops it.
    pub fn is_update(self) -> bool {
        self.rules().opt_out == OptOut::Honoured
    }

    /// Whether it is still owed once the person's links are replaced, and so is written again with new
    /// ones. Nobody can ask for bulk mail a second time, and an invite is what they waited for.
    pub fn outlives_its_links(self) -> bool {
        self.is_bulk() || self.carries_invite()
    }

    pub fn recipient(self) -> Recipient {
        self.rules().recipient
    }

    pub fn wanted_while(self) -> WantedWhile {
        self.rules().wanted_while
    }
}
