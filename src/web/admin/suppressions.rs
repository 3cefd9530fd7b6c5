//! Who gets no mail: suppressed addresses, and blocked domains.

use askama::Template;

use super::console::Console;
use super::edit::Edit;
use crate::actions::mail::mail_admin;
use crate::app::Error;
use crate::db::blocked_domains;
use crate::db::suppressions::{self, Suppression};
use crate::domain::address::parse_address;
use crate::domain::mail::SuppressionReason;
use crate::web::Answer;
use crate::web::body::Form;
use crate::web::fields::Fields;

const NEWEST: i64 = 100;

#[derive(Template)]
#[template(path = "admin/suppressions.html")]
struct Suppressions<'a> {
    console: &'a Console,
    suppressions: Vec<Suppression>,
}

async fn stored(console: &Console) -> Result<Fields, Error> {
    let domains = blocked_domains::all(&mut *console.read().await?).await?;
    Ok(Fields::from_iter([("domains", domains.join("\n"))]))
}

pub async fn show(console: Console) -> Answer {
    let stored = stored(&console).await?;
    let console = console.editing(&stored);
    let suppressions = suppressions::newest(&mut *console.read().await?, NEWEST).await?;
    console.answer(&Suppressions { console: &console, suppressions })
}

/// By a row's hash, or by a typed address.
pub async fn lift(console: Console, Form(form): Form) -> Answer {
    let lifted = async {
        let hash = match form.find("hash") {
            Some(hash) => hash.to_owned(),
            None => suppressions::hash(&console.app.keys, &parse_address(form.get("email"))?),
        };
        mail_admin::lift_suppression(&console.app, &console.actor(), &hash).await
    };
    match lifted.await {
        Ok(()) => console.done("/suppressions", "That address can be mailed again."),
        Err(error) => show(console.refusing(form, error)).await,
    }
}

pub async fn block_domains(console: Console, Form(form): Form) -> Answer {
    let edit = Edit::new(&form, &stored(&console).await?);
    let saved = async {
        mail_admin::block_domains(&console.app, &console.actor(), edit.checked()?.get("domains"))
            .await
    };
    match saved.await {
        Ok(()) => console.done("/suppressions", &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error)).await,
    }
}
