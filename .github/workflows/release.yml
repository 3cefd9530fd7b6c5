# A tag such as v1.2.3 drafts a release, with a binary for each platform, and pushes its image.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # With musl a binary is static, and so runs on any Linux whatever it was built on.
        include:
          - { runner: ubuntu-24.04, platform: linux-x86_64, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, platform: linux-aarch64, target: aarch64-unknown-linux-musl }
          - { runner: macos-latest, platform: macos-aarch64, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: waitlist-${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq musl-tools
      - run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - run: cargo +stable build --release --locked --target "$TARGET"
      - run: mkdir "$NAME" && cp "target/$TARGET/release/waitlist" "$NAME"
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$NAME/waitlist" --version)" = "waitlist ${GITHUB_REF_NAME#v}"
      - name: Run the whole journey on this binary
        run: .ci/install-check "$NAME/waitlist"
      - name: Pack it with the manual and the deployment files
        run: |
          cp -R README.md SECURITY.md .env.example docs deploy "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz
          if-no-files-found: error

  image:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - uses: docker/setup-qemu-action@v3
      - name: Put each static binary in an image, and push them under one name
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          for pair in x86_64:amd64 aarch64:arm64; do
            folder="waitlist-linux-${pair%:*}" architecture="${pair#*:}"
            tar -xzf "$folder.tar.gz"
            docker build --platform "linux/$architecture" --build-context "binary=$folder" --tag "$image-$architecture" --push .
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
