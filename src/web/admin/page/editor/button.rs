//! The editor's buttons. Each saves the draft, and most do one thing more.

use super::form::SECTIONS;
use super::rewards::REWARDS;
use domain::page::Design;
use domain::page::section::{Section, SectionKind};
use domain::products::Settings;
use domain::referrals::reward::RewardId;
use web::fields::Fields;

/// The IDs of the editor's cards.
const CARDS: [&str; 7] = ["words", "look", "pictures", REWARDS, SECTIONS, "sharing", "own-css"];

#[derive(Clone, Copy, PartialEq)]
pub enum Button {
    Save,
    Publish,
    RemoveLogo,
    AddReward,
    /// The row is left out as the form is read.
    RemoveReward,
    KeepReward(RewardId),
    AddSection(SectionKind),
    MoreItems(usize),
    SectionUp(usize),
    SectionDown(usize),
    RemoveSection(usize),
}

impl Button {
    pub fn pressed(sent: &Fields) -> Self {
        let value = sent.get("do");
        let (verb, subject) = value.split_once(':').unwrap_or((value, ""));
        let index = subject.parse().ok();
        let button = match verb {
            "publish" => Some(Self::Publish),
            "remove_logo" => Some(Self::RemoveLogo),
            "add_reward" => Some(Self::AddReward),
            "remove_reward" => Some(Self::RemoveReward),
            "keep_reward" => subject.parse().ok().map(Self::KeepReward),
            "add" => sent.get("new_section").parse().ok().map(Self::AddSection),
            "more" => index.map(Self::MoreItems),
            "up" => index.map(Self::SectionUp),
            "down" => index.map(Self::SectionDown),
            "remove" => index.map(Self::RemoveSection),
            _ => None,
        };
        button.unwrap_or(Self::Save)
    }

    /// Whether it could act on something that its presser has not seen, if the draft has changed.
    pub fn needs_a_fresh_page(self) -> bool {
        matches!(
            self,
            Self::Publish | Self::SectionUp(_) | Self::SectionDown(_) | Self::RemoveSection(_)
        )
    }

    pub fn change(self, design: &mut Design, published: &Settings) {
        let sections = &mut design.content.sections;
        match self {
            Self::KeepReward(id) if design.rewards.iter().all(|it| it.id != Some(id)) => {
                design.rewards.extend(published.offered_reward(id).cloned().map(Into::into));
            }
            Self::AddSection(kind) => sections.push(Section::new(kind)),
            Self::SectionUp(index) if (1..sections.len()).contains(&index) => {
                sections.swap(index - 1, index);
            }
            Self::SectionDown(index) if index < sections.len().saturating_sub(1) => {
                sections.swap(index, index + 1);
            }
            Self::RemoveSection(index) if index < sections.len() => {
                sections.remove(index);
            }
            _ => {}
        }
    }

    /// The product's route that shows the result, where the editor shows only the rewards.
    pub fn destination_among_rewards(self) -> &'static str {
        match self {
            Self::Publish => "/rewards",
            Self::AddReward => "/page?only=rewards&open=new-reward",
            _ => "/page?only=rewards",
        }
    }

    /// The end of the URL that shows the result. The script names in `place` where the owner was.
    pub fn destination(self, design: &Design, sent: &Fields) -> String {
        let section = |index: usize| format!("?open={index}#section-{index}");
        match self {
            Self::Publish => String::new(),
            Self::Save => match sent.get("place") {
                card if CARDS.contains(&card) => format!("?open={card}#{card}"),
                other => {
                    let index = other.strip_prefix("section-").and_then(|it| it.parse().ok());
                    index.map(section).unwrap_or_default()
                }
            },
            Self::RemoveLogo => "#pictures".into(),
            // With no fragment, the browser goes to the new row's field, which has the focus.
            Self::AddReward => "?open=new-reward".into(),
            Self::RemoveReward | Self::KeepReward(_) => format!("#{REWARDS}"),
            Self::AddSection(_) => section(design.content.sections.len().saturating_sub(1)),
            Self::MoreItems(index) => section(index),
            Self::SectionUp(_) | Self::SectionDown(_) | Self::RemoveSection(_) => {
                format!("#{SECTIONS}")
            }
        }
    }
}
