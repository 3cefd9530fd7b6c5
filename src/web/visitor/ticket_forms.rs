//! Takes in a ticket's two forms: its code, and its address. They are sent where the join form is,
//! so that they work alike on our page, in a frame and in the element.

use axum::http::HeaderMap;

use crate::field_names::{HELD, TICKET, TICKET_CODE};
use crate::remembered::{self, HeldTickets};
use crate::ticket::{self, Feedback};
use crate::{Page, confirm, email_form, form_cookies, join, previous_users};
use actions::line::tickets::{self, Shown, code, correct};
use domain::line::joined_by::JoinedBy;
use domain::products::form_fields::EMAIL;
use domain::token::Purpose;
use limits::client::Client;
use limits::hits::Limit;
use web::Answer;
use web::fields::Fields;
use web::middleware::limit_link;

pub async fn submit(page: Page, fields: &Fields, client: Client, headers: &HeaderMap) -> Answer {
    let app = page.app.clone();
    let shown = tickets::open(&app, fields.get(TICKET)).await;
    let shown = email_form::counted_if_refused(&app, client, shown).await?;
    limit_link(&app, client, fields.get(TICKET), Limit::WriteRequests).await?;
    if previous_users::hides_ticket(&page, headers, &shown) {
        return previous_users::to_join_page(page, &shown);
    }
    let page = page.about(&shown.product);
    let slug = &shown.product.slug;
    let in_this_tab = HeldTickets::unseal(&app, slug, fields.get(HELD));
    let would_undo_correction = in_this_tab
        .as_ref()
        .is_some_and(|it| !it.holds(&app, &shown) && it.address == fields.get(EMAIL));
    let known = [HeldTickets::read_on(&page, headers, slug), in_this_tab];
    let held = known.into_iter().flatten().find(|held| held.holds(&app, &shown));
    if fields.pairs().iter().any(|(name, _)| name == TICKET_CODE) {
        return take_code(page, shown, held, fields.get(TICKET_CODE), client, headers).await;
    }
    // An older tab still holds the address that a newer one has corrected.
    if would_undo_correction {
        let note = Some(page.say("ticket-corrected-elsewhere"));
        let feedback = Feedback { note, ..Feedback::default() };
        return ticket::render(page, shown, held.as_ref(), feedback).await;
    }
    take_address(page, shown, held, fields, client, headers).await
}

async fn take_code(
    page: Page,
    shown: Shown,
    held: Option<HeldTickets>,
    typed: &str,
    client: Client,
    headers: &HeaderMap,
) -> Answer {
    let app = page.app.clone();
    let also_held = held.as_ref().map(HeldTickets::names).unwrap_or_default();
    let entry = match code::confirm(&app, &shown, &also_held, typed, client).await {
        Ok(proved) => proved.entry,
        Err(error) => {
            let feedback = Feedback { code_refusal: Some(error.into()), ..Feedback::default() };
            return ticket::render(page, shown, held.as_ref(), feedback).await;
        }
    };
    if page.embedded {
        let held = HeldTickets::of_member(&app, &entry);
        let response = join::show_member(page.clone(), &shown.product, &held).await?;
        let sealed = held.sealed(&app, &entry.product);
        return Ok(remembered::keep_tickets(&page, &entry.product, &sealed, response));
    }
    let response = confirm::to_status_page(&app, entry.token(Purpose::Status));
    Ok(remembered::keep_member(&app, headers, &entry, response))
}

async fn take_address(
    page: Page,
    shown: Shown,
    held: Option<HeldTickets>,
    fields: &Fields,
    client: Client,
    headers: &HeaderMap,
) -> Answer {
    let app = page.app.clone();
    let corrected = async {
        let applicant = email_form::applicant(&app, fields, client).await?;
        correct::correct(&app, &shown, applicant, page.known_language(), JoinedBy::Form).await
    };
    let (address, shown) = match corrected.await {
        Ok(corrected) => corrected,
        Err(error) if form_cookies::is_repeat(&app, headers, fields, &error) => {
            return ticket::render(page, shown, held.as_ref(), Feedback::default()).await;
        }
        Err(error) => {
            let typed = Some(fields.get(EMAIL).into());
            let feedback =
                Feedback { address_refusal: Some(error.into()), typed, ..Feedback::default() };
            return ticket::render(page, shown, held.as_ref(), feedback).await;
        }
    };

    let is_same_address = held.as_ref().is_some_and(|held| held.is_for(&address.key()));
    let note = page.say(if is_same_address { "ticket-sent-again" } else { "ticket-corrected" });
    let has_access_code = held.as_ref().is_some_and(|held| held.has_access_code);
    let held = HeldTickets {
        has_access_code,
        ..HeldTickets::with_ticket(&app, held, &address, &shown.ticket)
    };
    let slug = shown.product.slug.clone();
    let feedback = Feedback { note: Some(note), ..Feedback::default() };
    let response = ticket::render_and_keep(page, shown, held, feedback, headers).await?;
    Ok(form_cookies::set(&app, &slug, &address, fields, response))
}
