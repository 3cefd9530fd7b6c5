//! Mail providers, and the settings that hold for them all. No answer shows a credential.

use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use crate::guarded::Guarded;
use crate::manage::{Created, Done, Reply, in_camel_case, time};
use actions::mail::providers::{self, ProviderInput};
use actions::mail::reports;
use actions::mail::senders::{self, SenderChanges};
use app::{Actor, App, Error, Result};
use config::{
    AN_SMTP_URL, Carries, Connection, MailProvider, Preset, SmtpConfig, parse_host, parse_word,
};
use domain::id::Id;
use domain::team::api_key::Scope;
use i18n::Phrase;
use limits::capacity::Capacity;
use mail::dns::Finding;
use web::Shared;
use web::body::JsonBody;
use web::extract::Segments;
use web::fields::Query;
use web::middleware::Reach;

pub fn routes(routes: Guarded) -> Guarded {
    routes
        .route(Scope::Read, Reach::WholeServer, routes!(list_mail_providers))
        .route(Scope::Write, Reach::WholeServer, routes!(add_mail_provider))
        .route(Scope::Write, Reach::WholeServer, routes!(change_mail_provider))
        .route(Scope::Write, Reach::WholeServer, routes!(remove_mail_provider))
        .route(Scope::Read, Reach::WholeServer, routes!(get_mail_settings))
        .route(Scope::Write, Reach::WholeServer, routes!(change_mail_settings))
        .route(Scope::Read, Reach::WholeServer, routes!(check_mail_domain))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = MailProvider)]
struct ProviderBody {
    id: String,
    name: String,
    preset: Preset,
    carries: Carries,
    from_environment: bool,
    rate: Option<String>,
    burst: u32,
    quotas: Vec<QuotaBody>,
    /// Why it is not taking mail, or why its login failed when it was just saved.
    problem: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MailQuota)]
struct QuotaBody {
    mails: u32,
    seconds: u64,
    used: i64,
}

fn describe(it: &Capacity) -> ProviderBody {
    let MailProvider { name, preset, carries, rate, burst, quotas, .. } =
        it.provider.config.clone();
    ProviderBody {
        id: it.provider.id.clone(),
        name,
        preset,
        carries,
        from_environment: it.provider.is_from_environment(),
        rate: rate.map(|rate| rate.to_string()),
        burst,
        quotas: quotas
            .iter()
            .map(|quota| QuotaBody {
                mails: quota.count,
                seconds: quota.period.as_secs(),
                used: it.used(quota),
            })
            .collect(),
        problem: it.state.trouble().map(String::from),
    }
}

async fn all(app: &App) -> Result<Vec<ProviderBody>> {
    let providers = app.mail_forecast(&mut *app.db.read().await?).await?.providers;
    Ok(providers.iter().filter(|it| !it.provider.is_terminal()).map(describe).collect())
}

#[derive(Serialize, ToSchema)]
struct MailProviders {
    providers: Vec<ProviderBody>,
}

/// List the mail providers, in the order in which they are tried.
#[utoipa::path(get, path = "/mail-providers", tag = "Mail providers", responses((status = OK, body = MailProviders)))]
async fn list_mail_providers(app: Shared) -> Reply<MailProviders> {
    Ok(Json(MailProviders { providers: all(&app).await? }))
}

/// A new provider needs `name`, and either `smtpUrl` or `resendKey`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct MailProviderFields {
    name: Option<String>,
    /// Written as `SMTP_URL` is.
    smtp_url: Option<String>,
    resend_key: Option<String>,
    /// Such as `10/1s`, or `off`.
    rate: Option<String>,
    #[schema(minimum = 1, maximum = 1_000_000)]
    burst: Option<u64>,
    /// Such as `100/1d,3000/30d`, or `off`.
    quota: Option<String>,
    carries: Option<Carries>,
    /// What to greet an SMTP server as. Empty is the sender's domain.
    ehlo_name: Option<String>,
    /// From 1, behind the environment's provider.
    #[schema(minimum = 1, maximum = 10)]
    place: Option<usize>,
}

impl MailProviderFields {
    fn read(&self, stored: Option<MailProvider>) -> Result<MailProvider> {
        let wrong = |field, advice: &str| Error::invalid(field, Phrase::english(advice));
        let connection = match (&self.smtp_url, &self.resend_key) {
            (Some(url), None) => Some(Connection::Smtp(
                SmtpConfig::parse(url.trim())
                    .ok_or_else(|| wrong("smtpUrl", &format!("Use a URL {AN_SMTP_URL}.")))?,
            )),
            (None, Some(key)) => Some(Connection::Resend {
                api_key: parse_word(key.trim())
                    .ok_or_else(|| wrong("resendKey", "Use a key such as re_123456789."))?,
            }),
            (None, None) if stored.is_some() => None,
            _ => return Err(wrong("smtpUrl", "Give either smtpUrl or resendKey.")),
        };
        let name = self.name.as_deref().or(stored.is_none().then_some(""));
        let mut provider = match (stored, connection.map(MailProvider::new)) {
            (Some(stored), Some(MailProvider { preset, connection, .. })) => {
                MailProvider { preset, connection, ..stored }
            }
            (stored, new) => stored.or(new).ok_or(Error::NotFound)?,
        };
        provider.carries = self.carries.unwrap_or(provider.carries);
        if let (Some(name), Connection::Smtp(smtp)) = (&self.ehlo_name, &mut provider.connection) {
            let parse = |name: &String| {
                parse_host(name)
                    .ok_or_else(|| wrong("ehloName", "Use a host name such as app.example.com."))
            };
            smtp.ehlo_name = Some(name).filter(|name| !name.is_empty()).map(parse).transpose()?;
        }
        let burst = self.burst.map(|burst| burst.to_string());
        let errors = ProviderInput {
            name,
            rate: self.rate.as_deref(),
            burst: burst.as_deref(),
            quota: self.quota.as_deref(),
        }
        .apply(&mut provider);
        if errors.is_empty() { Ok(provider) } else { Err(errors.into()) }
    }

