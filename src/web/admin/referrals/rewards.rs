//! The front of the Referrals section: how referrals are doing, the rewards, and the settings.

use askama::Template;

use crate::Console;
use crate::paths::route;
use crate::settings_form::{Setting, SettingsForm};
use crate::text::{counted, percent};
use actions::referrals::tally::Tally;
use app::Error;
use db::referrals::coupons::{self, Pools};
use db::referrals::credits;
use domain::line::entry::Entry;
use domain::products::{Product, Settings};
use domain::referrals::coupons::Pool;
use domain::referrals::reward::Reward;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const TOP_REFERRERS: i64 = 5;
/// With fewer confirmed people than this, one referral moves a rate too far for it to mean much.
const ENOUGH_PEOPLE: i64 = 30;

const FORM: SettingsForm = SettingsForm(&[
    Setting::Switch("referrals", |it| &mut it.referrals),
    Setting::Number("boost", |it| &mut it.boost),
    Setting::Switch("leaderboard", |it| &mut it.leaderboard),
    Setting::Other { name: "hold", show: show_hold, read: read_hold },
]);

/// Each value of the field `hold`, with its words.
const HOLDS: [(&str, &str); 3] =
    [("coupons", "Those with coupons"), ("all", "All"), ("none", "None")];

fn show_hold(settings: &Settings) -> Vec<String> {
    let hold = if settings.hold_rewards {
        "all"
    } else if settings.hold_coupons {
        "coupons"
    } else {
        "none"
    };
    vec![hold.into()]
}

fn read_hold(form: &Fields, settings: &mut Settings) -> Result<(), String> {
    (settings.hold_rewards, settings.hold_coupons) = match form.get("hold") {
        "all" => (true, settings.hold_coupons),
        "coupons" => (false, true),
        "none" => (false, false),
        _ => return Err("Choose which rewards wait.".into()),
    };
    Ok(())
}

#[derive(Template)]
#[template(path = "admin/referrals/rewards.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    tally: Tally,
    top_referrers: Vec<Entry>,
    /// How many referrals await review.
    flagged: i64,
    pools: Pools,
}

impl Page<'_> {
    fn offered(&self) -> Vec<(&Reward, Pool)> {
        self.product.settings.rewards.iter().map(|it| (it, self.pools.of(it.id))).collect()
    }

    fn people_who_reached(&self, reward: &Reward) -> i64 {
        self.tally.people_with(reward.referrals..)
    }

    /// The removed rewards that have unused coupons.
    fn removed_with_coupons(&self) -> Vec<(&Reward, Pool)> {
        let removed = self.product.settings.removed_rewards.iter();
        removed.map(|it| (it, self.pools.of(it.id))).filter(|(_, pool)| pool.left > 0).collect()
    }
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&FORM.stored(product));
    let conn = &mut *console.read().await?;
    let slug = &product.slug;
    console.answer(&Page {
        console,
        product,
        tally: Tally::read(conn, slug).await?,
        top_referrers: db::line::entries::top_referrers(conn, slug, TOP_REFERRERS).await?,
        flagged: credits::count_flagged(conn, slug).await?,
        pools: coupons::pools(conn, slug).await?,
    })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let edit = FORM.edit(&form, product);
    match FORM.save(&console, product, &edit).await {
        Ok(product) => console.done(&route(product.address(), "/rewards"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

/// Leads from the URL of a reward's preview to its email.
pub async fn redirect_to_email(
    console: Console,
    Segments((slug, name)): Segments<(String, String)>,
) -> Answer {
    let product = console.product(&slug).await?;
    let reward = product.settings.reward_named(&name).ok_or(Error::NotFound)?;
    console.redirect(&route(product.address(), format!("/mails?reward={}", reward.id)))
}
