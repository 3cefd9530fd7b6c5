//! A visitor who is back from a provider, and where they go from there.

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};

use crate::field_names::FROM_FIND;
use crate::not_you::ForgetPlan;
use crate::page::Page;
use crate::remembered::{self, HeldTickets};
use crate::sent_form::SentForm;
use crate::sign_in_start::{self, FromTicket};
use crate::{confirm, consent, sign_in_cookies};
use actions::line::sign_in::attempt::{Attempt, Handle};
use actions::line::sign_in::providers;
use actions::line::signup::signed_in::{self, OwnTickets, SignedIn, StartedFrom};
use actions::products;
use app::Error;
use config::SignInProvider;
use db::mail::suppressions;
use domain::line::address::EmailAddress;
use domain::line::entry::Entry;
use domain::products::form_fields::{EMAIL, LOCALE};
use domain::token::Purpose;
use i18n::Phrase;
use limits::client::Client;
use sign_in::Identity;
use web::Answer;
use web::extract::{Requester, Segments};
use web::fields::{Fields, Query};
use web::problem::{Problem, as_missing_page};

pub struct SignInReturn {
    pub provider: SignInProvider,
    pub state: String,
    browser: String,
    attempt: Attempt,
    /// The form that the provider's button was on.
    pub sent: SentForm,
    pub ticket: Option<FromTicket>,
}

pub enum Resumed {
    UnderWay(Box<SignInReturn>),
    /// With the answer that says so.
    Over(Response),
}

pub async fn finish(
    page: Page,
    Segments(provider): Segments<String>,
    Requester(client): Requester,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let app = page.app.clone();
    let mut returned = match SignInReturn::resume(page, &provider, &query, client, &headers).await?
    {
        Resumed::UnderWay(returned) => *returned,
        Resumed::Over(response) => return Ok(response),
    };
    let handle = returned.handle();
    let identity = match (query.find("code"), query.get("error")) {
        (Some(code), "") => {
            handle.identify(&app, &returned.attempt, code, returned.typed_address().as_ref()).await
        }
        (_, "access_denied") => {
            return returned.go_back(Some(Phrase::new("sign-in-cancelled"))).await;
        }
        (_, error) => {
            let code: String =
                error.chars().filter(|c| c.is_ascii_lowercase() || *c == '_').take(60).collect();
            handle.note_failure(
                &app,
                &anyhow::anyhow!("it sent the visitor back with the error “{code}”"),
            );
            None
        }
    };
    let reason = match identity {
        Some(Identity::Vouched(address)) if returned.expects(&address) => {
            return returned.enter(address, client, &headers).await;
        }
        Some(Identity::Vouched(address)) => {
            handle.keep_vouched(&app, &returned.attempt, &address).await?;
            return Ok(Redirect::to(&returned.question_path()).into_response());
        }
        Some(Identity::Unvouched(Some(address))) => {
            returned.sent.fields.push(EMAIL, address.as_typed());
            Phrase::new("sign-in-unvouched").text("address", address.as_typed())
        }
        Some(Identity::Unvouched(None)) => Phrase::new("sign-in-no-address"),
        None => Phrase::new("sign-in-failed"),
    };
    let reason = reason.text("provider", &returned.provider.name);
    returned.go_back(Some(reason)).await
}

impl SignInReturn {
    pub async fn resume(
        page: Page,
        provider: &str,
        query: &Fields,
        client: Client,
        headers: &HeaderMap,
    ) -> Result<Resumed, Problem> {
        let app = page.app.clone();
        let state = query.get("state");
        let product =
            products::joinable(&app, Handle::product_in(state)).await.map_err(as_missing_page)?;
        let provider =
            providers::offered(&app).await.iter().find(|it| it.slug == provider).cloned();
        let browser = sign_in_cookies::browser_secret(headers).unwrap_or_default();
        let attempt = match &provider {
            Some(provider) => Handle { provider, state, browser: &browser }.resume(&app).await?,
            None => None,
        };
        // The provider's page is the referrer by now, and is no source.
        let no_headers = &HeaderMap::new();
        let Some((provider, attempt)) = provider.zip(attempt) else {
            // As after Back from a sign-in that has worked.
            if remembered::member_token(headers, &product.slug).is_some() {
                let redirect = Redirect::to(&page.about(&product).join_path());
                return Ok(Resumed::Over(redirect.into_response()));
            }
            let sent = SentForm::new(page, product, Fields::default(), no_headers);
            let note = Some(Phrase::new("sign-in-expired"));
            return sent.show_again(None, note).await.map(Resumed::Over);
        };
        let sent = SentForm::new(page, product, Fields::parse(attempt.form.as_bytes()), no_headers);
        let sent = sent.with_code(client).await?;
        if sent.code_refusal.is_some() {
            return sent.show_again(None, None).await.map(Resumed::Over);
        }
        let ticket = FromTicket::of(&sent, headers).await?;
        let state = state.to_owned();
        Ok(Resumed::UnderWay(Box::new(Self { provider, state, browser, attempt, sent, ticket })))
    }

    /// The path of the page that asks whether to use the provider's address.
    pub fn question_path(&self) -> String {
        let query = Fields::from_iter([("state", &self.state)]).encode();
        self.sent.page.path(&format!("/sign-in/{}/address?{query}", self.provider.slug))
    }

