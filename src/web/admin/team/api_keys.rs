//! Keys for the management API.

use askama::Template;
use strum::VariantArray;

use crate::Console;
use crate::question::{Question, is_sure};
use crate::route::{Route, get, post};
use actions::team::api_keys::{self, Draft};
use app::Error;
use domain::team::api_key::{ApiKey, Scope, Tier};
use domain::team::role::Role::{Owner, Viewer};
use web::Answer;
use web::body::Form;
use web::fields::Fields;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/api-keys", show),
        post(Owner, "/admin/api-keys", create),
        get(Owner, "/admin/api-keys/revoke", ask_to_revoke),
        post(Owner, "/admin/api-keys/revoke", revoke),
    ]
}

#[derive(Template)]
#[template(path = "admin/team/api_keys.html")]
struct Keys<'a> {
    console: &'a Console,
    keys: Vec<(ApiKey, i64)>,
}

impl Keys<'_> {
    fn product_name(&self, key: &ApiKey) -> String {
        let Some(slug) = &key.product else { return "All products".into() };
        let product = self.console.switcher.products.iter().find(|it| it.slug == *slug);
        product.map_or_else(|| slug.to_string(), |it| it.settings.name.clone())
    }
}

fn explanation(scope: &Scope) -> &'static str {
    match scope {
        Scope::Read => "List, look up and export",
        Scope::Write => "Change things and send email",
        Scope::Redeem => "Ask the gate, and check and redeem invites",
    }
}

async fn show(mut console: Console) -> Answer {
    console.form.push("tier", Tier::Standard.to_string());
    let keys = api_keys::all(&console.app).await?;
    console.answer(&Keys { console: &console, keys })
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
        Ok(secret) => console.reveal("/api-keys", form.get("name"), &secret),
        Err(error) => show(console.refusing(form, error)).await,
    }
}

async fn ask_to_revoke(console: Console) -> Answer {
    let keys = api_keys::all(&console.app).await?;
    let named = |key: &ApiKey| console.query.holds("id", &key.id.to_string());
    let Some((key, _)) = keys.iter().find(|(key, _)| named(key)) else {
        return console.redirect("/api-keys");
    };
    let question = Question {
        title: format!("Revoke the key “{}”?", key.name),
        consequence: "Whatever uses it is refused from now on. It cannot be brought back.".into(),
        button: "Revoke the key",
        action: "/api-keys/revoke",
        form: &Fields::from_iter([("id", key.id.to_string())]),
        back: "/api-keys",
    };
    question.ask(&console)
}

async fn revoke(console: Console, Form(form): Form) -> Answer {
    if !is_sure(&form) {
        return console.redirect_with("/api-keys/revoke", &form.only(&["id"]));
    }
    let id = form.get("id").parse().map_err(|_| Error::NotFound)?;
    match api_keys::revoke(&console.app, &console.actor(), id).await {
        Ok(()) => console.done("/api-keys", "The key is revoked."),
        Err(Error::NotFound) => console.done("/api-keys", "That key had already been revoked."),
        Err(error) => Err(error.into()),
    }
}
