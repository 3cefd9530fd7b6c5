//! What an upload would do, and the form that corrects how it is read.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use strum::VariantArray;

use super::paths::{ImportPath, find, path};
use crate::Console;
use actions::import::{Counts, Job, reading, upload};
use app::Error;
use db::import::uploads::Import;
use domain::products::Product;
use i18n::Phrase;
use import::{Assumption, Choice, FileError, Layout, Meaning, Options, Standing};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// Each encoding, with the name that spreadsheets give it. The first is the default.
const ENCODINGS: [(&str, &str); 11] = [
    ("", "Unicode (the usual)"),
    ("windows-1252", "Western European (Windows)"),
    ("macintosh", "Western European (Mac)"),
    ("windows-1250", "Central European (Windows)"),
    ("windows-1251", "Cyrillic (Windows)"),
    ("windows-1254", "Turkish (Windows)"),
    ("shift_jis", "Japanese (Shift JIS)"),
    ("gbk", "Simplified Chinese (GBK)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("euc-kr", "Korean (EUC-KR)"),
    ("utf-16le", "UTF-16 without a byte order mark"),
];
const DATE_ORDERS: [(&str, &str); 3] = [
    ("", "As the other dates show"),
    ("day-first", "Day first: 1 February"),
    ("month-first", "Month first: January 2"),
];
const ARRIVALS: [(&str, &str, &str); 3] = [
    ("behind", "At the back", "They count as confirmed, and get no email."),
    ("ahead", "At the front", "They go ahead of all who wait now, and get no email."),
    ("ask", "Once they confirm", "Each gets an email with a link to confirm."),
];

#[derive(Template)]
#[template(path = "admin/import/preview.html")]
struct Preview<'a> {
    console: &'a Console,
    product: &'a Product,
    import: &'a Import,
    layout: Option<&'a Layout>,
    /// `None` where the file cannot be read as it is.
    job: Option<&'a Job>,
    error: Option<&'a FileError>,
    counts: Counts,
}

impl Preview<'_> {
    fn meanings(&self) -> impl Iterator<Item = Meaning> {
        let allowed = |meaning: &Meaning| self.layout.is_some_and(|it| it.allows(*meaning));
        Meaning::VARIANTS.iter().copied().filter(allowed)
    }

    fn zone_for(&self, name: &str) -> String {
        upload::options(self.import)
            .zones
            .into_iter()
            .find(|(known, _)| known == name)
            .map(|(_, zone)| zone)
            .unwrap_or_default()
    }

    /// The sheets to choose from, or else the one that is chosen.
    fn sheets(&self) -> Vec<String> {
        match self.error {
            Some(FileError::Sheets(names)) => names.clone(),
            _ => Vec::from_iter(upload::options(self.import).sheet),
        }
    }

    fn can_start(&self) -> bool {
        self.job.is_some_and(|job| job.plan.people() > 0)
    }

    /// Whether the fields for how the file is read start unfolded.
    fn needs_help(&self) -> bool {
        let is_guessed = |layout: &Layout| !layout.warnings().is_empty();
        !self.can_start() || self.layout.is_some_and(is_guessed)
    }

    fn advice(&self) -> &'static str {
        match self.error {
            Some(FileError::Encoding(_)) => "You can choose the encoding below.",
            Some(FileError::Doubt(..)) => "To import this file, choose below what to assume.",
            Some(FileError::DateOrder(..)) => "Choose below how to read it.",
            Some(FileError::Columns(..)) => {
                "Check below what each column holds, and update the preview."
            }
            Some(FileError::Values(..)) => {
                "Choose below what each value means. If its column says nothing of that, make the column an answer."
            }
            Some(FileError::Zone(..)) => "Say below what it stands for.",
            Some(FileError::Sheets(_)) => "Choose one below.",
            _ => "",
        }
    }
}

fn standing_label(standing: &Standing) -> &'static str {
    match standing {
        Standing::Confirmed => "Waits in line, and may be emailed",
        Standing::Admitted => "Is let in already",
        Standing::Unconfirmed => "Has not confirmed",
        Standing::OptedOut => "Is left out, and never emailed",
        Standing::Bounced => "Has an address that bounces",
        Standing::Complained => "Has complained of spam",
    }
}

fn label(meaning: &Meaning) -> &'static str {
    match meaning {
        Meaning::Address => "Email address",
        Meaning::Date => "Date joined",
        Meaning::ConfirmedDate => "Date confirmed",
        Meaning::Status => "A status, value by value",
        Meaning::Confirmed => "Confirmed: yes or no",
        Meaning::Subscribed => "Subscribed: yes or no",
        Meaning::Unsubscribed => "Unsubscribed: yes or no",
        Meaning::Bounced => "Bounced: yes or no",
        Meaning::Admitted => "Let in already: yes or no",
        Meaning::Position => "Position in line",
        Meaning::Referrals => "Number of referrals",
        Meaning::ReferralCode => "Referral code or link",
        Meaning::Tags => "Tags",
        Meaning::Source => "Source",
        Meaning::Answer => "An answer",
        Meaning::AnswersJson => "Answers, as JSON",
        Meaning::Ignore => "Leave it out",
        Meaning::Id => "ID",
        Meaning::Product => "Product",
        Meaning::ReferredBy => "Referrer's ID",
        Meaning::Bump => "Places given",
        Meaning::Turn => "Turn",
        Meaning::UnscoredReferrals => "Referrals that the turn includes",
        Meaning::Locale => "Language",
        Meaning::Consent => "Consent",
        Meaning::JoinedBy => "How they joined",
        Meaning::ReferralInReview => "Their referral awaits review",
        Meaning::Suppressed => "Suppressed, and why",
    }
}

