//! The owner's Markdown as the two parts of a mail.

use domain::markdown::{Attributes, Document, Merged};
use domain::page::accent::Accent;
use domain::page::own_pictures::OwnPictures;

pub struct Prose {
    pub html: String,
    pub text: String,
}

/// Styles are inline, since some mail clients drop any others.
pub fn render(
    source: &str,
    accent: Accent,
    own_pictures: &OwnPictures,
    value: impl Fn(&str) -> Merged,
) -> Prose {
    let mut document = Document::merging(source, value);
    document.follow(own_pictures);
    // Outlook ignores a link's padding, but draws its border.
    let button = &format!(
        r#" style="display:inline-block;background-color:{accent};border:solid {accent};border-width:12px 24px;border-radius:10px;font-weight:bold;text-decoration:none;color:{}""#,
        accent.ink()
    );
    let attributes = Attributes {
        button,
        picture: r#" style="max-width:100%;border:0""#,
        table: r#" width="100%" cellpadding="8" cellspacing="0""#,
        cell: r#" style="border-bottom:1px solid #cfcdc6""#,
    };
    Prose { html: document.to_html(&attributes), text: document.to_text() }
}
