//! A member's role and products.

use super::refusal;
use app::{App, Result};
use db::Conn;
use db::team::admin_products::Products;
use db::team::admins::{self, Admin};
use domain::boxed;
use domain::team::role::Role;

/// The field of a refusal that is about the choice of products.
pub const PRODUCTS: &str = "product";

#[derive(Clone, PartialEq)]
pub struct Rights {
    pub role: Role,
    pub products: Products,
}

impl Rights {
    pub fn of(admin: &Admin) -> Self {
        Self { role: admin.role, products: admin.products.clone() }
    }

    /// Gives an owner all products, and names each chosen product by its permanent slug.
    pub(super) async fn checked(self, conn: &mut Conn) -> Result<Self> {
        let chosen = match self.products {
            Products::Chosen(chosen) if self.role != Role::Owner => chosen,
            _ => return Ok(Self { products: Products::All, ..self }),
        };
        if chosen.is_empty() {
            return Err(refusal(PRODUCTS, "Choose at least one product."));
        }
        let mut slugs = Vec::new();
        for slug in &chosen {
            let gone = || refusal(PRODUCTS, "A product that you chose has been deleted.");
            slugs.push(db::products::get(conn, slug).await?.ok_or_else(gone)?.slug);
        }
        Ok(Self { role: self.role, products: Products::Chosen(slugs.into_iter().collect()) })
    }

    /// Like `a viewer for beta, launch`, for the audit log.
    pub(super) fn in_words(&self) -> String {
        let role = self.role.with_article();
        match &self.products {
            Products::All => role.into(),
            Products::Chosen(slugs) => {
                let slugs = Vec::from_iter(slugs.iter().map(|slug| slug.as_str()));
                format!("{role} for {}", slugs.join(", "))
            }
        }
    }
}

/// Names the members whose products have all been deleted, if there are any.
#[boxed]
pub async fn warning(app: &App) -> Result<Option<String>> {
    let team = admins::all(&mut *app.db.read().await?).await?;
    let idle = team.iter().filter(|admin| admin.has_no_product()).map(|admin| admin.email.as_str());
    let idle = Vec::from_iter(idle).join(", ");
    Ok((!idle.is_empty()).then(|| {
        format!("no product is left for {idle}. Under Team, choose one or remove the member")
    }))
}
