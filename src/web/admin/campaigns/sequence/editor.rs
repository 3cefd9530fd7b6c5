//! Writing one step beside its preview, and switching it on or pausing it.

use askama::Template;
use strum::VariantArray;

use super::form::{cause_value, read, stored, unsaved};
use super::path::{StepPath, route};
use super::rows::{in_words, tag};
use crate::Console;
use crate::campaigns::editor::{Editor, THEN, shown_filter, test_notice, tester};
use crate::campaigns::preview;
use crate::campaigns::row::Tag;
use crate::edit::{self, Edit};
use crate::line::audience::{self, AUDIENCE, Audience, Counting};
use actions::campaigns::{broadcasts, sequence};
use app::{Error, Result};
use db::campaigns::sequences;
use domain::campaigns::sequence::{Cause, CauseKind, Step, StepState};
use domain::id::Id;
use domain::line::filter::Filter;
use domain::markdown::Document;
use domain::products::Product;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const UNITS: [(&str, &str); 4] =
    [("d", "days"), ("h", "hours"), ("m", "minutes"), ("s", "seconds")];
const MOST_WAITING_COUNTED: i64 = 100_000;

const DELETED_SINCE: &str =
    "This step was deleted since you opened the page. Saving again makes a new one of it.";
const CHANGED_SINCE: &str = "This step was changed elsewhere since you opened the page, so it was \
    not switched on. Read it below, and try again.";

#[derive(Template)]
#[template(path = "admin/campaigns/sequence_step.html")]
struct Page<'a> {
    console: &'a Console,
    product: &'a Product,
    editor: Editor,
    audience: Audience,
    step: &'a Step,
    tag: Tag,
    is_saved: bool,
    waiting: i64,
}

impl Page<'_> {
    /// The value and the label of each cause that the form offers.
    fn causes(&self) -> Vec<(String, String)> {
        let plain = CauseKind::VARIANTS.iter().filter_map(|kind| Cause::new(*kind, None));
        let rewards = self.product.settings.rewards.iter().map(|it| Cause::Reward(it.id));
        let mut causes = Vec::from_iter(plain.chain(rewards));
        // Without its removed reward among the choices, the form would give the step another cause.
        if !causes.contains(&self.step.cause) {
            causes.push(self.step.cause);
        }
        causes.into_iter().map(|it| (cause_value(it), in_words(self.product, it))).collect()
    }
}

async fn render(console: Console, product: &Product, step: &Step, is_saved: bool) -> Answer {
    let console = &console.editing(&stored(step));
    let filter = shown_filter(console, Some(&step.filter));
    let audience = Audience::load(console, product, &filter, Counting::Nobody).await?;
    let waiting =
        sequences::count_waiting(&mut *console.read().await?, step.id, MOST_WAITING_COUNTED)
            .await?;
    let action = console.path(&route(product, step.id));
    let typed_preview = console.product_path(product, "/emails/preview");
    let stored_preview = match step.starter {
        _ if is_saved => format!("{action}/preview"),
        Some(starter) => {
            console.product_path(product, &format!("/sequence/new/preview?starter={starter}"))
        }
        None => typed_preview.clone(),
    };
    let merge_fields = broadcasts::merge_fields(&console.app, product).await?;
    let editor = Editor { action, stored_preview, typed_preview, merge_fields };
    let tag = tag(step.state);
    console.answer(&Page { console, product, editor, audience, step, tag, is_saved, waiting })
}

pub async fn compose(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let step = unsaved(product, Id::new(&console.app.clock), &console.query);
    let mut form = Fields::default();
    let filter = audience::read(&console.query)?;
    if filter != Filter::default() {
        form.push(AUDIENCE, audience::encode(&filter));
    }
    render(console.showing(form), product, &step, false).await
}

pub async fn show(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    render(console, product, &step, true).await
}

/// The step that a form is about, and whether it is saved. It has its ID before it is first saved.
async fn find(console: &Console, product: &Product, id: Id, form: &Fields) -> Result<(Step, bool)> {
    let found = sequences::get(&mut *console.read().await?, id).await?;
    match found {
        Some(step) if step.product != product.slug => Err(Error::NotFound),
        Some(step) => Ok((step, true)),
        None => Ok((unsaved(product, id, form), false)),
    }
}

/// Every button saves the step first, so that none of them drops what was typed.
pub async fn save(console: Console, Segments((slug, id)): StepPath, Form(form): Form) -> Answer {
    let product = &console.product(&slug).await?;
    let app = &console.app;
    let actor = &console.actor();
    let (before, is_saved) = find(&console, product, id, &form).await?;
    let fields = stored(&before);
    let edit = Edit::new(&form, &fields).with_markdown(
        "markdown",
        fields.get("markdown"),
        Document::sample_mail,
    );
    let saved = async {
        if form.has("was_saved") && !is_saved {
            return Err(Error::Conflict(DELETED_SINCE.into()));
        }
        let form = edit.checked()?;
        if form.holds(THEN, "on") && edit.keeps_other_changes() {
            return Err(Error::Conflict(CHANGED_SINCE.into()));
        }
        let tester = tester(&console, form)?;
        let step = read(form, &before)?;
        // A step that could not be saved any more, as after its reward is removed, can still pause.
        let is_unchanged = is_saved && edit::stamp(&stored(&step)) == edit::stamp(&fields);
        if !(is_unchanged && form.holds(THEN, "pause")) {
            sequence::save(app, actor, step).await?;
        }
        if let Some(to) = tester {
            sequence::send_test(app, actor, &product.slug, id, to).await?;
            return Ok(test_notice(to));
        }
        Ok(String::from(match form.get(THEN) {
            "on" => {
                sequence::switch(app, actor, &product.slug, id, true).await?;
                "Saved and switched on. To reach earlier people too, open More."
            }
            "pause" => {
                sequence::switch(app, actor, &product.slug, id, false).await?;
                "Saved and paused. Those who become due get it once it is on again."
            }
            _ if before.state == StepState::Off => "Saved. It is off until you switch it on.",
            _ => "Saved.",
        }))
    };
    match saved.await {
        Ok(notice) => console.done(&route(product, id), &edit.notice(&notice)),
        Err(error) => {
            let (step, is_saved) = find(&console, product, id, &form).await?;
            render(edit.refused(console, error), product, &step, is_saved).await
        }
    }
}

pub async fn preview_saved(console: Console, Segments((slug, id)): StepPath) -> Answer {
    let product = &console.product(&slug).await?;
    let step = sequence::get(&console.app, &product.slug, id).await?;
    preview::campaign(&console, product, &step.content())
}

pub async fn preview_starter(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    preview::campaign(&console, product, &unsaved(product, Id::MIN, &console.query).content())
}
