//! The first step of setting up, which names the product. After that, Settings has both fields.

use askama::Template;

use crate::Console;
use crate::edit::Edit;
use crate::paths::route;
use actions::products;
use actions::products::dashboard::checklist::{self, Step};
use domain::products::{Product, Settings};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/products/address.html")]
struct Address<'a> {
    console: &'a Console,
    product: &'a Product,
}

/// Gives the form's stored values. They are blank for the product that a first start made, whose
/// name and slug are not worth showing.
fn stored(console: &Console, product: &Product) -> Fields {
    let is_unnamed = console.app.config.products.is_none()
        && product.address().to_string() == "launch"
        && product.settings.name == "Launch"
        && product.counters.last_position == 0;
    let shown = |text: String| if is_unnamed { String::new() } else { text };
    Fields::from_iter([
        ("name", shown(product.settings.name.clone())),
        ("slug", shown(product.address().to_string())),
    ])
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    if console.guide.is_none() && console.problem.is_none() {
        return console.redirect(&route(product.address(), "/settings"));
    }
    let stored = stored(&console, product);
    let console = &console.editing(&stored);
    console.answer(&Address { console, product })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let edit = Edit::new(&form, &stored(&console, product));
    let saved = async {
        let form = edit.checked()?;
        let name = form.get("name");
        // The name is checked first, so that a form with a bad name does not change the slug.
        Settings { name: name.into(), ..Settings::default() }.tidy()?;
        let new_slug = products::choose_slug(name, form.get("slug"))?;
        let key = products::change_slug(app, actor, &product.slug, new_slug).await?;
        products::change(app, actor, &key, |settings| settings.name = name.into()).await
    };
    match saved.await {
        Ok(product) if console.guide.is_some() => {
            checklist::tick(app, &product.slug, &[Step::Name]).await?;
            console.redirect(&super::guide::next_page(app, &product, Some(Step::Name)).await?)
        }
        Ok(product) => console.done(&route(product.address(), "/settings"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}
