//! The steps of setting a product up.

use strum::VariantArray;

use app::{App, Result};
use db::products::figures::{self, FigureDeltas};
use db::team::audit;
use domain::boxed;
use domain::id::Id;
use domain::products::{Product, Slug};

/// This many audit records are searched for signs of a step. Setting up leaves far fewer.
const DEEDS_READ: i64 = 500;
/// After this many joins the link is out, and setting up is over.
const JOINS_OF_A_LIVE_PAGE: i64 = 10;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, strum::Display, strum::EnumString, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    Name,
    Look,
    TestMail,
    Import,
    Embed,
}

impl Step {
    pub fn short_name(self) -> &'static str {
        match self {
            Self::Name => "Name",
            Self::Look => "Design",
            Self::TestMail => "Email",
            Self::Import => "Import",
            Self::Embed => "Share",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Name => "Name your product",
            Self::Look => "Design your page",
            Self::TestMail => "Connect an email provider",
            Self::Import => "Import your list",
            Self::Embed => "Share your link",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Name => "Its name is on its page and in every email.",
            Self::Look => "Pick a theme and write a headline.",
            Self::TestMail => "People confirm by email, and get their invite that way.",
            Self::Import => "If you have one, import it first, so that its people lead the line.",
            Self::Embed => "Post it, or put the form on your own site.",
        }
    }
}

/// Gives each step with whether it is done, or an empty list once setting up is over.
#[boxed]
pub async fn steps(app: &App, product: &Product) -> Result<Vec<(Step, bool)>> {
    if product.counters.last_ticket >= JOINS_OF_A_LIVE_PAGE {
        return Ok(Vec::new());
    }
    let conn = &mut *app.db.read().await?;
    let ticked = figures::all(conn, &product.slug, figures::SET_UP).await?;
    let is_ticked = |step: Step| ticked.contains_key(&step.to_string());
    let mut deeds = audit::newest(conn, Id::MAX, DEEDS_READ).await?;
    deeds.retain(|record| record.product.as_ref().is_none_or(|slug| *slug == product.slug));
    let times = |start: &str| deeds.iter().filter(|record| record.deed.starts_with(start)).count();
    let did = |start: &str| times(start) > 0;
    let mut steps = Vec::new();
    for &step in Step::VARIANTS {
        let evident = match step {
            Step::Name => {
                product.settings.name != Product::new(product.slug.clone()).settings.name
                    || !product.settings.description.is_empty()
                    || did("Created the product")
            }
            // An owner who has shared the link needs no prompt to design the page.
            Step::Look => product.settings.edition.is_some() || is_ticked(Step::Embed),
            Step::TestMail => {
                did("Sent a test mail") || !db::mail::providers::all(conn).await?.is_empty()
            }
            Step::Import => times("Imported") > times("Undid an import"),
            Step::Embed => false,
        };
        steps.push((step, evident || is_ticked(step)));
    }
    Ok(if steps.iter().all(|(_, done)| *done) { Vec::new() } else { steps })
}

/// Marks steps as done. It is for steps that leave no other trace, or that are skipped.
#[boxed]
pub async fn tick(app: &App, product: &Slug, steps: &[Step]) -> Result<()> {
    note(app, product, figures::SET_UP, steps.iter().map(Step::to_string).collect()).await
}

/// Keeps a suggestion from being made again.
#[boxed]
pub async fn dismiss(app: &App, product: &Slug, suggestion: &str) -> Result<()> {
    note(app, product, figures::DISMISSED, vec![suggestion.into()]).await
}

async fn note(app: &App, product: &Slug, kind: &'static str, names: Vec<String>) -> Result<()> {
    let mut tx = app.db.write().await?;
    if db::products::lock_unrevised(&mut tx, product).await? {
        let mut notes = FigureDeltas::default();
        for name in names {
            notes.add(product, kind, name, 1);
        }
        notes.save(&mut tx).await?;
    }
    Ok(tx.commit().await?)
}
