//! Copying a product's set-up, without its people.

use serde_json::{Value, json};

use super::creation::{choose_slug, require_created};
use crate::page::edition;
use app::{Actor, App, Error, Result, UnitOfWork};
use db::campaigns::sequences;
use db::line::saved_filters;
use db::{Conn, page, products};
use domain::access::hidden_codes::HiddenCodes;
use domain::boxed;
use domain::campaigns::sequence::{Step, StepState};
use domain::id::Id;
use domain::line::filter::Filter;
use domain::links;
use domain::page::Content;
use domain::privacy::mentions::BLANK;
use domain::products::{Product, Settings, Slug};

/// Makes a new product like `original`. If `slug` is empty, one is made from the name.
#[boxed]
pub async fn copy(
    app: &App,
    actor: &Actor,
    original: &Slug,
    name: &str,
    slug: &str,
) -> Result<Product> {
    // The name is checked first, or an empty one would be refused as a missing slug.
    Settings { name: name.into(), ..Settings::default() }.tidy()?;
    let slug = &choose_slug(name, slug)?;
    let mut work = UnitOfWork::on_product(app, original).await?;
    let stored = work.locked.product(original).ok_or(Error::NotFound)?.settings.clone();
    let tx = &mut work.tx;
    let pictures = PictureRoutes::read(tx, original, slug).await?;

    let settings = pictures.in_json(json!(settings_of_copy(stored, name)))?;
    let mut settings: Settings = serde_json::from_value(settings).map_err(Error::fault)?;
    settings.tidy()?;
    let published = pictures.in_json(json!(page::published(tx, original).await?))?;
    let published: Option<Content> = serde_json::from_value(published).map_err(Error::fault)?;
    settings.edition = published.as_ref().map(edition);
    let product = Product { settings, ..Product::new(slug.clone()) };
    require_created(products::create(tx, &product, work.now).await?)?;

    products::copying::page(tx, original, slug).await?;
    if let Some(content) = &published {
        page::set_published(tx, slug, content).await?;
    }
    if let Value::Object(draft) = pictures.in_json(json!(page::draft(tx, original).await?))? {
        page::set_draft(tx, slug, &draft).await?;
    }
    saved_filters::copy(tx, &app.clock, original, slug).await?;
    let codes = saved_filters::shared_codes(tx, original).await?;
    for step in sequences::of_product(tx, original).await? {
        let step = Step {
            id: Id::new(&app.clock),
            product: slug.clone(),
            markdown: pictures.in_text(step.markdown),
            filter: filter_of_copy(step.filter, &codes),
            state: if step.state == StepState::On { StepState::Paused } else { step.state },
            reached_to: None,
            ..step
        };
        sequences::save(tx, &step).await?;
    }
    // The record does not name the original, which a member of the copy may not have.
    actor.did(app, tx, Some(slug), "Created the product as a copy").await?;
    work.commit().await?;
    Ok(product)
}

/// Leaves out what belongs to the original's people, to its launch and to its place on the server.
fn settings_of_copy(mut original: Settings, name: &str) -> Settings {
    if let Some(columns) = &mut original.answer_columns {
        columns.retain(|key| original.questions.iter().any(|question| question.key == *key));
    }
    Settings {
        name: name.into(),
        address: None,
        home: false,
        // The launch is what closed a launched product.
        open: original.open || original.launched,
        launched: false,
        autopilot: None,
        contest: None,
        imported_answers: Vec::new(),
        ..original
    }
}

/// A step's filter that may not be copied becomes anonymous, with a search that matches nobody.
fn filter_of_copy(filter: Filter, codes: &HiddenCodes) -> Filter {
    if saved_filters::may_copy(&filter, codes) {
        return filter;
    }
    Filter { search: Some(BLANK.into()), flood: None, ..filter.anonymous() }
}

/// Each route to one of the original's pictures, with the route to the copy's. Markdown and CSS name
/// a picture by its route, which would stop working when the original is deleted.
struct PictureRoutes(Vec<(String, String)>);

impl PictureRoutes {
    async fn read(conn: &mut Conn, original: &Slug, copy: &Slug) -> db::Result<Self> {
        let slugs = products::slugs(conn, original).await?;
        let mut routes = Vec::new();
        for id in page::pictures::of_product(conn, original).await? {
            for slug in &slugs {
                routes.push((links::picture(slug, &id), links::picture(copy, &id)));
            }
        }
        Ok(Self(routes))
    }

    fn in_text(&self, mut text: String) -> String {
        for (original, copy) in &self.0 {
            if text.contains(original) {
                text = text.replace(original, copy);
            }
        }
        text
    }

    /// A route has no character that JSON escapes, so it can be replaced in the JSON's text.
    fn in_json(&self, value: Value) -> Result<Value> {
        serde_json::from_str(&self.in_text(value.to_string())).map_err(Error::fault)
    }
}
