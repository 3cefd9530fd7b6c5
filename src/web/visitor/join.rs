//! The join page, by itself or in a frame on the owner's site.

use std::sync::Arc;

use askama::Template;
use axum::http::{HeaderMap, Method};
use axum::response::{IntoResponse, Redirect};
use url::{Position, Url};

use crate::arrival::{self, Arrival};
use crate::email_form::EmailForm;
use crate::launch_page::LaunchPage;
use crate::remembered::{self, HeldTickets, unless_outdated};
use crate::ticket::{self, Feedback};
use crate::{Page, invite, newcomers, previous_users, sign_in_cookies, views};
use actions::line::entries::status;
use actions::line::tickets;
use actions::products;
use config::{BaseUrl, web_url};
use domain::line::life::Status;
use domain::line::ticket::TicketName;
use domain::links;
use domain::products::form_fields::{ACCESS_CODE, CODE_IN_LINK, LOCALE};
use domain::products::{Product, Slug};
use domain::referrals::code::Referrals;
use i18n::Phrase;
use limits::client::Client;
use web::extract::{Requester, Segments};
use web::fields::{Fields, Query};
use web::middleware::new_form_id;
use web::problem::as_missing_page;
use web::team_browser::is_team_browser;
use web::{Answer, html};

#[derive(Template)]
#[template(path = "visitor/products.html")]
struct Products {
    page: Page,
    products: Vec<Product>,
    /// What each link passes on to its product's page.
    query: String,
}

pub async fn home(
    page: Page,
    method: Method,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let mut products = products::all(&page.app).await?;
    let has_home = products.iter().any(|product| product.settings.home);
    products
        .retain(|product| if has_home { product.settings.home } else { product.settings.listed });
    match <[Product; 1]>::try_from(products) {
        Ok([only]) => arrive(page, Arc::new(only), &query, method, client, &headers).await,
        Err(products) => {
            let mut fields = arrival::passed_on(&query, &headers, &page.app.config.base_url);
            fields.extend(&query.only(&[LOCALE]));
            fields.push(views::FROM, views::THE_LIST);
            html(&Products { page, products, query: fields.encode() })
        }
    }
}

pub async fn show(
    page: Page,
    Segments(slug): Segments<String>,
    method: Method,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let product = products::joinable(&page.app, &slug).await.map_err(as_missing_page)?;
    // Not for good, since the owner can go back to an earlier slug.
    if slug.trim().parse::<Slug>().is_ok_and(|asked| asked != *product.address()) {
        let mut target = page.path(&links::join(product.address()));
        if page.embedded {
            target.push_str("/embed");
        }
        let query = query.encode();
        if !query.is_empty() {
            target.push('?');
            target.push_str(&query);
        }
        return Ok(Redirect::temporary(&target).into_response());
    }
    arrive(page, product, &query, method, client, &headers).await
}

async fn arrive(
    page: Page,
    product: Arc<Product>,
    query: &Fields,
    method: Method,
    client: Client,
    headers: &HeaderMap,
) -> Answer {
    let base = page.app.config.base_url.clone();
    let settings = &product.settings;
    if settings.launched
        && !page.embedded
        && let Some(owners_app) = settings.launch_url.as_deref().and_then(web_url)
        && !is_a_join_page(&owners_app, &base)
    {
        return Ok(Redirect::temporary(owners_app.as_str()).into_response());
    }
    let mut arrival =
        Arrival::recall(query, &product, headers, &base).checked(&page.app, &product).await?;
    let access_code = query.find(CODE_IN_LINK).or(query.find(ACCESS_CODE));
    if !page.embedded
        && let Some(typed) = access_code
        && let Some(invite) = invite::show_if_typed(&page, &product, typed).await?
    {
        return Ok(invite);
    }
    let code_refusal = arrival.add_access_code(&page.app, &product, access_code, client).await?;
    let has_referral =
        query.pairs().iter().any(|(name, code)| Referrals::is_name(name) && !code.is_empty());
    // A crawler stays here, where the preview is that person's ticket.
    let is_share_link = has_referral
        && access_code.is_none()
        && !query.has(LOCALE)
        && !page.embedded
        && !views::is_crawler(headers);
    let response = if is_share_link
        && let Some(mut site) = product.settings.site_url.as_deref().and_then(web_url)
        && !is_a_join_page(&site, &base)
    {
        site.query_pairs_mut().extend_pairs(arrival.fields().pairs());
        Redirect::temporary(site.as_str()).into_response()
    } else {
        show_join_page(page, &product, &arrival, code_refusal, query, method, headers).await?
    };
    Ok(arrival.remember(&product, &base, response))
}

/// A share link must not be forwarded to one of our join pages, which would redirect for ever.
fn is_a_join_page(url: &Url, base: &BaseUrl) -> bool {
    let route = url[..Position::AfterPath].strip_prefix(&base.url(""));
    route.is_some_and(|route| matches!(route, "" | "/") || route.starts_with("/waitlist/"))
}

