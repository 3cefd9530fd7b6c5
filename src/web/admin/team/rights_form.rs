//! A member's role and products, as a form's fields and in words.

use crate::Console;
use actions::team::admins::rights::{PRODUCTS, Rights};
use app::Error;
use db::team::admin_products::Products;
use db::team::admins::Admin;
use domain::team::role::Role;
use i18n::Phrase;
use web::fields::Fields;

pub const ROLES: [Role; 4] = [Role::Reports, Role::Viewer, Role::Editor, Role::Owner];
const ROLE: &str = "role";
const ALL_PRODUCTS: &str = "all_products";
pub const FIELDS: [&str; 3] = [ROLE, ALL_PRODUCTS, PRODUCTS];

pub fn role_name(role: &Role) -> &'static str {
    match role {
        Role::Reports => "Reports only",
        Role::Viewer => "Viewer",
        Role::Editor => "Editor",
        Role::Owner => "Owner",
    }
}

pub fn role_summary(role: &Role) -> &'static str {
    match role {
        Role::Reports => "Sees figures, and never who joined.",
        Role::Viewer => "Sees and exports people. Changes nothing.",
        Role::Editor => "Changes the page, emails and people.",
        Role::Owner => "Runs all products, the team and server.",
    }
}

/// Names a member's products, of those that the signed-in member sees.
pub fn products_in_words(console: &Console, member: &Admin) -> String {
    if member.has_all_products() {
        return "All products".into();
    }
    let products = console.switcher.products.iter().filter(|it| member.sees(&it.slug));
    let names = Vec::from_iter(products.map(|it| it.settings.name.as_str()));
    if names.is_empty() { "No products".into() } else { names.join(", ") }
}

pub fn read(form: &Fields) -> Result<Rights, Error> {
    let wrong = |field| Error::invalid(field, Phrase::english("Choose from the list."));
    let role = form.get(ROLE).parse().map_err(|_| wrong(ROLE))?;
    if form.has(ALL_PRODUCTS) {
        return Ok(Rights { role, products: Products::All });
    }
    let chosen = form.all(PRODUCTS).into_iter().filter(|slug| !slug.is_empty()).map(str::parse);
    let chosen = chosen.collect::<Result<_, _>>().map_err(|_| wrong(PRODUCTS))?;
    Ok(Rights { role, products: Products::Chosen(chosen) })
}

/// Gives each of the form's fields, even one that is empty.
pub fn fields(rights: &Rights) -> Fields {
    let mut fields = Fields::from_iter([(ROLE, rights.role.to_string())]);
    fields.push(ALL_PRODUCTS, if rights.products == Products::All { "on" } else { "" });
    fields.push(PRODUCTS, "");
    if let Products::Chosen(slugs) = &rights.products {
        for slug in slugs {
            fields.push(PRODUCTS, slug.as_str());
        }
    }
    fields
}
