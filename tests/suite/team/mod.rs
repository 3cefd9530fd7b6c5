//! Several admins, their accounts, and the audit log.

mod account;
mod analytics;
mod api_keys;
mod audit;
mod guard;
mod hidden_codes;
mod members;
mod racing_saves;
mod sign_in;
mod two_step;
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

async fn invite(owner: &Browser, email: &str, role: &str) -> String {
    invitation_in(
        owner.post("/admin/team").form(&[("email", email), ("role", role)]).followed().await,
    )
}

/// The browser of a new admin who has accepted.
pub async fn colleague(app: &TestApp, owner: &Browser, email: &str, role: &str) -> Browser {
    let browser = app.browser();
    browser.post(&invite(owner, email, role).await).form(&[("password", PASSWORD)]).await.is(303);
    browser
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
