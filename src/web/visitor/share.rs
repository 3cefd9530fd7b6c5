//! The ways to pass on a share link. None loads anything from another site.

use askama::filters::Safe;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use icondata_bs::{BsBluesky, BsEnvelope, BsLinkedin, BsTwitterX, BsWhatsapp};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use qrcode::QrCode;
use qrcode::render::svg;

use crate::Page;
use actions::products;
use app::Error;
use domain::line::source::UTM_SOURCE;
use domain::links;
use domain::page::funnel::ShareButton::{Bluesky, Email, LinkedIn, Sheet, WhatsApp, X};
use domain::page::icon;
use domain::referrals::code::ReferralCode;
use web::extract::Segments;
use web::problem::as_missing_page;
use web::{Answer, Shared};

pub struct Share {
    pub url: String,
    pub message: String,
    /// For the device's own way to share.
    pub sheet_url: String,
    /// An icon, a name and where it leads.
    pub targets: Vec<(Safe<String>, String, String)>,
}

impl Share {
    pub fn new(page: &Page, url: String) -> Self {
        let own =
            page.product.as_ref().and_then(|product| product.settings.look.share_message.clone());
        let message = own.unwrap_or_else(|| page.say("share-message").to_string());
        let encode = |text: &str| String::from_iter(utf8_percent_encode(text, NON_ALPHANUMERIC));
        // Each link ends in its button's name, which needs no encoding.
        let before_button = format!("{url}&{UTM_SOURCE}=");
        let link = encode(&before_button);
        let text = encode(&message);
        let email = &page.say("share-by-email").to_string();
        let targets = [
            (BsWhatsapp, "WhatsApp", format!("https://wa.me/?text={text}%20{link}{WhatsApp}")),
            (BsTwitterX, "X", format!("https://x.com/intent/tweet?text={text}&url={link}{X}")),
            (
                BsBluesky,
                "Bluesky",
                format!("https://bsky.app/intent/compose?text={text}%20{link}{Bluesky}"),
            ),
            (
                BsLinkedin,
                "LinkedIn",
                format!("https://www.linkedin.com/sharing/share-offsite/?url={link}{LinkedIn}"),
            ),
            (BsEnvelope, email, format!("mailto:?subject={text}&body={link}{Email}")),
        ];
        let targets = targets.map(|(icon, name, url)| (icon::svg(icon), name.into(), url)).into();
        Self { sheet_url: format!("{before_button}{Sheet}"), url, message, targets }
    }
}

/// A picture of its own, since drawing it costs more than a page, and few people unfold it.
/// It is drawn for any code, and so tells nobody which exist.
pub async fn qr_code(app: Shared, Segments((slug, code)): Segments<(String, String)>) -> Answer {
    let product = products::named(&app, &slug).await.map_err(as_missing_page)?;
    let code: ReferralCode = code.parse().map_err(|_| Error::NotFound)?;
    let url = app.config.base_url.url(&links::share(product.address(), &code));
    let picture = QrCode::new(url).map_err(Error::fault)?.render::<svg::Color>().build();
    let headers = [(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "private, max-age=86400")];
    Ok((headers, picture).into_response())
}
