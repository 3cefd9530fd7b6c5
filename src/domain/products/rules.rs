//! What a product's settings must satisfy, whether the console, the API or a command changed them.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::form_fields;
use super::question_keys::{self, MAX_KEY_BYTES};
use super::questions::{MAX_CHOICES, MAX_LABEL_CHARS, MAX_QUESTIONS, Question};
use super::settings::{
    BOOSTS, INVITE_DAYS, MAX_ANALYTICS_CHARS, MAX_CONSENT_CHARS, MAX_DESCRIPTION_CHARS,
    MAX_NAME_CHARS, MAX_POSTAL_ADDRESS_CHARS, MAX_REWARD_CHARS, MAX_SUBJECT_CHARS, MAX_URL_CHARS,
    Settings,
};
use crate::access::passes::{MAX_PASS_TOTAL, MAX_PASSES};
use crate::field_error::FieldError;
use crate::line::address::EmailAddress;
use crate::mail::kind::MailKind;
use crate::mail::merge;
use crate::mail::wording::Wording;
use crate::referrals::reward::Reward;
use crate::text;
use config::web_url;
use i18n::{Language, Phrase};

type Checked<T> = Result<T, Phrase>;

impl Settings {
    /// Trims and orders what can be, and names every field that is wrong.
    pub fn tidy(&mut self) -> Result<(), Vec<FieldError>> {
        let mut errors = Vec::new();
        let mut note = |field: &str, result: Checked<()>| {
            if let Err(problem) = result {
                errors.push(FieldError::new(field, problem));
            }
        };
        let sender_name = |text: &str| text::line(text, MAX_NAME_CHARS);
        let consent = |text: &str| text::paragraphs(text, MAX_CONSENT_CHARS);
        let postal_address = |text: &str| text::paragraphs(text, MAX_POSTAL_ADDRESS_CHARS);

        note("name", required(&mut self.name, |name| filled(name, MAX_NAME_CHARS)));
        note("description", required(&mut self.description, long_text));
        note("privacy_url", optional(&mut self.privacy_url, link));
        note("site_url", optional(&mut self.site_url, link));
        note("sender_name", optional(&mut self.sender_name, sender_name));
        note("reply_to", optional(&mut self.reply_to, email_address));
        note("consent", optional(&mut self.consent, consent));
        note("postal_address", optional(&mut self.postal_address, postal_address));
        note("launch_url", optional(&mut self.launch_url, link));
        if self.launched {
            let why = "Admitting everyone needs your app's URL, which the join page forwards to.";
            note("launch_url", require(self.launch_url.is_some(), why));
            let why = "Everyone has been admitted. To take joins again, first reopen the waitlist \
                       under Invites.";
            note("open", require(!self.open, why));
        }
        note("languages", languages(&mut self.languages));
        note("analytics", optional(&mut self.analytics, script_tags));
        note("invite_days", within(self.invite_days, INVITE_DAYS));
        note("boost", within(self.boost, BOOSTS));
        note("guest_passes", within(self.guest_passes, 0..=MAX_PASSES));
        note("max_guest_passes", within(self.max_guest_passes, 0..=MAX_PASS_TOTAL));
        note("rewards", rewards(&mut self.rewards));
        note("questions", questions(&mut self.questions));
        for (field, value, limit) in self.look.texts() {
            note(field, optional(value, |text| text::line(text, limit)));
        }
        if let Some(autopilot) = &mut self.autopilot {
            for (field, result) in autopilot.plan.tidy() {
                note(field, result);
            }
        }
        let rewards = self.reward_mails.values_mut().map(|wording| (&MailKind::Reward, wording));
        for (kind, Wording { subject, text }) in self.wordings.iter_mut().chain(rewards) {
            let why = format!("The {kind} mail cannot be reworded.");
            note("wordings", require(kind.is_rewordable(), why));
            let check_subject =
                |text: &str| merge_fields(*kind, text::line(text, MAX_SUBJECT_CHARS)?);
            note("subject", optional(subject, check_subject));
            note("text", optional(text, |text| merge_fields(*kind, long_text(text)?)));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

fn require(holds: bool, otherwise: impl std::fmt::Display) -> Checked<()> {
    if holds { Ok(()) } else { Err(Phrase::english(otherwise)) }
}

pub fn within(number: i64, range: RangeInclusive<i64>) -> Checked<()> {
    require(
        range.contains(&number),
        format!("Use a whole number from {} to {}.", range.start(), range.end()),
    )
}

fn filled(text: &str, limit: usize) -> Checked<String> {
    require(!text.trim().is_empty(), "This cannot be empty.")?;
    text::line(text, limit)
}

/// Replaces the value with its checked form.
fn required(value: &mut String, check: fn(&str) -> Checked<String>) -> Checked<()> {
    *value = check(value)?;
    Ok(())
}

/// Replaces the value with its checked form, or with `None` if it is blank.
fn optional(value: &mut Option<String>, check: impl Fn(&str) -> Checked<String>) -> Checked<()> {
    *value = value.as_deref().filter(|text| !text.trim().is_empty()).map(check).transpose()?;
    Ok(())
}

fn long_text(text: &str) -> Checked<String> {
    text::paragraphs(text, MAX_DESCRIPTION_CHARS)
}

fn email_address(text: &str) -> Checked<String> {
    Ok(text.parse::<EmailAddress>()?.for_delivery())
}

/// Checks that a mail's text names only merge fields that its kind has. It may name any answer, or
/// a question could not be removed while a mail names it.
fn merge_fields(kind: MailKind, text: String) -> Checked<String> {
    let mut known = merge::names(&text);
    known.retain(|name| kind.merges_answers() && name.starts_with(merge::ANSWER_PREFIX));
    known.extend(kind.merge_fields().iter().map(ToString::to_string));
    merge::check(&text, &known)?;
    Ok(text)
}

fn link(text: &str) -> Checked<String> {
    let url = web_url(&text::line(text, MAX_URL_CHARS)?);
    url.map(String::from)
        .ok_or_else(|| Phrase::english("Use a whole URL, such as https://example.com."))
}

/// Checks the tags, and puts them in the order of our own list, whose first is English.
fn languages(tags: &mut Vec<String>) -> Checked<()> {
    let all = || Language::all().map(Language::tag);
    let advice = || Phrase::english(format!("Choose among {}.", Vec::from_iter(all()).join(", ")));
    let chosen = tags.iter().map(|tag| Language::find(tag).map(Language::tag).ok_or_else(advice));
    let chosen = chosen.collect::<Checked<HashSet<_>>>()?;
    *tags = all().filter(|tag| chosen.contains(tag)).map(String::from).collect();
    Ok(())
}

fn script_tags(text: &str) -> Checked<String> {
    let text = text::paragraphs(text, MAX_ANALYTICS_CHARS)?;
    let count = |mark| text.matches(mark).count();
    let is_whole = count("<script") > 0
        && count("<script") == count("</script>")
        && count("<!--") == count("-->");
    require(
        is_whole,
        "Paste the whole code that your analytics service gives, from <script to </script>.",
    )?;
    Ok(text)
}

fn rewards(rewards: &mut [Reward]) -> Checked<()> {
    rewards.sort_by_key(|reward| reward.referrals);
    let mut previous = 0;
    for reward in rewards {
        require(
            reward.referrals > previous,
            "Each reward needs its own number of referrals, from 1 up.",
        )?;
        previous = reward.referrals;
        reward.title = filled(&reward.title, MAX_REWARD_CHARS)
            .map_err(|problem| Phrase::english(format!("The reward for {previous}: {problem}")))?;
    }
    Ok(())
}

fn questions(questions: &mut [Question]) -> Checked<()> {
    require(questions.len() <= MAX_QUESTIONS, format!("Ask at most {MAX_QUESTIONS} questions."))?;
    question_keys::fill(questions, &[], []);
    let mut keys = HashSet::new();
    for (index, question) in questions.iter_mut().enumerate() {
        check_question(question, &mut keys)
            .map_err(|problem| Phrase::english(format!("Question {}: {problem}", index + 1)))?;
    }
    Ok(())
}

fn check_question(question: &mut Question, keys: &mut HashSet<String>) -> Checked<()> {
    question.label = filled(&question.label, MAX_LABEL_CHARS)?;
    let key = question.key.trim().to_owned();
    let well_formed = key.len() <= MAX_KEY_BYTES
        && key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let shape = format!(
        "A field name is a letter and up to {} more letters, digits or _.",
        MAX_KEY_BYTES - 1
    );
    require(well_formed, shape)?;
    let free = !form_fields::is_reserved(&key) && keys.insert(key.clone());
    require(free, format!("The field name {key} is taken. Choose another."))?;
    question.key = key;

    if !question.kind.has_choices() {
        question.choices.clear();
        return Ok(());
    }
    let mut seen = HashSet::new();
    let mut choices = Vec::new();
    for choice in &question.choices {
        if !choice.trim().is_empty() && seen.insert(choice.trim().to_lowercase()) {
            choices.push(text::line(choice, MAX_LABEL_CHARS)?);
        }
    }
    question.choices = choices;
    let enough = (1..=MAX_CHOICES).contains(&question.choices.len());
    require(enough, format!("Give 1 to {MAX_CHOICES} choices, one on each line."))
}
