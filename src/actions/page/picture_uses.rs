//! Finds where a picture is shown. A text of any product can show it.

use serde::Serialize;
use serde_json::json;

use super::reading;
use app::{Error, Result};
use db::Conn;
use db::page::pictures;
use domain::boxed;
use domain::links;
use domain::page::picture::PictureId;
use domain::products::{Product, Slug};

const MAX_NAMED: usize = 10;

pub struct PictureUse {
    product: Slug,
    /// In the owner's words, such as `the step “Welcome”`.
    place: String,
    /// In a sent broadcast, an ended contest or a removed reward, which the owner cannot edit.
    pub is_past: bool,
}

#[boxed]
pub async fn find(conn: &mut Conn, owner: &Slug, id: &PictureId) -> Result<Vec<PictureUse>> {
    let slugs = db::products::slugs(conn, owner).await?;
    let routes = Vec::from_iter(slugs.iter().map(|slug| links::picture(slug, id)));
    // The same file has the same ID in every product, so another's text counts only by its route.
    let is_in = |product: &Slug, text: &str| {
        if product == owner {
            return text.contains(&id.to_string());
        }
        routes.iter().any(|route| text.contains(route))
    };
    let texts = pictures::texts_naming(conn, id).await?;
    let mut uses = Vec::new();
    for product in db::products::all(conn).await? {
        let slug = &product.slug;
        for place in places_in(conn, &product, |text| is_in(slug, text)).await? {
            uses.push(PictureUse { product: slug.clone(), place, is_past: false });
        }
        for reward in &product.settings.removed_rewards {
            if is_in(slug, &as_text(product.settings.reward_mails.get(&reward.id))) {
                let place = format!("the removed reward “{}”", reward.title);
                uses.push(PictureUse { product: slug.clone(), place, is_past: true });
            }
        }
        for text in texts.iter().filter(|it| it.product == *slug && is_in(slug, &it.text)) {
            let place = match text.title.as_str() {
                "" => format!("a {}", text.kind),
                title => format!("the {} “{title}”", text.kind),
            };
            uses.push(PictureUse { product: slug.clone(), place, is_past: text.is_past != 0 });
        }
    }
    Ok(uses)
}

/// Those among a product's page and settings.
async fn places_in(
    conn: &mut Conn,
    product: &Product,
    is_in: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let mut places = Vec::new();
    if is_in(&as_text(reading::published(conn, product).await?)) {
        places.push("the page".into());
    } else if is_in(&as_text(reading::draft(conn, product).await?)) {
        places.push("the page's draft".into());
    }
    for (kind, wording) in &product.settings.wordings {
        if is_in(&as_text(wording)) {
            places.push(format!("the mail “{}”", kind.name()));
        }
    }
    for reward in &product.settings.rewards {
        if is_in(&as_text(product.settings.reward_mails.get(&reward.id))) {
            places.push(format!("the reward “{}”", reward.title));
        }
    }
    Ok(places)
}

/// All of a value's fields, Markdown and CSS among them.
fn as_text(value: impl Serialize) -> String {
    json!(value).to_string()
}

/// Why a picture with these uses cannot be removed.
pub fn refusal(uses: &[PictureUse], owner: &Slug, sees: impl Fn(&Slug) -> bool) -> Error {
    let places = describe(uses, owner, sees);
    Error::Conflict(format!("This picture is in {places}. Take it out there first."))
}

/// Lists the places, for a sentence. Those of products that the reader may not see are not named.
pub fn describe(uses: &[PictureUse], owner: &Slug, sees: impl Fn(&Slug) -> bool) -> String {
    let mut places = Vec::new();
    for PictureUse { product, place, .. } in uses.iter().take(MAX_NAMED) {
        places.push(if product == owner {
            place.clone()
        } else if sees(product) {
            format!("{place} of {product}")
        } else {
            "another product".into()
        });
    }
    places.dedup();
    if uses.len() > MAX_NAMED {
        places.push(format!("and {} more", uses.len() - MAX_NAMED));
    }
    places.join(", ")
}
