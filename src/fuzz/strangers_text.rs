//! Checks for what comes in a URL, or from a mail provider.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use super::mutation::changed_by;
use clock::Time;
use domain::keys::Keys;
use domain::line::paging::Cursor;
use domain::line::ticket::{TicketCodes, TicketName};
use domain::page::palette::Style;
use domain::page::picture::PictureId;
use domain::products::Product;
use domain::referrals::code::GivenCode;
use mail::reports::{self, ProviderNotification, SOURCES};

/// The names of stylesheets, pictures and places in a list each have one spelling that lasts.
pub fn names(input: &[u8]) {
    fn respell<T: FromStr<Err: Debug> + Display>(text: &str) -> Option<T> {
        let spelling = text.parse::<T>().ok()?.to_string();
        let again = spelling.parse::<T>().unwrap();
        assert_eq!(again.to_string(), spelling);
        Some(again)
    }
    let text = String::from_utf8_lossy(input);
    respell::<Style>(&text);
    respell::<Cursor>(&text);
    if let Some(picture) = respell::<PictureId>(&text) {
        assert!((1..=picture.width).contains(&picture.small_width()));
    }
}

/// Whoever is suppressed has an address that we could have mailed, and a link is one to the web.
pub fn reports(input: &[u8]) {
    for source in SOURCES {
        match reports::read(source, input) {
            Ok(ProviderNotification::Subscription(link)) => assert!(link.starts_with("http")),
            Ok(ProviderNotification::Reports(reports)) => reports.iter().for_each(|report| {
                report.address.for_delivery().parse::<lettre::Address>().unwrap();
            }),
            Err(why) => assert!(!why.is_empty()),
        }
    }
}

/// The input is tried as a ticket's token, as its code, and as changes to a real token.
pub fn ticket(input: &[u8]) {
    let keys = Keys::new("the current key", None, "the hashing key");
    let text = String::from_utf8_lossy(input);
    let product = Product::new("launch".parse().unwrap());
    assert_eq!(TicketName::verify(&text, &keys), None);

    let codes = TicketCodes::of(&product, &keys);
    let serial_of = |code: &str| codes.serial(&GivenCode::parse(code)?);
    let serial = serial_of(&text).unwrap_or(input.len() as i64);
    assert_eq!(serial_of(&codes.code(serial)), Some(serial));

    let real =
        TicketName { product: product.slug, serial, created_at: Time::from_seconds(1 << 31) };
    let changed = changed_by(input, real.sign(&keys));
    assert!(
        TicketName::verify(&String::from_utf8_lossy(&changed), &keys).is_none_or(|it| it == real)
    );
}
