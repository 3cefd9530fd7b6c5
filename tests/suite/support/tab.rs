//! A page that stays open, and its forms as a browser without scripts would send them.

use scraper::{ElementRef, Html, Selector};
use url::Url;

use super::browser::Call;
use super::{Browser, Reply};

pub struct Tab {
    browser: Browser,
    pub url: Url,
    pub reply: Reply,
}

/// A form, with one of its buttons pressed.
#[derive(Clone)]
pub struct Form {
    browser: Browser,
    pub action: Url,
    pub button: String,
    pub fields: Vec<(String, String)>,
    /// `None` unless it is sent in parts.
    files: Option<Vec<(String, Vec<u8>)>>,
}

impl Browser {
    pub async fn open(&self, target: &str) -> Tab {
        self.arrive(self.url(target), self.get(target).await).await
    }

    /// Follows redirects from the answer to a request for `url`.
    pub async fn arrive(&self, mut url: Url, mut reply: Reply) -> Tab {
        let origin = url.origin();
        while (300..400).contains(&reply.status) {
            url = url.join(reply.location()).unwrap();
            if url.origin() != origin {
                break;
            }
            reply = self.get(url.as_str()).await;
        }
        Tab { browser: self.clone(), url, reply }
    }
}

fn select<'a>(within: ElementRef<'a>, css: &str) -> Vec<ElementRef<'a>> {
    within.select(&Selector::parse(css).unwrap()).collect()
}

fn words(element: ElementRef) -> String {
    element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Tab {
    pub async fn reload(&self) -> Self {
        self.browser.open(self.url.as_str()).await
    }

    /// The words of each element that `css` selects.
    pub fn all(&self, css: &str) -> Vec<String> {
        let page = Html::parse_document(&self.reply.body);
        let found = select(page.root_element(), css).into_iter().map(words);
        found.filter(|text| !text.is_empty()).collect()
    }

    pub fn text(&self) -> String {
        self.all("main").concat()
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.reply.status, status, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "no {text:?} at {}: {}", self.url, self.text());
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.text().contains(text), "{text:?} at {}: {}", self.url, self.text());
        self
    }

    /// What a field holds, by its ID.
    #[track_caller]
    pub fn value_of(&self, id: &str) -> String {
        let page = Html::parse_document(&self.reply.body);
        let fields = select(page.root_element(), &format!("#{id}"));
        fields
            .first()
            .and_then(|field| value(*field))
            .unwrap_or_else(|| panic!("no {id}: {}", self.text()))
    }

    /// One for each button that posts.
    pub fn forms(&self) -> Vec<Form> {
        let page = Html::parse_document(&self.reply.body);
        let mut forms = Vec::new();
        for form in select(page.root_element(), "form[method=post]") {
            let named = |field: ElementRef| Some((field.attr("name")?.to_owned(), value(field)?));
            let fields = select(form, "input, textarea, select").into_iter().filter_map(named);
            let fields: Vec<_> = fields.collect();
            for button in select(form, "button:not([type=button])") {
                let action = button.attr("formaction").or(form.attr("action"));
                forms.push(Form {
                    browser: self.browser.clone(),
                    action: self.url.join(action.unwrap_or_default()).unwrap(),
                    button: words(button),
                    fields: fields.iter().cloned().chain(named(button)).collect(),
                    files: form.attr("enctype").map(|_| Vec::new()),
                });
            }
        }
        forms
    }

    /// By its button's words. A form's unseen first button, which Enter presses, has none.
    #[track_caller]
    pub fn form(&self, button: &str) -> Form {
        let form = self.forms().into_iter().find(|form| form.button == button);
        form.unwrap_or_else(|| panic!("no button {button:?} at {}: {}", self.url, self.text()))
    }

    pub async fn press(&self, button: &str) -> Self {
        self.form(button).submit().await
    }
}

/// `None` for a field that is not sent.
fn value(field: ElementRef) -> Option<String> {
    Some(match (field.value().name(), field.attr("type")) {
        ("textarea", _) => field.text().collect::<String>().replace('\n', "\r\n"),
        ("select", _) => {
            let options = [select(field, "option[selected]"), select(field, "option")].concat();
            options.first()?.attr("value")?.into()
        }
        (_, Some("file")) => return None,
        (_, Some("checkbox" | "radio")) => {
            field.attr("checked").map(|_| field.attr("value").unwrap_or("on"))?.into()
        }
        _ => field.attr("value").unwrap_or_default().into(),
    })
}

impl Form {
    /// An empty value unticks a box.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.fields.retain(|(other, _)| other != name);
        self.fields.push((name.into(), value.into()));
        self
    }

    /// Another value under a name that it has.
    pub fn and(mut self, name: &str, value: &str) -> Self {
        self.fields.push((name.into(), value.into()));
        self
    }

    pub fn with_file(mut self, name: &str, bytes: &[u8]) -> Self {
        self.files.as_mut().unwrap().push((name.into(), bytes.into()));
        self
    }

    /// The request, with the cookies that the browser has at this moment.
    pub fn call(&self) -> Call {
        let fields: Vec<_> = self.fields.iter().map(|(name, value)| (&**name, &**value)).collect();
        let call = self.browser.post(self.action.as_str());
        let Some(files) = &self.files else { return call.form(&fields) };
        let files: Vec<_> = files.iter().map(|(name, bytes)| (&**name, &**bytes)).collect();
        call.multipart(&fields, &files)
    }

    pub async fn submit(&self) -> Tab {
        self.follow(self.call().await).await
    }

    /// A 307 has the browser post the same fields again.
    async fn follow(&self, reply: Reply) -> Tab {
        if reply.status != 307 {
            return self.browser.arrive(self.action.clone(), reply).await;
        }
        let again = self.redirected_by(&reply);
        self.browser.arrive(again.action.clone(), again.call().await).await
    }

    /// The form as the browser sends it again after this 307.
    pub fn redirected_by(&self, reply: &Reply) -> Self {
        assert_eq!(reply.status, 307);
        Self { action: self.action.join(reply.location()).unwrap(), ..self.clone() }
    }

    /// Sends it twice. The browser hangs up on the first answer, and so never gets its cookies.
    pub async fn double_click(&self) -> Tab {
        // A shared page's form does its work only once the browser has followed a redirect.
        let needs_sender = self.fields.contains(&("form-sender".into(), String::new()));
        let first =
            if needs_sender { self.redirected_by(&self.call().await).call() } else { self.call() };
        let second = self.call();
        let (_, reply) = tokio::join!(first.unheard().into_future(), second.into_future());
        self.follow(reply).await
    }
}
