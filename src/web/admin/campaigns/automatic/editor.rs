//! Rewording an automatic email, beside its preview.

use askama::Template;

use super::email::Email;
use crate::Console;
use crate::campaigns::editor::{Editor, test_notice, tester};
use crate::campaigns::preview;
use crate::edit::Edit;
use crate::paths::route;
use actions::mail::mail_admin::{self, Sample};
use actions::mail::preview::{automatic, standard_wording};
use actions::products;
use app::Error;
use domain::field_error::FieldError;
use domain::mail::merge;
use domain::markdown::Document;
use domain::products::{Product, Wording};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/campaigns/automatic.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    editor: Editor,
    email: Email,
    /// What is sent in place of an empty subject.
    usual_subject: String,
    /// What is sent in place of an empty text.
    usual_text: String,
}

fn stored(product: &Product, email: &Email) -> Fields {
    let Wording { subject, text } = email.wording(&product.settings);
    Fields::from_iter([
        ("subject", subject.unwrap_or_default()),
        ("text", text.unwrap_or_default()),
    ])
}

fn read(form: &Fields) -> Wording {
    let field = |name| form.find(name).filter(|text| !text.trim().is_empty()).map(preview::bounded);
    Wording { subject: field("subject"), text: field("text") }
}

/// A product's validation accepts any answer's merge field, so changed text is checked here against
/// the questions that exist.
fn unknown_merge_fields(product: &Product, email: &Email, form: &Fields) -> Vec<FieldError> {
    let stored = stored(product, email);
    let known = email.merge_fields(&product.settings);
    let changed = ["subject", "text"].into_iter().filter(|it| form.get(it) != stored.get(it));
    changed
        .filter_map(|it| Some(FieldError::new(it, merge::check(form.get(it), &known).err()?)))
        .collect()
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    if !console.query.has("kind") && !console.query.has("reward") {
        return console.redirect(&route(product.address(), "/emails#automatic"));
    }
    render(console, product)
}

fn render(console: Console, product: &Product) -> Answer {
    let email = Email::named(product, &console.query)?;
    let console = &console.editing(&stored(product, &email));
    let path = |route: &str| console.product_path(product, &format!("{route}{}", email.query()));
    let editor = Editor {
        action: path("/mails"),
        stored_preview: path("/mails/preview"),
        typed_preview: path("/mails/preview"),
        merge_fields: email.merge_fields(&product.settings),
    };
    let standard = standard_wording(&console.app, product, &email.sample(product)?)?;
    let shared = match &email {
        Email::Reward(_) => product.settings.wording(email.kind()),
        Email::Kind(_) => Wording::default(),
    };
    let usual_subject = shared.subject.or(standard.subject).unwrap_or_default();
    let usual_text = shared.text.or(standard.text).unwrap_or_default();
    console.answer(&Page { console, product, editor, email, usual_subject, usual_text })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let email = &Email::named(product, &console.query)?;
    let stored = stored(product, email);
    let edit =
        Edit::new(&form, &stored).with_markdown("text", stored.get("text"), Document::sample_mail);
    let saved = async {
        let (app, actor) = (&console.app, &console.actor());
        let form = edit.checked()?;
        let unknown = unknown_merge_fields(product, email, form);
        if !unknown.is_empty() {
            return Err(Error::from(unknown));
        }
        let tester = tester(&console, form)?;
        products::change(app, actor, &product.slug, |it| email.reword(it, read(form))).await?;
        let Some(to) = tester else { return Ok("Saved.".to_owned()) };
        let sample = Sample::Automatic(email.sample(product)?);
        mail_admin::send_sample(app, actor, &product.slug, to, sample).await?;
        Ok(test_notice(to))
    };
    match saved.await {
        Ok(notice) => {
            let here = route(product.address(), format!("/mails{}", email.query()));
            console.done(&here, &edit.notice(&notice))
        }
        Err(error) => {
            let product = &console.product(&slug).await?;
            render(edit.refused(console, error), product)
        }
    }
}

pub async fn preview_stored(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let sample = Email::named(product, &console.query)?.sample(product)?;
    preview::show(&automatic(&console.app, product, &sample).await?, &[])
}

pub async fn preview_typed(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let mut product = console.product(&slug).await?;
    let email = Email::named(&product, &console.query)?;
    let mut problems = unknown_merge_fields(&product, &email, &form);
    email.reword(&mut product.settings, read(&form));
    if problems.is_empty() {
        problems = product.settings.tidy().err().unwrap_or_default();
    }
    let mail = automatic(&console.app, &product, &email.sample(&product)?).await?;
    preview::show(&mail, &problems)
}
