//! What a queued mail needs besides its entry.

use serde::{Deserialize, Serialize};

use super::kind::MailKind;
use crate::access::invite::InviteCode;
use crate::campaigns::digest::Reader;
use crate::id::Id;
use crate::products::Slug;
use crate::referrals::reward::{Reward, RewardId};

/// A kind of mail, with what that kind cannot be written without. The outbox stores it as JSON, so
/// renaming a variant or a field takes a migration.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MailContent {
    Confirmation,
    /// The confirmation of someone who has brought an access code.
    ConfirmationWithCode,
    ConfirmationReminder,
    ImportConfirmation,
    LastCall,
    CodeConfirmation,
    Welcome,
    Reminder,
    Reward(EarnedReward),
    RewardAgain(EarnedReward),
    Invite(InviteCode),
    InviteReminder(InviteCode),
    InviteAgain(InviteCode),
    Admission(InviteCode),
    Passes,
    PassesAgain,
    Rejection,
    NewLinks,
    Left,
    DataLink,
    Broadcast(Id),
    Step(Id),
    /// The name of the prize.
    Prize(String),
    /// The name of the prize.
    PrizeDeclined(String),
    Digest(Digest),
    PasswordReset(AdminLink),
    TeamInvitation(AdminLink),
    /// What the visitor wrote.
    Message(String),
    /// Our own test mail.
    Test {
        to: String,
    },
    /// A broadcast or a step, as a sample person would get it.
    CampaignTest {
        to: String,
        campaign: Campaign,
    },
    /// One of a product's automatic mails, as a sample person would get it.
    AutomaticTest {
        to: String,
        product: Slug,
        sample: Box<MailContent>,
    },
}

/// Mail that the owner writes for many people.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Campaign {
    Broadcast(Id),
    Step(Id),
}

impl Campaign {
    pub fn id(self) -> Id {
        match self {
            Self::Broadcast(id) | Self::Step(id) => id,
        }
    }
}

/// A reward, with the title that it had when its mail was queued.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EarnedReward {
    pub id: RewardId,
    pub title: String,
}

impl From<&Reward> for EarnedReward {
    fn from(reward: &Reward) -> Self {
        Self { id: reward.id, title: reward.title.clone() }
    }
}

/// What a link into the console is made from. The link itself is never stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AdminLink {
    pub to: String,
    pub admin: Id,
    pub generation: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Digest {
    pub to: String,
    pub subject: String,
    pub lines: Vec<DigestLine>,
    /// A digest that an earlier version queued names no reader.
    pub reader: Option<Reader>,
}

/// Strangers name the sources that a digest lists, so no line is Markdown.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DigestLine {
    Heading(String),
    Text(String),
}

impl MailContent {
    pub fn kind(&self) -> MailKind {
        match self {
            Self::Confirmation | Self::ConfirmationWithCode => MailKind::Confirmation,
            Self::ConfirmationReminder => MailKind::ConfirmationReminder,
            Self::ImportConfirmation => MailKind::ImportConfirmation,
            Self::LastCall => MailKind::LastCall,
            Self::CodeConfirmation => MailKind::CodeConfirmation,
            Self::Welcome => MailKind::Welcome,
            Self::Reminder => MailKind::Reminder,
            Self::Passes => MailKind::Passes,
            Self::PassesAgain => MailKind::PassesAgain,
            Self::Rejection => MailKind::Rejection,
            Self::NewLinks => MailKind::NewLinks,
            Self::Left => MailKind::Left,
            Self::DataLink => MailKind::DataLink,
            Self::Reward(_) => MailKind::Reward,
            Self::RewardAgain(_) => MailKind::RewardAgain,
            Self::Invite(_) => MailKind::Invite,
            Self::InviteReminder(_) => MailKind::InviteReminder,
            Self::InviteAgain(_) => MailKind::InviteAgain,
            Self::Admission(_) => MailKind::Admission,
            Self::Broadcast(_) => MailKind::Broadcast,
            Self::Step(_) => MailKind::Step,
            Self::Prize(_) => MailKind::Prize,
            Self::PrizeDeclined(_) => MailKind::PrizeDeclined,
            Self::Message(_) => MailKind::Message,
            Self::Digest(_) => MailKind::Digest,
            Self::PasswordReset(_) => MailKind::PasswordReset,
            Self::TeamInvitation(_) => MailKind::TeamInvitation,
            Self::Test { .. } | Self::CampaignTest { .. } | Self::AutomaticTest { .. } => {
                MailKind::Test
            }
        }
    }

    /// The address, for the kinds that go to `Recipient::Given`.
    pub fn given_address(&self) -> Option<&str> {
        match self {
            Self::Digest(Digest { to, .. })
            | Self::PasswordReset(AdminLink { to, .. })
            | Self::TeamInvitation(AdminLink { to, .. })
            | Self::Test { to }
            | Self::CampaignTest { to, .. }
            | Self::AutomaticTest { to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn campaign(&self) -> Option<Campaign> {
        match self {
            Self::Broadcast(id) => Some(Campaign::Broadcast(*id)),
            Self::Step(id) => Some(Campaign::Step(*id)),
            Self::CampaignTest { campaign, .. } => Some(*campaign),
            _ => None,
        }
    }

    pub fn invite_code(&self) -> Option<&InviteCode> {
        match self {
            Self::Invite(code)
            | Self::InviteReminder(code)
            | Self::InviteAgain(code)
            | Self::Admission(code) => Some(code),
            _ => None,
        }
    }

    pub fn reward(&self) -> Option<&EarnedReward> {
        match self {
            Self::Reward(reward) | Self::RewardAgain(reward) => Some(reward),
            _ => None,
        }
    }

    pub fn admin_link(&self) -> Option<&AdminLink> {
        match self {
            Self::PasswordReset(link) | Self::TeamInvitation(link) => Some(link),
            _ => None,
        }
    }

    /// What it holds about its person, for the download of their data.
    pub fn personal_detail(&self) -> Option<&str> {
        match self {
            Self::ConfirmationWithCode => Some("with a code"),
            Self::Reward(reward) | Self::RewardAgain(reward) => Some(&reward.title),
            Self::Invite(code)
            | Self::InviteReminder(code)
            | Self::InviteAgain(code)
            | Self::Admission(code) => Some(code.as_str()),
            Self::Prize(text) | Self::PrizeDeclined(text) | Self::Message(text) => Some(text),
            Self::Confirmation
            | Self::ConfirmationReminder
            | Self::ImportConfirmation
            | Self::LastCall
            | Self::CodeConfirmation
            | Self::Welcome
            | Self::Reminder
            | Self::Passes
            | Self::PassesAgain
            | Self::Rejection
            | Self::NewLinks
            | Self::Left
            | Self::DataLink
            | Self::Broadcast(_)
            | Self::Step(_)
            | Self::Digest(_)
            | Self::PasswordReset(_)
            | Self::TeamInvitation(_)
            | Self::Test { .. }
            | Self::CampaignTest { .. }
            | Self::AutomaticTest { .. } => None,
        }
    }
}
