//! Guest passes. A pass is a random [`Code`] with one use, which an admitted person, its *host*,
//! hands to a guest.

use super::code::Code;
use super::invite::InviteCode;
use crate::id::Id;
use crate::line::label::{Label, LabelKind};
use crate::products::Slug;

/// How many unused passes one person can hold. One mail has to list them all.
pub const MAX_PASSES: i64 = 50;
/// The highest cap that an owner can set on the number of a product's passes.
pub const MAX_PASS_TOTAL: i64 = 100_000_000;

pub fn new_pass(id: Id, product: Slug, host_id: Id) -> Code {
    let text = InviteCode::generate().to_string();
    Code { host_id: Some(host_id), ..Code::new(id, product, text, 1) }
}

/// The tag of everyone who has come in with a pass.
pub fn guest_tag() -> Label {
    Label::new(LabelKind::Tag, "guest")
}
