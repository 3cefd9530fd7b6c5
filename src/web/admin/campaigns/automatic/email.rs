//! One automatic email: what it is called, when it is sent, and where its wording is stored.

use crate::text::counted;
use actions::mail::preview;
use app::{Error, Result};
use domain::mail::content::MailContent;
use domain::mail::kind::MailKind;
use domain::mail::merge;
use domain::products::{Product, Settings, Wording};
use domain::referrals::reward::Reward;
use web::fields::Fields;

pub enum Email {
    Kind(MailKind),
    /// One reward's own email. What it leaves empty comes from the kind that all rewards share.
    Reward(Reward),
}

impl Email {
    /// The email that a query names by `reward` or `kind`, or else the confirmation.
    pub fn named(product: &Product, query: &Fields) -> Result<Self> {
        let email = match query.find("reward") {
            Some(name) => product.settings.reward_named(name).cloned().map(Self::Reward),
            None => {
                let kind = query.find("kind").map_or(Ok(MailKind::Confirmation), str::parse);
                kind.ok().filter(|kind| kind.is_rewordable()).map(Self::Kind)
            }
        };
        email.ok_or(Error::NotFound)
    }

    pub fn query(&self) -> String {
        match self {
            Self::Kind(kind) => format!("?kind={kind}"),
            Self::Reward(reward) => format!("?reward={}", reward.id),
        }
    }

    pub fn kind(&self) -> MailKind {
        match self {
            Self::Kind(kind) => *kind,
            Self::Reward(_) => MailKind::Reward,
        }
    }

    pub fn is_of_one_reward(&self) -> bool {
        matches!(self, Self::Reward(_))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Kind(MailKind::Reward) => "All rewards".into(),
            Self::Kind(kind) => kind.name().into(),
            Self::Reward(reward) => format!("Reward: {}", reward.title),
        }
    }

    pub fn when(&self, settings: &Settings) -> String {
        match self {
            Self::Kind(kind) => occasion(*kind).unwrap_or_default().into(),
            Self::Reward(reward) if settings.offered_reward(reward.id).is_none() => {
                "This reward is no longer offered".into()
            }
            Self::Reward(reward) => {
                format!("When they have brought {}", counted(reward.referrals, "friend", "friends"))
            }
        }
    }

    pub fn is_off(&self, settings: &Settings) -> bool {
        self.kind() == MailKind::ConfirmationReminder && !settings.remind_unconfirmed
    }

    /// The owner's words for this email alone.
    pub fn wording(&self, settings: &Settings) -> Wording {
        match self {
            Self::Kind(kind) => settings.wording(*kind),
            Self::Reward(reward) => {
                settings.reward_mails.get(&reward.id).cloned().unwrap_or_default()
            }
        }
    }

    pub fn reword(&self, settings: &mut Settings, wording: Wording) {
        let is_empty = wording == Wording::default();
        match self {
            Self::Kind(kind) if is_empty => settings.wordings.remove(kind),
            Self::Kind(kind) => settings.wordings.insert(*kind, wording),
            Self::Reward(reward) if is_empty => settings.reward_mails.remove(&reward.id),
            Self::Reward(reward) => settings.reward_mails.insert(reward.id, wording),
        };
    }

    pub fn merge_fields(&self, settings: &Settings) -> Vec<String> {
        let mut fields: Vec<_> =
            self.kind().merge_fields().iter().map(|it| it.to_string()).collect();
        if self.kind().merges_answers() {
            for question in &settings.questions {
                fields.push(format!("{}{}", merge::ANSWER_PREFIX, question.key));
            }
        }
        fields
    }

    /// What a preview or a test of this email is written from.
    pub fn sample(&self, product: &Product) -> Result<MailContent> {
        match self {
            Self::Kind(kind) => preview::sample_content(product, *kind).ok_or(Error::NotFound),
            Self::Reward(reward) => Ok(MailContent::Reward(reward.into())),
        }
    }
}

/// When a kind is sent. `None` for the kinds that the owner cannot reword.
fn occasion(kind: MailKind) -> Option<&'static str> {
    Some(match kind {
        MailKind::Confirmation => "When someone joins",
        MailKind::ConfirmationReminder => "Once, if they have not confirmed after a day",
        MailKind::ImportConfirmation => "When you import people and ask them to confirm",
        MailKind::LastCall => "At a wave or the launch, to unconfirmed people whom you keep",
        MailKind::Welcome => "When they confirm",
        MailKind::Reminder => "When someone on the list joins again, or asks for their link",
        MailKind::Reward => "When they reach a reward that has no words of its own",
        MailKind::Invite => "When they are invited",
        MailKind::InviteReminder => "Once, before an unused invite expires",
        MailKind::Admission => "When a shared code or a guest pass lets them in",
        MailKind::Passes => "When they are given guest passes",
        MailKind::Rejection => "When you reject someone and choose to tell them",
        MailKind::NewLinks => "When their links are replaced",
        MailKind::Left => "When they leave the line",
        MailKind::DataLink => "When they ask to download or erase their data",
        MailKind::Prize => "When they win a contest",
        MailKind::CodeConfirmation
        | MailKind::RewardAgain
        | MailKind::InviteAgain
        | MailKind::PassesAgain
        | MailKind::Broadcast
        | MailKind::Step
        | MailKind::PrizeDeclined
        | MailKind::Digest
        | MailKind::PasswordReset
        | MailKind::TeamInvitation
        | MailKind::Message
        | MailKind::Test => return None,
    })
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn each_kind_that_can_be_reworded_says_when_it_is_sent() {
        for kind in MailKind::VARIANTS {
            assert_eq!(occasion(*kind).is_some(), kind.is_rewordable(), "{kind}");
        }
    }
}
