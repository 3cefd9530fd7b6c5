//! Which answers are compressed.

use axum::body::HttpBody;
use axum::response::Response;
use tower_http::CompressionLevel;
use tower_http::compression::predicate::NotForContentType;
use tower_http::compression::{CompressionLayer, DefaultPredicate, Predicate};

/// Most pages are compressed anew for each view, so speed matters more for them than size.
pub const FOR_EACH_VIEW: CompressionLevel = CompressionLevel::Fastest;

/// The console must not use this. Its pages can hold a secret beside words that another site chose,
/// and their compressed length would give the secret away.
pub fn compression(
    level: CompressionLevel,
) -> CompressionLayer<impl Predicate + Send + Sync + 'static> {
    let text = DefaultPredicate::new().and(NotForContentType::const_new("font/")).and(IsWhole);
    CompressionLayer::new().quality(level).compress_when(text)
}

/// Leaves downloads alone, so that the server can tell them from compressed pages.
#[derive(Clone, Copy)]
struct IsWhole;

impl Predicate for IsWhole {
    fn should_compress<B: HttpBody>(&self, response: &Response<B>) -> bool {
        response.body().size_hint().exact().is_some()
    }
}
