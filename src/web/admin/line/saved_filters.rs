//! Saving a filter under a name, and renaming and deleting saved filters.

use askama::Template;

use super::audience::{self, Counting};
use super::entries::list_query::filtered;
use crate::Console;
use crate::edit::Edit;
use crate::paths::route;
use crate::question::{Question, is_sure};
use crate::route::{Route, get, post};
use crate::text::counted;
use actions::line::saved_filters::{self, MAX_NAME_CHARS, MAX_SAVED_FILTERS};
use app::Error;
use db::line::saved_filters::SavedFilter;
use domain::id::Id;
use domain::line::filter::Filter;
use domain::products::Product;
use domain::team::role::Role::{Editor, Viewer};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// The product's slug and the saved filter's ID.
type FilterPath = Segments<(String, Id)>;

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/products/{slug}/filters", list),
        get(Editor, "/admin/products/{slug}/filters/new", new),
        post(Editor, "/admin/products/{slug}/filters/new", save),
        get(Editor, "/admin/products/{slug}/filters/{id}", show),
        post(Editor, "/admin/products/{slug}/filters/{id}", rename),
        get(Editor, "/admin/products/{slug}/filters/{id}/delete", ask_to_delete),
        post(Editor, "/admin/products/{slug}/filters/{id}/delete", delete),
    ]
}

#[derive(Template)]
#[template(path = "admin/line/saved_filters.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    /// Each with its number of people, on a list that is small enough to count them all.
    rows: Vec<(SavedFilter, Option<i64>)>,
}

impl List<'_> {
    fn people_of(&self, saved: &SavedFilter) -> String {
        self.console.product_path(self.product, &filtered("/entries", &saved.filter))
    }
}

async fn list(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let conn = &mut *console.read().await?;
    let is_small = audience::is_small(conn, product).await?;
    let counting = if is_small { Counting::All } else { Counting::Nobody };
    let mut rows = Vec::new();
    for saved in audience::saved(&console, conn, product).await? {
        let count = audience::count(conn, product, &saved.filter, counting).await?;
        rows.push((saved, count));
    }
    console.answer(&List { console: &console, product, rows })
}

#[derive(Template)]
#[template(path = "admin/line/saved_filter.html")]
struct NameForm<'a> {
    console: &'a Console,
    product: &'a Product,
    filter: Filter,
    /// `None` until the filter is saved.
    id: Option<Id>,
    /// The saved filters that a new one can replace.
    others: Vec<SavedFilter>,
}

async fn new(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let filter = audience::read(&console.query)?;
    if filter.parameters().is_empty() && console.problem.is_none() {
        return console.redirect(&route(product.address(), "/entries"));
    }
    let others = audience::saved(&console, &mut *console.read().await?, product).await?;
    console.answer(&NameForm { console: &console, product, filter, id: None, others })
}

/// The filter is in the URL, as it was on the list.
async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let product = console.product(&slug).await?;
    let filter = audience::read(&console.query)?;
    let back = route(product.address(), filtered("/entries", &filter));
    let (app, actor) = (&console.app, &console.actor());
    let saved = match form.parsed("replace", "a saved filter's ID")? {
        Some(id) => saved_filters::revise(app, actor, &product.slug, id, None, Some(filter)).await,
        None => saved_filters::create(app, actor, &product.slug, form.get("name"), filter).await,
    };
    match saved {
        Ok(saved) => console.done(&back, &format!("Saved as “{}”.", saved.name)),
        Err(error) => new(console.refusing(form, error), Segments(slug)).await,
    }
}

async fn find(console: &Console, slug: &str, id: Id) -> Result<(Product, SavedFilter), Error> {
    let product = console.product(slug).await?;
    let all = audience::saved(console, &mut *console.read().await?, &product).await?;
    let saved = all.into_iter().find(|saved| saved.id == id).ok_or(Error::NotFound)?;
    Ok((product, saved))
}

/// The autopilot takes no copy, and so follows what becomes of its saved filter.
fn autopilot_uses(product: &Product, id: &Id) -> bool {
    product.settings.autopilot.as_ref().is_some_and(|it| it.saved_filter == Some(*id))
}

fn stored_fields(saved: &SavedFilter) -> Fields {
    Fields::from_iter([("name", &saved.name)])
}

async fn show(console: Console, Segments((slug, id)): FilterPath) -> Answer {
    let (product, saved) = find(&console, &slug, id).await?;
    let console = &console.editing(&stored_fields(&saved));
    let filter = saved.filter;
    console.answer(&NameForm {
        console,
        product: &product,
        filter,
        id: Some(id),
        others: Vec::new(),
    })
}

async fn rename(console: Console, Segments((slug, id)): FilterPath, Form(form): Form) -> Answer {
    let (product, saved) = find(&console, &slug, id).await?;
    let edit = Edit::new(&form, &stored_fields(&saved));
    let renamed = async {
        let name = Some(edit.checked()?.get("name"));
        saved_filters::revise(&console.app, &console.actor(), &product.slug, id, name, None).await
    };
    match renamed.await {
        Ok(_) => console.done(&route(product.address(), "/filters"), &edit.notice("Saved.")),
        Err(error) => show(edit.refused(console, error), Segments((slug, id))).await,
    }
}

async fn ask_to_delete(console: Console, Segments((slug, id)): FilterPath) -> Answer {
    let (product, saved) = find(&console, &slug, id).await?;
    let back = &route(product.address(), "/filters");
    let mut consequence =
        String::from("Its people stay on the list. Emails and waves that use it keep their copy.");
    if autopilot_uses(&product, &id) {
        consequence += " The autopilot uses it, and will invite nobody until you choose again.";
    }
    let question = Question {
        title: format!("Delete the filter “{}”?", saved.name),
        consequence,
        button: "Delete the filter",
        action: &format!("{back}/{id}/delete"),
        form: &Fields::default(),
        back,
    };
    question.ask(&console)
}

async fn delete(console: Console, Segments((slug, id)): FilterPath, Form(form): Form) -> Answer {
    let (product, _) = find(&console, &slug, id).await?;
    let back = route(product.address(), "/filters");
    if !is_sure(&form) {
        return console.redirect(&format!("{back}/{id}/delete"));
    }
    let saved = saved_filters::delete(&console.app, &console.actor(), &product.slug, id).await?;
    console.done(&back, &format!("Deleted “{}”.", saved.name))
}
