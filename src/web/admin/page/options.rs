//! Where a product's page is found, in which languages, and the owner's analytics.

use askama::Template;

use crate::console::Console;
use crate::edit::Edit;
use crate::products::route;
use actions::products;
use app::Error;
use domain::products::{Product, Settings};
use i18n::{Language, Phrase};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/page/options.html")]
struct Options<'a> {
    console: &'a Console,
    product: &'a Product,
}

fn stored(settings: &Settings) -> Fields {
    let ticked = |is_on| if is_on { "on" } else { "" };
    let languages =
        Language::all().filter(|it| settings.offers(*it)).map(|it| ("languages", it.tag()));
    let others = [
        ("home", ticked(settings.home)),
        ("listed", ticked(settings.listed)),
        ("analytics", settings.analytics.as_deref().unwrap_or_default()),
    ];
    languages.chain(others).collect()
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let console = &console.editing(&stored(&product.settings));
    console.answer(&Options { console, product })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let edit = Edit::new(&form, &stored(&product.settings));
    let saved = async {
        let form = edit.checked()?;
        let languages: Vec<_> = Language::all()
            .map(Language::tag)
            .filter(|tag| form.holds("languages", tag))
            .map(String::from)
            .collect();
        if languages.is_empty() {
            return Err(Error::invalid(
                "languages",
                Phrase::english("Offer at least one language."),
            ));
        }
        let apply = |settings: &mut Settings| {
            // With all of them ticked, one that is added later is offered too.
            settings.languages =
                if languages.len() == Language::all().count() { Vec::new() } else { languages };
            settings.home = form.has("home");
            settings.listed = form.has("listed");
            settings.analytics = form.find("analytics").map(String::from);
        };
        products::change(&console.app, &console.actor(), &product.slug, apply).await
    };
    match saved.await {
        Ok(_) => console.done(&route(&product.slug, "/page-options"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}
