//! `waitlist import`

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use strum::{VariantArray, VariantNames};

use actions::import::{Counts, Job};
use actions::products;
use app::{Actor, App, Error};
use domain::products::{Product, Slug};
use import::{Assumption, Choice, DateOrder, FileError, Layout, Meaning, Options, Standing};

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV file, an Excel workbook (.xlsx) or Mailchimp's ZIP file
    file: PathBuf,
    /// The product to add them to
    #[arg(long, value_name = "SLUG")]
    product: Slug,
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The file's encoding, such as windows-1252, if it is not UTF-8 and has no byte order mark
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// How to read a date like 01/02/2024: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// Say what a column holds, as in "Contact=address" or "#3=ignore"; can be repeated
    #[arg(long, value_name = "NAME=MEANING", value_parser = correction)]
    column: Vec<(String, Meaning)>,
    /// Say what a value means, as in "Status:1=waiting" or "#2:(blank)=opted-out"; can be repeated
    #[arg(long, value_name = "COLUMN:VALUE=MEANING", value_parser = choice)]
    value: Vec<Choice>,
    /// Say what a time zone's name in the dates stands for, as in "AST=-04:00"; can be repeated
    #[arg(long, value_name = "NAME=OFFSET", value_parser = zone)]
    zone: Vec<(String, String)>,
    /// Settle what a file leaves open: all-subscribed, skip-hidden, keep-hidden or blank-formulas; can be repeated
    #[arg(long, value_name = "ANSWER", value_parser = assumption)]
    assume: Vec<Assumption>,
    /// The sheet to read, where several of a workbook's hold addresses
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Rank these people before everyone who is already waiting
    #[arg(long, conflicts_with = "ask_to_confirm")]
    ahead: bool,
    /// Take nobody as confirmed, and mail each person a link to confirm
    #[arg(long)]
    ask_to_confirm: bool,
    /// Write the refused rows to this new file, each with its line and the reason
    #[arg(long, value_name = "FILE")]
    refused: Option<PathBuf>,
}

fn correction(text: &str) -> anyhow::Result<(String, Meaning)> {
    let parsed =
        text.rsplit_once('=').and_then(|(name, it)| Some((name.into(), it.trim().parse().ok()?)));
    parsed.with_context(|| {
        format!("write a column, = and one of {}", <Meaning as VariantNames>::VARIANTS.join(", "))
    })
}

fn standings() -> String {
    Vec::from_iter(Standing::VARIANTS.iter().map(|it| it.key())).join(", ")
}

fn choice(text: &str) -> anyhow::Result<Choice> {
    let parsed = text.rsplit_once('=').and_then(|(rest, standing)| {
        let (column, value) = rest.rsplit_once(':')?;
        Some(Choice {
            column: column.into(),
            value: value.into(),
            standing: Standing::from_key(standing)?,
        })
    });
    parsed
        .with_context(|| format!("write a column, a colon, a value, = and one of {}", standings()))
}

fn assumption(text: &str) -> anyhow::Result<Assumption> {
    text.parse().ok().context("write all-subscribed, skip-hidden, keep-hidden or blank-formulas")
}

fn zone(text: &str) -> anyhow::Result<(String, String)> {
    let (name, zone) =
        text.split_once('=').context("write a name, = and an offset such as -04:00")?;
    Ok((name.into(), zone.into()))
}

pub async fn run(app: Arc<App>, arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { file, product: slug, encoding, date_order, ahead, ask_to_confirm, .. } =
        arguments;
    let Arguments { column: columns, value: values, zone: zones, assume, sheet, .. } = arguments;
    let name = file.file_name().unwrap_or_default().to_string_lossy().into();
    let options = Options {
        encoding,
        date_order,
        columns,
        values: values.clone(),
        zones,
        assume,
        sheet,
        name,
        ahead,
        ask_to_confirm,
        ..Options::default()
    };
    let (product, exists) = match products::get(&app, &slug).await {
        Err(Error::UnknownProduct) => (Product::new(slug.clone()), false),
        found => (Product::clone(&*found?), true),
    };
    let prepared = Job::prepare(file.clone(), product, options, app.clock.now()).await;
    let mut job = prepared.map_err(explain).with_context(|| file.display().to_string())?;
    if !exists && !job.plan.names_the_product {
        bail!(
            "there is no product {slug}; create it in the console, or add it to WAITLIST_PRODUCTS"
        );
    }
    if let Some(Choice { column, value, .. }) = values
        .iter()
        .find(|choice| !job.plan.layout.status_columns.iter().any(|it| it.takes(choice)))
    {
        bail!(
            "--value names {value:?} under {column:?}, but no column of statuses has that. If it is one, add --column \"{column}=status\""
        );
    }
    // A reader such as `head` may go away, which is no reason to stop.
    let _ = print_plan(&job);
    if let Some(path) = &arguments.refused
        && job.counts.refused > 0
    {
        save_refused(&mut job, path)
            .with_context(|| format!("cannot create {}", path.display()))?;
    }
    ensure!(job.plan.people() > 0, "nobody was imported, since no row could be read");

    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len}, {eta} left")?;
    let bar = ProgressBar::new(job.plan.people() as u64).with_style(style);
    let (counts, verdict) = if arguments.dry_run {
        let counts = job.dry_run(&app, |done| bar.set_position(done as u64)).await?;
        (counts, format!("Nothing was changed. Importing into {slug} would give:"))
    } else {
        if !exists {
            products::ensure(&app, slug.clone()).await?;
        }
        let stopped = "the import stopped part of the way; run it again to go on";
        while job.advance(&app, &Actor::command_line()).await.context(stopped)? {
            bar.set_position(job.done as u64);
        }
        (job.counts, format!("Imported into {slug}:"))
    };
    bar.finish_and_clear();
    let _ = print_counts(&verdict, &counts, arguments.refused.as_deref());
    Ok(())
}

