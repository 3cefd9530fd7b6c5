//! A broadcast's Markdown as the two parts of a mail.

use askama::filters::{Html, escape};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::domain::{markdown, merge};

pub enum Merged {
    /// One of our own URLs.
    Link(String),
    /// Anything else, which may be what a visitor typed.
    Text(String),
}

pub struct Prose {
    pub html: String,
    pub text: String,
}

/// Text goes in only after the Markdown is read, so that nothing in it can format or link.
pub fn render(source: &str, value: impl Fn(&str) -> Merged) -> Prose {
    // Letters and digits pass through Markdown unchanged. The mark is one that the source lacks.
    let mark = (0..)
        .map(|number| format!("merge{number}x"))
        .find(|mark| !source.contains(mark))
        .unwrap_or_default();
    let mut texts = Vec::new();
    let source = merge::replace(source, |name, stand_in| match value(name) {
        // In angle brackets a URL is a link by itself, and is also valid as a link's target.
        Merged::Link(url) => format!("<{url}>"),
        Merged::Text(text) => {
            texts.push(if text.is_empty() { stand_in.to_owned() } else { text });
            format!("{mark}{}{mark}", texts.len() - 1)
        }
    });
    let put_back = |rendered: String, written: fn(&str) -> String| {
        let text_of =
            |number: &str| texts.get(number.parse::<usize>().ok()?).map(|text| written(text));
        let parts = rendered.split(&mark).enumerate();
        parts
            .map(
                |(index, part)| {
                    if index % 2 == 0 { part.into() } else { text_of(part).unwrap_or_default() }
                },
            )
            .collect()
    };
    Prose {
        html: put_back(markdown::to_html(&source), |text| {
            escape(text, Html).map(|safe| safe.to_string()).unwrap_or_default()
        }),
        text: put_back(plain_text(&source), str::to_owned),
    }
}

/// Each URL stands alone on a line, where no mail client can get its end wrong.
fn plain_text(source: &str) -> String {
    let mut text = String::new();
    let (mut lists, mut link) = (Vec::new(), None);
    for event in Parser::new_ext(source, Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(words)
            | Event::Code(words)
            | Event::Html(words)
            | Event::InlineHtml(words) => {
                text.push_str(if text.ends_with('\n') {
                    words.trim_start_matches(' ')
                } else {
                    &words
                });
            }
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Item) => end_line(&mut text),
            Event::Start(Tag::Link { dest_url, .. }) => link = Some((text.len(), dest_url)),
            Event::End(TagEnd::Link) => {
                let Some((start, url)) = link.take() else { continue };
                if text.get(start..) == Some(&*url) {
                    text.truncate(start);
                }
                end_line(&mut text);
                text.extend([&url, "\n"]);
            }
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::Start(Tag::Item) => {
                end_line(&mut text);
                text.push_str(&"  ".repeat(lists.len().saturating_sub(1)));
                match lists.last_mut().and_then(Option::as_mut) {
                    Some(number) => {
                        text.push_str(&format!("{}. ", std::mem::replace(number, *number + 1)))
                    }
                    None => text.push_str("- "),
                }
            }
            Event::End(TagEnd::List(_)) if lists.pop().is_some() && lists.is_empty() => {
                end_paragraph(&mut text)
            }
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::HtmlBlock,
            ) => end_paragraph(&mut text),
            Event::Rule => text.push_str("* * *\n\n"),
            _ => {}
        }
    }
    text.trim_end().into()
}

fn end_line(text: &mut String) {
    text.truncate(text.trim_end_matches(' ').len());
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

fn end_paragraph(text: &mut String) {
    text.truncate(text.trim_end().len());
    text.push_str("\n\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(source: &str) -> Prose {
        render(source, |name| match name {
            "url" => Merged::Link("https://example.com/s?token=a_b".into()),
            "name" => Merged::Text("<b>*Ann*</b> [x](https://spam.example) merge0x".into()),
            _ => Merged::Text(String::new()),
        })
    }

    #[test]
    fn what_a_visitor_typed_neither_formats_nor_links() {
        let prose = rendered("Hi **{{ name }}**, {{ none | friend }}!");
        let typed = "&#60;b&#62;*Ann*&#60;/b&#62; [x](https://spam.example) merge0x";
        assert_eq!(prose.html, format!("<p>Hi <strong>{typed}</strong>, friend!</p>\n"));
        assert_eq!(prose.text, "Hi <b>*Ann*</b> [x](https://spam.example) merge0x, friend!");
    }

    #[test]
    fn a_url_is_a_link_by_itself_or_as_a_target_and_stands_alone_in_the_text() {
        let prose =
            rendered("See {{ url }} or [your page]({{ url }}) today\n\n1. One\n2. Two\n\nBye");
        assert_eq!(prose.html.matches(r#"<a href="https://example.com/s?token=a_b">"#).count(), 2);
        let url = "https://example.com/s?token=a_b";
        assert_eq!(
            prose.text,
            format!("See\n{url}\nor your page\n{url}\ntoday\n\n1. One\n2. Two\n\nBye")
        );
    }
}
