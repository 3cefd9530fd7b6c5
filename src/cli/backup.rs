//! `waitlist backup`

#[derive(clap::Args)]
pub struct Arguments {}

pub async fn run(_: std::sync::Arc<crate::actions::App>, _: Arguments) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
