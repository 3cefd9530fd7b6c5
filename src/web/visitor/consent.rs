//! A form of ours carries the consent wording that it shows, under a seal. Its join then records
//! those very words, even if the owner has changed them since, and no other form can claim any.

use data_encoding::BASE64URL_NOPAD;

use crate::Page;
use domain::keys::Keys;
use web::fields::Fields;

/// The field's name cannot clash with a question's, since those have no hyphens.
pub const FIELD: &str = "consent-shown";

impl Page {
    pub fn consent_wording(&self) -> String {
        let settings = self.product.as_ref().map(|product| &product.settings);
        settings.map(|settings| settings.consent_wording(self.language())).unwrap_or_default()
    }

    /// The value of [`FIELD`]. It is encoded, since browsers rewrite a field's line ends.
    pub fn sealed_consent(&self) -> String {
        let encoded = BASE64URL_NOPAD.encode(self.consent_wording().as_bytes());
        format!("{}_{encoded}", self.app.keys.seal(FIELD, &encoded))
    }
}

/// Returns the wording that the form showed, or `None` if the form is not one of ours.
pub fn shown_by(form: &Fields, keys: &Keys) -> Option<String> {
    let (seal, encoded) = form.get(FIELD).split_once('_')?;
    if !keys.is_sealed(FIELD, encoded, seal) {
        return None;
    }
    String::from_utf8(BASE64URL_NOPAD.decode(encoded.as_bytes()).ok()?).ok()
}
