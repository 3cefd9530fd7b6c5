//! The launch page's editor. Every button saves the draft, and one publishes it.

mod form;

use std::borrow::Borrow;

use askama::Template;
use strum::VariantArray;

use self::form::SECTIONS;
use super::preview::framed;
use crate::console::Console;
use crate::edit::Edit;
use crate::products::route;
use crate::question::{Question, is_sure};
use actions::page::{self, link_preview, pictures};
use app::Error;
use domain::field_error::FieldError;
use domain::links;
use domain::markdown::Document;
use domain::page::Design;
use domain::page::icon::Icon;
use domain::page::look::{MAX_BUTTON_CHARS, MAX_HEADLINE_CHARS, MAX_TAGLINE_CHARS, Theme};
use domain::page::picture::PictureId;
use domain::page::section::{Item, MAX_ITEMS, MAX_SECTIONS, Section, SectionKind, field_name};
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

/// A picture's field has a file's field beside it, with this after its name.
const UPLOAD: &str = ".file";
/// Rows for more items, below those that a section has.
const SPARE_ROWS: usize = 3;

#[derive(Template)]
#[template(path = "admin/page/editor.html")]
struct Editor<'a> {
    console: &'a Console,
    product: &'a Product,
    design: Design,
    has_draft: bool,
    pictures: Vec<PictureId>,
    waiting: i64,
}

impl Editor<'_> {
    fn name(&self, section: impl Borrow<usize>, field: &str) -> String {
        field_name(*section.borrow(), None, field)
    }

    fn item_name(
        &self,
        section: impl Borrow<usize>,
        item: impl Borrow<usize>,
        field: &str,
    ) -> String {
        field_name(*section.borrow(), Some(*item.borrow()), field)
    }

    fn rows(&self, section: &Section) -> Vec<Item> {
        let spare = std::iter::repeat_n(
            Item::default(),
            SPARE_ROWS.min(MAX_ITEMS.saturating_sub(section.items.len())),
        );
        section.items.iter().cloned().chain(spare).collect()
    }

    fn is_open(&self, section: impl Borrow<usize>) -> bool {
        let section = *section.borrow();
        let is_refused = |error: &FieldError| {
            error.field.starts_with(&self.name(section, "")) || error.field == "description"
        };
        self.console.query.holds("open", &section.to_string())
            || self.console.problem.iter().flat_map(|it| &it.fields).any(is_refused)
    }

    fn why_unseen(&self, section: &Section) -> Option<&'static str> {
        let mut settings = self.product.settings.clone();
        self.design.apply_to(&mut settings);
        section.why_unseen(&settings, self.waiting, self.console.app.clock.now())
    }

    fn addable(&self) -> Vec<SectionKind> {
        let sections = &self.design.content.sections;
        let has_room = |kind: &SectionKind| {
            sections.len() < MAX_SECTIONS
                && !(kind.is_single() && sections.iter().any(|it| it.kind == *kind))
        };
        SectionKind::VARIANTS.iter().copied().filter(has_room).collect()
    }

    fn local_time(&self, section: &Section) -> String {
        section
            .ends_at()
            .map_or(section.at.clone(), |time| self.console.time(time).replace(' ', "T"))
    }

    fn link_preview(&self) -> String {
        let route = format!(
            "{}/preview.jpg?v={}",
            links::join(self.product.address()),
            link_preview::version(&self.product.settings)
        );
        self.console.app.config.base_url.path(&route)
    }
}

