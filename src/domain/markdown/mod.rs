//! The owner's Markdown, read once for pages and all mail.
//!
//! Raw HTML shows as text, and only addresses that a browser or a mail client can open become links.
//! A link with the title `"button"` is a button.

mod placeholders;
mod plain;
mod size_limit;

use std::cell::RefCell;

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};
use url::Url;

pub use self::placeholders::Merged;
use self::placeholders::{Piece, Placeholders};
use self::size_limit::{Allowance, TooLarge};
use crate::page::own_pictures::OwnPictures;

const SUMMARY_CHARS: usize = 200;
/// `pricing.html` is no site.
const FILE_ENDINGS: [&str; 7] = [".html", ".htm", ".php", ".pdf", ".md", ".png", ".jpg"];

/// The attributes that tags get: classes on a page, and styles in a mail.
pub struct Attributes<'a> {
    pub button: &'a str,
    pub picture: &'a str,
    pub table: &'a str,
    pub cell: &'a str,
}

const ON_A_PAGE: Attributes = Attributes {
    button: r#" class="button primary""#,
    picture: r#" loading="lazy""#,
    table: "",
    cell: "",
};

#[derive(Default)]
pub struct Document {
    events: Vec<Event<'static>>,
    /// What will not show as its writer probably meant, in words for them.
    pub problems: Vec<String>,
}

/// Renders the texts of one page, which share one allowance for their tags and URLs.
pub struct PageTexts<'a> {
    own_pictures: &'a OwnPictures,
    allowance: RefCell<Allowance>,
}

impl<'a> PageTexts<'a> {
    pub fn new(own_pictures: &'a OwnPictures) -> Self {
        Self { own_pictures, allowance: RefCell::default() }
    }

    pub fn to_html(&self, markdown: &str) -> String {
        let mut document = Document::read_within(markdown, &mut self.allowance.borrow_mut());
        document.follow(self.own_pictures);
        document.to_html(&ON_A_PAGE)
    }
}

/// For a text that stands alone.
pub fn to_html(markdown: &str, own_pictures: &OwnPictures) -> String {
    PageTexts::new(own_pictures).to_html(markdown)
}

/// The first paragraph that has words, as plain text.
pub fn summary(markdown: &str) -> String {
    let mut summary = plain::first_paragraph(&Document::read(markdown).events);
    if let Some((cut, _)) = summary.char_indices().nth(SUMMARY_CHARS) {
        summary.replace_range(cut.., "…");
    }
    summary
}

pub fn is_short_paragraph(markdown: &str) -> bool {
    if markdown.chars().count() > SUMMARY_CHARS {
        return false;
    }
    let events = Document::read(markdown).events;
    let is_large = |event: &Event| matches!(event, Event::Start(Tag::Image { .. }));
    let first_end = events.iter().position(|event| *event == Event::End(TagEnd::Paragraph));
    first_end.is_some_and(|end| end + 1 == events.len())
        && events.first() == Some(&Event::Start(Tag::Paragraph))
        && !events.iter().any(is_large)
}

/// Where a link leads, if anywhere. `www.example.com` and `ann@example.com` need no scheme.
pub fn link_target(written: &str) -> Option<String> {
    let host = written.split(['/', '?', '#']).next()?;
    let target = match Url::parse(written) {
        Ok(url) if !url.scheme().contains('.') => written.into(),
        _ if FILE_ENDINGS.iter().any(|ending| host.ends_with(ending)) => return None,
        _ if host.contains('@') => format!("mailto:{written}"),
        _ if host.trim_matches('.').contains('.') => format!("https://{written}"),
        _ => return None,
    };
    matches!(Url::parse(&target).ok()?.scheme(), "http" | "https" | "mailto" | "tel" | "sms")
        .then_some(target)
}

fn picture_target(written: &str) -> Option<String> {
    link_target(written).filter(|url| url.starts_with("http"))
}

impl Document {
    /// For a text that has no merge fields.
    pub fn read(source: &str) -> Self {
        Self::read_within(source, &mut Allowance::default())
    }

    fn read_within(source: &str, allowance: &mut Allowance) -> Self {
        let mut placeholders = Placeholders::for_text(source);
        let mut document =
            Self::parse(&placeholders.hide_addresses(source), &placeholders, allowance);
        if source.contains("{{") {
            document.note(
                "Merge fields work only in mail, and are shown here as they are typed.".into(),
            );
        }
        document
    }

    /// With made-up values, to find its problems.
    pub fn sample_mail(source: &str) -> Self {
        Self::merging(source, |name| {
            if name.ends_with("_url") {
                Merged::Link("https://example.com/".into())
            } else {
                Merged::Text(name.into())
            }
        })
    }

    /// Values go in only after the Markdown is read, so that nothing in them can format or link.
    pub fn merging(source: &str, value: impl Fn(&str) -> Merged) -> Self {
        let mut placeholders = Placeholders::for_text(source);
        let source = placeholders.hide_fields(source, value);
        let source = placeholders.hide_addresses(&source);
        Self::parse(&source, &placeholders, &mut Allowance::default())
    }

    /// Gives our own pictures the base URL that the server has today.
    pub fn follow(&mut self, own_pictures: &OwnPictures) {
        for event in &mut self.events {
            if let Event::Start(Tag::Image { dest_url, .. } | Tag::Link { dest_url, .. }) = event
                && let Some(url) = own_pictures.present_url(dest_url)
            {
                *dest_url = url.into();
            }
        }
    }

    fn parse(source: &str, placeholders: &Placeholders, allowance: &mut Allowance) -> Self {
        Self::formatted(source, placeholders, allowance)
            .unwrap_or_else(|_| Self::as_typed(source, placeholders))
    }

