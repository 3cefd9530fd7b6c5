//! The link to a product's page, links that name their source, and the form on the owner's site.

use askama::Template;

use super::snippets::Snippets;
use crate::Console;
use crate::paths::route;
use crate::settings_form::{Setting, SettingsForm};
use domain::line::source::{Source, UTM_CAMPAIGN, UTM_SOURCE};
use domain::links;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const FORM: SettingsForm =
    SettingsForm(&[Setting::OptionalText("site_url", |it| &mut it.site_url)]);

#[derive(Template)]
#[template(path = "admin/products/share.html")]
struct Share<'a> {
    console: &'a Console,
    product: &'a Product,
    link: String,
    /// The source and the campaign that were typed, as a join would store them.
    tracking: Fields,
    snippets: Snippets,
    lacks_provider: bool,
}

impl Share<'_> {
    fn tracked_link(&self) -> String {
        format!("{}?{}", self.link, self.tracking.encode())
    }
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&FORM.stored(product));
    let base = &console.app.config.base_url;
    let typed = console.query.only(&[UTM_SOURCE, UTM_CAMPAIGN]);
    let tracking = Source::collect(|field| typed.find(field)).pairs().collect();
    let lacks_provider =
        console.app.mail_setup().await?.providers.iter().all(|it| it.is_terminal());
    console.answer(&Share {
        console,
        product,
        link: base.url(&links::join(product.address())),
        tracking,
        snippets: Snippets::of(product, base)?,
        lacks_provider,
    })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let edit = FORM.edit(&form, product);
    match FORM.save(&console, product, &edit).await {
        Ok(saved) => console.done(&route(saved.address(), "/share"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}
