//! A ZIP file as one CSV file. Mailchimp's has a file for each status, and all of them count.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use crate::columns::{Column, Meaning};
use crate::error::{FileError, damaged, unreadable};
use crate::zip_file::{Converted, Zip};
use crate::{Options, detection, reader};

pub const STATUS_HEADING: &str = "Status in Mailchimp";
const STATUSES: [&str; 4] = ["subscribed", "unsubscribed", "nonsubscribed", "cleaned"];
/// The most files of one audience. Each stays open, with its layout, until all are merged.
const MAX_FILES: usize = 40;

struct Member {
    index: usize,
    path: PathBuf,
    status: Option<&'static str>,
}

pub fn to_csv(zip: &mut Zip, options: &Options) -> Result<Converted, FileError> {
    let mut members = Vec::new();
    for index in 0..zip.len() {
        let Some(path) = zip.by_index_raw(index).map_err(damaged)?.enclosed_name() else {
            continue;
        };
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase()
            .replace("non-sub", "nonsub")
            .replace("non_sub", "nonsub");
        let status = STATUSES
            .into_iter()
            .find(|status| name.split(|c: char| !c.is_alphabetic()).any(|word| word == *status));
        // A Mac adds a hidden twin of each file.
        if name.ends_with(".csv") && !name.starts_with('.') {
            members.push(Member { index, path, status });
        }
    }
    let is_mailchimps = members.iter().any(|member| member.status.is_some());
    let folders = Vec::from_iter(
        members
            .iter()
            .filter(|it| it.status.is_some())
            .map(|it| it.path.parent().map(PathBuf::from)),
    );
    // An account's export has other folders, of campaigns and reports.
    members.retain(|member| {
        !is_mailchimps || folders.contains(&member.path.parent().map(PathBuf::from))
    });
    match &members[..] {
        [] => Err(unreadable("The ZIP file holds no CSV file.")),
        _ if folders.iter().any(|folder| *folder != folders[0]) => Err(unreadable(
            "The ZIP file holds several audiences. Export one audience, and import its ZIP file.",
        )),
        [only] if !is_mailchimps => unpack_only(zip, only, options),
        _ if members.len() > MAX_FILES => Err(unreadable(format!(
            "The ZIP file holds over {MAX_FILES} CSV files. Unpack it, and import them one by one."
        ))),
        _ if members.iter().all(|member| member.status.is_some()) => merge(zip, &members, options),
        _ => Err(unreadable(
            "The ZIP file holds several CSV files, and their names do not say who is subscribed. Unpack it, and import them one by one.",
        )),
    }
}

fn unpack(zip: &mut Zip, member: &Member) -> Result<File, FileError> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut zip.by_index(member.index).map_err(damaged)?, &mut file)?;
    Ok(file)
}

fn unpack_only(zip: &mut Zip, member: &Member, options: &Options) -> Result<Converted, FileError> {
    let unpacked = unpack(zip, member)?;
    let mut file = tempfile::tempfile()?;
    io::copy(&mut reader::text(&unpacked, options.encoding.as_deref())?, &mut file)?;
    let name = member.path.display().to_string();
    Ok(Converted { file, sheet: None, origin: format!("{name:?} in the ZIP file"), name })
}

/// Joins the files under all their headings. A first column says which file each row is from.
fn merge(zip: &mut Zip, members: &[Member], options: &Options) -> Result<Converted, FileError> {
    let options = &Options { encoding: options.encoding.clone(), ..Options::default() };
    let mut headings = vec![STATUS_HEADING.to_owned()];
    let mut parts = Vec::new();
    for member in members {
        let unpacked = unpack(zip, member)?;
        let layout = match detection::find_layout(&unpacked, None, options) {
            Err(FileError::Unreadable(why)) if why == detection::NO_PEOPLE => continue,
            Err(error @ (FileError::Encoding(_) | FileError::Io(_))) => return Err(error),
            found => {
                found.map_err(|error| unreadable(format!("{}: {error}", member.path.display())))?
            }
        };
        let place = |column: &Column| {
            let name =
                if column.meaning == Meaning::Address { "Email Address" } else { &column.name };
            headings.iter().position(|heading| heading == name).unwrap_or_else(|| {
                headings.push(name.into());
                headings.len() - 1
            })
        };
        let places = Vec::from_iter(layout.columns.iter().map(place));
        parts.push((member.status.unwrap_or_default(), unpacked, layout, places));
    }
    let mut csv = csv::WriterBuilder::new()
        .flexible(true)
        .quote_style(csv::QuoteStyle::Always)
        .from_writer(tempfile::tempfile()?);
    csv.write_record(&headings).map_err(io::Error::from)?;
    for (status, unpacked, layout, places) in &parts {
        for row in detection::body(layout, unpacked, options)? {
            let row = row?;
            let mut cells = vec![""; headings.len()];
            cells[0] = status;
            for (from, to) in places.iter().enumerate() {
                cells[*to] = row.cell(from);
            }
            // Cells beyond the header stay beyond it, so that their row is refused.
            cells.extend(row.cells.iter().take(row.width()).skip(places.len()).map(String::as_str));
            csv.write_record(cells).map_err(io::Error::from)?;
        }
    }
    let file = csv.into_inner().map_err(|error| error.into_error())?;
    Ok(Converted {
        file,
        sheet: None,
        origin: format!("{} files in a ZIP file, read as one", members.len()),
        name: String::new(),
    })
}
