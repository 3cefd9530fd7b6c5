//! Email delivery: providers, the outbox, reports, DNS and suppressions.

mod outbox;
mod outlook;
mod overview;
mod provider;
mod provider_form;
mod reports;
mod sender_domain;
mod status;
mod suppressions;

pub use self::outlook::Outlook;
pub use self::suppressions::with_cancelled;
use crate::route::{Route, get, post};
use domain::team::role::Role::{Owner, Viewer};

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/mail", overview::show),
        post(Owner, "/admin/mail/senders", overview::save_senders),
        post(Owner, "/admin/mail/try-again", overview::try_again),
        post(Owner, "/admin/bulk-mail/resume", overview::resume_bulk),
        get(Owner, "/admin/mail/providers/new", provider::new),
        get(Owner, "/admin/mail/providers/{id}", provider::show),
        post(Owner, "/admin/mail/providers/{id}", provider::save),
        post(Owner, "/admin/mail/providers/{id}/move", provider::move_to),
        get(Owner, "/admin/mail/providers/{id}/remove", provider::ask_to_remove),
        post(Owner, "/admin/mail/providers/{id}/remove", provider::remove),
        get(Viewer, "/admin/outbox", outbox::show),
        post(Owner, "/admin/outbox", overview::send_test),
        post(Owner, "/admin/outbox/retry", outbox::retry),
        get(Owner, "/admin/outbox/cancel", outbox::ask_to_cancel),
        post(Owner, "/admin/outbox/cancel", outbox::cancel),
        get(Viewer, "/admin/mail-reports", reports::show),
        post(Owner, "/admin/mail-reports", reports::save_resend_secret),
        get(Viewer, "/admin/mail-domain", sender_domain::show),
        get(Viewer, "/admin/suppressions", suppressions::show),
        post(Owner, "/admin/suppressions", suppressions::lift),
        get(Owner, "/admin/suppressions/lift-all", suppressions::ask_to_lift_all),
        post(Owner, "/admin/suppressions/lift-all", suppressions::lift_all),
        post(Owner, "/admin/blocked-domains", suppressions::block_domains),
    ]
}
