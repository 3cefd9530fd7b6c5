//! A product's settings, as the API gives and takes them.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use domain::field_error::FieldError;
use domain::mail::kind::MailKind;
use domain::page::accent::Accent;
use domain::page::look::{LogoName, PictureFit, Scheme, Theme};
use domain::products::questions::Question;
use domain::products::{Order, Settings, Wording};
use domain::referrals::reward::RewardDraft;
use i18n::Phrase;

/// In a change, what is missing or null stays as it is, and an empty text clears a setting.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProductSettings {
    /// Members that are no setting. They are refused here rather than by the schema, which answers
    /// share and add to.
    #[serde(flatten, skip_serializing)]
    pub unknown: BTreeMap<String, serde_json::Value>,
    /// The end of its page's address. Earlier ones keep working.
    #[serde(skip_serializing)]
    pub slug: Option<String>,
    name: Option<String>,
    /// Markdown.
    description: Option<String>,
    #[schema(example = "#4f46e5")]
    accent: Option<String>,
    /// The page's colour.
    background: Option<String>,
    theme: Option<Theme>,
    scheme: Option<Scheme>,
    headline: Option<String>,
    tagline: Option<String>,
    button_text: Option<String>,
    /// The ID of one of the product's pictures.
    picture: Option<String>,
    picture_fit: Option<PictureFit>,
    /// For those who cannot see the picture.
    picture_text: Option<String>,
    /// The ID of a picture for link previews, in place of the one that is drawn.
    preview_picture: Option<String>,
    share_message: Option<String>,
    logo_name: Option<LogoName>,
    /// Those that visitors are offered, such as `en`. Empty for all.
    languages: Option<Vec<String>>,
    /// Whether visitors are told of it where they choose among products.
    pub listed: Option<bool>,
    /// Whether its page is also at `/`. Only one product's is.
    pub home: Option<bool>,
    open: Option<bool>,
    /// A change affects later joins only.
    order: Option<Order>,
    /// One reminder to those who have not confirmed after a day.
    remind_unconfirmed: Option<bool>,
    /// Pending entries stay until the launch. A wave or the launch asks each once to confirm.
    keep_unconfirmed: Option<bool>,
    show_count: Option<bool>,
    /// Applicants read "We have your application", and no number.
    hide_ranks: Option<bool>,
    /// A link on the launch page for typing a shared code or a guest pass.
    asks_for_code: Option<bool>,
    /// How many each person gets on being admitted.
    #[schema(minimum = 0, maximum = 50)]
    guest_passes: Option<i64>,
    guests_get_passes: Option<bool>,
    /// The most passes that there can be, used or not. 0 is no limit.
    #[schema(minimum = 0, maximum = 100_000_000)]
    max_guest_passes: Option<i64>,
    referrals: Option<bool>,
    /// Places gained per referral.
    #[schema(minimum = 0, maximum = 1_000_000)]
    boost: Option<i64>,
    leaderboard: Option<bool>,
    #[schema(minimum = 1, maximum = 3650)]
    invite_days: Option<i64>,
    launch_url: Option<String>,
    privacy_url: Option<String>,
    site_url: Option<String>,
    sender_name: Option<String>,
    reply_to: Option<String>,
    postal_address: Option<String>,
    consent: Option<String>,
    questions: Option<Vec<Question>>,
    /// One that is left out is removed, and keeps its coupons and its mail.
    rewards: Option<Vec<RewardDraft>>,
    /// To bring one back, put it among the `rewards`. A change to this list itself is ignored.
    #[schema(read_only)]
    removed_rewards: Option<Vec<RewardDraft>>,
    /// Each reward's own mail, by its number of referrals. A change can also name it by its ID.
    reward_mails: Option<BTreeMap<String, Wording>>,
    /// Flagged referrals earn no reward until they are accepted.
    hold_rewards: Option<bool>,
    /// The same, for rewards with coupons.
    hold_coupons: Option<bool>,
    several_steps_a_day: Option<bool>,
    wordings: Option<BTreeMap<MailKind, Wording>>,
}

