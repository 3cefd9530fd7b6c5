//! What comes with each reward: its own mail, and its coupons.

use askama::Template;

use crate::Console;
use crate::edit::Edit;
use crate::page::preview::framed;
use crate::paths::route;
use crate::question::{Question, is_sure};
use crate::text::counted;
use actions::mail::preview;
use actions::products;
use actions::referrals::rewards;
use app::{Error, Result};
use db::referrals::coupons::{self, Pools};
use domain::markdown::Document;
use domain::products::{Product, Wording};
use domain::referrals::coupons::Pool;
use domain::referrals::reward::Reward;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// A product, and a reward's ID or number.
type RewardPath = Segments<(String, String)>;

#[derive(Template)]
#[template(path = "admin/referrals/rewards.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    pools: Pools,
}

impl List<'_> {
    fn offered(&self) -> Vec<(&Reward, Pool)> {
        self.product.settings.rewards.iter().map(|it| (it, self.pools.of(it.id))).collect()
    }

    /// The removed rewards that have unused coupons.
    fn removed_with_coupons(&self) -> Vec<(&Reward, Pool)> {
        let removed = self.product.settings.removed_rewards.iter();
        removed.map(|it| (it, self.pools.of(it.id))).filter(|(_, pool)| pool.left > 0).collect()
    }

    /// Each choice's value and words, and whether it is the one in force.
    fn hold_choices(&self) -> [(&'static str, &'static str, bool); 3] {
        let settings = &self.product.settings;
        let all = settings.hold_rewards;
        let coupons = settings.hold_coupons;
        [
            ("coupons", "Rewards with coupons wait for my review", !all && coupons),
            ("all", "Every reward waits for my review", all),
            (
                "none",
                "Nothing waits. A coupon that was mailed cannot be called back.",
                !all && !coupons,
            ),
        ]
    }
}

#[derive(Template)]
#[template(path = "admin/referrals/reward.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    reward: Reward,
    pool: Pool,
}

impl Page<'_> {
    fn is_removed(&self) -> bool {
        self.product.settings.offered_reward(self.reward.id).is_none()
    }
}

async fn find(console: &Console, slug: &str, name: &str) -> Result<(Product, Reward, Pool)> {
    let product = console.product(slug).await?;
    let reward = product.settings.reward_named(name).cloned().ok_or(Error::NotFound)?;
    let pool = coupons::pools(&mut *console.read().await?, &product.slug).await?.of(reward.id);
    Ok((product, reward, pool))
}

/// Gives the route of a reward's page. A removed reward has none, so its route is the list's.
fn page_of(product: &Product, reward: &Reward) -> String {
    match product.settings.offered_reward(reward.id) {
        Some(_) => route(&product.slug, format!("/rewards/{}", reward.id)),
        None => route(&product.slug, "/rewards"),
    }
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let pools = coupons::pools(&mut *console.read().await?, &product.slug).await?;
    console.answer(&List { console: &console, product, pools })
}

pub async fn hold(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let slug = &console.product(&slug).await?.slug;
    products::change(&console.app, &console.actor(), slug, |settings| {
        settings.hold_rewards = form.holds("hold", "all");
        settings.hold_coupons = !form.holds("hold", "none");
    })
    .await?;
    console.done(&route(slug, "/rewards"), "Saved.")
}

fn stored(product: &Product, reward: &Reward) -> Fields {
    let Wording { subject, text } =
        product.settings.reward_mails.get(&reward.id).cloned().unwrap_or_default();
    Fields::from_iter([
        ("subject", subject.unwrap_or_default()),
        ("text", text.unwrap_or_default()),
    ])
}

pub async fn show(console: Console, Segments((slug, name)): RewardPath) -> Answer {
    let (product, reward, pool) = find(&console, &slug, &name).await?;
    let console = &console.editing(&stored(&product, &reward));
    console.answer(&Page { console, product: &product, reward, pool })
}

pub async fn preview(console: Console, Segments((slug, name)): RewardPath) -> Answer {
    let (product, reward, pool) = find(&console, &slug, &name).await?;
    Ok(framed(&preview::reward(&console.app, &product, &reward, pool.exists())?.html))
}

pub async fn reword(
    console: Console,
    Segments((slug, name)): RewardPath,
    Form(form): Form,
) -> Answer {
    let (product, reward, _) = find(&console, &slug, &name).await?;
    let stored = stored(&product, &reward);
    let edit =
        Edit::new(&form, &stored).with_markdown("text", stored.get("text"), Document::sample_mail);
    let saved = async {
        let form = edit.checked()?;
        let field = |name| form.find(name).filter(|text| !text.trim().is_empty()).map(String::from);
        let wording = Wording { subject: field("subject"), text: field("text") };
        products::change(&console.app, &console.actor(), &product.slug, |it| {
            it.reward_mails.insert(reward.id, wording);
        })
        .await
    };
    match saved.await {
        Ok(_) => console.done(&page_of(&product, &reward), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments((slug, name))).await,
    }
}

pub async fn ask_to_delete_coupons(console: Console, Segments((slug, name)): RewardPath) -> Answer {
    let (product, reward, pool) = find(&console, &slug, &name).await?;
    let codes = counted(pool.left, "unused code", "unused codes");
    let question = Question {
        title: format!("Delete {codes} of “{}”?", reward.title),
        consequence: "Those that were given stay with their people.".into(),
        button: "Delete the unused codes",
        action: &route(&product.slug, format!("/rewards/{}/coupons", reward.id)),
        form: &Fields::default(),
        back: &page_of(&product, &reward),
    };
    question.ask(&console)
}

/// Adds the codes, moves the unused ones, or deletes them where the question was answered.
pub async fn change_coupons(
    console: Console,
    Segments((slug, name)): RewardPath,
    Form(form): Form,
) -> Answer {
    let (product, reward, _) = find(&console, &slug, &name).await?;
    let app = &console.app;
    let actor = &console.actor();
    let changed = async {
        if is_sure(&form) {
            let count = rewards::delete_unused_coupons(app, actor, &product.slug, &reward).await?;
            return Ok(format!("Deleted {}.", counted(count, "code", "codes")));
        }
        if let Some(to) = form.find("to") {
            let unknown = || Error::invalid("to", Phrase::english("Choose one of the rewards."));
            let to = product.settings.reward_named(to).ok_or_else(unknown)?;
            let count =
                rewards::move_unused_coupons(app, actor, &product.slug, &reward, to.id).await?;
            return Ok(format!("Moved {} to “{}”.", counted(count, "code", "codes"), to.title));
        }
        let count =
            rewards::add_coupons(app, actor, &product.slug, reward.id, form.get("codes")).await?;
        Ok::<_, Error>(format!("Added {}.", counted(count, "new code", "new codes")))
    };
    match changed.await {
        Ok(notice) => console.done(&page_of(&product, &reward), &notice),
        Err(error) => show(console.refusing(form, error), Segments((slug, name))).await,
    }
}
