//! The owner's Markdown as the two parts of a mail.

use domain::markdown::{Attributes, Document, Merged};
use domain::page::accent::Accent;
use domain::page::own_pictures::OwnPictures;
use domain::page::picture::PictureId;

/// The room for text in `letter.html`, in pixels.
const TEXT_WIDTH: u32 = 470;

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
    Prose { html: with_widths(&document.to_html(&attributes)), text: document.to_text() }
}

/// Outlook ignores `max-width`, and would show a picture at its full size. Only the size of an
/// uploaded one is known. Text has its angle brackets escaped, so each `<img` is a tag.
fn with_widths(html: &str) -> String {
    let mut parts = html.split("<img");
    let mut sized = parts.next().unwrap_or_default().to_owned();
    for rest in parts {
        let url = rest.split_once(r#" src=""#).and_then(|(_, after)| after.split('"').next());
        sized += "<img";
        if let Some(width) = url.and_then(PictureId::width_at) {
            sized += &format!(r#" width="{}""#, width.min(TEXT_WIDTH));
        }
        sized += rest;
    }
    sized
}
