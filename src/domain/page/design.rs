//! What the page editor changes: a page's look, its logo, its rewards, its sections and its CSS.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::accent::Accent;
use super::look::Look;
use super::section::{MAX_SECTIONS, Section, SectionKind};
use crate::field_error::FieldError;
use crate::products::Settings;
use crate::referrals::reward::RewardDraft;
use crate::text;
use i18n::Phrase;

pub const MAX_CSS_CHARS: usize = 50_000;

/// What follows the hero. It is stored apart from the settings.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
#[schema(as = Page)]
pub struct Content {
    pub sections: Vec<Section>,
    /// Loaded after the theme, on every page that visitors see.
    pub css: String,
}

impl Content {
    /// Until a page is first published.
    pub fn usual(settings: &Settings) -> Self {
        use SectionKind::{About, Features, Questions, Rewards};
        let kinds: &[_] = if settings.starter_page {
            &[About, Features, Rewards, Questions]
        } else {
            &[About, Rewards]
        };
        Self { sections: kinds.iter().copied().map(Section::new).collect(), css: String::new() }
    }

    /// Trims what it can, and names every field that is wrong.
    pub fn tidy(&mut self) -> Vec<FieldError> {
        let mut errors = Vec::new();
        match text::paragraphs(&self.css, MAX_CSS_CHARS) {
            Ok(css) => self.css = css,
            Err(problem) => errors.push(FieldError::new("css", problem)),
        }
        let count = |kind| self.sections.iter().filter(|section| section.kind == kind).count();
        let repeated = self.sections.iter().find(|it| it.kind.is_single() && count(it.kind) > 1);
        let refusal = if self.sections.len() > MAX_SECTIONS {
            format!("Use at most {MAX_SECTIONS} sections.")
        } else if let Some(section) = repeated {
            format!("A page can have only one “{}” section.", section.kind.name())
        } else {
            for (index, section) in self.sections.iter_mut().enumerate() {
                errors.extend(section.tidy(index));
            }
            return errors;
        };
        errors.push(FieldError::new("sections", Phrase::english(refusal)));
        errors
    }
}

/// All that the editor changes, and that a draft can hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Design {
    pub accent: Accent,
    pub description: String,
    pub logo_version: Option<String>,
    pub show_count: bool,
    /// Those without an ID have not been published yet.
    pub rewards: Vec<RewardDraft>,
    #[serde(flatten)]
    pub look: Look,
    #[serde(flatten)]
    pub content: Content,
}

impl Design {
    pub fn of(settings: &Settings, content: Content) -> Self {
        let Settings { accent, description, logo_version, show_count, rewards, look, .. } =
            settings.clone();
        let rewards = rewards.into_iter().map(RewardDraft::from).collect();
        Self { accent, description, logo_version, show_count, rewards, look, content }
    }

    /// Gives the reason if the rewards cannot be taken. The settings' own rules are not checked.
    pub fn apply_to(&self, settings: &mut Settings) -> Vec<FieldError> {
        settings.accent = self.accent;
        settings.description.clone_from(&self.description);
        settings.logo_version.clone_from(&self.logo_version);
        settings.show_count = self.show_count;
        settings.look.clone_from(&self.look);
        let mut rewards = self.rewards.clone();
        settings.identify_rewards_by_title(&mut rewards);
        rewards.sort_by_key(|reward| reward.referrals);
        let refusal = settings.set_identified_rewards(rewards).err();
        Vec::from_iter(refusal.map(|why| FieldError::new("rewards", Phrase::english(why))))
    }

    /// Makes new rewards of those that the product does not have.
    pub fn forget_unknown_reward_ids(&mut self, settings: &Settings) {
        for reward in &mut self.rewards {
            reward.id = reward.id.filter(|id| settings.reward(*id).is_some());
        }
    }

    /// The members that are not as in `other`.
    pub fn differences(&self, other: &Self) -> Map<String, Value> {
        let mut ours = self.members();
        let theirs = other.members();
        ours.retain(|name, value| theirs.get(name) != Some(value));
        ours
    }

    pub fn with(&self, differences: Map<String, Value>) -> serde_json::Result<Self> {
        serde_json::from_value(self.members().into_iter().chain(differences).collect())
    }

    fn members(&self) -> Map<String, Value> {
        json!(self).as_object().cloned().unwrap_or_default()
    }
}