/// Shows a browser its place, or else its ticket, or else the form.
async fn show_join_page(
    page: Page,
    product: &Arc<Product>,
    arrival: &Arrival,
    code_refusal: Option<Phrase>,
    query: &Fields,
    method: Method,
    headers: &HeaderMap,
) -> Answer {
    let mut page = page.about(product);
    page.source = arrival.source.clone();
    let slug = &product.slug;
    let app = page.app.clone();
    // A frame has what it holds in its address too, for a browser that keeps no cookie there.
    // The element names all that its site keeps, since it cannot know a product's earlier slugs.
    let in_url = if page.embedded { query.all(ticket::IN_FRAME) } else { Vec::new() };
    let held_in_url = in_url
        .iter()
        .find_map(|it| HeldTickets::unseal(&app, slug, it))
        .filter(|held| !previous_users::hides_held(&page, headers, slug, held));
    let named = match &held_in_url {
        Some(held) => held.tickets.last().cloned(),
        None => in_url
            .iter()
            .filter_map(|token| TicketName::verify(token, &app.keys))
            .find(|name| name.product == *slug),
    };
    let held = held_in_url.or_else(|| HeldTickets::read_on(&page, headers, slug));
    let held_member = held.as_ref().and_then(|held| held.member.clone());
    let mut member = None;
    if let Some(token) = remembered::member_token(headers, slug).or(held_member) {
        member = unless_outdated(status::place(&app, &token).await)?.map(|place| (token, place));
    }
    if !page.embedded && (member.is_some() || held.is_some()) {
        page.link_fields = arrival::link_fields(&page, product, query);
    }
    let mut latest = None;
    if member.is_none() && arrival.code.is_none() && code_refusal.is_none() {
        latest = held.as_ref().and_then(|held| held.tickets.last());
    }
    if let Some(name) = named.as_ref().or(latest)
        && let Some(shown) = unless_outdated(tickets::named(&app, name).await)?
    {
        return ticket::render(page, shown, held.as_ref(), Feedback::default()).await;
    }
    let path_in_frame = held
        .filter(|held| page.embedded && held.member.is_some())
        .map(|held| ticket::path_in_frame(&page, &held.sealed(&app, slug)));
    let is_newcomer = member.is_none();
    if is_newcomer
        && let Some(typed) = sign_in_cookies::unfinished_form(&page, product, headers).await?
    {
        page.link_fields = arrival::link_fields(&page, product, query);
        let form = EmailForm { code_refusal, ..EmailForm::new(page, typed, None).await };
        return LaunchPage::sent_back(&form, product, arrival).await.answer();
    }
    let reports_view = is_newcomer && page.embedded && query.holds("views", "script");
    let is_arriving = method == Method::GET && !views::is_from_own_page(&page, query, headers);
    if is_newcomer && is_arriving && !reports_view {
        views::count(&page, slug, arrival, headers);
    }
    // A member's page links to their own with its token, and a pass is for its holder alone.
    if is_newcomer
        && arrival.code.is_none()
        && !page.embedded
        && product.settings.analytics.is_some()
        && !is_team_browser(headers)
    {
        page.nonce = Some(new_form_id());
    }
    let form = &EmailForm { code_refusal, ..EmailForm::new(page, Fields::default(), None).await };
    let shown = LaunchPage::read(form, product, arrival).await?;
    let is_rejected = member.as_ref().is_some_and(|(_, place)| place.status == Status::Rejected);
    let code = if is_rejected { None } else { shown.code.clone() };
    let invite_is_given_away = match &member {
        Some((_, place)) => status::invite_is_given_away(&app, place).await?,
        None => false,
    };
    let shown =
        LaunchPage { member, path_in_frame, invite_is_given_away, reports_view, code, ..shown };
    newcomers::answer(shown, headers)
}

/// The card of someone who has just typed their code into a frame or the element.
pub async fn show_member(page: Page, product: &Arc<Product>, held: &HeldTickets) -> Answer {
    let mut query = Fields::default();
    query.push(ticket::IN_FRAME, held.sealed(&page.app, &product.slug));
    // No cookie is passed on, since one may still name whoever was here before.
    show_join_page(
        page,
        product,
        &Arrival::default(),
        None,
        &query,
        Method::POST,
        &HeaderMap::new(),
    )
    .await
}

#[derive(Template)]
#[template(path = "visitor/code.html")]
struct AskForCode {
    page: Page,
}

/// For a code that was heard or read somewhere, and so has no link.
pub async fn ask_for_code(page: Page, Segments(slug): Segments<String>) -> Answer {
    let product = products::named(&page.app, &slug).await.map_err(as_missing_page)?;
    html(&AskForCode { page: page.about(&product) })
}
