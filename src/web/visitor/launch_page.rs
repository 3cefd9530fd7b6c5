//! What the launch page shows: the hero with its form, above its sections.

use crate::field_names::FROM_EMBED;
use std::sync::Arc;

use askama::Template;
use axum::response::Response;

use crate::Page;
use crate::arrival::Arrival;
use crate::contests::ContestSummary;
use crate::email_form::EmailForm;
use crate::frame::Layout;
use crate::sections::Sections;
use actions::contests;
use actions::page::{self, link_preview};
use app::{App, Error};
use db::line::ranks::Place;
use domain::access::code::Code;
use domain::boxed;
use domain::contests::Contest;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::line::life::Status;
use domain::page::picture::PictureId;
use domain::page::section::SectionKind;
use domain::page::{Content, Design};
use domain::products::Product;
use domain::products::form_fields::{ACCESS_CODE, LOCALE, REFERRAL};
use domain::products::questions::{MAX_LONG_ANSWER_CHARS, MAX_SHORT_ANSWER_CHARS, QuestionKind};
use domain::{links, markdown};
use i18n::{Language, Phrase};
use pictures::link_preview::{HEIGHT, WIDTH};
use web::fields::Fields;
use web::{Answer, html};

/// A longer headline is set smaller, so that the form stays on a phone's first screen.
const SHORT_HEADLINE_CHARS: usize = 45;

/// Goes before the owner's analytics. Each console page sends to this channel, and the reload then
/// comes without them.
const RELOAD_ON_SIGN_IN: &str =
    r#"<script>new BroadcastChannel("console").onmessage = () => location.reload()</script>"#;

/// Marks its response, for the content security policy.
#[derive(Clone)]
pub struct IsLaunchPage {
    pub analytics_nonce: Option<String>,
}

#[derive(Template)]
#[template(path = "visitor/join.html")]
pub struct LaunchPage<'a> {
    pub page: &'a Page,
    pub product: &'a Product,
    pub form: &'a EmailForm,
    pub arrival: Fields,
    pub is_invited: bool,
    /// The shared code or the guest pass that the visitor has brought.
    pub code: Option<Code>,
    pub content: Arc<Content>,
    pub waiting: i64,
    pub contest: Option<Contest>,
    /// The status token and the place of the person whose link this browser has opened.
    pub member: Option<(String, Place)>,
    /// The address at which a frame or the element shows that card again.
    pub path_in_frame: Option<String>,
    /// Another address has come in with that person's invite.
    pub invite_is_given_away: bool,
    /// Tells a form that is sent twice from two joins.
    pub showing: Id,
    /// Other visitors get this very page, so its form needs a [sender](crate::form_id).
    pub is_shared: bool,
    /// The questions are shown, and little else.
    pub is_second_step: bool,
    /// Its script counts the view, once it has heard how the visitor arrived.
    pub reports_view: bool,
    pub is_draft: bool,
}

impl<'a> LaunchPage<'a> {
    fn bare(form: &'a EmailForm, product: &'a Product, arrival: &Arrival) -> Self {
        Self {
            page: &form.page,
            product,
            form,
            arrival: arrival.fields(),
            is_invited: arrival.is_invited,
            code: arrival.code.clone(),
            content: Arc::default(),
            waiting: 0,
            contest: None,
            member: None,
            path_in_frame: None,
            invite_is_given_away: false,
            showing: Id::new(&form.page.app.clock),
            is_shared: false,
            is_second_step: false,
            reports_view: false,
            is_draft: false,
        }
    }

    #[boxed]
    pub async fn read(
        form: &'a EmailForm,
        product: &'a Product,
        arrival: &Arrival,
    ) -> db::Result<Self> {
        let app = &form.page.app;
        let mut shown = Self::bare(form, product, arrival);
        if !form.page.embedded {
            shown.content = page::content(app, product).await?;
            shown.contest = contests::featured(app, product).await?;
        }
        let has_count = shown.content.sections.iter().any(|it| it.kind == SectionKind::Waiting);
        if has_count || product.settings.show_count {
            shown.waiting = page::waiting(app, product).await?;
        }
        Ok(shown)
    }

    /// For a form that was sent. It must show even when the database is why it was refused.
    pub async fn sent_back(form: &'a EmailForm, product: &'a Product, arrival: &Arrival) -> Self {
        let is_second_step = !product.settings.questions.is_empty()
            && product.settings.takes_joins(arrival.code.is_some());
        let is_outage = form.problem.as_ref().is_some_and(|problem| problem.cause.is_some());
        if !is_second_step
            && !is_outage
            && let Ok(whole) = Self::read(form, product, arrival).await
        {
            return whole;
        }
        Self { is_second_step, ..Self::bare(form, product, arrival) }
    }

