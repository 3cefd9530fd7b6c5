//! Shared codes, such as `PRESS`.

use askama::Template;
use jiff::civil;

use crate::console::Console;
use crate::paths::route;
use crate::question::Question;
use crate::text::counted;
use actions::access::codes::{self, CodeEdit};
use actions::products;
use app::Error;
use clock::Time;
use domain::access::code::{Code, CodeRefusal};
use domain::id::Id;
use domain::links;
use domain::products::Product;
use i18n::Phrase;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;
use web::paged::{CURSOR, Paged};

const CODES_PER_PAGE: usize = 50;
const USUAL_USES: &str = "25";
const A_NUMBER: &str = "a whole number, such as 25";

#[derive(Template)]
#[template(path = "admin/access/codes.html")]
struct List<'a> {
    console: &'a Console,
    product: &'a Product,
    codes: Paged<Code>,
}

#[derive(Template)]
#[template(path = "admin/access/code.html")]
struct CodePage<'a> {
    console: &'a Console,
    product: &'a Product,
    code: &'a Code,
}

#[derive(Template)]
#[template(path = "admin/access/new_code.html")]
struct NewCode<'a> {
    console: &'a Console,
    product: &'a Product,
}

/// The CSS class and the text of the tag that shows a code's state.
fn state(console: &Console, code: &Code) -> (&'static str, &'static str) {
    match code.refusal(console.app.clock.now()) {
        None => ("good", "Active"),
        Some(CodeRefusal::Used) if code.ended_at.is_none() => ("warn", "Used up"),
        Some(_) => ("", "Ended"),
    }
}

pub async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    let before = console.query.get(CURSOR).parse().unwrap_or(Id::MAX);
    let codes = db::access::codes::shared(
        &mut *console.read().await?,
        &product.slug,
        before,
        CODES_PER_PAGE as i64 + 1,
    )
    .await?;
    console.answer(&List { console: &console, product, codes: Paged::cut(codes, CODES_PER_PAGE) })
}

pub async fn new(mut console: Console, Segments(slug): Segments<String>) -> Answer {
    let product = &console.product(&slug).await?;
    if console.problem.is_none() {
        console.form.push("uses", USUAL_USES);
    }
    console.answer(&NewCode { console: &console, product })
}

/// The end of the day that was chosen, in the owner's time zone.
fn expiry(console: &Console, form: &Fields) -> Result<Option<Time>, Error> {
    let Some(day) = form.parsed::<civil::Date>("expires_at", "a day such as 2026-03-01")? else {
        return Ok(None);
    };
    let end = console.zone.to_timestamp(day.to_datetime(civil::Time::MAX));
    let end = end.map_err(|why| Error::invalid("expires_at", Phrase::english(why)))?;
    Ok(Some(Time::from_millis(end.as_millisecond())))
}

pub async fn create(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let made = async {
        let uses = form.parsed("uses", A_NUMBER)?.unwrap_or(0);
        let expires_at = expiry(&console, &form)?;
        codes::create(
            &console.app,
            &console.actor(),
            &product.slug,
            form.get("code"),
            uses,
            expires_at,
        )
        .await
    };
    match made.await {
        Ok(code) => console.done(
            &route(product.address(), format!("/codes/{}", code.id)),
            "The code is ready. Share its link.",
        ),
        Err(error) => new(console.refusing(form, error), Segments(slug)).await,
    }
}

async fn find(console: &Console, product: &Product, id: Id) -> Result<Code, Error> {
    let code = db::access::codes::by_ids(&mut *console.read().await?, &[id]).await?.remove(&id);
    code.filter(|code| code.product == product.slug && !code.is_pass()).ok_or(Error::NotFound)
}

pub async fn show_one(
    mut console: Console,
    Segments((slug, id)): Segments<(String, Id)>,
) -> Answer {
    let product = &console.product(&slug).await?;
    let code = &find(&console, product, id).await?;
    console.form.push("uses", code.uses.to_string());
    console.answer(&CodePage { console: &console, product, code })
}

pub async fn ask_to_end(console: Console, Segments((slug, id)): Segments<(String, Id)>) -> Answer {
    let product = &console.product(&slug).await?;
    let code = find(&console, product, id).await?;
    let page = &route(product.address(), format!("/codes/{id}"));
    if code.ended_at.is_some() {
        return console.redirect(page);
    }
    let question = Question {
        title: format!("End {} for good?", code.text),
        consequence: "Its link then offers the ordinary line, also to those who have joined \
                      through it and not yet confirmed. People who are already in stay."
            .into(),
        button: "End the code",
        action: page,
        form: &Fields::from_iter([("end", "yes")]),
        back: page,
    };
    question.ask(&console)
}

pub async fn revise(
    console: Console,
    Segments((slug, id)): Segments<(String, Id)>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let revised = async {
        let (edit, notice) = if form.has("end") {
            (CodeEdit::End, "The code has ended. Those who came in with it stay.")
        } else {
            (CodeEdit::Uses(form.parsed("uses", A_NUMBER)?.unwrap_or(0)), "Saved.")
        };
        codes::revise(&console.app, &console.actor(), &product.slug, id, edit).await.map(|_| notice)
    };
    match revised.await {
        Ok(notice) => console.done(&route(product.address(), format!("/codes/{id}")), notice),
        Err(error) => show_one(console.refusing(form, error), Segments((slug, id))).await,
    }
}

/// Sets whether the join page asks visitors if they have a code.
pub async fn offer_link(
    console: Console,
    Segments(slug): Segments<String>,
    Form(form): Form,
) -> Answer {
    let product = console.product(&slug).await?;
    let on = form.has("on");
    products::change(&console.app, &console.actor(), &product.slug, |settings| {
        settings.asks_for_code = on
    })
    .await?;
    console.done(&route(product.address(), "/codes"), "Saved.")
}
