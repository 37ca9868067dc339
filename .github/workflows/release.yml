# Builds the wheels and the npm package. A tag such as v0.1.0 also attaches them to a release.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        # `platform` is as Node names it.
        include:
          - { runner: ubuntu-24.04, platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: macos-15, platform: darwin-arm64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
          rust-toolchain: stable
      - name: Try the wheel, and keep its program for the npm package
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          python -m venv trial
          trial/bin/pip install dist/*.whl
          trial/bin/mumt check examples/triangle --only double
          mkdir programs
          cp trial/bin/mumt "programs/mumt-$PLATFORM"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.platform }}
          path: dist
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.platform }}
          path: programs

  npm:
    needs: wheel
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: program-*
          merge-multiple: true
          path: programs
      - name: Pack all four programs
        run: |
          chmod +x programs/*
          mkdir -p npm/bin dist
          cp programs/* npm/bin
          MUMT_BINARY="$PWD/programs/mumt-linux-x64" npm pack ./npm --pack-destination dist
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist

  attach:
    if: github.ref_type == 'tag'
    needs: npm
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: "{wheel-*,npm}"
          merge-multiple: true
          path: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --draft --generate-notes dist/*
