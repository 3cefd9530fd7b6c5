//! The steps of an owner's first day.

use strum::VariantArray;

use crate::app::{App, Result};
use crate::db::{audit, settings};
use crate::domain::id::Id;
use crate::domain::product::Product;

/// A new installation's audit log is much shorter.
const DEEDS_READ: i64 = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    Name,
    TestMail,
    Import,
    Embed,
}

impl Step {
    fn setting(self) -> String {
        format!("checklist_{self}")
    }
}

/// Each step and whether it is done, or nothing once they all are.
pub async fn steps(app: &App, product: &Product) -> Result<Vec<(Step, bool)>> {
    let conn = &mut *app.db.read().await?;
    let deeds = audit::newest(conn, Id::MAX, DEEDS_READ).await?;
    let did = |start: &str| deeds.iter().any(|record| record.deed.starts_with(start));
    let mut steps = Vec::new();
    for &step in Step::VARIANTS {
        let evident = match step {
            Step::Name => {
                product.settings.name != Product::new(product.slug.clone()).settings.name
                    || !product.settings.description.is_empty()
                    || did("Created the product")
            }
            Step::TestMail => did("Sent a test mail"),
            Step::Import => did("Imported"),
            Step::Embed => false,
        };
        steps.push((step, evident || settings::get(conn, &step.setting()).await?.is_some()));
    }
    Ok(if steps.iter().all(|(_, done)| *done) { Vec::new() } else { steps })
}

/// For steps that leave no trace, or that the owner skips.
pub async fn tick(app: &App, steps: &[Step]) -> Result<()> {
    let mut tx = app.db.write().await?;
    for step in steps {
        settings::set(&mut tx, &step.setting(), "done").await?;
    }
    Ok(tx.commit().await?)
}
