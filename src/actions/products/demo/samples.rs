//! Made-up people, and when they join.

use std::time::Duration;

use rand::seq::IndexedRandom;
use serde_json::{Map, Value};

use clock::{HOUR, Time};
use domain::line::confirming::Way;
use domain::line::device::Device;
use domain::products::questions::{Question, QuestionKind};
use i18n::Language;

/// The joins span 29 days, which with today fill the dashboard's 30.
const HOURS: u32 = 29 * 24;
const GIVEN_NAMES: [&str; 24] = [
    "ada", "bruno", "chen", "dara", "elif", "femi", "greta", "hugo", "ines", "jonas", "kenji",
    "lena", "mateo", "nadia", "omar", "priya", "quinn", "rosa", "sven", "tariq", "uma", "vera",
    "wen", "yara",
];
const FAMILY_NAMES: [&str; 8] =
    ["berg", "costa", "haddad", "ito", "meyer", "novak", "okafor", "reyes"];
/// Each with the most views that it takes for one join.
const SOURCES: [(&str, i64); 6] = [
    (r#"{"referrer":"news.example.com"}"#, 22),
    (r#"{"utm_campaign":"launch-week","utm_source":"newsletter"}"#, 4),
    (r#"{"utm_campaign":"launch-week","utm_source":"podcast"}"#, 8),
    (r#"{"referrer":"forum.example.com"}"#, 14),
    (r#"{"utm_campaign":"spring-issue","utm_source":"newsletter"}"#, 6),
    (r#"{"utm_campaign":"lightning-talk","utm_source":"conference"}"#, 3),
];
const LANGUAGES: [&str; 6] = ["en", "en", "en", "de", "es", "fr"];
const TEXTS: [&str; 3] = ["Just curious", "Something for my team", "A side project"];

/// Makes up an email address, which the position makes unique.
pub fn address(position: i64) -> String {
    let name = |names: &[&'static str]| names.choose(&mut rand::rng()).copied().unwrap_or("sample");
    format!("{}.{}{position}@example.com", name(&GIVEN_NAMES), name(&FAMILY_NAMES))
}

/// The way that someone confirms, and how long after joining.
pub fn confirming() -> (Way, Duration) {
    let (way, most_seconds) = match rand::random_range(0..100) {
        0..45 => (Way::Code, 100),
        45..55 => (Way::SignIn, 60),
        55..80 => (Way::Link, 600),
        80..94 => (Way::Link, 3 * 3600),
        _ => (Way::Link, 48 * 3600),
    };
    (way, Duration::from_secs(rand::random_range(15..most_seconds)))
}

/// How someone came.
pub struct Visit {
    pub source: Option<&'static str>,
    pub language: Option<Language>,
    pub device: Device,
    /// Their own view, and those of the visitors like them who did not join.
    pub views: i64,
}

pub fn visit() -> Visit {
    let source = if rand::random_bool(0.7) { favourite(&SOURCES) } else { None };
    let (device, more_views) = match rand::random_range(0..100) {
        0..58 => (Device::Phone, 3),
        58..95 => (Device::Desktop, 0),
        _ => (Device::Tablet, 2),
    };
    let most_views = source.map_or(8, |(_, views)| *views) + more_views;
    Visit {
        source: source.map(|(json, _)| *json),
        language: favourite(&LANGUAGES).and_then(|tag| Language::find(tag)),
        device,
        views: rand::random_range(1..=most_views),
    }
}

pub fn answers(questions: &[Question]) -> String {
    let answer = |question: &Question| {
        let choice = || favourite(&question.choices).cloned();
        let answer: Value = match question.kind {
            QuestionKind::ShortText | QuestionKind::LongText => (*favourite(&TEXTS)?).into(),
            QuestionKind::OneChoice => choice()?.into(),
            QuestionKind::SeveralChoices => {
                let mut choices = vec![choice()?, choice()?];
                choices.dedup();
                choices.into()
            }
            QuestionKind::TickBox => true.into(),
        };
        (question.required || rand::random_bool(0.6)).then(|| (question.key.clone(), answer))
    };
    Value::from(questions.iter().filter_map(answer).collect::<Map<_, _>>()).to_string()
}

/// Picks earlier items more often.
fn favourite<T>(items: &[T]) -> Option<&T> {
    items.get((rand::random::<f64>().powi(2) * items.len() as f64) as usize)
}

/// A month that ends now: a launch, a later mention, and word of mouth with a weekly rhythm.
pub struct Curve {
    start: Time,
    /// The joins up to the start of each hour, and to the end of the last.
    running_total: Vec<f64>,
}

impl Curve {
    pub fn ending(now: Time) -> Self {
        let mut running_total = vec![0.0];
        let mut total = 0.0;
        for day in (0..HOURS).map(|hour| f64::from(hour) / 24.0) {
            let spike = |at: f64| if day < at { 0.0 } else { ((at - day) / 1.8).exp() };
            let week = 1.0 + 0.3 * (day * std::f64::consts::TAU / 7.0).sin();
            total += (0.6 + day / 25.0) * week + 8.0 * spike(4.0) + 4.0 * spike(19.0);
            running_total.push(total);
        }
        Self { start: now - HOUR * HOURS, running_total }
    }

    /// When this part of all the people, from 0 to 1, had joined.
    pub fn time_of(&self, part: f64) -> Time {
        let wanted = part * self.running_total.last().unwrap_or(&0.0);
        let hour = self.running_total.partition_point(|total| *total <= wanted).saturating_sub(1);
        let within = match self.running_total.get(hour..hour + 2) {
            Some([from, to]) => (wanted - from) / (to - from),
            _ => 0.0,
        };
        self.start + Duration::from_secs(((hour as f64 + within) * HOUR.as_secs_f64()) as u64)
    }
}
