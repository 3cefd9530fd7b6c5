//! What comes with each reward: its own mail, and its coupons.

use std::collections::BTreeMap;

use askama::Template;

use super::preview::framed;
use super::{counted, route};
use crate::actions::mail::preview;
use crate::actions::products;
use crate::actions::referrals::rewards;
use crate::app::{Error, Result};
use crate::db::coupons;
use crate::domain::markdown::Document;
use crate::domain::product::{Product, Reward, Wording};
use crate::domain::reward::Pool;
use crate::web::Answer;
use crate::web::admin::Console;
use crate::web::admin::edit::Edit;
use crate::web::admin::question::{Question, is_sure};
use crate::web::body::Form;
use crate::web::extract::Segments;
use crate::web::fields::Fields;

type One = Segments<(String, i64)>;

#[derive(Template)]
#[template(path = "admin/rewards.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    pools: BTreeMap<i64, Pool>,
}

#[derive(Template)]
#[template(path = "admin/reward.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    reward: Reward,
    pool: Pool,
}

async fn find(console: &Console, slug: &str, referrals: i64) -> Result<(Product, Reward, Pool)> {
    let product = console.product(slug).await?;
    let reward = product
        .settings
        .rewards
        .iter()
        .find(|it| it.referrals == referrals)
        .cloned()
        .ok_or(Error::NotFound)?;
    let pool = coupons::pools(&mut *console.read().await?, &product.slug).await?.remove(&referrals);
    Ok((product, reward, pool.unwrap_or_default()))
}

pub async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let pools = coupons::pools(&mut *console.read().await?, &product.slug).await?;
    console.answer(&List { console: &console, product, pools })
}

pub async fn hold(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let slug = &console.product(&slug).await?.slug;
    products::change(&console.app, &console.actor(), slug, |settings| {
        settings.hold_rewards = form.has("hold")
    })
    .await?;
    console.done(&route(slug, "/rewards"), "Saved.")
}

fn stored(product: &Product, referrals: i64) -> Fields {
    let Wording { subject, text } =
        product.settings.reward_mails.get(&referrals).cloned().unwrap_or_default();
    Fields::from_iter([
        ("subject", subject.unwrap_or_default()),
        ("text", text.unwrap_or_default()),
    ])
}

pub async fn show(console: Console, Segments((slug, referrals)): One) -> Answer {
    let (product, reward, pool) = find(&console, &slug, referrals).await?;
    let console = &console.editing(&stored(&product, referrals));
    console.answer(&Page { console, product: &product, reward, pool })
}

pub async fn preview(console: Console, Segments((slug, referrals)): One) -> Answer {
    let (product, reward, pool) = find(&console, &slug, referrals).await?;
    Ok(framed(&preview::reward(&console.app, &product, &reward, pool.exists())?.html))
}

pub async fn reword(
    console: Console,
    Segments((slug, referrals)): One,
    Form(form): Form,
) -> Answer {
    let (product, ..) = find(&console, &slug, referrals).await?;
    let stored = stored(&product, referrals);
    let edit =
        Edit::new(&form, &stored).with_markdown("text", stored.get("text"), Document::sample_mail);
    let saved = async {
        let form = edit.checked()?;
        let field = |name| form.find(name).filter(|text| !text.trim().is_empty()).map(String::from);
        let wording = Wording { subject: field("subject"), text: field("text") };
        products::change(&console.app, &console.actor(), &product.slug, |it| {
            drop(it.reward_mails.insert(referrals, wording))
        })
        .await
    };
    match saved.await {
        Ok(_) => console
            .done(&route(&product.slug, format!("/rewards/{referrals}")), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments((slug, referrals))).await,
    }
}

pub async fn ask_to_delete_coupons(console: Console, Segments((slug, referrals)): One) -> Answer {
    let (product, _, pool) = find(&console, &slug, referrals).await?;
    let here = &route(&product.slug, format!("/rewards/{referrals}"));
    let question = Question {
        title: format!("Delete {}?", counted(pool.left, "unused code", "unused codes")),
        consequence: "Those that were given stay with their people.".into(),
        button: "Delete the unused codes",
        action: &format!("{here}/coupons"),
        form: &Fields::default(),
        back: here,
    };
    question.ask(&console)
}

/// Adds the codes, or deletes the unused ones where the question was answered.
pub async fn change_coupons(
    console: Console,
    Segments((slug, referrals)): One,
    Form(form): Form,
) -> Answer {
    let (app, actor, product) =
        (&console.app, &console.actor(), &console.product(&slug).await?.slug);
    let changed = match is_sure(&form) {
        true => rewards::delete_unused_coupons(app, actor, product, referrals)
            .await
            .map(|count| format!("Deleted {}.", counted(count, "code", "codes"))),
        false => rewards::add_coupons(app, actor, product, referrals, form.get("codes"))
            .await
            .map(|count| format!("Added {}.", counted(count, "new code", "new codes"))),
    };
    match changed {
        Ok(notice) => console.done(&route(product, format!("/rewards/{referrals}")), &notice),
        Err(error) => show(console.refusing(form, error), Segments((slug, referrals))).await,
    }
}
