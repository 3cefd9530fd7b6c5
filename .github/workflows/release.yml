# A tag such as v1.2.3 drafts a release, with a binary for each platform and the Debian packages,
# and pushes its image.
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
        # Each is built on its own kind of machine, so that it can be run there.
        include:
          - { runner: ubuntu-24.04, system: linux, architecture: x86_64 }
          - { runner: ubuntu-24.04-arm, system: linux, architecture: aarch64 }
          - { runner: macos-latest, system: macos, architecture: aarch64 }
    runs-on: ${{ matrix.runner }}
    env:
      ARCHITECTURE: ${{ matrix.architecture }}
      NAME: waitlist-${{ matrix.system }}-${{ matrix.architecture }}
      RUSTUP_TOOLCHAIN: stable
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: mkdir "$NAME"
      - name: Make the static binary and the Debian package
        if: matrix.system == 'linux'
        run: |
          rustup target add "$ARCHITECTURE-unknown-linux-musl"
          pipx install --include-deps cargo-zigbuild
          deploy/package "$ARCHITECTURE"
          cp "target/dist/waitlist-$ARCHITECTURE" "$NAME/waitlist"
          cp "target/dist/waitlist-$ARCHITECTURE.deb" .
      - name: Make the binary for macOS
        if: matrix.system == 'macos'
        run: cargo build --release --locked && cp target/release/waitlist "$NAME"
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
          path: |
            ${{ env.NAME }}.tar.gz
            waitlist-*.deb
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
      - run: sha256sum -- *.tar.gz *.deb > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz ./*.deb SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
