//! `waitlist demo`

use std::io::Write;
use std::sync::Arc;

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use actions::products::{self, demo};
use app::{App, Error};
use domain::products::Slug;

#[derive(clap::Args)]
pub struct Arguments {
    /// The product to fill, which is created with a sample page if it is missing
    #[arg(long, value_name = "SLUG")]
    product: Slug,
    /// How many entries to add
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000_000))]
    entries: u64,
}

pub async fn run(app: Arc<App>, Arguments { product, entries }: Arguments) -> anyhow::Result<()> {
    let is_new = matches!(products::get(&app, &product).await, Err(Error::UnknownProduct));
    products::ensure(&app, product.clone()).await?;
    let product = products::get(&app, &product).await?.slug.clone();
    if is_new {
        demo::page::give(&app, &product).await?;
    }
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len}, {eta} left")?;
    let bar = ProgressBar::new(entries).with_style(style);
    demo::fill(&app, &product, entries, |added| bar.inc(added)).await?;
    bar.finish_and_clear();
    let count = HumanCount(entries);
    let seconds = bar.elapsed().as_secs_f64();
    Ok(writeln!(std::io::stdout(), "Added {count} sample entries to {product} in {seconds:.1} s.")?)
}
