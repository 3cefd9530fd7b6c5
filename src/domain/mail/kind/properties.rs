//! What the rest of the program asks about a kind of mail.

use std::time::Duration;

use strum::VariantArray;

use super::list::MailKind;
use super::rules::{Cause, Link, OptOut, Priority, Recipient, WantedWhile};

/// People share their status link by mistake, so their data is behind a link of its own that soon
/// expires.
pub const DATA_LINK_LIFE: Duration = Duration::from_secs(15 * 60);
pub const RESET_LINK_LIFE: Duration = Duration::from_secs(30 * 60);
pub const INVITATION_LIFE: Duration = clock::days(7);

impl MailKind {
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

    /// Whether the mail has a six-digit code to type into a ticket. Every mail that a join can
    /// cause has.
    pub fn has_code(self) -> bool {
        self.rules().has_code
    }

    pub fn carries_invite(self) -> bool {
        self.rules().link == Link::Invite
    }

    /// Whether its content is cleared once it is sent. A visitor's words and a digest's figures are
    /// kept only while they may yet have to be sent.
    pub fn is_cleared_once_sent(self) -> bool {
        matches!(self, Self::Message | Self::Digest)
    }

    pub fn carries_passes(self) -> bool {
        self.rules().wanted_while == WantedWhile::HasPasses
    }

    /// The merge fields that the owner's wording of this mail can use.
    pub fn merge_fields(self) -> &'static [&'static str] {
        if self == Self::Welcome {
            return &["product", "position", "rank", "referrals", "share_url"];
        }
        if matches!(self, Self::Rejection | Self::Passes) {
            return &["product"];
        }
        match self.rules().link {
            Link::Confirm => &["product"],
            Link::Invite => &["product", "position", "referrals"],
            Link::Status | Link::Data | Link::Console | Link::None => {
                &["product", "position", "rank", "referrals"]
            }
        }
    }

    /// Whether the wording may merge in the person's answers. Only mail to a confirmed address may,
    /// since anyone can type answers beside another person's address.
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

    /// Whether the mail is rendered again with new links when the person's are replaced, instead of
    /// being cancelled. Nobody can ask for bulk mail a second time, and an invite is what they
    /// waited for.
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
