//! Takes in the join form, from our page or from any site.

use axum::extract::Request;
use axum::http::HeaderMap;

use crate::email_form;
use crate::field_names::{NOT_YOU, TICKET};
use crate::page::Page;
use crate::remembered::HeldTickets;
use crate::sent_form::SentForm;
use crate::ticket::{self, Feedback};
use crate::{consent, form_cookies, form_id, not_you, previous_users, ticket_forms, typo_hint};
use actions::line::signup;
use actions::line::tickets::{self, Shown};
use app::Error;
use app::write_queue::JoinOrigin;
use domain::id::Id;
use domain::line::address::{EmailAddress, parse_address};
use domain::products::form_fields::EMAIL;
use limits::client::Client;
use web::Answer;
use web::extract::{Requester, Segments};
use web::fields::Query;

pub async fn submit(
    page: Page,
    Segments(slug): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
    request: Request,
) -> Answer {
    let sent = SentForm::read(page, &slug, client, request).await?;
    let SentForm { page, product, fields, .. } = &sent;
    let app = &page.app;
    let slug = &product.slug;
    if fields.has(NOT_YOU) {
        return not_you::press(&sent, &headers).await;
    }
    if previous_users::hides_form(&sent.fields, &headers) {
        app.limit_reads(client).await?;
        return not_you::show_new_form(sent, &headers).await;
    }
    if fields.has(TICKET) {
        // Boxed, or every join would set aside room for a correction's transaction.
        return Box::pin(ticket_forms::submit(page.clone(), fields, client, &headers)).await;
    }
    if sent.is_first_step() {
        app.limit_reads(client).await?;
        let refusal = parse_address(fields.get(EMAIL)).err().map(Error::from);
        return sent.show_again(refusal, None).await;
    }
    if sent.code_refusal.is_some() || typo_hint::to_ask_about(fields).is_some() {
        app.limit_reads(client).await?;
        return sent.show_again(None, None).await;
    }

    let held = HeldTickets::read_on(page, &headers, slug);
    let Some(showing) = form_id::of(app, fields, &query, &headers, held.as_ref()) else {
        return Ok(form_id::ask_to_send_again(app, &query));
    };
    let latest = held.as_ref().and_then(|held| held.tickets.last());
    let (address, shown) = match (join(&sent, client, showing).await, latest) {
        (Ok(joined), _) => joined,
        (Err(error), Some(latest)) if form_cookies::is_repeat(app, &headers, fields, &error) => (
            parse_address(fields.get(EMAIL)).map_err(Error::from)?,
            tickets::named(app, latest).await?,
        ),
        (Err(error), _) => return sent.show_again(Some(error), None).await,
    };

    let has_access_code = sent.arrival.code.is_some();
    let held = HeldTickets {
        showing,
        has_access_code,
        ..HeldTickets::with_ticket(app, held, &address, &shown.ticket)
    };
    let response =
        ticket::render_and_keep(page.clone(), shown, held, Feedback::default(), &headers).await?;
    Ok(form_cookies::set(app, slug, &address, fields, response))
}

async fn join(
    sent: &SentForm,
    client: Client,
    form_id: Id,
) -> Result<(EmailAddress, Shown), Error> {
    let app = &sent.page.app;
    let applicant = email_form::applicant(app, &sent.fields, client).await?;
    let slug = &sent.product.slug;
    let typed = sent.typed().encode();
    let content =
        format!("{form_id} {slug} {} {typed} {}", applicant.email, applicant.filled_honeypot);
    let join_origin = JoinOrigin {
        // The form's ID starts with a time, so new keys land at the end of their index.
        form_key: Some(format!("{form_id}{}", app.keys.hash("join form", &content))),
        consent_shown: consent::shown_by(&sent.fields, &app.keys),
    };
    let answers = sent.answers()?;
    signup::join::join(app, &sent.product, applicant, sent.details(&answers), join_origin).await
}
