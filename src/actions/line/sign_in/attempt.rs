//! A sign-in attempt, which keeps what a visitor had typed while they go to a provider and back.

use serde::{Deserialize, Serialize};
use url::Url;

use super::providers;
use app::{App, Error, Result};
use clock::HOUR;
use config::SignInProvider;
use db::line::sign_ins;
use domain::boxed;
use domain::keys::Key;
use domain::line::address::EmailAddress;
use domain::products::Slug;
use sign_in::{Identity, Secrets, Trip};

pub const LIFE: std::time::Duration = HOUR;

#[derive(Clone, Serialize, Deserialize)]
pub struct Attempt {
    /// The form as it was sent, encoded.
    pub form: String,
    secrets: Secrets,
    /// The address that the provider has vouched for, while the visitor is asked whether to use it.
    #[serde(default)]
    pub vouched: Option<String>,
}

/// The two secrets that find an attempt and decrypt it. Neither is stored.
pub struct Handle<'a> {
    pub provider: &'a SignInProvider,
    /// The OAuth `state`, which the provider sends back.
    pub state: &'a str,
    /// A secret that stays in a cookie, so that nobody can finish an attempt in someone else's
    /// browser.
    pub browser: &'a str,
}

impl Handle<'_> {
    /// Makes an OAuth `state`. It names the product, so that a visitor whose attempt has expired
    /// still gets back to that product's page.
    pub fn new_state(product: &Slug) -> String {
        format!("{product}.{}", Key::generate_secret())
    }

    pub fn product_in(state: &str) -> &str {
        state.split('.').next().unwrap_or_default()
    }

    fn secret(&self) -> String {
        format!("{} {} {}", self.provider.slug, self.state, self.browser)
    }

    fn hash(&self, app: &App) -> String {
        app.keys.hash("sign-in", &self.secret())
    }

    fn trip<'a>(
        &'a self,
        app: &App,
        secrets: &'a Secrets,
        typed: Option<&'a EmailAddress>,
    ) -> Trip<'a> {
        let callback = providers::callback_url(app, &self.provider.slug);
        Trip { provider: self.provider, callback, secrets, typed, now: app.clock.now() }
    }

    /// Where to send the visitor, or `None` if the provider cannot be reached.
    #[boxed]
    pub async fn start(
        &self,
        app: &App,
        form: String,
        typed: Option<&EmailAddress>,
    ) -> Result<Option<Url>> {
        let attempt = Attempt { form, secrets: Secrets::generate(), vouched: None };
        let url =
            match app.sign_in.start(&self.trip(app, &attempt.secrets, typed), self.state).await {
                Ok(url) => url,
                Err(cause) => {
                    self.note_failure(app, &cause);
                    return Ok(None);
                }
            };
        let encrypted = self.encrypt(app, &attempt)?;
        let mut tx = app.db.write().await?;
        sign_ins::add_attempt(&mut tx, &self.hash(app), &encrypted, app.clock.now() + LIFE).await?;
        tx.commit().await?;
        Ok(Some(url))
    }

    fn encrypt(&self, app: &App, attempt: &Attempt) -> Result<String> {
        let json = serde_json::to_string(attempt).map_err(Error::fault)?;
        Ok(app.keys.encrypt(&self.secret(), &json).unwrap_or_default())
    }

    /// A provider's code works once, so its answer is kept for the page that asks about it.
    #[boxed]
    pub async fn keep_vouched(
        &self,
        app: &App,
        attempt: &Attempt,
        address: &EmailAddress,
    ) -> Result<()> {
        let attempt = Attempt { vouched: Some(address.as_typed().into()), ..attempt.clone() };
        let encrypted = self.encrypt(app, &attempt)?;
        let mut tx = app.db.write().await?;
        sign_ins::replace_attempt(&mut tx, &self.hash(app), &encrypted).await?;
        Ok(tx.commit().await?)
    }

    #[boxed]
    pub async fn resume(&self, app: &App) -> db::Result<Option<Attempt>> {
        let stored =
            sign_ins::attempt(&mut *app.db.read().await?, &self.hash(app), app.clock.now()).await?;
        Ok(stored
            .and_then(|text| serde_json::from_str(&app.keys.decrypt(&self.secret(), &text)?).ok()))
    }

    /// Asks the provider who has signed in. Returns `None` if it cannot be reached, or refuses.
    #[boxed]
    pub async fn identify(
        &self,
        app: &App,
        attempt: &Attempt,
        code: &str,
        typed: Option<&EmailAddress>,
    ) -> Option<Identity> {
        let identity = app.sign_in.finish(&self.trip(app, &attempt.secrets, typed), code).await;
        match &identity {
            Ok(_) => _ = app.sign_in_providers.failures().remove(&self.provider.slug),
            Err(cause) => self.note_failure(app, cause),
        }
        identity.ok()
    }

    /// Deletes an attempt that has succeeded. One that has failed stays, so that its page can be
    /// reloaded.
    #[boxed]
    pub async fn end(&self, app: &App) -> db::Result<()> {
        let mut tx = app.db.write().await?;
        sign_ins::delete_attempt(&mut tx, &self.hash(app)).await?;
        tx.commit().await
    }

    pub fn note_failure(&self, app: &App, cause: &anyhow::Error) {
        let provider = &self.provider.slug;
        let cause = format!("{cause:#}");
        tracing::warn!(provider, cause, "someone could not sign in");
        app.sign_in_providers.failures().insert(provider.clone(), (app.clock.now(), cause));
    }
}
