//! How a visitor came to the join page: whose link, and from where.

use std::time::Duration;

use axum::http::HeaderMap;
use axum::http::header::REFERER;
use axum::response::Response;
use url::Url;

use crate::Page;
use crate::remembered::ANY_JOIN_PAGE;
use actions::access::code_use;
use actions::referrals::referrers::Referrers;
use app::{App, Error, Result};
use clock::days;
use config::BaseUrl;
use domain::access::code::Code;
use domain::line::source::{REFERRER, Source, referrer_url};
use domain::links;
use domain::products::form_fields::{ACCESS_CODE, CODE_IN_LINK, REFERRAL};
use domain::products::{Product, Slug};
use domain::referrals::code::Referrals;
use i18n::Phrase;
use limits::client::Client;
use web::cookies::{self, NewCookie};
use web::extract::header;
use web::fields::Fields;

const COOKIE: &str = "waitlist_arrival";

/// By the slug that the product's rows have, which a rename leaves as it is.
fn cookie_name(product: &Slug) -> String {
    format!("{COOKIE}_{product}")
}

/// The site or the app that sent the visitor, unless it is ours.
fn referring_site(headers: &HeaderMap, base: &BaseUrl) -> Option<Url> {
    let url = referrer_url(header(headers, REFERER)?)?;
    (url.origin().ascii_serialization() != base.origin()).then_some(url)
}

/// How the visitor came to a page that is no product's, for its links to pass on.
pub fn passed_on(query: &Fields, headers: &HeaderMap, base: &BaseUrl) -> Fields {
    let site = referring_site(headers, base);
    let site = site.as_ref().map(Url::as_str);
    let source = Source::collect(|name| match name {
        REFERRER => query.find(name).or(site),
        _ => query.find(name),
    });
    let mut fields: Fields = source.pairs().collect();
    for (name, code) in query.pairs().iter().filter(|(name, _)| Referrals::is_name(name)) {
        fields.push(name, code);
    }
    fields
}

#[derive(Default)]
pub struct Arrival {
    pub referrals: Referrals,
    pub source: Source,
    /// Whether its one code is known to name a friend.
    pub is_invited: bool,
    /// A shared code or a guest pass that has been seen to work.
    pub code: Option<Code>,
}

impl Arrival {
    /// What this request says, and for the rest what an earlier visit did.
    pub fn recall(fields: &Fields, product: &Product, headers: &HeaderMap, base: &BaseUrl) -> Self {
        let is_question = |name: &str| product.settings.questions.iter().any(|it| it.key == name);
        let mut all = Fields::default();
        for (name, value) in fields.pairs().iter().filter(|(name, _)| !is_question(name)) {
            all.push(name, value);
            // Some sites add `?utm_source=x` to a link that has its query already.
            if Referrals::is_name(name)
                && let Some((_, added)) = value.split_once('?')
            {
                all.extend(&Fields::parse(added.as_bytes()));
            }
        }
        // A browser can also hold one under the bare name, tied to the path of a join page.
        let kept = cookies::get(headers, &cookie_name(&product.slug))
            .or_else(|| cookies::get(headers, COOKIE));
        all.extend(&Fields::parse(kept.unwrap_or_default().as_bytes()));
        if let Some(site) = referring_site(headers, base) {
            all.push(REFERRER, site);
        }
        Self {
            referrals: Referrals::among(
                all.pairs().iter().map(|(name, value)| (&**name, &**value)),
            ),
            source: Source::collect(|name| all.find(name)),
            is_invited: false,
            code: None,
        }
    }

    /// Keeps the latest code that names someone. A `ref` that names nobody is a source.
    pub async fn checked(self, app: &App, product: &Product) -> db::Result<Self> {
        let Self { referrals: Referrals { codes, source: named }, mut source, .. } = self;
        if codes.is_empty() {
            return Ok(Self {
                referrals: Referrals::default(),
                source,
                is_invited: false,
                code: None,
            });
        }
        let wanted: Vec<_> = codes.iter().map(|code| (product, code)).collect();
        let referrers = Referrers::look_up(&mut *app.db.read().await?, &app.keys, &wanted).await?;
        let names_someone = |code: &_| referrers.named_by(&product.slug, code).is_some();
        if let Some(name) = named.filter(|code| !names_someone(code)) {
            source = source.or_named(&name.to_string());
        }
        let codes = Vec::from_iter(codes.into_iter().find(names_someone));
        let is_invited = !codes.is_empty() && product.settings.invites_sharing();
        Ok(Self { referrals: Referrals { codes, source: None }, source, is_invited, code: None })
    }

    /// Takes in the code that a visitor has brought, or says why it does not work.
    pub async fn add_access_code(
        &mut self,
        app: &App,
        product: &Product,
        code: Option<&str>,
        client: Client,
    ) -> Result<Option<Phrase>> {
        let Some(code) = code else { return Ok(None) };
        if product.settings.launched {
            return Ok(None);
        }
        Ok(match code_use::look_up(app, &product.slug, code, &client.to_string()).await {
            Ok(Ok(code)) => {
                self.code = Some(code);
                None
            }
            Ok(Err(refusal)) => Some(Phrase::new(refusal.explanation_for(code))),
            Err(Error::TooManyRequests(wait)) => {
                Some(Phrase::new("code-guessing").wait("wait", wait))
            }
            Err(Error::AllowanceUsed(_, usage)) => {
                Some(Phrase::new("code-guessing").wait("wait", usage.next_in))
            }
            Err(error) => return Err(error),
        })
    }

    /// The fields that travel with a join, unseen.
    pub fn fields(&self) -> Fields {
        let mut fields: Fields = self.source.pairs().collect();
        for code in &self.referrals.codes {
            fields.push(REFERRAL, code.to_string());
        }
        if let Some(code) = &self.code {
            fields.push(ACCESS_CODE, &code.text);
        }
        fields
    }

    /// Keeps a referral for someone who looks around first and joins later.
    pub fn remember(&self, product: &Product, base: &BaseUrl, response: Response) -> Response {
        if self.referrals.codes.is_empty() {
            return response;
        }
        let name = &cookie_name(&product.slug);
        let value = &self.fields().without(ACCESS_CODE).encode();
        NewCookie { name, value, route: ANY_JOIN_PAGE, life: days(30) }.set(base, response)
    }

    /// Removes the cookie, under both of its names.
    pub fn forget(page: &Page, product: &Slug, response: Response) -> Response {
        let base = &page.app.config.base_url;
        let life = Duration::ZERO;
        let name = &cookie_name(product);
        let response =
            NewCookie { name, value: "", route: ANY_JOIN_PAGE, life }.set(base, response);
        NewCookie { name: COOKIE, value: "", route: &links::join(product), life }
            .set(base, response)
    }
}

/// The value of [`OPENED_BY`]. Whoever has opened a friend's link keeps that friend, though the
/// page that it led to was someone else's.
pub fn link_fields(page: &Page, product: &Product, query: &Fields) -> String {
    let base = &page.app.config.base_url;
    let mut fields = Arrival::recall(query, product, &HeaderMap::new(), base).fields();
    fields.extend(&query.only(&[CODE_IN_LINK, ACCESS_CODE]));
    fields.encode()
}
