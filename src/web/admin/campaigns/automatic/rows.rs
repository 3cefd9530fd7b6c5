//! The automatic emails as a list.

use super::email::Email;
use crate::Console;
use crate::campaigns::row::{Row, Tag};
use domain::mail::kind::MailKind;
use domain::products::{Product, Wording};

/// The emails that most people get, in the order that they get them. Rewards come in between.
const JOINING: [MailKind; 3] =
    [MailKind::Confirmation, MailKind::ConfirmationReminder, MailKind::Welcome];
const COMING_IN: [MailKind; 2] = [MailKind::Invite, MailKind::InviteReminder];

pub struct Rows {
    pub usual: Vec<Row>,
    pub rare: Vec<Row>,
}

pub fn rows(console: &Console, product: &Product) -> Rows {
    let mut usual = Vec::from(JOINING.map(Email::Kind));
    usual.extend(product.settings.rewards.iter().cloned().map(Email::Reward));
    usual.extend(COMING_IN.map(Email::Kind));
    let rare =
        MailKind::rewordable().filter(|kind| !JOINING.contains(kind) && !COMING_IN.contains(kind));
    Rows {
        usual: usual.iter().map(|email| row(console, product, email)).collect(),
        rare: rare.map(|kind| row(console, product, &Email::Kind(kind))).collect(),
    }
}

fn row(console: &Console, product: &Product, email: &Email) -> Row {
    let settings = &product.settings;
    let tag = if email.is_off(settings) {
        Some(Tag { text: "Off", tone: "" })
    } else if email.wording(settings) != Wording::default() {
        Some(Tag { text: "Edited", tone: "info" })
    } else {
        None
    };
    Row {
        path: console.product_path(product, &format!("/mails{}", email.query())),
        title: email.name(),
        detail: email.when(settings),
        tag,
    }
}
