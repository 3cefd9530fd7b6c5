//! Setting up the providers that visitors, and members, sign in with.

use askama::Template;

use crate::console::Console;
use crate::edit::Edit;
use crate::question::{Question, is_sure};
use crate::route::{Route, get, post};
use actions::line::sign_in::providers::{self, Draft};
use app::Error;
use clock::Time;
use config::{ProviderKind, SignInProvider};
use domain::team::role::Role::{Owner, Viewer};
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

const TEAM_PAGE: &str = "/team-sign-in";
const LIST: &str = "/visitor-sign-in";

pub fn routes() -> Vec<Route> {
    vec![
        get(Viewer, "/admin/visitor-sign-in", list),
        get(Owner, "/admin/visitor-sign-in/{provider}", show),
        post(Owner, "/admin/visitor-sign-in/{provider}", save),
        get(Owner, "/admin/visitor-sign-in/{provider}/remove", ask_to_remove),
        post(Owner, "/admin/visitor-sign-in/{provider}/remove", remove),
        get(Viewer, "/admin/team-sign-in", async |console| show(console, the_teams()).await),
        get(Owner, "/admin/team-sign-in/remove", async |console| {
            ask_to_remove(console, the_teams()).await
        }),
        post(Owner, "/admin/team-sign-in", async |console, form: Form| {
            save(console, the_teams(), form).await
        }),
    ]
}

pub struct Slot {
    pub provider: SignInProvider,
    pub is_on: bool,
    is_from_environment: bool,
    pub failure: Option<(Time, String)>,
}

#[derive(Template)]
#[template(path = "admin/line/visitor_sign_in/list.html")]
struct List<'a> {
    console: &'a Console,
    slots: Vec<Slot>,
}

#[derive(Template)]
#[template(path = "admin/line/visitor_sign_in/provider.html")]
struct ProviderPage<'a> {
    console: &'a Console,
    slot: Slot,
    callback: String,
}

impl Slot {
    fn title(&self) -> &str {
        match self.provider.name.as_str() {
            "" => "Another OpenID Connect provider",
            name => name,
        }
    }

    fn is_the_teams(&self) -> bool {
        self.provider.slug == SignInProvider::TEAM
    }
}

/// The page that lists the provider with this slug.
fn home_of(slug: &str) -> &'static str {
    if slug == SignInProvider::TEAM { TEAM_PAGE } else { LIST }
}

fn the_teams() -> Segments<String> {
    Segments(SignInProvider::TEAM.into())
}

async fn slots(console: &Console) -> Result<Vec<Slot>, Error> {
    let app = &console.app;
    let mut on = providers::all(app).await?.to_vec();
    on.extend(providers::get(app, SignInProvider::TEAM).await?);
    let slot = |slug| {
        let stored = on.iter().find(|provider| provider.slug == slug).cloned();
        Some(Slot {
            is_on: stored.is_some(),
            provider: stored.or(SignInProvider::blank(slug))?,
            is_from_environment: providers::is_from_environment(app, slug),
            failure: app.sign_in_providers.failures().get(slug).cloned(),
        })
    };
    Ok(SignInProvider::SLUGS.into_iter().chain([SignInProvider::TEAM]).filter_map(slot).collect())
}

async fn slot(console: &Console, slug: &str) -> Result<Slot, Error> {
    slots(console).await?.into_iter().find(|slot| slot.provider.slug == slug).ok_or(Error::NotFound)
}

pub async fn visitors_slots(console: &Console) -> Result<Vec<Slot>, Error> {
    let mut slots = slots(console).await?;
    slots.retain(|slot| !slot.is_the_teams());
    Ok(slots)
}

async fn list(console: Console) -> Answer {
    let mut slots = visitors_slots(&console).await?;
    // Of the free places for other providers, only the first is offered.
    let mut free = 0..;
    slots.retain(|slot| {
        slot.is_on || slot.provider.kind() != ProviderKind::OpenId || free.next() == Some(0)
    });
    console.answer(&List { console: &console, slots })
}

fn stored(SignInProvider { name, url, client_id, .. }: &SignInProvider) -> Fields {
    Fields::from_iter([("name", name), ("issuer", url), ("client_id", client_id)])
}

async fn show(console: Console, Segments(slug): Segments<String>) -> Answer {
    let slot = slot(&console, &slug).await?;
    let console = &console.editing(&stored(&slot.provider));
    console.answer(&ProviderPage {
        console,
        slot,
        callback: providers::callback_url(&console.app, &slug),
    })
}

async fn save(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let edit = Edit::new(&form, &stored(&slot(&console, &slug).await?.provider));
    let saved = async {
        let form = edit.checked()?;
        let [name, issuer, client_id, client_secret] =
            ["name", "issuer", "client_id", "client_secret"].map(|it| form.get(it));
        providers::save(
            &console.app,
            &console.actor(),
            &slug,
            Draft { name, issuer, client_id, client_secret },
        )
        .await
    };
    match saved.await {
        Ok(SignInProvider { name, .. }) => {
            let place = if slug == SignInProvider::TEAM {
                "The console's sign-in page"
            } else {
                "Every join page"
            };
            let done = format!(
                "{place} now has “Continue with {name}”. Try it once, since only a sign-in tests the secret."
            );
            console.done(home_of(&slug), &edit.notice(&done))
        }
        Err(error) => show(edit.refused(console, error), Segments(slug)).await,
    }
}

async fn ask_to_remove(console: Console, Segments(slug): Segments<String>) -> Answer {
    let slot = slot(&console, &slug).await?;
    if !slot.is_on {
        return console.redirect(home_of(&slug));
    }
    let question = Question {
        title: format!("Switch off “Continue with {}”?", slot.provider.name),
        consequence: if slot.is_the_teams() {
"Its secret is deleted. Members go on signing in with their passwords."
} else {
"Its secret is deleted. Those who joined through it keep their places, and can ask for their link by email."
}.into(),
        button: "Switch it off",
        action: &format!("{LIST}/{slug}/remove"),
        form: &Fields::default(),
        back: home_of(&slug),
    };
    question.ask(&console)
}

async fn remove(console: Console, Segments(slug): Segments<String>, Form(form): Form) -> Answer {
    let slug = slot(&console, &slug).await?.provider.slug;
    if !is_sure(&form) {
        return console.redirect(&format!("{LIST}/{slug}/remove"));
    }
    match providers::remove(&console.app, &console.actor(), &slug).await {
        Ok(()) | Err(Error::NotFound) => console.done(home_of(&slug), "It is switched off."),
        Err(error) => Err(error.into()),
    }
}
