//! Markdown as plain text.

use pulldown_cmark::{Event, Tag, TagEnd};

pub fn first_paragraph(events: &[Event]) -> String {
    let mut text = String::new();
    let mut is_aside = false;
    for event in events {
        match event {
            Event::Start(
                Tag::Heading { .. } | Tag::Image { .. } | Tag::Table(_) | Tag::CodeBlock(_),
            ) => is_aside = true,
            Event::End(TagEnd::Heading(_) | TagEnd::Image | TagEnd::Table | TagEnd::CodeBlock) => {
                is_aside = false
            }
            Event::Text(words) | Event::Code(words) if !is_aside => text.push_str(words),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Paragraph | TagEnd::Item) if !text.trim().is_empty() => break,
            _ => {}
        }
    }
    text.trim().into()
}

/// Each URL stands alone on a line, where no mail client can get its end wrong.
pub fn text(events: &[Event]) -> String {
    let mut text = String::new();
    // Each open list has its next item's number, if it is numbered.
    let mut lists = Vec::new();
    // Each open link or picture has the offset where its words start, and its URL.
    let mut targets = Vec::new();
    for event in events {
        match event {
            Event::Text(words) | Event::Code(words) => {
                text.push_str(if text.ends_with('\n') {
                    words.trim_start_matches(' ')
                } else {
                    words
                });
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Item | TagEnd::TableHead | TagEnd::TableRow) => {
                end_line(&mut text)
            }
            Event::Start(Tag::TableCell) if !text.is_empty() && !text.ends_with('\n') => {
                text.push_str(" | ")
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                targets.push((text.len(), dest_url))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let Some((start, url)) = targets.pop() else { continue };
                // A picture inside a link gives only its words.
                if !targets.is_empty() {
                    continue;
                }
                let words = text.get(start..).unwrap_or_default();
                if url.strip_prefix("mailto:") == Some(words) {
                    continue;
                }
                if words == &**url || url.strip_prefix("https://") == Some(words) {
                    text.truncate(start);
                }
                end_line(&mut text);
                text.extend([url, "\n"]);
            }
            Event::Start(Tag::List(first)) => lists.push(*first),
            Event::Start(Tag::Item) => {
                end_line(&mut text);
                text.push_str(&"  ".repeat(lists.len().saturating_sub(1)));
                match lists.last_mut().and_then(Option::as_mut) {
                    Some(number) => {
                        text.push_str(&format!("{number}. "));
                        *number += 1;
                    }
                    None => text.push_str("- "),
                }
            }
            Event::End(TagEnd::List(_)) => {
                lists.pop();
                if lists.is_empty() {
                    end_paragraph(&mut text);
                }
            }
            Event::End(
                TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table,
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
