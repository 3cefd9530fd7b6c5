//! One email in a list of them.

use domain::products::Product;

pub struct Row {
    pub path: String,
    pub title: String,
    /// When it is sent, or how far it has got.
    pub detail: String,
    pub tag: Option<Tag>,
}

pub struct Tag {
    pub text: &'static str,
    /// One of the classes that tone a `.tag`, or empty.
    pub tone: &'static str,
}

/// A subject as a title, with the one merge field filled in that is the same for everyone.
pub fn title(product: &Product, subject: &str) -> String {
    subject.replace("{{ product }}", &product.settings.name)
}
