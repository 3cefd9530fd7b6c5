//! What providers report about mail that they had accepted. Only evidence about a mailbox counts:
//! a block, an expiry or a full mailbox suppresses nobody.

mod signature;

use serde_json::Value;

pub use self::signature::is_signed;
use config::{Preset, web_url};
use domain::line::address::EmailAddress;
use domain::mail::SuppressionReason::{self, Bounce, Complaint, Provider};

/// The providers whose reports can be read.
pub const SOURCES: [Preset; 6] = [
    Preset::Ses,
    Preset::Postmark,
    Preset::Mailgun,
    Preset::SendGrid,
    Preset::Brevo,
    Preset::Resend,
];
const MAX_URL_CHARS: usize = 2000;

pub struct Report {
    pub address: EmailAddress,
    pub reason: SuppressionReason,
    /// The event as it came, which is the same when it is repeated.
    pub event: String,
}

pub enum ProviderNotification {
    /// The list is empty if no event says anything about a mailbox.
    Reports(Vec<Report>),
    /// Amazon SNS sends no reports until this link is opened.
    Subscription(String),
}

/// What is wrong with a body that the provider would not have sent.
type Malformed = String;
/// The reason to suppress and the recipients that an event names, or `None` if it gives no reason.
type Verdict<'a> = Option<(SuppressionReason, Vec<&'a Value>)>;

pub fn read(source: Preset, body: &[u8]) -> Result<ProviderNotification, Malformed> {
    let parse = |json: &[u8]| {
        serde_json::from_slice::<Value>(json).map_err(|_| "The body must be JSON.".to_owned())
    };
    let mut body = parse(body)?;
    if source == Preset::Ses {
        match body["Type"].as_str() {
            Some("SubscriptionConfirmation") => {
                let link = body["SubscribeURL"]
                    .as_str()
                    .filter(|link| link.len() <= MAX_URL_CHARS)
                    .and_then(web_url);
                return Ok(ProviderNotification::Subscription(
                    link.ok_or("SubscribeURL must be a URL.")?.into(),
                ));
            }
            Some("Notification") => {
                let message = text(&body, "Message")?;
                // SES tests a topic with a plain sentence.
                if !message.trim_start().starts_with('{') && message.contains("SNS topic") {
                    return Ok(ProviderNotification::Reports(Vec::new()));
                }
                body = parse(message.as_bytes()).map_err(|_| "Message must hold JSON.")?;
            }
            Some(_) => return Ok(ProviderNotification::Reports(Vec::new())),
            // With raw delivery switched on, the event comes by itself.
            None => {}
        }
    }
    let events = match (source, &body) {
        (Preset::SendGrid | Preset::Brevo, Value::Array(events)) => events.iter().collect(),
        (Preset::SendGrid, _) => return Err("The body must be a JSON array.".into()),
        (Preset::Mailgun, _) => vec![&body["event-data"]],
        _ => vec![&body],
    };
    let mut reports = Vec::new();
    let mut flaws = Vec::new();
    for event in &events {
        match read_event(source, event) {
            Ok(found) => reports.extend(found),
            Err(flaw) => flaws.push(flaw),
        }
    }
    // A batch is refused only if every event is malformed, or one odd event would lose the others.
    if flaws.len() == events.len()
        && let Some(flaw) = flaws.pop()
    {
        return Err(flaw);
    }
    Ok(ProviderNotification::Reports(reports))
}

fn read_event(source: Preset, event: &Value) -> Result<Vec<Report>, Malformed> {
    let verdict = match source {
        Preset::Ses => ses(event)?,
        Preset::Postmark => postmark(event)?,
        Preset::Mailgun => mailgun(event)?,
        Preset::SendGrid => sendgrid(event)?,
        Preset::Brevo => brevo(event)?,
        Preset::Resend => resend(event),
        Preset::Google | Preset::Smtp => None,
    };
    let Some((reason, recipients)) = verdict else { return Ok(Vec::new()) };
    let recipients: Vec<_> = recipients.into_iter().filter_map(Value::as_str).collect();
    if recipients.is_empty() && source != Preset::Resend {
        return Err("The event names no recipient.".into());
    }
    // An address that we could not have mailed is somebody else's, on the same account.
    let bare = |text: &str| text.rsplit('<').next()?.trim_end().trim_end_matches('>').parse().ok();
    Ok(recipients
        .into_iter()
        .filter_map(bare)
        .map(|address| Report { address, reason, event: event.to_string() })
        .collect())
}

