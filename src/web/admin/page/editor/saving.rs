//! Saves the editor's form as the draft, or publishes it.

use super::button::Button;
use super::form::{self, LOGO, SECTIONS, UPLOAD};
use super::{rewards, show};
use crate::console::Console;
use crate::edit::Edit;
use crate::paths::route;
use actions::page::{self, logo, pictures};
use app::Error;
use db::referrals::coupons;
use domain::field_error::FieldError;
use domain::markdown::Document;
use domain::page::Design;
use domain::page::section::field_name;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

pub async fn save(console: Console, Segments(slug): Segments<String>, Form(sent): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let button = Button::pressed(&sent);
    let is_foreign = |id| product.settings.reward(id).is_none();
    if rewards::read(&sent).iter().filter_map(|it| it.id).any(is_foreign) {
        return Err(Error::NotFound.into());
    }
    let (mut sent, mut errors) = with_pictures(&console, product, sent).await?;
    let has_changed_logo = match change_logo(&console, product, &sent, button).await {
        Err(Error::Invalid(refused)) => {
            errors.extend(refused);
            false
        }
        other => other?,
    };
    let stored = page::draft(&mut *console.read().await?, product).await?;
    let stored_fields = form::to_fields(&stored);
    if has_changed_logo {
        sent = sent.without(LOGO);
        sent.push(LOGO, stored_fields.get(LOGO));
    }
    let mut edit = Edit::new(&form::gather(&console, &sent), &stored_fields);
    let (mut design, unreadable) = form::to_design(&edit.form, &stored);
    warn_about_markdown(&mut edit, &design, &stored);
    errors.extend(unreadable);
    errors.extend(rewards::refusals(&design.rewards));
    // Before any move, while the names of refused fields are still those on the page.
    errors.extend(design.content.tidy());
    if let Button::RemoveSection(index) = button {
        errors.retain(|error| !error.field.starts_with(&field_name(index, None, "")));
    }
    let saved = async {
        edit.checked()?;
        if !errors.is_empty() {
            return Err(errors.into());
        }
        if edit.keeps_other_changes() && button.needs_a_fresh_page() {
            return Err(Error::Conflict("The draft was changed elsewhere since you opened the page. Look it over below, and press the button again.".into()));
        }
        button.change(&mut design, &product.settings);
        let destination = if rewards::are_wanted_alone(&console) {
            button.destination_among_rewards().into()
        } else {
            format!("/page{}", button.destination(&design, &sent))
        };
        if button != Button::Publish {
            page::save_draft(&console.app, &product.slug, design).await?;
            return Ok((destination, "Saved as a draft. Visitors see it once you publish."));
        }
        let pools = coupons::pools(&mut *console.read().await?, &product.slug).await?;
        let removals = rewards::removals(&product.settings, &pools, &design.rewards);
        let warnings = rewards::warn_once(&mut edit, &removals);
        if !warnings.is_empty() {
            return Err(warnings.into());
        }
        page::publish(&console.app, &console.actor(), &product.slug, design).await?;
        Ok((destination, "Published."))
    };
    match saved.await {
        Ok((destination, notice)) => {
            console.done(&route(product.address(), destination), &edit.notice(notice))
        }
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

fn warn_about_markdown(edit: &mut Edit, design: &Design, stored: &Design) {
    edit.warn_about("description", &design.description, &stored.description, Document::read);
    let known = stored.content.sections.iter().flat_map(|it| it.markdown(0));
    let known = Vec::from_iter(known.map(|(_, text)| text));
    for (index, section) in design.content.sections.iter().enumerate() {
        for (field, text) in section.markdown(index) {
            if !known.contains(&text) {
                edit.warn_about(&field, text, "", Document::read);
            }
        }
    }
}

/// Stores the form's pictures first, so that none is lost if another field is refused.
async fn with_pictures(
    console: &Console,
    product: &Product,
    mut sent: Fields,
) -> Result<(Fields, Vec<FieldError>), Error> {
    let mut errors = Vec::new();
    for (name, upload) in sent.files() {
        let Some(field) = name.strip_suffix(UPLOAD).filter(|it| *it != LOGO) else { continue };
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

/// Like a picture, the logo reaches the draft even if another field is refused. Gives whether the
/// form has changed it.
async fn change_logo(
    console: &Console,
    product: &Product,
    sent: &Fields,
    button: Button,
) -> Result<bool, Error> {
    let logo = match sent.file(&format!("{LOGO}{UPLOAD}")) {
        _ if button == Button::RemoveLogo => None,
        Some(upload) => Some(logo::prepare(&console.app, upload.clone()).await?),
        None => return Ok(false),
    };
    page::set_draft_logo(&console.app, &product.slug, logo).await?;
    Ok(true)
}
