//! A product's pictures, for its page and its mail.

use super::picture_uses;
use app::heavy_work::MAX_WORK_BYTES;
use app::page_cache::File;
use app::upload::Upload;
use app::{Actor, App, Error, Result, UnitOfWork};
use cache::Lookup;
use clock::MINUTE;
use db::Conn;
use domain::boxed;
use domain::field_error::FieldError;
use domain::page::Content;
use domain::page::look::Look;
use domain::page::picture::{
    LARGE_SIDE, MAX_PICTURE_BYTES, MAX_PICTURES, PictureId, UnknownPicture,
};
use domain::page::section::field_name;
use domain::products::Slug;
use i18n::Phrase;
use pictures::decode::{self, Unusable};
use pictures::resize;

/// The one way from an uploaded file to anything that is stored. `make` gives a picture with no side
/// above `side`. A refusal is about `field`.
pub async fn convert<T: Send + 'static>(
    app: &App,
    field: &str,
    upload: Upload,
    side: u32,
    make: fn(&[u8]) -> std::result::Result<T, Unusable>,
) -> Result<T> {
    let refuse = |why: Unusable| Error::invalid(field, Phrase::english(why));
    if upload.size() > MAX_PICTURE_BYTES {
        return Err(refuse(Unusable::Bytes));
    }
    let file = upload.clone();
    let measure = move || file.read().map(|it| resize::memory_needed(&it, side, MAX_WORK_BYTES));
    let measured = app.heavy_work.run(decode::memory_to_open(upload.size()), measure).await??;
    let needed = measured.map_err(refuse)?;
    let made = app.heavy_work.run(needed, move || upload.read().map(|it| make(&it))).await??;
    made.map_err(refuse)
}

/// The same file again gives the same picture. A refusal is about `field`.
#[boxed]
pub async fn add(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    field: &str,
    upload: Upload,
) -> Result<PictureId> {
    let picture = convert(app, field, upload, LARGE_SIDE, resize::picture).await?;
    let mut work = UnitOfWork::on_product(app, slug).await?;
    work.locked.product(slug).ok_or(Error::NotFound)?;
    let others = db::page::pictures::of_product(&mut work.tx, slug).await?;
    if others.contains(&picture.id) {
        return Ok(picture.id);
    }
    if others.len() as i64 >= MAX_PICTURES {
        let advice = format!("A product holds at most {MAX_PICTURES} pictures. Remove one first.");
        return Err(Error::invalid(field, Phrase::english(advice)));
    }
    db::page::pictures::insert(&mut work.tx, slug, &picture, work.now).await?;
    actor.did(app, &mut work.tx, Some(slug), "Uploaded a picture").await?;
    work.commit().await?;
    Ok(picture.id)
}

/// Refuses while anything shows the picture. With `even_if_sent`, what cannot be edited any more does
/// not count. `sees` tells which products the refusal may name.
pub async fn remove(
    app: &App,
    actor: &Actor,
    slug: &Slug,
    id: &PictureId,
    even_if_sent: bool,
    sees: impl Fn(&Slug) -> bool,
) -> Result<()> {
    let mut work = UnitOfWork::on_product(app, slug).await?;
    work.locked.product(slug).ok_or(Error::NotFound)?;
    let uses = picture_uses::find(&mut work.tx, slug, id).await?;
    let (past, present): (Vec<_>, Vec<_>) = uses.into_iter().partition(|it| it.is_past);
    if !present.is_empty() {
        return Err(picture_uses::refusal(&present, slug, sees));
    }
    if !past.is_empty() && !even_if_sent {
        let places = picture_uses::describe(&past, slug, sees);
        return Err(Error::Conflict(format!(
            "This picture is in {places}, where people can still see it. To remove it anyway, add ?evenIfSent=true."
        )));
    }
    if !db::page::pictures::delete(&mut work.tx, slug, id).await? {
        return Err(Error::Missing("There is no such picture. It may have been removed."));
    }
    actor.did(app, &mut work.tx, Some(slug), "Removed a picture").await?;
    Ok(work.commit().await?)
}

/// The fields that name a picture which the product does not have.
pub async fn missing(
    conn: &mut Conn,
    slug: &Slug,
    look: &Look,
    content: &Content,
) -> db::Result<Vec<FieldError>> {
    let stored = db::page::pictures::of_product(conn, slug).await?;
    let mut named = vec![
        ("picture".to_owned(), &look.picture),
        ("preview_picture".to_owned(), &look.preview_picture),
    ];
    for (index, section) in content.sections.iter().enumerate() {
        for (number, item) in section.items.iter().enumerate() {
            named.push((field_name(index, Some(number), "picture"), &item.picture));
        }
    }
    let mut errors = Vec::new();
    for (field, id) in named {
        if let Some(id) = id
            && !stored.contains(id)
        {
            errors.push(FieldError::new(&field, Phrase::english(UnknownPicture)));
        }
    }
    Ok(errors)
}

#[boxed]
pub async fn file(app: &App, slug: &Slug, id: &PictureId, is_small: bool) -> Result<File> {
    let key = format!("picture {slug} {id} {is_small}");
    let now = app.clock.now();
    let _loading = match app.pages.files.look_up(&key, now).await {
        Lookup::Hit(file) => return Ok(file),
        Lookup::Miss(loading) => loading,
    };
    let conn = &mut *app.db.read().await?;
    // Callers who gave up on a slow load have waited here, and need not each read a large copy.
    if let Some(file) = app.pages.files.get(&key, app.clock.now()) {
        return Ok(file);
    }
    let (media_type, bytes) =
        db::page::pictures::file(conn, slug, id, is_small).await?.ok_or(Error::NotFound)?;
    let file = File { media_type, bytes: bytes.into() };
    // A picture is not cached for long, since any node may remove it.
    app.pages.files.insert(&key, file.clone(), now, MINUTE);
    Ok(file)
}
