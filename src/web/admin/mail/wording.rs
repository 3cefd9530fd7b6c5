//! The owner's own wording of each mail, beside a preview.

use askama::Template;

use crate::console::Console;
use crate::edit::Edit;
use crate::page::preview::framed;
use crate::products::route;
use actions::mail::preview;
use actions::products;
use app::Error;
use domain::mail::kind::MailKind;
use domain::mail::merge;
use domain::markdown::Document;
use domain::products::{Product, Settings, Wording};
use i18n::Language;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

#[derive(Template)]
#[template(path = "admin/mail/mails.html")]
struct Mails<'a> {
    console: &'a Console,
    product: &'a Product,
    kind: MailKind,
}

impl Mails<'_> {
    fn merge_fields(&self) -> String {
        let fields = merge_fields(self.product, self.kind)
            .into_iter()
            .map(|name| format!("{{{{ {name} }}}}"));
        fields.collect::<Vec<_>>().join(", ")
    }
}

#[derive(Template)]
#[template(path = "admin/mail/refused_preview.html")]
struct RefusedPreview<'a> {
    console: &'a Console,
    error: Error,
}

fn merge_fields(product: &Product, kind: MailKind) -> Vec<String> {
    let mut fields: Vec<_> = kind.merge_fields().iter().map(ToString::to_string).collect();
    if kind.merges_answers() {
        for question in &product.settings.questions {
            fields.push(format!("{}{}", merge::ANSWER_PREFIX, question.key));
        }
    }
    fields
}

fn chosen_kind(console: &Console) -> Result<MailKind, Error> {
    let kind = console.query.find("kind").map_or(Ok(MailKind::Confirmation), str::parse);
    kind.ok().filter(|kind| kind.is_rewordable()).ok_or(Error::NotFound)
}

/// A mail with neither field filled goes back to our words.
fn reword(settings: &mut Settings, kind: MailKind, form: &Fields) {
    let field = |name| form.find(name).filter(|text| !text.trim().is_empty()).map(String::from);
    match (field("subject"), field("text")) {
        (None, None) => settings.wordings.remove(&kind),
        (subject, text) => settings.wordings.insert(kind, Wording { subject, text }),
    };
}

fn stored(product: &Product, kind: MailKind) -> Fields {
    let Wording { subject, text } = product.settings.wording(kind);
    Fields::from_iter([
        ("subject", subject.unwrap_or_default()),
        ("text", text.unwrap_or_default()),
    ])
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let kind = chosen_kind(&console)?;
    let console = &console.editing(&stored(product, kind));
    console.answer(&Mails { console, product, kind })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let kind = chosen_kind(&console)?;
    let stored = stored(product, kind);
    let edit =
        Edit::new(&form, &stored).with_markdown("text", stored.get("text"), Document::sample_mail);
    let saved = async {
        let form = edit.checked()?;
        let actor = console.actor();
        // A product's validation accepts any answer's merge field, so changed text is checked here
        // against the questions that exist.
        for field in ["subject", "text"].into_iter().filter(|it| form.get(it) != stored.get(it)) {
            merge::check(form.get(field), &merge_fields(product, kind))
                .map_err(|why| Error::invalid(field, why))?;
        }
        products::change(&console.app, &actor, &product.slug, |it| reword(it, kind, form)).await
    };
    match saved.await {
        Ok(_) => console
            .done(&route(&product.slug, format!("/mails?kind={kind}")), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

pub async fn preview(console: Console, Segments(slug): Segments<String>) -> Answer {
    sample(&console, &console.product(&slug).await?)
}

/// Shows a wording without saving it.
pub async fn preview_draft(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let mut product = console.product(&slug).await?;
    reword(&mut product.settings, chosen_kind(&console)?, &form);
    let Err(errors) = product.settings.tidy() else { return sample(&console, &product) };
    let page = RefusedPreview { console: &console, error: errors.into() };
    Ok(framed(&page.render().map_err(Error::fault)?))
}

fn sample(console: &Console, product: &Product) -> Answer {
    let mail = preview::mail(&console.app, product, chosen_kind(console)?, Language::default())?;
    Ok(framed(&mail.html))
}
