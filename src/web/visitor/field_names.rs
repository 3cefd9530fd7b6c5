//! The names of the hidden fields, buttons and query parameters that several files share.

/// The "Not you?" button.
pub const NOT_YOU: &str = "not-you";
/// A hidden field beside "Not you?", which holds [`Page::link_fields`](crate::Page::link_fields).
pub const OPENED_BY: &str = "opened-by";
/// Marks a join form that asks only for the address, because its questions follow on a second step.
pub const FIRST_STEP: &str = "first-step";

/// A hidden field with the token of the ticket that a form is on.
pub const TICKET: &str = "held-ticket";
/// A hidden field with the browser's sealed `HeldTickets`, since the embed element sends no cookie.
pub const HELD: &str = "held-by";
/// The field on a ticket for the code from the confirmation mail.
pub const TICKET_CODE: &str = "ticket-code";

/// A sign-in provider's button, whose value names the provider.
pub const SIGN_IN_WITH: &str = "sign-in-with";
/// Marks a sign-in that was started on the "Find my place" page.
pub const FROM_FIND: &str = "from-find";
/// Marks a join form that was filled in again from an unfinished sign-in.
pub const IS_RESTORED: &str = "is-restored";

/// Marks the link from a frame or the embed element to the status page. That page then sets no
/// cookie, because "Not you?" in the embed could not remove it.
pub const FROM_EMBED: &str = "from-embed";
