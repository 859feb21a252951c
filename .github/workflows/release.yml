name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: ubuntu-22.04, target: x86_64-unknown-linux-gnu}
          - {os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: macos-latest, target: x86_64-apple-darwin}
          - {os: windows-latest, target: x86_64-pc-windows-msvc}
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup target add "$TARGET"
      - name: Build
        run: |
          # One static binary then serves every Linux, and Windows needs no runtime library.
          if [[ $RUNNER_OS != macOS ]]; then export RUSTFLAGS="-C target-feature=+crt-static"; fi
          cargo build --locked --profile dist --features shared-state --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            target/${{ matrix.target }}/dist/kfc
            target/${{ matrix.target }}/dist/kfc.exe
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: binaries
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          binaries=()
          for file in binaries/*/kfc*; do binaries+=("$(basename "$(dirname "$file")")=$file"); done
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          packaging/build.py --out dist --url "$url" "${binaries[@]}"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*

  image:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          docker build --file deploy/Dockerfile --tag kfc \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" .
      - name: Check that it verifies a file
        run: |
          docker run --rm --read-only --tmpfs /tmp --cap-drop ALL --network none --entrypoint sh kfc \
            -c 'mkdir /tmp/code && echo "print(1)" > /tmp/code/one.py && kfc verify --strict /tmp/code'
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker tag kfc "$image"
          docker push "$image"
