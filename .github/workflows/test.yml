name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    # Debian, whose packages `.ci/run` installs. Ubuntu's Chromium is a snap.
    container:
      image: rust:1-trixie
      # The Debian package is tried under systemd, in a container inside this one.
      options: --privileged
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends python3
      - run: rustup component add clippy rustfmt
      # `.ci/run` installs Mailpit, Garage and cargo-deny with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
