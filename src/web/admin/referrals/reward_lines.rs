//! The settings' field with a reward on each line, and the question before one with coupons is removed.

use crate::Console;
use crate::text::counted;
use app::Result;
use db::referrals::coupons;
use domain::field_error::FieldError;
use domain::products::{Product, Settings};
use domain::referrals::reward::{Reward, RewardDraft};
use i18n::Phrase;
use web::fields::Fields;

const FIELD: &str = "rewards";
/// The answer that removes a reward. Any other answer is the number of referrals on the line that
/// the reward has become.
pub const REMOVE: &str = "remove";

/// A stored reward that no line of the form stands for.
pub struct Removal {
    /// The name of the field with the owner's answer.
    pub field: String,
    pub reward: Reward,
    /// The lines that are no stored reward, one of which it may have become.
    pub new_lines: Vec<RewardDraft>,
}

/// Reads lines like `3: Early access`, or `3 referrals: Early access`.
fn read(form: &Fields, settings: &Settings) -> std::result::Result<Vec<RewardDraft>, String> {
    let draft = |line: &str| {
        let (count, title) = line.split_once(':')?;
        let referrals =
            count.trim().trim_end_matches(|c: char| c.is_alphabetic() || c == ' ').parse().ok()?;
        Some(RewardDraft { id: None, referrals, title: title.trim().into() })
    };
    let mut drafts = Vec::new();
    for (line, number) in form.get(FIELD).lines().zip(1..) {
        if !line.trim().is_empty() {
            let advice = || format!("Write line {number} like this: 3: Early access");
            drafts.push(draft(line).ok_or_else(advice)?);
        }
    }
    settings.identify_rewards(&mut drafts);
    // A changed title may be a corrected word or a different prize, so the number alone does not
    // identify a reward.
    for draft in &mut drafts {
        if let Some(id) = draft.id
            && settings.reward(id).is_some_and(|it| it.title != draft.title)
        {
            draft.id = None;
        }
    }
    Ok(drafts)
}

fn removals(form: &Fields, settings: &Settings) -> Vec<Removal> {
    let Ok(drafts) = read(form, settings) else { return Vec::new() };
    let is_kept = |reward: &Reward| drafts.iter().any(|draft| draft.id == Some(reward.id));
    let removal = |reward: &Reward| Removal {
        field: format!("reward_{}", reward.id),
        reward: reward.clone(),
        new_lines: drafts.iter().filter(|draft| draft.id.is_none()).cloned().collect(),
    };
    settings.rewards.iter().filter(|reward| !is_kept(reward)).map(removal).collect()
}

impl Removal {
    fn is_answered(&self, form: &Fields) -> bool {
        let answer = form.get(&self.field);
        answer == REMOVE || self.new_lines.iter().any(|line| answer.parse() == Ok(line.referrals))
    }
}

/// Refuses a form that removes a reward that is in use, until it says what becomes of that reward.
pub async fn ask_about_removals(console: &Console, product: &Product, form: &Fields) -> Result<()> {
    let pools = coupons::pools(&mut *console.read().await?, &product.slug).await?;
    let mut questions = Vec::new();
    for removal in removals(form, &product.settings).iter().filter(|it| !it.is_answered(form)) {
        let Reward { id, title, .. } = &removal.reward;
        let pool = pools.of(*id);
        let mail = product.settings.reward_mails.get(id);
        let what = if pool.exists() {
            let left = counted(pool.left, "unused coupon", "unused coupons");
            format!("{left}, and has given {}", console.number(pool.given))
        } else if mail.is_some_and(|mail| mail.subject.is_some() || mail.text.is_some()) {
            "a mail of its own".into()
        } else if pool.earlier > 0 && !removal.new_lines.is_empty() {
            // If one of the new lines is this reward, they would get it a second time.
            format!("been given to {}", counted(pool.earlier, "person", "people"))
        } else {
            continue;
        };
        let question = format!("“{title}” has {what}. Choose what becomes of it, and save again.");
        questions.push(FieldError::new(&removal.field, Phrase::english(question)));
    }
    if questions.is_empty() { Ok(()) } else { Err(questions.into()) }
}

/// The questions to show with a form that was refused.
pub fn questions(console: &Console, product: &Product) -> Vec<Removal> {
    let mut asked = removals(&console.form, &product.settings);
    asked.retain(|it| console.error(&it.field).is_some() || console.form.has(&it.field));
    asked
}

pub fn apply(form: &Fields, settings: &mut Settings) -> std::result::Result<(), String> {
    let mut drafts = read(form, settings)?;
    let mut unasked = Vec::new();
    for Removal { field, reward, .. } in removals(form, settings) {
        // Nothing is asked about a reward that is not in use, and a line of its number continues it.
        if !form.has(&field) {
            unasked.push(reward);
            continue;
        }
        let Ok(number) = form.get(&field).parse::<i64>() else { continue };
        let taken = || format!("“{}” cannot become a line that is another reward.", reward.title);
        new_line(&mut drafts, number).ok_or_else(taken)?.id = Some(reward.id);
    }
    for reward in unasked {
        if let Some(line) = new_line(&mut drafts, reward.referrals) {
            line.id = Some(reward.id);
        }
    }
    settings.set_identified_rewards(drafts)
}

fn new_line(drafts: &mut [RewardDraft], referrals: i64) -> Option<&mut RewardDraft> {
    drafts.iter_mut().find(|draft| draft.id.is_none() && draft.referrals == referrals)
}
