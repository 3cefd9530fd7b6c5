//! Keys for the management API.

use askama::Template;
use strum::VariantArray;

use super::Console;
use super::route::{Route, get, post};
use crate::actions::products;
use crate::actions::team::api_keys::{self, Draft};
use crate::app::Error;
use crate::domain::api_key::{ApiKey, Scope, Tier};
use crate::domain::product::Product;
use crate::domain::role::Role::{Owner, Viewer};
use crate::web::Answer;
use crate::web::fields::Form;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/api-keys", show),
        post(Owner, "/admin/api-keys", create),
        post(Owner, "/admin/api-keys/revoke", revoke),
    ]
}

#[derive(Template)]
#[template(path = "admin/api_keys.html")]
struct Keys<'a> {
    console: &'a Console,
    keys: Vec<(ApiKey, i64)>,
    products: Vec<Product>,
    /// Of the key that was just made.
    secret: Option<String>,
}

fn explanation(scope: &Scope) -> &'static str {
    match scope {
        Scope::Read => "Read: list, look up and export",
        Scope::Write => "Write: change things and send mail",
        Scope::Redeem => "Redeem: check and redeem invites",
    }
}

async fn render(mut console: Console, secret: Option<String>) -> Answer {
    console.form.push("tier", Tier::Standard.to_string());
    let (keys, products) = (api_keys::all(&console.app).await?, products::all(&console.app).await?);
    console.answer(&Keys { console: &console, keys, products, secret })
}

async fn show(console: Console) -> Answer {
    render(console, None).await
}

async fn create(console: Console, Form(form): Form) -> Answer {
    let draft = Draft {
        name: form.get("name"),
        scopes: Scope::VARIANTS
            .iter()
            .copied()
            .filter(|scope| form.holds("scope", &scope.to_string()))
            .collect(),
        product: form.find("product"),
        tier: form.parsed("tier", "trial, standard or launch")?.unwrap_or(Tier::Standard),
    };
    match api_keys::create(&console.app, &console.actor(), draft).await {
        Ok(secret) => render(console, Some(secret)).await,
        Err(error) => render(console.refusing(form, error), None).await,
    }
}

async fn revoke(console: Console, Form(form): Form) -> Answer {
    let id = form.get("id").parse().map_err(|_| Error::NotFound)?;
    api_keys::revoke(&console.app, &console.actor(), id).await?;
    console.done("/api-keys", "The key is revoked.")
}
