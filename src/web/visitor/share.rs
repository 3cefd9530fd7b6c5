//! The ways to pass on a share link. None loads anything from another site.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use qrcode::QrCode;
use qrcode::render::svg;

use super::Page;

pub struct Share {
    pub url: String,
    pub message: String,
    /// A name and where it leads.
    pub targets: Vec<(String, String)>,
    pub qr_svg: Option<String>,
}

impl Share {
    pub fn new(page: &Page, url: String) -> Self {
        let message = page.say("share-message").to_string();
        let encode = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let (link, text) = (encode(&url), encode(&message));
        let targets = vec![
            (page.say("share-by-email").to_string(), format!("mailto:?subject={text}&body={link}")),
            ("WhatsApp".into(), format!("https://wa.me/?text={text}%20{link}")),
            ("X".into(), format!("https://x.com/intent/tweet?text={text}&url={link}")),
            ("Bluesky".into(), format!("https://bsky.app/intent/compose?text={text}%20{link}")),
            (
                "LinkedIn".into(),
                format!("https://www.linkedin.com/sharing/share-offsite/?url={link}"),
            ),
        ];
        let qr_svg = QrCode::new(&url).ok().and_then(|code| {
            let document = code.render::<svg::Color>().build();
            document.find("<svg").map(|start| document[start..].to_owned())
        });
        Self { url, message, targets, qr_svg }
    }
}