    pub fn answer(&self) -> Answer {
        Ok(self.marked(html(self)?))
    }

    pub fn marked(&self, mut response: Response) -> Response {
        response.extensions_mut().insert(IsLaunchPage { analytics_nonce: self.page.nonce.clone() });
        self.form.marked(response)
    }

    fn contest_summary(&self) -> Option<ContestSummary<'_>> {
        let can_enter = self.product.settings.invites_sharing();
        self.contest.as_ref().map(|contest| ContestSummary { page: self.page, contest, can_enter })
    }

    pub fn takes_joins(&self) -> bool {
        self.product.settings.takes_joins(self.code.is_some())
    }

    fn join_button(&self) -> Phrase {
        if self.code.is_some() { self.page.say("code-button") } else { self.page.join_button() }
    }

    fn url(&self, route: &str) -> String {
        self.page.app.config.base_url.url(route)
    }

    /// Keeps the referral, since a link preview's own link may be the one that is followed.
    fn own_url(&self) -> String {
        let slug = self.product.address();
        match self.arrival.find(REFERRAL) {
            Some(code) => self.url(&links::share(slug, &code)),
            None => self.url(&links::join(slug)),
        }
    }

    fn preview_url(&self) -> String {
        let mut query = self.arrival.only(&[REFERRAL]);
        query.push(LOCALE, self.page.language().tag());
        query.push("v", link_preview::version(&self.product.settings));
        self.url(&format!("{}/preview.jpg?{}", links::join(self.product.address()), query.encode()))
    }

    fn headline(&self) -> String {
        if let Some(headline) = &self.product.settings.look.headline {
            return headline.clone();
        }
        let key = match self.code {
            Some(_) => "code-title",
            None if self.product.settings.open => "join-title",
            None => "closed-title",
        };
        self.page.say(key).to_string()
    }

    fn summary(&self) -> String {
        let summary = self.product.settings.summary();
        if !summary.is_empty() {
            return summary;
        }
        let key = if self.product.settings.open { "join-lead" } else { "error-closed" };
        self.page.say(key).to_string()
    }

    fn own_page(&self, token: &str) -> String {
        let path = self.page.path(&links::status(token));
        if self.page.embedded { format!("{path}&{FROM_EMBED}=yes") } else { path }
    }

    fn remembered_for(&self, place: &Place) -> Phrase {
        let masked = place.email.parse::<EmailAddress>().map(|address| address.masked());
        self.page.say("remembered-for").text("address", masked.unwrap_or_default())
    }

    fn other_languages(&self) -> Vec<Language> {
        Language::all()
            .filter(|it| *it != self.page.language() && self.product.settings.offers(*it))
            .collect()
    }

    fn path_in(&self, language: &Language) -> String {
        let mut query = self.arrival.clone();
        query.push(LOCALE, language.tag());
        format!("{}?{}", self.page.path(&links::join(self.product.address())), query.encode())
    }

    fn analytics(&self) -> Option<String> {
        let nonce = self.page.nonce.as_ref()?;
        let tags = self.product.settings.analytics.as_ref()?;
        let tags = format!("{RELOAD_ON_SIGN_IN}{tags}");
        Some(tags.replace("<script", &format!(r#"<script nonce="{nonce}""#)))
    }

    /// Escaped as CSS does it, so that nothing in it can end its element.
    fn draft_css(&self) -> String {
        self.content.css.replace("</", "<\\/")
    }

    fn hero_picture(&self) -> Option<&PictureId> {
        if self.is_second_step || self.page.embedded {
            return None;
        }
        self.product.settings.look.picture.as_ref()
    }

    pub fn sections(&self) -> Sections<'_> {
        let Self { page, product, waiting, is_draft, .. } = *self;
        Sections {
            page,
            product,
            content: &self.content,
            waiting,
            has_code: self.code.is_some(),
            is_draft,
        }
    }
}

/// For the console: the page as a newcomer would see it with this design.
#[boxed]
pub async fn preview(
    app: &Arc<App>,
    mut product: Product,
    design: Design,
) -> Result<String, Error> {
    let mut page = Page::new(app);
    if design.logo_version != product.settings.logo_version {
        page.draft_logo_route = Some(format!("/admin/products/{}/page/logo", product.address()));
    }
    // A preview shows what it can of a design that would be refused.
    design.apply_to(&mut product.settings);
    let waiting = db::products::waiting(&mut *app.db.read().await?, &product.slug).await?;
    let product = &Arc::new(product);
    let form = &EmailForm::new(page.about(product), Fields::default(), None).await;
    let bare = LaunchPage::bare(form, product, &Arrival::default());
    LaunchPage { content: design.content.into(), waiting, is_draft: true, ..bare }
        .render()
        .map_err(Error::fault)
}
