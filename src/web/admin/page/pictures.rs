//! The page that lists, uploads and removes a product's pictures.

use askama::Template;

use crate::console::Console;
use crate::paths::route;
use crate::question::{Question, is_sure};
use actions::page::{picture_uses, pictures};
use app::Error;
use domain::links;
use domain::page::picture::PictureId;
use domain::products::Product;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/page/pictures.html")]
struct Library<'a> {
    console: &'a Console,
    product: &'a Product,
    pictures: Vec<PictureId>,
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let pictures =
        db::page::pictures::of_product(&mut *console.read().await?, &product.slug).await?;
    console.answer(&Library { console: &console, product, pictures })
}

pub async fn upload(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    let added = match form.file("picture") {
        Some(upload) => {
            pictures::add(&console.app, &console.actor(), &product.slug, "picture", upload.clone())
                .await
        }
        None => Err(Error::invalid("picture", Phrase::english("Choose a file first."))),
    };
    match added {
        Ok(_) => console.done(&route(product.address(), "/pictures"), "Uploaded."),
        Err(error) => show(console.refusing(form, error), Segments(slug)).await,
    }
}

pub async fn ask_to_remove(
    console: Console,
    Segments((slug, id)): Segments<(String, PictureId)>,
) -> Answer {
    let product = &console.product(&slug).await?;
    let here = &route(product.address(), "/pictures");
    let own = db::page::pictures::of_product(&mut *console.read().await?, &product.slug).await?;
    if !own.contains(&id) {
        return Err(Error::NotFound.into());
    }
    let mut uses = picture_uses::find(&mut *console.read().await?, &product.slug, &id).await?;
    if uses.iter().any(|it| !it.is_past) {
        uses.retain(|it| !it.is_past);
        let refusal = picture_uses::refusal(&uses, &product.slug, |it| console.admin.sees(it));
        return show(console.refusing(Fields::default(), refusal), Segments(slug)).await;
    }
    let consequence = if uses.is_empty() {
        "No page or text has it. An email that was sent with it will no longer show it.".into()
    } else {
        let places = picture_uses::describe(&uses, &product.slug, |it| console.admin.sees(it));
        format!("It is in {places}, where people will no longer see it.")
    };
    let question = Question {
        title: "Remove this picture?".into(),
        consequence,
        button: "Remove the picture",
        action: &format!("{here}/{id}/remove"),
        form: &Fields::default(),
        back: here,
    };
    question.ask(&console)
}

pub async fn remove(
    console: Console,
    Segments((slug, id)): Segments<(String, PictureId)>,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    let here = &route(product.address(), "/pictures");
    if !is_sure(&form) {
        return console.redirect(&format!("{here}/{id}/remove"));
    }
    match pictures::remove(&console.app, &console.actor(), &product.slug, &id, true, |it| {
        console.admin.sees(it)
    })
    .await
    {
        Ok(()) => console.done(here, "Removed."),
        Err(error) => show(console.refusing(form, error), Segments(slug)).await,
    }
}
