//! What a product's settings must satisfy, whether the console, the API or a command changed them.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::question_keys::{self, MAX_KEY_BYTES};
use super::questions::{MAX_CHOICES, MAX_LABEL_CHARS, MAX_QUESTIONS, Question};
use super::{
    BOOSTS, INVITE_DAYS, MAX_ANALYTICS_CHARS, MAX_CONSENT_CHARS, MAX_DESCRIPTION_CHARS,
    MAX_NAME_CHARS, MAX_POSTAL_ADDRESS_CHARS, MAX_REWARD_CHARS, MAX_SUBJECT_CHARS, MAX_URL_CHARS,
    Reward, Settings, Wording, form_fields,
};
use crate::access::code::{MAX_PASS_TOTAL, MAX_PASSES};
use crate::field_error::FieldError;
use crate::line::address::EmailAddress;
use crate::mail::kind::MailKind;
use crate::mail::merge;
use crate::text;
use config::web_url;
use i18n::{Language, Phrase};

type Checked<T> = Result<T, Phrase>;

impl Settings {
    /// Trims and orders what can be, and names every field that is wrong.
    pub fn tidy(&mut self) -> Result<(), Vec<FieldError>> {
        let description = |text: &str| text::paragraphs(text, MAX_DESCRIPTION_CHARS);
        let results = [
            ("name", filled(&self.name, MAX_NAME_CHARS).map(|name| self.name = name)),
            ("description", description(&self.description).map(|text| self.description = text)),
            ("privacy_url", optional(&mut self.privacy_url, link)),
            ("site_url", optional(&mut self.site_url, link)),
            (
                "sender_name",
                optional(&mut self.sender_name, |name| text::line(name, MAX_NAME_CHARS)),
            ),
            (
                "reply_to",
                optional(&mut self.reply_to, |text| {
                    Ok(text.parse::<EmailAddress>()?.for_delivery())
                }),
            ),
            (
                "consent",
                optional(&mut self.consent, |text| text::paragraphs(text, MAX_CONSENT_CHARS)),
            ),
            (
                "postal_address",
                optional(&mut self.postal_address, |text| {
                    text::paragraphs(text, MAX_POSTAL_ADDRESS_CHARS)
                }),
            ),
            ("launch_url", optional(&mut self.launch_url, link)),
            (
                "launch_url",
                require(
                    !self.launched || self.launch_url.is_some(),
                    "Admitting everyone needs your app's URL, which the join page forwards to.",
                ),
            ),
            (
                "open",
                require(
                    !(self.launched && self.open),
                    "Everyone has been admitted. To take joins again, first reopen the waitlist under Invites.",
                ),
            ),
            ("languages", languages(&mut self.languages)),
            ("analytics", optional(&mut self.analytics, script_tags)),
            ("invite_days", within(self.invite_days, INVITE_DAYS)),
            ("boost", within(self.boost, BOOSTS)),
            ("guest_passes", within(self.guest_passes, 0..=MAX_PASSES)),
            ("max_guest_passes", within(self.max_guest_passes, 0..=MAX_PASS_TOTAL)),
            ("rewards", rewards(&mut self.rewards)),
            ("questions", questions(&mut self.questions)),
        ];
        let mut results = Vec::from(results);
        for (field, value, limit) in self.look.texts() {
            results.push((field, optional(value, |text| text::line(text, limit))));
        }
        results.extend(self.autopilot.iter_mut().flat_map(|autopilot| autopilot.plan.tidy()));
        let rewards = self.reward_mails.values_mut().map(|wording| (&MailKind::Reward, wording));
        for (kind, Wording { subject, text }) in self.wordings.iter_mut().chain(rewards) {
            results.push((
                "wordings",
                require(kind.is_rewordable(), format!("The {kind} mail cannot be reworded.")),
            ));
            // A merge field may name any answer, or a question could not be removed while a mail
            // names it.
            let merging = |text: String| {
                let mut known = merge::names(&text);
                known
                    .retain(|name| kind.merges_answers() && name.starts_with(merge::ANSWER_PREFIX));
                known.extend(kind.merge_fields().iter().map(ToString::to_string));
                merge::check(&text, &known).map(|()| text)
            };
            results.push((
                "subject",
                optional(subject, |text| merging(text::line(text, MAX_SUBJECT_CHARS)?)),
            ));
            results.push(("text", optional(text, |text| merging(description(text)?))));
        }
        let errors: Vec<_> = (results.into_iter())
            .filter_map(|(field, result)| Some(FieldError::new(field, result.err()?)))
            .collect();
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

fn optional(value: &mut Option<String>, check: impl Fn(&str) -> Checked<String>) -> Checked<()> {
    *value = value.as_deref().filter(|text| !text.trim().is_empty()).map(check).transpose()?;
    Ok(())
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

    let mut seen = HashSet::new();
    let has_choices = question.kind.has_choices();
    question.choices = (question.choices.iter().filter(|_| has_choices))
        .filter(|choice| !choice.trim().is_empty() && seen.insert(choice.trim().to_lowercase()))
        .map(|choice| text::line(choice, MAX_LABEL_CHARS))
        .collect::<Checked<_>>()?;
    let enough = !has_choices || (1..=MAX_CHOICES).contains(&question.choices.len());
    require(enough, format!("Give 1 to {MAX_CHOICES} choices, one on each line."))
}
