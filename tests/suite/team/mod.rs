//! Several admins, their accounts, and the audit log.

mod account;
mod analytics;
mod api_keys;
mod audit;
mod guard;
mod hidden_codes;
mod isolation;
mod members;
mod products;
mod racing_saves;
mod sign_in;
mod two_step;
mod unsaved;
mod ways_in;

pub use self::two_step::{Phone, turn_on as turn_on_two_step};
use crate::support::*;

const VAL: &str = "val@example.com";

/// The link that a page shows once.
#[track_caller]
fn invitation_in(page: Reply) -> String {
    let values = page.is(200).attributes("value");
    only(values.into_iter().filter(|value| value.contains("/admin/join/")).collect())
}

const ALL_PRODUCTS: (&str, &str) = ("all_products", "on");

/// Invites someone to all products, and gives their link.
async fn invite(owner: &Browser, email: &str, role: &str) -> String {
    let form = [("email", email), ("role", role), ALL_PRODUCTS];
    invitation_in(owner.post("/admin/team/invite").form(&form).followed().await)
}

async fn accept(app: &TestApp, link: &str) -> Browser {
    let browser = app.browser();
    browser.post(link).form(&[("password", PASSWORD)]).await.is(303);
    browser
}

/// The browser of a new member who has all products.
pub async fn colleague(app: &TestApp, owner: &Browser, email: &str, role: &str) -> Browser {
    accept(app, &invite(owner, email, role).await).await
}

/// The browser of a new member who has only these products.
pub async fn client(
    app: &TestApp,
    owner: &Browser,
    email: &str,
    role: &str,
    products: &[&str],
) -> Browser {
    let mut form = vec![("email", email), ("role", role)];
    form.extend(products.iter().map(|slug| ("product", *slug)));
    accept(app, &invitation_in(owner.post("/admin/team/invite").form(&form).followed().await)).await
}

/// The path of a member's page.
pub async fn member_page(app: &TestApp, email: &str) -> String {
    let id = only(app.texts(&format!("SELECT id FROM admins WHERE email = '{email}'")).await);
    format!("/admin/team/{id}")
}

async fn sign_in(browser: &Browser, email: &str, password: &str) -> Reply {
    browser.post("/admin/sign-in").form(&[("email", email), ("password", password)]).await
}

async fn is_signed_in(browser: &Browser) -> bool {
    browser.get("/admin/account").await.status == 200
}

/// The audit log, oldest first.
async fn deeds(app: &TestApp) -> Vec<String> {
    app.texts("SELECT actor || ': ' || deed FROM audit_log ORDER BY id").await
}
