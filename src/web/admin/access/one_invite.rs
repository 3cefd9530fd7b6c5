//! The buttons for one person's invite.

use crate::Console;
use crate::paths::route;
use actions::access::invites;
use app::{Error, Result};
use domain::id::Id;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// The product's person whom the form names, and the route of their page.
async fn person(console: &Console, slug: &str, form: &Fields) -> Result<(Id, String)> {
    let product = console.product(slug).await?;
    let id = form.get("id").parse().map_err(|_| Error::NotFound)?;
    let entry = db::line::entries::get(&mut *console.read().await?, id).await?;
    entry.filter(|entry| entry.product == product.slug).ok_or(Error::NotFound)?;
    Ok((id, route(product.address(), format!("/entries/{id}"))))
}

fn refuse(console: &Console, page: &str, error: Error) -> Answer {
    match error {
        // The button was pressed on an older page, on which the invite was still open.
        Error::Conflict(_) => {
            console.done(page, "Nothing was done, because their invite is no longer open.")
        }
        error => Err(error.into()),
    }
}

pub async fn revoke(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let (id, page) = person(&console, &slug, &form).await?;
    if let Err(error) = invites::revoke(&console.app, &console.actor(), id).await {
        return refuse(&console, &page, error);
    }
    console.done(&page, "The invite is revoked, and they are back in line.")
}

pub async fn resend(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let (id, page) = person(&console, &slug, &form).await?;
    if let Err(error) = invites::resend(&console.app, &console.actor(), id).await {
        return refuse(&console, &page, error);
    }
    let promise = "The invite is queued. The time to use it starts when the email is sent.";
    console.done_and_mailed(&page, id, "", promise).await
}