    /// Keeps every word, in paragraphs.
    fn as_typed(source: &str, placeholders: &Placeholders) -> Self {
        let mut document = Self::default();
        document.note(
            "This text has too many links, table cells or other formatting, so it is shown as it is typed.".into(),
        );
        for paragraph in source.split("\n\n").filter(|it| !it.trim().is_empty()) {
            document.events.extend([
                Event::Start(Tag::Paragraph),
                Event::Text(placeholders.as_text(paragraph).into()),
                Event::End(TagEnd::Paragraph),
            ]);
        }
        document
    }

    fn formatted(
        source: &str,
        placeholders: &Placeholders,
        allowance: &mut Allowance,
    ) -> Result<Self, TooLarge> {
        allowance.check_tables(source)?;
        let mut document = Self::default();
        // For each link, picture or block of code that is open: whether it is kept.
        let mut open = Vec::new();
        for event in Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES)
        {
            if matches!(event, Event::Start(_) | Event::Code(_)) {
                allowance.spend_on_tag()?;
            }
            let event = match event.into_static() {
                Event::Text(text) if open.is_empty() => {
                    for piece in placeholders.pieces(&text) {
                        if let Some(url) = &piece.link {
                            allowance.spend_on_tag()?;
                            allowance.spend(url.len())?;
                        }
                        document.add(piece);
                    }
                    continue;
                }
                Event::Text(text) => Event::Text(placeholders.as_text(&text).into()),
                Event::Code(text) => Event::Code(placeholders.as_text(&text).into()),
                Event::Html(html) | Event::InlineHtml(html) => {
                    document.note("HTML is shown as it is typed, tags and all.".into());
                    Event::Text(placeholders.as_text(&html).into())
                }
                Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
                Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
                Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_))) => {
                    if let Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } =
                        &tag
                    {
                        allowance.spend(
                            placeholders.as_url(dest_url).len() + placeholders.as_text(title).len(),
                        )?;
                    }
                    let kept = document.resolve(tag, placeholders);
                    open.push(kept.is_some());
                    let Some(tag) = kept else { continue };
                    Event::Start(tag)
                }
                end @ Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => {
                    match open.pop() {
                        Some(true) => end,
                        _ => continue,
                    }
                }
                // The page has its own first heading, and screen readers expect no level to be skipped.
                Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
                    Event::Start(Tag::Heading { level: HeadingLevel::H2, id, classes, attrs })
                }
                Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H2)),
                event => event,
            };
            document.name_bare_picture(&event);
            document.events.push(event);
        }
        Ok(document)
    }

    /// `None` for a link or a picture that leads nowhere.
    fn resolve(
        &mut self,
        mut tag: Tag<'static>,
        placeholders: &Placeholders,
    ) -> Option<Tag<'static>> {
        let is_picture = matches!(tag, Tag::Image { .. });
        let (Tag::Link { link_type, dest_url, title, .. }
        | Tag::Image { link_type, dest_url, title, .. }) = &mut tag
        else {
            return Some(tag);
        };
        let written = placeholders.as_url(dest_url);
        let target = if is_picture { picture_target(&written) } else { link_target(&written) };
        let Some(target) = target else {
            let start: String = placeholders.as_text(dest_url).chars().take(60).collect();
            if is_picture {
                self.note(format!("The picture “{start}” is left out. Upload it under Page, More, Picture library, and paste the line that it gives."));
            } else {
                self.note(format!("The link to “{start}” leads nowhere. Use a whole address, such as https://example.com."));
            }
            return None;
        };
        *link_type = LinkType::Inline;
        *dest_url = target.into();
        *title = if title.eq_ignore_ascii_case("button") {
            "button".into()
        } else {
            placeholders.as_text(title).into()
        };
        Some(tag)
    }

    /// A link that holds only a picture with no description would have no name. It gets its site's.
    fn name_bare_picture(&mut self, next: &Event) {
        if let (
            [.., Event::Start(Tag::Link { dest_url, .. }), Event::Start(Tag::Image { .. })],
            Event::End(TagEnd::Image),
        ) = (&self.events[..], next)
            && let Some(host) = Url::parse(dest_url).ok().as_ref().and_then(Url::host_str)
        {
            self.events.push(Event::Text(host.to_owned().into()));
        }
    }

    fn add(&mut self, Piece { text, link }: Piece) {
        let Some(target) = link.as_deref().and_then(link_target) else {
            return self.events.push(Event::Text(text.into()));
        };
        let start = Tag::Link {
            link_type: LinkType::Inline,
            dest_url: target.into(),
            title: "".into(),
            id: "".into(),
        };
        self.events.extend([
            Event::Start(start),
            Event::Text(text.into()),
            Event::End(TagEnd::Link),
        ]);
    }

    fn note(&mut self, problem: String) {
        if self.problems.len() < 5 && !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    pub fn to_html(&self, Attributes { button, picture, table, cell }: &Attributes) -> String {
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, self.events.iter().cloned());
        // Text has its angle brackets escaped, so each of these is a tag. Pages allow no inline style.
        for side in ["left", "center", "right"] {
            html = html.replace(
                &format!(r#" style="text-align: {side}">"#),
                &format!(r#" align="{side}">"#),
            );
        }
        html.replace(r#" title="button">"#, &format!("{button}>"))
            .replace("<img", &format!("<img{picture}"))
            .replace("<table", &format!("<table{table}"))
            .replace("<td", &format!("<td{cell}"))
            .replace("<th>", r#"<th align="left">"#)
            .replace("<th ", &format!("<th{cell} "))
    }

    pub fn to_text(&self) -> String {
        plain::text(&self.events)
    }
}

#[cfg(test)]
mod tests;
