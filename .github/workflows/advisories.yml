# Looks up the crates in Cargo.lock in RustSec's database. It runs weekly too, since an advisory
# can appear with no commit of ours.
name: Advisories

on:
  push:
    branches: [main]
  pull_request:
    paths: [Cargo.lock, deny.toml]
  schedule:
    - cron: "17 6 * * 1"

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check advisories
          arguments: --workspace --locked