async fn draft(console: &Console, product: &Product) -> Result<Design, Error> {
    page::draft(&mut *console.read().await?, product).await
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let draft = draft(&console, product).await?;
    let mut conn = console.read().await?;
    let has_draft = draft != page::published(&mut conn, product).await?;
    let pictures = db::page::pictures::of_product(&mut conn, &product.slug).await?;
    let waiting = db::products::waiting(&mut conn, &product.slug).await?;
    drop(conn);
    let console = &console.editing(&form::to_fields(&draft));
    let (design, _) = form::to_design(&console.form);
    console.answer(&Editor { console, product, design, has_draft, pictures, waiting })
}

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(sent): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let stored = draft(&console, product).await?;
    let (sent, mut errors) = with_uploads(&console, product, sent).await?;
    let mut edit = Edit::new(&form::gather(&console, &sent, &stored), &form::to_fields(&stored))
        .with_markdown("description", &stored.description, Document::read);
    let (mut design, unreadable) = form::to_design(&edit.form);
    errors.extend(unreadable);
    let known: Vec<_> = stored
        .content
        .sections
        .iter()
        .flat_map(|it| it.markdown(0))
        .map(|(_, text)| text)
        .collect();
    for (index, section) in design.content.sections.iter().enumerate() {
        for (field, text) in section.markdown(index) {
            if !known.contains(&text) {
                edit.warn_about(&field, text, "", Document::read);
            }
        }
    }
    // Before any move, while the names of refused fields are still those on the page.
    errors.extend(design.content.tidy());
    let button = sent.get("do");
    if let Some(removed) = button.strip_prefix("remove:").and_then(|index| index.parse().ok()) {
        errors.retain(|error| !error.field.starts_with(&field_name(removed, None, "")));
    }
    let saved = async {
        edit.checked()?;
        if !errors.is_empty() {
            return Err(errors.into());
        }
        if edit.keeps_other_changes() && !matches!(button, "save" | "") {
            return Err(Error::Conflict("The draft was changed elsewhere since you opened the page. Look it over below, and press the button again.".into()));
        }
        let anchor = rearrange(&mut design.content.sections, button, &sent);
        if button == "publish" {
            page::publish(&console.app, &console.actor(), &product.slug, design).await?;
        } else {
            page::save_draft(&console.app, &product.slug, design).await?;
        }
        Ok(anchor)
    };
    let notice = if button == "publish" {
        "Published."
    } else {
        "Saved as a draft. Visitors see it once you publish."
    };
    match saved.await {
        Ok(anchor) => {
            console.done(&route(&product.slug, format!("/page{anchor}")), &edit.notice(notice))
        }
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

/// Stores the form's files first, so that none is lost if another field is refused.
async fn with_uploads(
    console: &Console,
    product: &Product,
    mut sent: Fields,
) -> Result<(Fields, Vec<FieldError>), Error> {
    let mut errors = Vec::new();
    for (name, upload) in sent.files() {
        let Some(field) = name.strip_suffix(UPLOAD) else { continue };
        match pictures::add(&console.app, &console.actor(), &product.slug, field, upload).await {
            Ok(id) => {
                sent = sent.without(field);
                sent.push(field, id.to_string());
            }
            // An item with no picture has no row on the page that comes back.
            Err(Error::Invalid(refused)) if field.starts_with(SECTIONS) => {
                errors.extend(refused.into_iter().map(|it| FieldError::new(SECTIONS, it.message)));
            }
            Err(Error::Invalid(refused)) => errors.extend(refused),
            Err(other) => return Err(other),
        }
    }
    Ok((sent, errors))
}

/// Does what a section's button asks, and gives the end of the address that shows the result.
fn rearrange(sections: &mut Vec<Section>, button: &str, sent: &Fields) -> String {
    let (verb, index) = button.split_once(':').unwrap_or((button, ""));
    match (verb, index.parse().ok().filter(|index| *index < sections.len())) {
        ("add", _) => {
            sections.extend(sent.get("new_section").parse().ok().map(Section::new));
            return format!("?open={0}#section-{0}", sections.len().saturating_sub(1));
        }
        ("more", Some(index)) => return format!("?open={index}#section-{index}"),
        ("up", Some(index @ 1..)) => sections.swap(index - 1, index),
        ("down", Some(index)) if index + 1 < sections.len() => sections.swap(index, index + 1),
        ("remove", Some(index)) => {
            sections.remove(index);
        }
        _ => return String::new(),
    }
    format!("#{SECTIONS}")
}

pub async fn preview_draft(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = console.product(&slug).await?;
    let design = draft(&console, &product).await?;
    Ok(framed(&visitor::preview(&console.app, product, design).await?))
}

/// Shows the form as it is, without saving or checking it.
pub async fn preview_form(
    console: Console,
    Segments(slug): Segments<String>,
    Form(sent): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let (design, _) =
        form::to_design(&form::gather(&console, &sent, &draft(&console, &product).await?));
    Ok(framed(&visitor::preview(&console.app, product, design).await?))
}

pub async fn ask_to_discard(console: Console, Segments(slug): Segments<String>) -> Answer {
    let here = &route(&console.product(&slug).await?.slug, "/page");
    let question = Question {
        title: "Discard the draft?".into(),
        consequence: "All changes since the page was last published are lost, whoever made them. Uploaded pictures are kept.".into(),
        button: "Discard the draft",
        action: &format!("{here}/discard"),
        form: &Fields::default(),
        back: here,
    };
    question.ask(&console)
}

pub async fn discard(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let slug = &console.product(&slug).await?.slug;
    if !is_sure(&form) {
        return console.redirect(&route(slug, "/page/discard"));
    }
    page::discard_draft(&console.app, slug).await?;
    console.done(&route(slug, "/page"), "The draft is discarded.")
}
