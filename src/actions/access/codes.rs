//! What the owner does with shared codes.

use super::verdict;
use app::{Actor, App, Error, Result, UnitOfWork};
use clock::Time;
use db::access::codes;
use domain::access::code::{self, Code, USES};
use domain::boxed;
use domain::field_error::FieldError;
use domain::id::Id;
use domain::products::Slug;
use domain::products::rules::within;
use i18n::Phrase;

/// Makes a shared code. An empty `text` gets a random one.
#[boxed]
pub async fn create(
    app: &App,
    actor: &Actor,
    product: &Slug,
    text: &str,
    uses: i64,
    expires_at: Option<Time>,
) -> Result<Code> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    work.locked.product(product).ok_or(Error::NotFound)?;
    let text = check_new(text, uses, expires_at, work.now)?;
    let code = Code { expires_at, ..Code::new(Id::new(&app.clock), product.clone(), text, uses) };
    let holder = verdict::holder_of(&mut work.tx, &code.text).await?;
    let is_an_invite = holder.is_some_and(|holder| holder.product == *product);
    if is_an_invite || codes::find(&mut work.tx, product, &code.key).await?.is_some() {
        let why = "There is a code like that already, or one that only looks different.";
        return Err(Error::invalid("code", Phrase::english(why)));
    }
    codes::add(&mut work.tx, std::slice::from_ref(&code)).await?;

    let deed = format!("Made the shared code {}, with {uses} uses", code.text);
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    work.commit().await?;
    Ok(code)
}

/// Returns the text of a new code, or all that is wrong with the code.
fn check_new(text: &str, uses: i64, expires_at: Option<Time>, now: Time) -> Result<String> {
    let mut errors = Vec::new();
    let text = match code::chosen_text(text) {
        Ok(text) => text,
        Err(why) => {
            errors.push(FieldError::new("code", why));
            String::new()
        }
    };
    if let Err(why) = within(uses, USES) {
        errors.push(FieldError::new("uses", why));
    }
    if expires_at.is_some_and(|end| end <= now) {
        errors.push(FieldError::new("expires_at", Phrase::english("That is in the past.")));
    }
    if errors.is_empty() { Ok(text) } else { Err(errors.into()) }
}

pub enum CodeEdit {
    /// Ends the code. The people who came in with it stay.
    End,
    /// The new limit, which counts the uses so far.
    Uses(i64),
}

#[boxed]
pub async fn revise(
    app: &App,
    actor: &Actor,
    product: &Slug,
    id: Id,
    edit: CodeEdit,
) -> Result<Code> {
    let mut work = UnitOfWork::on_product(app, product).await?;
    let code = codes::by_ids(&mut work.tx, &[id]).await?.remove(&id);
    let mut code =
        code.filter(|code| code.product == *product && !code.is_pass()).ok_or(Error::NotFound)?;
    let deed = match edit {
        CodeEdit::End if code.ended_at.is_some() => return Ok(code),
        CodeEdit::End => {
            code.ended_at = Some(work.now);
            format!("Ended the shared code {}", code.text)
        }
        CodeEdit::Uses(uses) => {
            within(uses, code.used.max(*USES.start())..=*USES.end())
                .map_err(|why| Error::invalid("uses", why))?;
            code.uses = uses;
            format!("Gave the shared code {} {uses} uses", code.text)
        }
    };
    codes::save_limits(&mut work.tx, &code).await?;
    actor.did(app, &mut work.tx, Some(product), deed).await?;
    work.commit().await?;
    Ok(code)
}
