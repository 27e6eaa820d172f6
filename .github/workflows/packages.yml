name: Release the programs

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: packages-${{ github.ref }}
  cancel-in-progress: false

jobs:
  # Apart from the key, so that no dependency's build script runs beside it.
  build:
    name: Build on ${{ matrix.runner }}
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: ci/install-rust
      - run: ci/package build
        env:
          AROMBA_TAG: ${{ github.ref_name }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: packages-${{ matrix.runner }}
          path: dist/packages
          retention-days: 1

  publish:
    name: Sign and publish
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: release
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: packages-*
          merge-multiple: true
          path: dist/packages
      - run: sudo apt-get -qq update && sudo apt-get -qq install minisign
      - run: ci/package sign
        env:
          AROMBA_RELEASE_KEY: ${{ secrets.AROMBA_RELEASE_KEY }}
          AROMBA_KEY_PASSWORD: ${{ secrets.AROMBA_KEY_PASSWORD }}
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/packages/*
        env:
          GH_TOKEN: ${{ github.token }}
