use super::*;

const OURS: &str = "https://example.com/s?ref=a_b";

fn merged(source: &str) -> (String, String) {
    let document = Document::merging(source, |name| match name {
        "url" => Merged::Link(OURS.into()),
        "rank" => Merged::Number(1234, "1,234".into()),
        "name" => Merged::Text("Zoë & <b>*Bo*</b> https://spam.example".into()),
        _ => Merged::Text(String::new()),
    });
    assert_eq!(document.problems, [""; 0], "{source}");
    (document.to_html(&ON_A_PAGE), document.to_text())
}

#[test]
fn nothing_runs_and_what_cannot_be_shown_is_told() {
    let document =
        Document::read("# Hi\n<script>x</script>\n\n[a](javascript:x) [b](c.html) ![d](d.png)");
    assert_eq!(
        document.to_html(&ON_A_PAGE),
        "<h2>Hi</h2>\n<p>&lt;script&gt;x&lt;/script&gt;\n</p>\n<p>a b d</p>\n"
    );
    assert_eq!(document.problems.len(), 4);
}

#[test]
fn what_a_visitor_typed_neither_formats_nor_links() {
    let (html, text) = merged("Hi **{{ name }}**, {{ none | friend }}!");
    assert_eq!(
        html,
        "<p>Hi <strong>Zoë &amp; &lt;b&gt;*Bo*&lt;/b&gt; https://spam.example</strong>, friend!</p>\n"
    );
    assert_eq!(text, "Hi Zoë & <b>*Bo*</b> https://spam.example, friend!");
}

#[test]
fn links_lead_where_they_were_meant_to() {
    let name = "Zo%C3%AB%20%26%20%3Cb%3E%2ABo%2A%3C%2Fb%3E%20https%3A%2F%2Fspam.example";
    for (source, target) in [
        ("[a](https://a.example/?n={{ name }})", &*format!("https://a.example/?n={name}")),
        ("https://a.example/?n={{ name }}", &format!("https://a.example/?n={name}")),
        (
            "[a](https://a.example/?u={{ url }})",
            "https://a.example/?u=https%3A%2F%2Fexample.com%2Fs%3Fref%3Da_b",
        ),
        ("[a]({{ url }}&utm_source=mail)", &format!("{OURS}&utm_source=mail")),
        ("[a](https://a.example/{{ rank }})", "https://a.example/1234"),
        ("[a](www.a.example/app)", "https://www.a.example/app"),
        ("[a](a.example:8080)", "https://a.example:8080"),
        ("[a](tel:+15550100)", "tel:+15550100"),
        ("[a][1]\n\n[1]: https://a.example/b", "https://a.example/b"),
        ("See https://a.example/__init__/a*b*c.", "https://a.example/__init__/a*b*c"),
        ("**www.a.example**", "https://www.a.example"),
        ("<https://a.example/b>", "https://a.example/b"),
        ("[https://a.example](https://b.example)", "https://b.example"),
    ] {
        let (html, text) = merged(source);
        assert!(
            html.contains(&format!(r#"<a href="{}">"#, target.replace('&', "&amp;"))),
            "{html}"
        );
        assert!(
            html.matches("<a ").count() == 1 && text.lines().any(|line| line == target),
            "{text}"
        );
    }
    assert_eq!(merged("`https://a.example`").0, "<p><code>https://a.example</code></p>\n");
    assert_eq!(merged("Ask a@a.example").1, "Ask a@a.example");
}

#[test]
fn a_url_stands_alone_in_the_text() {
    let (_, text) =
        merged("See {{ url }} or [your page]({{ url }}) today\n\n1. One\n2. Two\n\nBye");
    assert_eq!(text, format!("See\n{OURS}\nor your page\n{OURS}\ntoday\n\n1. One\n2. Two\n\nBye"));
}

#[test]
fn pictures_tables_and_buttons_are_shown() {
    let (html, text) = merged(
        "[![](https://a.example/b.png)](https://b.example/)\n\n| Plan | Price |\n|---|--:|\n| {{ none | Pro }} | 9 |\n\n[Go](a.example \"button\")",
    );
    for part in [
        r#"<a href="https://b.example/"><img loading="lazy" src="https://a.example/b.png" alt="b.example" /></a>"#,
        r#"<td>Pro</td><td align="right">9</td>"#,
        r#"<a href="https://a.example" class="button primary">Go</a>"#,
    ] {
        assert!(html.contains(part), "{html}");
    }
    assert_eq!(
        text,
        "b.example\nhttps://b.example/\n\nPlan | Price\nPro | 9\n\nGo\nhttps://a.example"
    );
}

#[test]
fn a_summary_is_the_first_paragraph_in_plain_text() {
    assert_eq!(summary("Notes **that**\nsync.\n\nMore."), "Notes that sync.");
    assert_eq!(
        summary("# Lantern\n\n![A shot](https://a.example/b.png)\n\nA light.\n\nMore."),
        "A light."
    );
    assert_eq!(summary(&"é".repeat(300)).chars().count(), 201);
}