pub async fn show(console: Console, product: &Product, import: &Import) -> Answer {
    let mut prepared = reading::prepare(&console.app, import).await?;
    let counts = match &mut prepared {
        Ok(job) => {
            job.ignore_suppressions(!console.sees_server());
            job.dry_run(&console.app, |_| ()).await?
        }
        Err(_) => Counts::default(),
    };
    let layout = match &prepared {
        Ok(job) => Some(&job.plan.layout),
        Err(error) => error.layout(),
    };
    let console = &console.showing(form_of(&upload::options(import)));
    let job = prepared.as_ref().ok();
    let error = prepared.as_ref().err();
    console.answer(&Preview { console, product, import, layout, job, error, counts })
}

fn form_of(options: &Options) -> Fields {
    let arrival = match options {
        Options { ask_to_confirm: true, .. } => "ask",
        Options { ahead: true, .. } => "ahead",
        _ => "behind",
    };
    Fields::from_iter([
        ("encoding", options.encoding.clone().unwrap_or_default()),
        ("date_order", options.date_order.map(|order| order.to_string()).unwrap_or_default()),
        ("arrival", arrival.into()),
        ("sheet", options.sheet.clone().unwrap_or_default()),
    ])
}

/// Starts the import only if it will be read as the preview showed. Otherwise previews again.
pub async fn decide(
    console: Console,
    Segments((slug, id)): ImportPath,
    Form(form): Form,
) -> Answer {
    let (product, import) = find(&console, &slug, id).await?;
    let before = upload::options(&import);
    let page = path(&console, &product, &import, "");
    let encoding = ENCODINGS.iter().find(|(name, _)| form.find("encoding") == Some(name));
    let encoding = encoding.map(|(name, _)| name.to_string());
    let sheet = form.find("sheet").map(String::from);
    let same_encoding = encoding == before.encoding && sheet == before.sheet;
    let options = Options {
        // Columns are found afresh in text that is read differently.
        columns: if same_encoding { corrections(&form)? } else { Vec::new() },
        values: if same_encoding { choices(&form) } else { Vec::new() },
        assume: if same_encoding { assumptions(&form) } else { Vec::new() },
        zones: form
            .all("zone_name")
            .into_iter()
            .map(|name| (name.into(), form.get(&format!("zone_{name}")).into()))
            .collect(),
        sheet,
        name: String::new(),
        encoding,
        date_order: form.parsed("date_order", "day-first or month-first")?,
        ahead: form.holds("arrival", "ahead"),
        ask_to_confirm: form.holds("arrival", "ask"),
        adds_no_suppressions: !console.is_owner(),
        ignores_suppressions: !console.sees_server(),
    };
    let as_previewed = same_encoding
        && options.date_order == before.date_order
        && options.zones == before.zones
        && options.assume == before.assume
        && form.all("verdict") == form.all("shown_verdict")
        && form.all("meaning") == form.all("shown");
    let start = form.has("start");
    upload::decide(&console.app, &console.actor(), import, &options, start && as_previewed).await?;
    if start && !as_previewed {
        let notice = "Nothing is imported yet. Check the new reading, then import.";
        return console.done(&format!("/products/{slug}/import/{id}"), notice);
    }
    Ok(Redirect::to(&page).into_response())
}

/// Every column's meaning. One that the owner moved to another column is taken from the old one.
fn corrections(form: &Fields) -> Result<Vec<(String, Meaning)>, Error> {
    let meanings = |name| -> Result<Vec<Meaning>, Error> {
        let unknown = |_| Error::invalid(name, Phrase::english("Choose from the list."));
        form.all(name).into_iter().map(|meaning| meaning.parse().map_err(unknown)).collect()
    };
    let columns: Vec<_> = meanings("meaning")?.into_iter().zip(meanings("shown")?).collect();
    let moved: Vec<_> = columns
        .iter()
        .filter_map(|(chosen, shown)| (chosen != shown && chosen.is_single()).then_some(chosen))
        .collect();
    let meanings = columns.iter().map(|(chosen, shown)| {
        if chosen == shown && moved.contains(&chosen) { Meaning::Answer } else { *chosen }
    });
    let mut corrections = Vec::new();
    for (index, meaning) in meanings.enumerate() {
        // Leaving a column as an answer is no word on opt-outs that the page had not yet found.
        let is_unseen =
            form.has("unsurveyed") && columns[index] == (Meaning::Answer, Meaning::Answer);
        if !is_unseen {
            corrections.push((format!("#{}", index + 1), meaning));
        }
    }
    Ok(corrections)
}

fn assumptions(form: &Fields) -> Vec<Assumption> {
    form.all("assume").into_iter().filter_map(|answer| answer.parse().ok()).collect()
}

/// What each value is to mean. Those of a column that the owner has just changed are guessed afresh.
fn choices(form: &Fields) -> Vec<Choice> {
    let columns = form
        .all("column_name")
        .into_iter()
        .zip(form.all("meaning").into_iter().zip(form.all("shown")));
    let changed = Vec::from_iter(
        columns.filter(|(_, (chosen, shown))| chosen != shown).map(|(name, _)| name),
    );
    let rows = form.all("bearing").into_iter().zip(form.all("value")).zip(form.all("verdict"));
    let choice = |((column, value), key): ((&str, &str), &str)| {
        Some(Choice {
            column: column.into(),
            value: value.into(),
            standing: Standing::from_key(key)?,
        })
    };
    rows.filter(|((column, _), _)| !changed.contains(column)).filter_map(choice).collect()
}