fn text<'a>(event: &'a Value, name: &str) -> Result<&'a str, Malformed> {
    event[name].as_str().ok_or_else(|| format!("The event has no {name}."))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn ses(event: &Value) -> Result<Verdict<'_>, Malformed> {
    let bounce = &event["bounce"];
    let complaint = &event["complaint"];
    let (reason, recipients) = match text(event, "eventType").or(text(event, "notificationType"))? {
        "Bounce" if text(bounce, "bounceType")? == "Permanent" => {
            match bounce["bounceSubType"].as_str() {
                Some("OnAccountSuppressionList" | "UnsubscribedRecipient") => {
                    (Provider, &bounce["bouncedRecipients"])
                }
                _ => (Bounce, &bounce["bouncedRecipients"]),
            }
        }
        "Complaint" if complaint["complaintFeedbackType"] != "not-spam" => {
            (Complaint, &complaint["complainedRecipients"])
        }
        _ => return Ok(None),
    };
    Ok(Some((reason, items(recipients).map(|recipient| &recipient["emailAddress"]).collect())))
}

fn postmark(event: &Value) -> Result<Verdict<'_>, Malformed> {
    let reason = match (text(event, "RecordType")?, event["Type"].as_str()) {
        ("Bounce", Some("HardBounce" | "BadEmailAddress")) => Bounce,
        ("SpamComplaint", _) | ("Bounce", Some("SpamComplaint")) => Complaint,
        _ => return Ok(None),
    };
    Ok(Some((reason, vec![&event["Email"]])))
}

fn mailgun(event: &Value) -> Result<Verdict<'_>, Malformed> {
    let status = event["delivery-status"]["enhanced-code"].as_str().unwrap_or_default();
    let is_about_something_else = status.starts_with("5.7.") || status == "5.2.2";
    let reason = match (text(event, "event")?, event["severity"].as_str(), event["reason"].as_str())
    {
        ("complained", ..) => Complaint,
        ("failed", Some("permanent"), Some("suppress-bounce" | "suppress-complaint")) => Provider,
        ("failed", Some("permanent"), Some("bounce" | "hardfail") | None)
            if !is_about_something_else =>
        {
            Bounce
        }
        ("failed", Some("permanent"), Some("generic")) if ["5.1.1", "5.1.10"].contains(&status) => {
            Bounce
        }
        _ => return Ok(None),
    };
    Ok(Some((reason, vec![&event["recipient"]])))
}

fn sendgrid(event: &Value) -> Result<Verdict<'_>, Malformed> {
    let reason = match (text(event, "event")?, event["type"].as_str(), event["reason"].as_str()) {
        ("bounce", Some("bounce") | None, _) => Bounce,
        ("spamreport", ..) => Complaint,
        ("dropped", _, Some("Bounced Address" | "Spam Reporting Address")) => Provider,
        _ => return Ok(None),
    };
    Ok(Some((reason, vec![&event["email"]])))
}

fn brevo(event: &Value) -> Result<Verdict<'_>, Malformed> {
    let reason = match text(event, "event")? {
        "hard_bounce" | "invalid_email" => Bounce,
        "spam" => Complaint,
        _ => return Ok(None),
    };
    Ok(Some((reason, vec![&event["email"]])))
}

fn resend(event: &Value) -> Verdict<'_> {
    let is_temporary = matches!(
        event["data"]["bounce"]["type"].as_str(),
        Some("Transient" | "Temporary" | "Undetermined")
    );
    let reason = match event["type"].as_str()? {
        "email.bounced" if !is_temporary => Bounce,
        "email.complained" => Complaint,
        "email.suppressed" => Provider,
        _ => return None,
    };
    Some((reason, items(&event["data"]["to"]).collect()))
}