    /// A login that fails is saved too, since a script may run before its relay does.
    async fn save(
        &self,
        app: &App,
        actor: &Actor,
        id: Id,
        stored: Option<MailProvider>,
    ) -> Result<ProviderBody> {
        let provider = self.read(stored.clone())?;
        let mut problem = None;
        if stored.is_none_or(|stored| stored.connection != provider.connection) {
            let setup = app.mail_setup().await?;
            problem = providers::test_connection(app, &provider, &setup.senders, "smtpUrl").await?;
        }
        providers::save(app, actor, id, &provider).await?;
        if let Some(place) = self.place {
            providers::move_to(app, actor, id, place).await?;
        }
        let saved = all(app)
            .await?
            .into_iter()
            .find(|it| it.id == id.to_string())
            .ok_or(Error::NotFound)?;
        Ok(ProviderBody { problem, ..saved })
    }
}

/// Connect a mail provider, behind the others.
#[utoipa::path(post, path = "/mail-providers", tag = "Mail providers", request_body = MailProviderFields, responses((status = CREATED, body = ProviderBody)))]
async fn add_mail_provider(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(fields): JsonBody<MailProviderFields>,
) -> Created<ProviderBody> {
    Ok((StatusCode::CREATED, Json(fields.save(&app, &actor, Id::new(&app.clock), None).await?)))
}

/// Change a mail provider. What is left out stays as it is.
#[utoipa::path(patch, path = "/mail-providers/{id}", tag = "Mail providers", request_body = MailProviderFields, responses((status = OK, body = ProviderBody)))]
async fn change_mail_provider(
    app: Shared,
    actor: Extension<Actor>,
    Segments(id): Segments<Id>,
    JsonBody(fields): JsonBody<MailProviderFields>,
) -> Reply<ProviderBody> {
    let stored = providers::get(&app, id).await?;
    Ok(Json(fields.save(&app, &actor, id, Some(stored)).await?))
}

/// Remove a mail provider, and delete its login.
#[utoipa::path(delete, path = "/mail-providers/{id}", tag = "Mail providers", responses((status = NO_CONTENT)))]
async fn remove_mail_provider(
    app: Shared,
    actor: Extension<Actor>,
    Segments(id): Segments<Id>,
) -> Done {
    providers::remove(&app, &actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MailSettings {
    from: String,
    bulk_from: Option<String>,
    check_domains: bool,
    /// When a provider last reported anything.
    last_report_at: Option<String>,
}

/// Who mail comes from, and whether joiners' domains are checked.
#[utoipa::path(get, path = "/mail-settings", tag = "Mail", responses((status = OK, body = MailSettings)))]
async fn get_mail_settings(app: Shared) -> Reply<MailSettings> {
    let setup = app.mail_setup().await?;
    Ok(Json(MailSettings {
        from: setup.senders.usual.to_string(),
        bulk_from: setup.senders.bulk.as_ref().map(ToString::to_string),
        check_domains: setup.checks_domains,
        last_report_at: time(
            reports::last_heard(&app).await?.into_iter().filter_map(|(_, time)| time).max(),
        ),
    }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct MailSettingsFields {
    /// An empty one of these two is taken away.
    from: Option<String>,
    bulk_from: Option<String>,
    check_domains: Option<bool>,
}

/// Change the mail settings. What is left out stays as it is.
#[utoipa::path(patch, path = "/mail-settings", tag = "Mail", request_body = MailSettingsFields, responses((status = OK, body = MailSettings)))]
async fn change_mail_settings(
    app: Shared,
    actor: Extension<Actor>,
    JsonBody(fields): JsonBody<MailSettingsFields>,
) -> Reply<MailSettings> {
    let changes = SenderChanges {
        from: fields.from.as_deref(),
        bulk_from: fields.bulk_from.as_deref(),
        check_domains: fields.check_domains,
    };
    senders::change(&app, &actor, changes).await.map_err(in_camel_case)?;
    get_mail_settings(app).await
}

#[derive(Serialize, ToSchema)]
struct DomainFindings {
    findings: Vec<Finding>,
}

/// Look up the SPF, DKIM and DMARC records of the senders' domains.
#[utoipa::path(
    get, path = "/mail-domain", tag = "Mail providers",
    params(("selector" = Option<String>, Query, description = "One more DKIM selector to try.")),
    responses((status = OK, body = DomainFindings))
)]
async fn check_mail_domain(app: Shared, Query(query): Query) -> Reply<DomainFindings> {
    query.refuse_other_names(&[&["selector"]])?;
    Ok(Json(DomainFindings {
        findings: senders::check_domains(&app, query.get("selector")).await?,
    }))
}
