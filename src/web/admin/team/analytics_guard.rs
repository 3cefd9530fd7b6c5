//! Keeps the owner's analytics script, which runs on the console's origin, away from the console.
//!
//! A browser that signs in is marked, and gets launch pages without the script. A launch page that
//! was open before is told to reload. Its script could resist that, so the console also takes a form,
//! or answers a script, only with a form ID that one of its own pages gave out.

use askama::filters::Safe;
use axum::extract::Request;
use axum::http::Method;

use crate::Console;
use actions::products;
use app::{App, Result};
use domain::id::Id;
use web::body::Form;
use web::fields::Fields;
use web::middleware::{FORM_ID, field_for, new_form_id};

const SEAL: &str = "console form";
/// The header in which the console's scripts send a form ID.
const FORM_ID_HEADER: &str = "x-form-id";

impl Console {
    /// The hidden field that every posted form carries.
    pub fn form_id(&self) -> Safe<String> {
        field_for(&self.new_form_id())
    }

    /// Makes a form ID that is sealed to this admin, so that only the console can have made it.
    pub fn new_form_id(&self) -> String {
        let id = new_form_id();
        format!("{id}.{}", self.app.keys.seal(SEAL, &format!("{} {id}", self.admin.id)))
    }
}

/// Whether a page of the console gave this form ID to this admin.
pub fn was_issued(app: &App, admin: Id, form_id: &str) -> bool {
    let parts = form_id.split_once('.');
    parts.is_some_and(|(id, seal)| app.keys.is_sealed(SEAL, &format!("{admin} {id}"), seal))
}

/// Whether a page other than the console's could have made this request, and use what it does.
pub fn lacks_proof(console: &Console, request: &Request) -> bool {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    // Browsers send these two, and no script can change them.
    let Some(destination) = header("sec-fetch-dest") else { return false };
    let is_for_script = destination == "empty" && header("sec-fetch-mode") != Some("navigate");
    if request.method() != Method::POST && !is_for_script {
        return false;
    }
    let query = Fields::parse(request.uri().query().unwrap_or_default().as_bytes());
    let in_form = request.extensions().get::<Form>().and_then(|form| form.0.find(FORM_ID));
    let form_id = header(FORM_ID_HEADER).or(in_form).or(query.find(FORM_ID));
    !form_id.is_some_and(|form_id| was_issued(&console.app, console.admin.id, form_id))
}

/// Whether any product has an analytics script. Without one the guard is off, since there is
/// nothing to guard against, and a service worker of the site that the console lives under may make
/// its pages look like a script's requests.
pub async fn has_analytics(app: &App) -> Result<bool> {
    Ok(products::all(app).await?.iter().any(|product| product.settings.analytics.is_some()))
}