fn explain(error: FileError) -> anyhow::Error {
    if let Some(layout) = error.layout() {
        let _ = print_layout(layout);
    }
    let advice = match &error {
        FileError::Encoding(_) => "An encoding is named as in --encoding windows-1252.".into(),
        FileError::Doubt(layout, _) => {
            let open = layout.doubts.iter().find(|doubt| doubt.answer.is_none());
            let answers = open.into_iter().flat_map(|doubt| doubt.answers);
            let options =
                answers.map(|it| format!("--assume {it} ({})", it.label().to_lowercase()));
            format!("To import this file, add {}.", Vec::from_iter(options).join(" or "))
        }
        FileError::DateOrder(..) => {
            "Add --date-order day-first or --date-order month-first.".into()
        }
        FileError::Columns(..) => {
            "Say what a column holds, as in --column \"Contact=address\" or --column \"#2=date\"."
                .into()
        }
        FileError::Values(layout, _) => {
            let open = layout.status_columns.iter().flat_map(|status_column| {
                let verdicts = status_column.verdicts.iter().filter(|it| it.standing.is_none());
                verdicts.map(|it| {
                    format!(" --value {:?}", format!("{}:{}=MEANING", status_column.name, it.value))
                })
            });
            format!(
                "Add{}, where MEANING is one of {}. For a column that says nothing of this, add --column \"NAME=answer\".",
                String::from_iter(open),
                standings()
            )
        }
        FileError::Zone(..) => {
            "Say what it stands for, as in --zone \"AST=-04:00\" or --zone \"IST=Asia/Kolkata\"."
                .into()
        }
        FileError::Sheets(_) => "Add --sheet NAME.".into(),
        FileError::Unreadable(_) | FileError::Io(_) => {
            return anyhow!("{}", shown(&error.to_string()));
        }
    };
    anyhow!("{}", shown(&format!("{error} {advice}")))
}

/// Saves the refused rows, but never over an existing file, which could be the one being imported.
fn save_refused(job: &mut Job, path: &Path) -> io::Result<u64> {
    io::copy(&mut job.plan.refusals.file()?, &mut File::create_new(path)?)
}

/// A file's text on one line, with nothing in it that a terminal would obey.
fn shown(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn print_layout(layout: &Layout) -> io::Result<()> {
    let out = &mut io::stdout().lock();
    writeln!(out, "{}\n", layout.describe())?;
    for (column, number) in layout.columns.iter().zip(1..) {
        let name = shown(&column.name);
        let examples = shown(&column.examples.join(" | "));
        let meaning = column.meaning.to_string();
        writeln!(out, "  #{number:<3} {name:24.24} {meaning:14} {examples:.60}")?;
    }
    for status_column in &layout.status_columns {
        writeln!(out, "\n  {}", shown(&status_column.name))?;
        for verdict in &status_column.verdicts {
            let rows = HumanCount(verdict.rows as u64).to_string();
            let meaning = verdict.standing.map_or("?", Standing::key);
            writeln!(out, "  {rows:>9} {:24.24} {meaning}", shown(&verdict.value))?;
        }
    }
    for warning in layout.warnings() {
        writeln!(out, "\n{warning}")?;
    }
    writeln!(out)
}

fn print_plan(job: &Job) -> io::Result<()> {
    print_layout(&job.plan.layout)?;
    let out = &mut io::stdout().lock();
    if !job.sample.is_empty() {
        writeln!(out, "{} The first are:\n", job.plan.describe_order())?;
    }
    for person in &job.sample {
        let joined = person.joined_at.map_or("no date".into(), |time| time.to_string());
        let email = if person.email.is_empty() { "(erased)" } else { &person.email };
        writeln!(out, "  {:32} {joined:20} {}", shown(email), person.standing)?;
    }
    if job.counts.refused > 0 {
        writeln!(out, "\nThe first rows that cannot be read are:\n")?;
    }
    for (line, reason) in &job.plan.refusals.first {
        writeln!(out, "  Line {line}: {reason}")?;
    }
    if job.plan.lost_cells.count > 0 {
        writeln!(
            out,
            "\nCells that cannot be read, whose people are imported without them: {}. The first are:\n",
            job.plan.lost_cells.count
        )?;
    }
    for (line, reason) in &job.plan.lost_cells.first {
        writeln!(out, "  Line {line}: {reason}")?;
    }
    writeln!(out)
}

fn print_counts(verdict: &str, counts: &Counts, refused_file: Option<&Path>) -> io::Result<()> {
    let out = &mut io::stdout().lock();
    writeln!(out, "{verdict}\n")?;
    for (count, name, meaning) in counts.lines() {
        writeln!(out, "  {:>9} {name} ({meaning})", HumanCount(count as u64).to_string())?;
    }
    if counts.refused == 0 {
        return Ok(());
    }
    match refused_file {
        Some(path) => writeln!(out, "\nThe refused rows are in {}.", path.display()),
        None => writeln!(out, "\nAdd --refused FILE to get the refused rows, with their reasons."),
    }
}
