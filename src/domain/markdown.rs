//! The owner's Markdown, made safe for a page.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

const SUMMARY_CHARS: usize = 200;

fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH)
}

/// Raw HTML shows as text, pictures as their description, and only web and mail links are links.
pub fn to_html(markdown: &str) -> String {
    let mut link_kept = false;
    let events = parse(markdown).filter_map(|event| match event {
        Event::Html(html) | Event::InlineHtml(html) => Some(Event::Text(html)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { ref dest_url, link_type, .. }) => {
            link_kept = link_type == pulldown_cmark::LinkType::Email
                || url::Url::parse(dest_url)
                    .is_ok_and(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
            link_kept.then_some(event)
        }
        Event::End(TagEnd::Link) => link_kept.then_some(event),
        // The page has its own first heading, and screen readers expect no level to be skipped.
        Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
            Some(Event::Start(Tag::Heading { level: HeadingLevel::H2, id, classes, attrs }))
        }
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H2))),
        event => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// The first paragraph as plain text, for link previews and the foot of a mail.
pub fn summary(markdown: &str) -> String {
    let ends_block = |event: &Event| matches!(event, Event::End(TagEnd::Paragraph | TagEnd::Item));
    let starts_block = |event: &Event| matches!(event, Event::Start(Tag::Paragraph | Tag::Item));
    let mut summary = String::new();
    for event in parse(markdown)
        .skip_while(|event| !starts_block(event))
        .take_while(|event| !ends_block(event))
    {
        match event {
            Event::Text(text) | Event::Code(text) => summary.push_str(&text),
            Event::SoftBreak | Event::HardBreak => summary.push(' '),
            _ => {}
        }
    }
    if let Some((cut, _)) = summary.char_indices().nth(SUMMARY_CHARS) {
        summary.replace_range(cut.., "…");
    }
    summary
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_description_runs_or_loads() {
        let html = to_html(
            "# Hi\n<script>x</script>\n\n[a](javascript:x) [b](https://example.com) ![c](https://example.com/c.png)",
        );
        assert_eq!(
            html,
            "<h2>Hi</h2>\n&lt;script&gt;x&lt;/script&gt;\n<p>a <a href=\"https://example.com\">b</a> c</p>\n"
        );
    }

    #[test]
    fn a_summary_is_the_first_paragraph_in_plain_text() {
        assert_eq!(summary("Notes **that**\nsync.\n\nMore."), "Notes that sync.");
        assert_eq!(summary("# Lantern\n\nA light.\n\nMore."), "A light.");
        assert_eq!(summary(&"é".repeat(300)).chars().count(), 201);
    }
}
