//! The steps of an owner's first day.

use strum::VariantArray;

use app::{App, Result};
use db::settings;
use db::team::audit;
use domain::boxed;
use domain::id::Id;
use domain::products::Product;

/// This many audit records are searched for signs of a step. A new installation's log is much
/// shorter.
const DEEDS_READ: i64 = 500;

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
    pub fn title(self) -> &'static str {
        match self {
            Self::Name => "Name and address",
            Self::Look => "Look",
            Self::TestMail => "Mail",
            Self::Import => "Earlier sign-ups",
            Self::Embed => "Link to share",
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Name => "Name your product, and choose the address of its page.",
            Self::Look => {
                "Pick a theme, colours and a headline, and publish. The page looks finished without them too."
            }
            Self::TestMail => {
                "Connect a mail provider. People confirm by mail, and get their invite that way."
            }
            Self::Import => {
                "If you have a list already, import it before you share the link, so that its people get the first places."
            }
            Self::Embed => "Post the link, or put the form on your own site.",
        }
    }
}

impl Step {
    fn setting(self) -> String {
        format!("checklist_{self}")
    }
}

/// Gives each step with whether it is done, or an empty list once they all are.
#[boxed]
pub async fn steps(app: &App, product: &Product) -> Result<Vec<(Step, bool)>> {
    let conn = &mut *app.db.read().await?;
    let deeds = audit::newest(conn, Id::MAX, DEEDS_READ).await?;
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
            Step::Look => {
                product.settings.edition.is_some()
                    || settings::get(conn, &Step::Embed.setting()).await?.is_some()
            }
            Step::TestMail => {
                did("Sent a test mail") || !db::mail::providers::all(conn).await?.is_empty()
            }
            Step::Import => times("Imported") > times("Undid an import"),
            Step::Embed => false,
        };
        steps.push((step, evident || settings::get(conn, &step.setting()).await?.is_some()));
    }
    Ok(if steps.iter().all(|(_, done)| *done) { Vec::new() } else { steps })
}

/// Marks steps as done. It is for steps that leave no other trace, or that the owner skips.
#[boxed]
pub async fn tick(app: &App, steps: &[Step]) -> Result<()> {
    let mut tx = app.db.write().await?;
    for step in steps {
        settings::set(&mut tx, &step.setting(), "done").await?;
    }
    Ok(tx.commit().await?)
}
