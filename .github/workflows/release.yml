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
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --strip --out wheels
      # The wheel's binary is reused, since it was linked against an old enough C library.
      - name: Try the binary, and pack it with its completions
        env:
          TARGET: ${{ matrix.target }}
        run: |
          mkdir -p dist pack/completions
          cp wheels/*.whl dist
          unzip -j wheels/*.whl '*/scripts/keylint' -d pack
          pack/keylint completions bash > pack/completions/keylint.bash
          pack/keylint completions zsh > pack/completions/_keylint
          pack/keylint completions fish > pack/completions/keylint.fish
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            test "$(pack/keylint --version)" = "keylint ${GITHUB_REF_NAME#v}"
          fi
          tar -czf "dist/keylint-$TARGET.tar.gz" -C pack keylint completions
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: cargo package --locked
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: dist
        run: |
          cp ../target/package/*.crate .
          sha256sum -- keylint* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
