//! Throws the draft away, after asking.

use crate::console::Console;
use crate::paths::route;
use crate::question::{Question, is_sure};
use actions::page;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub async fn ask(console: Console, Segments(slug): Segments<String>) -> Answer {
    let here = &route(console.product(&slug).await?.address(), "/page");
    let question = Question {
        title: "Discard the draft?".into(),
        consequence: "All changes since the page was last published are lost, whoever made them. Uploaded pictures are kept, but not an unpublished logo.".into(),
        button: "Discard the draft",
        action: &format!("{here}/discard"),
        form: &Fields::default(),
        back: here,
    };
    question.ask(&console)
}

pub async fn discard(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = &console.product(&slug).await?;
    if !is_sure(&form) {
        return console.redirect(&route(product.address(), "/page/discard"));
    }
    page::discard_draft(&console.app, &product.slug).await?;
    console.done(&route(product.address(), "/page"), "The draft is discarded.")
}
