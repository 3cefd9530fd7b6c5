//! Markdown as plain text.

use pulldown_cmark::{Event, Tag, TagEnd};

pub fn first_paragraph(events: &[Event]) -> String {
    let (mut text, mut is_aside) = (String::new(), false);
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
    let (mut lists, mut targets) = (Vec::new(), Vec::new());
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
                // A picture inside a link gives only its words.
                let Some((start, url)) = targets.pop().filter(|_| targets.is_empty()) else {
                    continue;
                };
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
                        text.push_str(&format!("{}. ", std::mem::replace(number, *number + 1)))
                    }
                    None => text.push_str("- "),
                }
            }
            Event::End(TagEnd::List(_)) if lists.pop().is_some() && lists.is_empty() => {
                end_paragraph(&mut text)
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
