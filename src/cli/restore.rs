//! `waitlist restore`

#[derive(clap::Args)]
pub struct Arguments {}

pub async fn run(_: crate::config::Config, _: Arguments) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