    fn handle(&self) -> Handle<'_> {
        Handle { provider: &self.provider, state: &self.state, browser: &self.browser }
    }

    /// The address that the visitor is being asked about.
    pub fn vouched(&self) -> Option<EmailAddress> {
        self.attempt.vouched.as_ref()?.parse().ok()
    }

    /// `None` too for a ticket that was opened in another browser than its own.
    pub fn typed_address(&self) -> Option<EmailAddress> {
        match &self.ticket {
            Some(ticket) => ticket.held.as_ref()?.address.parse().ok(),
            None => self.sent.fields.get(EMAIL).parse().ok(),
        }
    }

    /// Whether this address can be used without a question.
    fn expects(&self, address: &EmailAddress) -> bool {
        match (self.typed_address(), &self.ticket) {
            (Some(typed), _) => typed.has_same_owner_as(address),
            (None, Some(ticket)) => {
                let hash = suppressions::hash(&self.sent.page.app.keys, address);
                ticket.shown.ticket.address_hash == Some(hash)
            }
            (None, None) => true,
        }
    }

    fn own_tickets(&self, address: &EmailAddress, headers: &HeaderMap) -> OwnTickets {
        let of = |held: &HeldTickets| OwnTickets {
            address: held.address.parse().ok(),
            joins: held.tickets.clone(),
            search: held.search.clone(),
        };
        match &self.ticket {
            Some(FromTicket { held: Some(held), .. }) => of(held),
            Some(FromTicket { shown, held: None }) => OwnTickets {
                address: self.expects(address).then(|| address.clone()),
                joins: vec![shown.ticket.name()],
                search: None,
            },
            None => {
                let held = HeldTickets::read(&self.sent.page.app, headers, &self.sent.product.slug);
                let own = held.as_ref().map(of).unwrap_or_default();
                let is_theirs =
                    own.address.as_ref().is_some_and(|it| it.has_same_owner_as(address));
                if is_theirs { own } else { OwnTickets::default() }
            }
        }
    }

    /// With what was typed, or with the ticket.
    pub async fn enter(
        mut self,
        address: EmailAddress,
        client: Client,
        headers: &HeaderMap,
    ) -> Answer {
        let own = self.own_tickets(&address, headers);
        let has_tickets = !own.joins.is_empty() || own.search.is_some();
        let entered = self.try_entering(&address, own, client).await;
        self.sent.fields.push(EMAIL, address.as_typed());
        match entered {
            Ok(Some(entry)) => {
                let SentForm { page, product, .. } = &self.sent;
                let mut response = self.open_status_page(&entry).await?;
                // The cookie may name the address that the tickets have just left.
                if has_tickets {
                    response = remembered::forget(page, &product.slug, response);
                }
                Ok(remembered::keep_member(&page.app, headers, &entry, response))
            }
            Ok(None) => {
                let note = Phrase::new("sign-in-unknown").text("address", address.as_typed());
                self.sent.show_again(None, Some(note)).await
            }
            Err(error) => sign_in_start::refuse(self.sent, self.ticket, error).await,
        }
    }

    /// "That ticket is not mine": nothing of the ticket or of its person goes with them.
    pub async fn enter_as_new_person(
        mut self,
        address: EmailAddress,
        client: Client,
        headers: &HeaderMap,
    ) -> Answer {
        let disowned = self.ticket.take().and_then(|ticket| ticket.shown.ticket.address_hash);
        let page = self.sent.page.clone();
        let product = self.sent.product.clone();
        let mut fields = self.sent.fields.only(&[consent::FIELD, LOCALE]);
        fields.push(EMAIL, address.as_typed());
        self.sent = SentForm::new(page.clone(), product.clone(), fields, &HeaderMap::new());

        let plan = ForgetPlan::plan(&page, &product.slug, disowned, headers).await?;
        let shown = match self.try_entering(&address, OwnTickets::default(), client).await {
            Ok(Some(entry)) => {
                let response = plan.apply(&page, self.open_status_page(&entry).await?);
                return Ok(remembered::keep_member(&page.app, headers, &entry, response));
            }
            Err(Error::Invalid(wrong)) if wrong.iter().all(|it| it.field != EMAIL) => {
                let note =
                    Phrase::new("sign-in-answer-first").text("provider", &self.provider.name);
                self.sent.show_again(None, Some(note)).await?
            }
            other => self.sent.show_again(other.err(), None).await?,
        };
        Ok(plan.apply(&page, shown))
    }

    async fn try_entering(
        &self,
        address: &EmailAddress,
        own: OwnTickets,
        client: Client,
    ) -> Result<Option<Entry>, Error> {
        let sent = &self.sent;
        let answers = sent.answers()?;
        let from = match &self.ticket {
            Some(_) => StartedFrom::Ticket(sent.page.known_language()),
            None if sent.fields.has(FROM_FIND) => StartedFrom::FindMyPlace,
            None => StartedFrom::JoinForm(sent.details(&answers)),
        };
        let consent_shown = consent::shown_by(&sent.fields, &sent.page.app.keys);
        let person = SignedIn { address: address.clone(), client, from, own, consent_shown };
        signed_in::enter(&sent.page.app, &sent.product, person).await
    }

    /// Ends the sign-in.
    async fn open_status_page(&self, entry: &Entry) -> Answer {
        let app = &self.sent.page.app;
        self.handle().end(app).await?;
        Ok(confirm::to_status_page(app, entry.token(Purpose::Status)))
    }

    pub async fn go_back(self, reason: Option<Phrase>) -> Answer {
        sign_in_start::go_back(self.sent, self.ticket, reason).await
    }
}
