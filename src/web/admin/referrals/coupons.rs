//! A reward's coupons: adding, moving and deleting them.

use askama::Template;

use crate::Console;
use crate::paths::route;
use crate::question::{Question, is_sure};
use crate::text::counted;
use actions::referrals::rewards;
use app::{Error, Result};
use db::referrals::coupons;
use domain::products::Product;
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
#[template(path = "admin/referrals/coupons.html")]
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

/// The page to return to. A removed reward's page is of no use once its coupons are gone.
fn page_of(product: &Product, reward: &Reward) -> String {
    match product.settings.offered_reward(reward.id) {
        Some(_) => route(product.address(), format!("/rewards/{}", reward.id)),
        None => route(product.address(), "/rewards"),
    }
}

pub async fn show(console: Console, Segments((slug, name)): RewardPath) -> Answer {
    let (product, reward, pool) = find(&console, &slug, &name).await?;
    console.answer(&Page { console: &console, product: &product, reward, pool })
}

pub async fn ask_to_delete(console: Console, Segments((slug, name)): RewardPath) -> Answer {
    let (product, reward, pool) = find(&console, &slug, &name).await?;
    let codes = counted(pool.left, "unused code", "unused codes");
    let question = Question {
        title: format!("Delete {codes} of “{}”?", reward.title),
        consequence: "Those that were given stay with their people.".into(),
        button: "Delete the unused codes",
        action: &route(product.address(), format!("/rewards/{}/coupons", reward.id)),
        form: &Fields::default(),
        back: &page_of(&product, &reward),
    };
    question.ask(&console)
}

/// Adds the codes, moves the unused ones, or deletes them where the question was answered.
pub async fn change(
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
