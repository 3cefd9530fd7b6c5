//! What the editors of all emails share. `templates/admin/campaigns/editor.html` lays them out.

use crate::Console;
use crate::line::audience;
use app::Result;
use domain::line::address::parse_address;
use domain::line::filter::Filter;
use web::fields::Fields;

/// The name of the form's buttons. Each saves, and its value says what to do after that.
pub const THEN: &str = "then";

pub struct Editor {
    /// The path that the form is posted to.
    pub action: String,
    /// The path that previews the email as it is stored.
    pub stored_preview: String,
    /// The path that previews the form which is posted to it.
    pub typed_preview: String,
    pub merge_fields: Vec<String>,
}

impl Editor {
    pub fn test_address<'a>(&self, console: &'a Console) -> &'a str {
        console.form.find("email").unwrap_or(&console.admin.email)
    }
}

/// The address to send a test to, if the form asks for one. It is checked before anything is saved,
/// so that a refusal has changed nothing.
pub fn tester<'a>(console: &'a Console, form: &'a Fields) -> Result<Option<&'a str>> {
    if !form.holds(THEN, "test") {
        return Ok(None);
    }
    let to = form.find("email").unwrap_or(&console.admin.email);
    parse_address(to)?;
    Ok(Some(to))
}

pub fn test_notice(to: &str) -> String {
    format!("Saved, and a test email to {} is queued.", to.trim())
}

/// The audience that the page shows: the form's, or the stored one if the form's was refused.
pub fn shown_filter(console: &Console, stored: Option<&Filter>) -> Filter {
    audience::read(&console.form).ok().or_else(|| stored.cloned()).unwrap_or_default()
}
