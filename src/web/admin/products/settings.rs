//! A product's name, its URL, and the settings that have no other page to be beside.

use askama::Template;

use crate::Console;
use crate::edit::Edit;
use crate::paths::route;
use crate::settings_form::{Setting, SettingsForm};
use actions::products;
use app::Error;
use domain::products::{Product, Slug};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const SLUG: &str = "slug";

const NAME: Setting = Setting::Text("name", |it| &mut it.name);
const OPEN: Setting = Setting::Switch("open", |it| &mut it.open);
const HIDE_RANKS: Setting = Setting::Switch("hide_ranks", |it| &mut it.hide_ranks);
const KEEP_UNCONFIRMED: Setting =
    Setting::Switch("keep_unconfirmed", |it| &mut it.keep_unconfirmed);
const ORDER: Setting = Setting::Other {
    name: "order",
    show: |settings| vec![settings.order.to_string()],
    read: |form, settings| {
        if let Some(order) = form.find("order") {
            settings.order = order.parse().map_err(|_| "Choose who goes first.")?;
        }
        Ok(())
    },
};

const FOR_EDITORS: SettingsForm = SettingsForm(&[NAME, OPEN, ORDER, HIDE_RANKS, KEEP_UNCONFIRMED]);

/// The home page is the whole server's, and an analytics script runs on the console's origin.
const FOR_OWNERS: SettingsForm = SettingsForm(&[
    NAME,
    OPEN,
    ORDER,
    HIDE_RANKS,
    KEEP_UNCONFIRMED,
    Setting::Switch("home", |it| &mut it.home),
    Setting::Switch("listed", |it| &mut it.listed),
    Setting::OptionalText("analytics", |it| &mut it.analytics),
]);

#[derive(Template)]
#[template(path = "admin/products/settings.html")]
struct SettingsPage<'a> {
    console: &'a Console,
    product: &'a Product,
}

/// Refusing a slug that is taken would tell a member of a product that they do not have.
fn may_change_slug(console: &Console) -> bool {
    console.may_change() && console.sees_server()
}

fn form_for(console: &Console) -> SettingsForm {
    if console.is_owner() { FOR_OWNERS } else { FOR_EDITORS }
}

fn stored(form: &SettingsForm, product: &Product) -> Fields {
    let mut stored = form.stored(product);
    stored.push(SLUG, product.address().as_str());
    stored
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let shown = if console.sees_server() { FOR_OWNERS } else { FOR_EDITORS };
    let console = &console.editing(&stored(&shown, product));
    console.answer(&SettingsPage { console, product })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(sent): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let form = form_for(&console);
    let edit = if may_change_slug(&console) {
        Edit::new(&sent, &stored(&form, product))
    } else {
        form.edit(&sent.without(SLUG), product)
    };
    let saved = async {
        let new_slug = new_slug(&console, product, edit.checked()?).await?;
        form.save(&console, product, &edit).await?;
        let Some(new) = new_slug else { return Ok(product.address().clone()) };
        products::change_slug(&console.app, &console.actor(), &product.slug, new.clone()).await?;
        Ok::<_, Error>(new)
    };
    match saved.await {
        Ok(address) => console.done(&route(&address, "/settings"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

/// The slug that the form changes to, checked so that a refusal leaves the other fields unsaved too.
async fn new_slug(
    console: &Console,
    product: &Product,
    form: &Fields,
) -> Result<Option<Slug>, Error> {
    let Some(typed) = form.find(SLUG) else { return Ok(None) };
    let new = products::choose_slug("", typed)?;
    if new == *product.address() {
        return Ok(None);
    }
    products::check_slug(&console.app, &product.slug, &new).await?;
    Ok(Some(new))
}
