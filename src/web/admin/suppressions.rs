//! Who gets no mail: suppressed addresses, and blocked domains.

use askama::Template;

use super::console::Console;
use crate::actions::mail::mail_admin;
use crate::db::blocked_domains;
use crate::db::suppressions::{self, Suppression};
use crate::domain::address::parse_address;
use crate::domain::mail::SuppressionReason;
use crate::web::Answer;
use crate::web::fields::Form;

const NEWEST: i64 = 100;

#[derive(Template)]
#[template(path = "admin/suppressions.html")]
struct Suppressions<'a> {
    console: &'a Console,
    suppressions: Vec<Suppression>,
}

pub async fn show(mut console: Console) -> Answer {
    let mut conn = console.read().await?;
    console.form.push("domains", blocked_domains::all(&mut conn).await?.join("\n"));
    let suppressions = suppressions::newest(&mut conn, NEWEST).await?;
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
    match mail_admin::block_domains(&console.app, &console.actor(), form.get("domains")).await {
        Ok(()) => console.done("/suppressions", "Saved."),
        Err(error) => show(console.refusing(form, error)).await,
    }
}
