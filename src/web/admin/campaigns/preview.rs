//! An email in the preview's frame, below its sender and subject as an inbox shows them.

use askama::Template;

use crate::Console;
use crate::page::preview::framed;
use actions::campaigns::broadcasts;
use actions::mail::preview;
use app::Error;
use domain::campaigns::broadcast::{BroadcastContent, MAX_MARKDOWN_CHARS};
use domain::field_error::FieldError;
use domain::products::Product;
use mail::Outgoing;
use web::Answer;
use web::body::Form;
use web::extract::Segments;

#[derive(Template)]
#[template(path = "admin/campaigns/envelope.html")]
struct Envelope<'a> {
    mail: &'a Outgoing,
    problems: &'a [FieldError],
}

/// `problems` are what saving would refuse. The email is shown all the same, since they come and go
/// as someone types.
pub fn show(mail: &Outgoing, problems: &[FieldError]) -> Answer {
    let envelope = Envelope { mail, problems }.render().map_err(Error::fault)?;
    let mut html = mail.html.clone();
    let body = html.find("<body").unwrap_or(0);
    let inside_body = html[body..].find('>').map_or(0, |end| body + end + 1);
    html.insert_str(inside_body, &envelope);
    Ok(framed(&html))
}

/// Cuts off a text that is far too long to be saved, which bounds the work of a preview.
pub fn bounded(text: &str) -> String {
    text.chars().take(2 * MAX_MARKDOWN_CHARS).collect()
}

/// A broadcast or a step as it is stored.
pub fn campaign(console: &Console, product: &Product, content: &BroadcastContent) -> Answer {
    let content = with_placeholders(&content.subject, &content.markdown);
    show(&preview::broadcast(&console.app, product, &content)?, &[])
}

pub async fn blank(console: Console, Segments(slug): Segments<String>) -> Answer {
    campaign(&console, &console.product(&slug).await?, &BroadcastContent::default())
}

/// A broadcast or a step as its form has it.
pub async fn typed(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let content = with_placeholders(form.get("subject"), form.get("markdown"));
    let mail = preview::broadcast(&console.app, product, &content)?;
    let fields = broadcasts::merge_fields(&console.app, product).await?;
    show(&mail, &content.tidy(&fields).err().unwrap_or_default())
}

fn with_placeholders(subject: &str, markdown: &str) -> BroadcastContent {
    let or = |text: &str, placeholder: &str| {
        bounded(if text.trim().is_empty() { placeholder } else { text })
    };
    BroadcastContent {
        subject: or(subject, "Your subject"),
        markdown: or(markdown, "Your text appears here."),
        ..BroadcastContent::default()
    }
}