/// The settings that an answer and a change have in the same form, in one list.
macro_rules! shared_settings {
    (
        always: $($always:ident $(in $always_in:ident)?),*;
        optional: $($optional:ident $(in $optional_in:ident)?),*;
        parsed: $($parsed:ident),*
    ) => {
        impl From<Settings> for ProductSettings {
            fn from(settings: Settings) -> Self {
                Self {
                    unknown: BTreeMap::new(),
                    slug: None,
                    accent: Some(settings.accent.to_string()),
                    reward_mails: Some(reward_mails(&settings)),
                    rewards: Some(settings.rewards.into_iter().map(Into::into).collect()),
                    removed_rewards: Some(settings.removed_rewards.into_iter().map(Into::into).collect()),
                    $($always: Some(settings$(.$always_in)?.$always),)*
                    $($optional: settings$(.$optional_in)?.$optional,)*
                    $($parsed: settings.look.$parsed.map(|it| it.to_string()),)*
                }
            }
        }

        impl ProductSettings {
            pub fn apply(self, settings: &mut Settings) -> Vec<FieldError> {
                $(if let Some(value) = self.$always { settings$(.$always_in)?.$always = value; })*
                $(if let Some(text) = self.$optional { settings$(.$optional_in)?.$optional = Some(text); })*
                let mut errors = Vec::new();
                if let Some(text) = self.accent {
                    match text.parse::<Accent>() {
                        Ok(accent) => settings.accent = accent,
                        Err(why) => errors.push(FieldError::new("accent", Phrase::english(why))),
                    }
                }
                errors.extend(set_rewards(settings, self.rewards, self.reward_mails).err());
                $(errors.extend(parse_into(&mut settings.look.$parsed, stringify!($parsed), self.$parsed));)*
                errors
            }
        }
    };
}

shared_settings!(
    always: name, description, open, order, remind_unconfirmed, show_count, hide_ranks,
        asks_for_code, guest_passes, guests_get_passes, max_guest_passes, referrals, boost,
        leaderboard, invite_days, questions, wordings, languages, listed, home,
        hold_rewards, hold_coupons, several_steps_a_day, keep_unconfirmed,
        theme in look, scheme in look, picture_fit in look, logo_name in look;
    optional: launch_url, privacy_url, site_url, sender_name, reply_to, postal_address, consent,
        headline in look, tagline in look, button_text in look, picture_text in look,
        share_message in look;
    parsed: background, picture, preview_picture
);

fn reward_mails(settings: &Settings) -> BTreeMap<String, Wording> {
    let mail = |id| settings.reward_mails.get(id).cloned();
    settings
        .rewards
        .iter()
        .filter_map(|it| Some((it.referrals.to_string(), mail(&it.id)?)))
        .collect()
}

fn set_rewards(
    settings: &mut Settings,
    rewards: Option<Vec<RewardDraft>>,
    mails: Option<BTreeMap<String, Wording>>,
) -> Result<(), FieldError> {
    let before = settings.clone();
    if let Some(rewards) = rewards {
        let refusal = |why| FieldError::new("rewards", Phrase::english(why));
        settings.set_rewards(rewards).map_err(refusal)?;
    }
    let Some(mails) = mails else { return Ok(()) };
    // Mails that are sent back as they were read stay with their rewards, whose numbers may have changed.
    if mails == reward_mails(&before) {
        return Ok(());
    }
    for reward in &settings.rewards {
        settings.reward_mails.remove(&reward.id);
    }
    for (name, mail) in mails {
        // A caller who changes a number may still name the mail by the old one.
        let Some(reward) = settings.reward_named(&name).or(before.reward_named(&name)) else {
            let advice = "Name each by its reward's number of referrals, or by its ID.";
            return Err(FieldError::new("reward_mails", Phrase::english(advice)));
        };
        let id = reward.id;
        settings.reward_mails.insert(id, mail);
    }
    Ok(())
}

/// Sets a setting from its text, and gives the error if that cannot be parsed. An empty text clears
/// the setting, and `None` leaves it.
fn parse_into<T: FromStr<Err: Display>>(
    setting: &mut Option<T>,
    field: &str,
    text: Option<String>,
) -> Option<FieldError> {
    let text = text?;
    if text.is_empty() {
        *setting = None;
        return None;
    }
    match text.parse() {
        Ok(value) => *setting = Some(value),
        Err(why) => return Some(FieldError::new(field, Phrase::english(why))),
    }
    None
}
