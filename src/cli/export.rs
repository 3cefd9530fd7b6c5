//! `waitlist export`

use std::io::{ErrorKind, Write};
use std::pin::pin;
use std::sync::Arc;

use anyhow::Context;
use futures_util::TryStreamExt;

use actions::export::{self, Format, Selection};
use actions::products;
use app::{Actor, App};
use domain::products::Slug;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this product's entries
    #[arg(long, value_name = "SLUG")]
    product: Option<Slug>,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub async fn run(app: Arc<App>, Arguments { product, format }: Arguments) -> anyhow::Result<()> {
    let product = match product {
        Some(slug) => {
            let found = products::get(&app, &slug).await;
            Some(found.with_context(|| format!("--product {slug}"))?.slug.clone())
        }
        None => None,
    };
    let selection = Selection { format, product, ..Selection::default() };
    let mut chunks = pin!(export::start(app, &Actor::command_line(), selection).await?);
    while let Some(chunk) = chunks.try_next().await? {
        match std::io::stdout().write_all(&chunk) {
            // The reader, such as `head`, has all that it wants.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
            written => written.context("cannot write the export")?,
        }
    }
    Ok(())
}
