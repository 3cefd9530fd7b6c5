//! The fields that a webhook's form and a chat's have in common.

use actions::webhooks::endpoints::Draft;
use db::webhooks::endpoints::Endpoint;
use domain::products::Slug;
use domain::webhooks::event::EventKind;
use web::fields::Fields;

/// The endpoint's fields, with these `events` ticked.
pub fn stored(endpoint: &Endpoint, events: &[EventKind]) -> Fields {
    let mut form = Fields::from_iter([("url", endpoint.url.as_str()), ("name", &endpoint.name)]);
    form.push("product", endpoint.product.as_ref().map(Slug::to_string).unwrap_or_default());
    form.push("events", "");
    for kind in events {
        form.push("events", kind.to_string());
    }
    form
}

pub fn draft(form: &Fields) -> Draft {
    let events = form.all("events").into_iter().filter(|kind| !kind.is_empty());
    Draft {
        url: form.get("url").into(),
        events: events.map(Into::into).collect(),
        product: form.find("product").map(Into::into),
        name: form.get("name").into(),
        chat: form.find("chat").map(Into::into),
    }
}
