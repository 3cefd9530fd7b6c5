//! Exports, as streams that hold one page in memory and no connection between pages.

mod format;
mod record;
mod sheet;

use std::sync::Arc;

use futures_util::{Stream, stream};

pub use self::format::Format;
use self::record::Record;
use self::sheet::Sheet;
use crate::products;
use app::{Actor, App, Error, Result};
use db::Db;
use db::export::{self, Page};
use db::line::answers;
use db::line::search::Search;
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::line::filter::Filter;
use domain::line::paging::{Cursor, Sort};
use domain::products::{Product, Slug};
use i18n::Phrase;

const ROWS_PER_PAGE: i64 = 500;

#[derive(Default)]
pub struct Selection {
    pub format: Format,
    /// `None` for every product.
    pub product: Option<Slug>,
    pub filter: Filter,
    /// This and the limit are for the fixed CSV without a filter.
    pub offset: i64,
    pub limit: Option<i64>,
    pub hidden_codes: HiddenCodes,
    /// Leaves the column of suppressions empty, since they are the whole server's.
    pub hides_suppressions: bool,
}

impl Selection {
    /// Whether the rows can be read straight from the index on `created_at`, across products.
    fn is_plain(&self) -> bool {
        self.format == Format::Csv && self.filter == Filter::default()
    }

    pub fn file_name(&self) -> String {
        let name = self.product.as_ref().map_or("waitlist".into(), ToString::to_string);
        match self.format {
            Format::Csv => format!("{name}.csv"),
            Format::Jsonl => format!("{name}.jsonl"),
            format => format!("{name}-{format}.csv"),
        }
    }

    /// Whether rows remain after the last one that the limit lets through.
    #[boxed]
    pub async fn leaves_more(&self, db: &Db) -> Result<bool> {
        let Some(limit) = self.limit else { return Ok(false) };
        let skip = self.offset.saturating_add(limit);
        let next =
            export::page(&mut *db.read().await?, self.product.as_ref(), export::start(), skip, 1)
                .await?;
        Ok(next.rows > 0)
    }
}

/// Records the export in the audit log, and gives its bytes.
pub async fn start(
    app: Arc<App>,
    actor: &Actor,
    mut selection: Selection,
) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
    if !selection.is_plain() && (selection.offset > 0 || selection.limit.is_some()) {
        let problem = "Use limit and offset only with the csv format and no filter.";
        return Err(Error::invalid("limit", Phrase::english(problem)));
    }
    let mut products = products::all(&app).await?;
    products.retain(|product| selection.product.as_ref().is_none_or(|slug| *slug == product.slug));
    if products.is_empty() && selection.product.is_some() {
        return Err(Error::UnknownProduct);
    }
    let deed = format!("Exported {} as {}", selection.filter.discreet(), selection.format);
    actor.did_only(&app, selection.product.as_ref(), deed).await?;

    let sheet = Sheet::new(selection.format, &products);
    let pages = if selection.is_plain() {
        let conn = &mut *app.db.read().await?;
        Pages::Plain(plain_page(conn, &mut selection, export::start()).await?)
    } else {
        if selection.filter.sort.is_by_date() {
            selection.filter.sort = Sort::Oldest;
        }
        Pages::Searched { products: products.into_iter(), search: None }
    };
    let export = Export { header: sheet.header()?, app, selection, sheet, pages };
    Ok(stream::try_unfold(export, |mut export| async move {
        let chunk = export.next_chunk().await?;
        Ok((!chunk.is_empty()).then_some((chunk, export)))
    }))
}

struct Export {
    app: Arc<App>,
    /// Its offset and limit say what is still to come.
    selection: Selection,
    sheet: Sheet,
    /// Empty once it is sent.
    header: Vec<u8>,
    pages: Pages,
}

enum Pages {
    /// The page that is read, and not yet written.
    Plain(Page),
    /// One product after another.
    Searched {
        products: std::vec::IntoIter<Product>,
        search: Option<Box<(Search, Option<Cursor>)>>,
    },
}

impl Export {
    /// Empty only at the end, even where a whole page is of people who may not be mailed.
    async fn next_chunk(&mut self) -> Result<Vec<u8>> {
        let mut chunk = std::mem::take(&mut self.header);
        while self.write_page(&mut chunk).await? && chunk.is_empty() {}
        Ok(chunk)
    }

    /// Appends the next page to the chunk. Returns false if there was none left.
    async fn write_page(&mut self, chunk: &mut Vec<u8>) -> Result<bool> {
        let conn = &mut *self.app.db.read().await?;
        match &mut self.pages {
            Pages::Plain(page) => {
                let Some(end) = page.end() else { return Ok(false) };
                // The database reads the next page while this one is written.
                let (next, written) = tokio::join!(
                    biased;
                    plain_page(conn, &mut self.selection, end),
                    async { sheet::write_page(chunk, page) }
                );
                *page = next?;
                written.map(|()| true)
            }
            Pages::Searched { products, search } => {
                if search.is_none() {
                    let Some(product) = products.next() else { return Ok(false) };
                    let filter = self.selection.filter.clone();
                    let sort = filter.sort;
                    *search = Some(Box::new((
                        Search::plan(conn, &product.slug, filter, sort).await?,
                        None,
                    )));
                }
                let Some((plan, cursor)) = search.as_deref_mut() else { return Ok(false) };
                let mut rows = plan.page(conn, *cursor, ROWS_PER_PAGE).await?;
                let (answers, is_cut) = answers::of_page(conn, &mut rows).await?;
                *cursor = rows.last().map(|row| Cursor::from(&row.entry));
                if (rows.len() as i64) < ROWS_PER_PAGE && !is_cut {
                    *search = None;
                }
                let mut records = Record::complete(conn, &self.app, rows, answers).await?;
                for record in &mut records {
                    record.hide(&self.selection.hidden_codes);
                    // A file that is safe to mail needs the reason, to leave the whole row out.
                    if self.selection.hides_suppressions
                        && self.selection.format != Format::SafeToMail
                    {
                        record.suppressed = None;
                    }
                }
                self.sheet.write(chunk, records)?;
                Ok(true)
            }
        }
    }
}

async fn plain_page(
    conn: &mut db::Conn,
    Selection { product, offset, limit, .. }: &mut Selection,
    cursor: export::Cursor,
) -> db::Result<Page> {
    let wanted = limit.map_or(ROWS_PER_PAGE, |limit| limit.min(ROWS_PER_PAGE));
    let page = export::page(conn, product.as_ref(), cursor, std::mem::take(offset), wanted).await?;
    *limit = limit.map(|limit| limit - page.rows);
    Ok(page)
}
