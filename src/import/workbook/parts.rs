//! Which sheets a workbook has, and where in the ZIP file each of its parts is.

use std::collections::{HashMap, HashSet};

use url::Url;

use super::xml::{DOCUMENT, Xml};
use crate::error::{FileError, damaged, unreadable};
use crate::zip_file::Zip;

const MAX_SHEETS: usize = 1000;

#[derive(Default)]
pub struct Parts {
    /// The name and path of each sheet, in the order of their tabs.
    pub sheets: Vec<(String, String)>,
    pub texts: Option<String>,
    pub styles: Option<String>,
    pub counts_from_1904: bool,
    /// Whether it asks to be calculated on opening, as one that a script has written does.
    pub awaits_calculation: bool,
}

impl Parts {
    pub fn find(zip: &mut Zip) -> Result<Self, FileError> {
        let mut links = Links::of(zip, "")?;
        let main = links.workbook.take().ok_or_else(|| damaged("it names no workbook"))?;
        let mut links = Links::of(zip, &main)?;
        let mut parts = Self { texts: links.texts, styles: links.styles, ..Self::default() };
        let mut paths = HashSet::new();
        let mut xml = Xml::open(zip, &main)?;
        while xml.next_within(DOCUMENT)? {
            match xml.name() {
                "workbookPr" => parts.counts_from_1904 |= xml.flag("date1904")? == Some(true),
                "calcPr" => parts.awaits_calculation = xml.flag("fullCalcOnLoad")? == Some(true),
                "sheet" => {
                    // A tab that is a chart has no link among the sheets'.
                    let id = xml.attribute("id")?.unwrap_or_default();
                    let Some(path) = links.sheets.remove(&*id) else { continue };
                    if !paths.insert(path.to_lowercase()) {
                        return Err(damaged("two of its sheets are one"));
                    }
                    parts.sheets.push((xml.attribute("name")?.unwrap_or_default().into(), path));
                }
                _ => {}
            }
        }
        Ok(parts)
    }
}

/// The paths that one part's relationships lead to.
#[derive(Default)]
struct Links {
    workbook: Option<String>,
    texts: Option<String>,
    styles: Option<String>,
    /// The paths of the sheets, by the relationship's ID.
    sheets: HashMap<String, String>,
}

impl Links {
    /// An empty `part` stands for the whole file.
    fn of(zip: &mut Zip, part: &str) -> Result<Self, FileError> {
        let name = part.rsplit('/').next().unwrap_or_default();
        let mut xml = Xml::open(zip, &resolve(part, &format!("_rels/{name}.rels"))?)?;
        let mut links = Self::default();
        while xml.next_within(DOCUMENT)? {
            let kind = xml.attribute("Type")?.unwrap_or_default();
            let target = || resolve(part, &xml.attribute("Target")?.unwrap_or_default());
            match kind.rsplit('/').next().unwrap_or_default() {
                "officeDocument" => links.workbook = Some(target()?),
                "sharedStrings" => links.texts = Some(target()?),
                "styles" => links.styles = Some(target()?),
                "worksheet" => {
                    links.sheets.insert(xml.attribute("Id")?.unwrap_or_default().into(), target()?);
                }
                _ => {}
            }
            if links.sheets.len() > MAX_SHEETS {
                return Err(unreadable("The workbook has over 1,000 sheets. Save one as CSV."));
            }
        }
        Ok(links)
    }
}

/// A target is a URL, relative to the part that names it.
fn resolve(part: &str, target: &str) -> Result<String, FileError> {
    let url = Url::parse("file:///").and_then(|root| root.join(part)?.join(target));
    let path = url.map_err(damaged)?.path().trim_start_matches('/').to_owned();
    Ok(percent_encoding::percent_decode_str(&path).decode_utf8_lossy().into())
}
