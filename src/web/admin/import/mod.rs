//! Importing by upload: the file, then a preview that the owner can correct, then the progress.

mod paths;
mod preview;
mod undoing;

use std::time::Duration;

use askama::Template;
use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::REFRESH;
use axum::response::{IntoResponse, Redirect};
use futures_util::TryStreamExt;

use self::paths::{ImportPath, find};
use crate::Console;
use crate::route::{Route, get, post};
use actions::import::upload::{self, FILE, KEPT_FOR, MAX_MEBIBYTES, refusal};
use actions::import::{Counts, undo};
use app::Error;
use db::import::runs::{self, Run, RunState};
use db::import::uploads::{Import, ImportState};
use domain::id::Id;
use domain::products::Product;
use domain::team::role::Role::{Editor, Viewer};
use web::Answer;
use web::download::attachment;
use web::extract::Segments;
use web::fields::Fields;
use web::middleware::FORM_ID;

/// For uploading a file of people, and for reading it through to show what it would do.
const LONG_DEADLINE: Duration = Duration::from_secs(30 * 60);

pub fn routes() -> Vec<Route> {
    // This is above the file's own limit, so that a large file gets a message beside its field.
    let body_limit = (MAX_MEBIBYTES + 16) * 1024 * 1024;
    vec![
        get(Viewer, "/admin/products/{slug}/import", start),
        post(Editor, "/admin/products/{slug}/import", receive)
            .within(LONG_DEADLINE)
            .with_upload(body_limit)
            .streamed(),
        get(Viewer, "/admin/products/{slug}/import/{id}", show).within(LONG_DEADLINE),
        post(Editor, "/admin/products/{slug}/import/{id}", preview::decide).within(LONG_DEADLINE),
        post(Editor, "/admin/products/{slug}/import/{id}/discard", discard),
        get(Editor, "/admin/products/{slug}/import/{id}/undo", undoing::ask).within(LONG_DEADLINE),
        post(Editor, "/admin/products/{slug}/import/{id}/undo", undoing::begin)
            .within(LONG_DEADLINE),
        get(Viewer, "/admin/products/{slug}/import/{id}/refused.csv", refused_rows),
    ]
}

#[derive(Template)]
#[template(path = "admin/import/start.html")]
struct Start<'a> {
    console: &'a Console,
    product: &'a Product,
    imports: Vec<Import>,
    runs: Vec<Run>,
}

impl Start<'_> {
    /// The uploads that are not among the finished imports.
    fn uploads(&self) -> Vec<&Import> {
        let is_listed = |import: &Import| {
            import.state == ImportState::Done && self.runs.iter().any(|run| run.id == import.id)
        };
        self.imports.iter().filter(|import| !is_listed(import)).collect()
    }

    /// The upload behind an import, for as long as it is kept.
    fn upload_of(&self, run: &Run) -> Option<&Import> {
        self.imports.iter().find(|import| import.id == run.id)
    }
}

async fn start(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let mut imports = upload::of_product(&console.app, &product.slug).await?;
    let runs = undo::runs(&console.app, &product.slug).await?;
    imports.retain(|import| {
        runs.iter().all(|run| run.id != import.id || run.state == RunState::Imported)
    });
    let refresh = runs.iter().any(|run| run.state == RunState::Undoing).then_some([(REFRESH, "2")]);
    Ok((refresh, console.answer(&Start { console: &console, product, imports, runs })?)
        .into_response())
}

async fn receive(console: Console, Segments(slug): Segments<String>, request: Request) -> Answer {
    let product = console.product(&slug).await?;
    match store(&console, &product, request).await {
        Ok(id) => {
            let preview = console.product_path(&product, &format!("/import/{id}"));
            Ok(Redirect::to(&preview).into_response())
        }
        Err(error) => start(console.refusing(Fields::default(), error), Segments(slug)).await,
    }
}

fn broken(_: MultipartError) -> Error {
    refusal("The upload broke off. Try again.")
}

async fn store(console: &Console, product: &Product, request: Request) -> Result<Id, Error> {
    let missing = || refusal("Choose a file.");
    let mut form = Multipart::from_request(request, &()).await.map_err(|_| missing())?;
    while let Some(field) = form.next_field().await.map_err(broken)? {
        if field.name() == Some(FILE) {
            let name = field.file_name().unwrap_or(FILE).to_owned();
            let bytes = field.map_err(broken);
            return upload::receive(&console.app, &console.actor(), &product.slug, &name, bytes)
                .await;
        }
    }
    Err(missing())
}

#[derive(Template)]
#[template(path = "admin/import/progress.html")]
struct Progress<'a> {
    console: &'a Console,
    product: &'a Product,
    import: &'a Import,
    counts: Counts,
    has_refused_rows: bool,
}

async fn show(console: Console, Segments((slug, id)): ImportPath) -> Answer {
    let (product, import) = &find(&console, &slug, id).await?;
    if import.state == ImportState::Draft {
        return preview::show(console, product, import).await;
    }
    if runs::get(&mut *console.read().await?, id)
        .await?
        .is_some_and(|run| run.state != RunState::Imported)
    {
        return console.redirect(&format!("/products/{slug}/import"));
    }
    let counts = upload::counts(import);
    let has_refused_rows = upload::has_refused_rows(&console.app, import).await?;
    let progress = Progress { console: &console, product, import, counts, has_refused_rows };
    let page = console.answer(&progress)?;
    // A header reloads the page, so that the bar moves without a script.
    let refresh = (import.state == ImportState::Running).then_some([(REFRESH, "2")]);
    Ok((refresh, page).into_response())
}

async fn discard(console: Console, Segments((slug, id)): ImportPath) -> Answer {
    let (product, import) = find(&console, &slug, id).await?;
    upload::discard(&console.app, &console.actor(), &import).await?;
    let notice = match import.state {
        ImportState::Running => {
            "The import is stopped. Those it had added stay on the list, unless you undo it below."
        }
        _ => "The file is deleted.",
    };
    console.done(&format!("/products/{}/import", product.address()), notice)
}

async fn refused_rows(console: Console, Segments((slug, id)): ImportPath) -> Answer {
    let (_, import) = find(&console, &slug, id).await?;
    if !upload::has_refused_rows(&console.app, &import).await? {
        return Err(Error::NotFound.into());
    }
    attachment("refused.csv", upload::refused_rows(&console.app, &import)).await
}
