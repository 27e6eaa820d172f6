name: Release the catalog

on:
  push:
    branches: [main]
  # Weekly, which renews an index that lasts 30 days.
  schedule:
    - cron: "23 4 * * 2"
  workflow_dispatch:
    inputs:
      first_release:
        description: Nothing was ever published at the catalog's address
        type: boolean
      accept_index:
        description: The digest of the live index, if its key has been retired
        type: string

permissions: {}

# Each run builds on what the last one deployed, so none may overlap another or be cut short.
concurrency:
  group: release
  cancel-in-progress: false

env:
  AROMBA_CATALOG_URL: ${{ vars.AROMBA_CATALOG_URL }}
  AROMBA_BINARIES: dist/bin

jobs:
  # Apart from the key, so that no dependency's build script runs beside it.
  compile:
    name: Compile the publisher
    if: vars.AROMBA_CATALOG_URL != '' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: ci/install-rust
      - run: install -D -t dist/bin "$(ci/build)/aromba-publish"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: publisher
          path: dist/bin
          retention-days: 1

  release:
    name: Sign, deploy and check
    needs: compile
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    environment:
      name: release
      url: ${{ vars.AROMBA_CATALOG_URL }}
    permissions:
      contents: read
      pages: write # to deploy
      id-token: write # to show Pages where the deployment comes from
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: publisher
          path: dist/bin
      - run: chmod +x dist/bin/aromba-publish
      - run: ci/release build
        env:
          AROMBA_RELEASE_KEY: ${{ secrets.AROMBA_RELEASE_KEY }}
          AROMBA_KEY_PASSWORD: ${{ secrets.AROMBA_KEY_PASSWORD }}
          AROMBA_FIRST_RELEASE: ${{ inputs.first_release }}
          AROMBA_ACCEPT_INDEX: ${{ inputs.accept_index }}

      - if: vars.AROMBA_S3_BUCKET == ''
        uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          # A job that is run again would otherwise find two of one name.
          name: pages-${{ github.run_attempt }}
          path: dist/catalog
          # Without this, .well-known/ is dropped.
          include-hidden-files: true
      - if: vars.AROMBA_S3_BUCKET == ''
        uses: actions/deploy-pages@368f82528645a54fb793d4d04e342629a3f51346 # v5.0.1
        with:
          artifact_name: pages-${{ github.run_attempt }}

      - if: vars.AROMBA_S3_BUCKET != ''
        run: sudo apt-get -qq update && sudo apt-get -qq install rclone
      - if: vars.AROMBA_S3_BUCKET != ''
        run: ci/release upload
        env:
          AROMBA_S3_BUCKET: ${{ vars.AROMBA_S3_BUCKET }}
          AROMBA_S3_ENDPOINT: ${{ vars.AROMBA_S3_ENDPOINT }}
          AWS_REGION: ${{ vars.AWS_REGION }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}

      - run: ci/release check
        env:
          AROMBA_DEPLOY_WAIT: ${{ vars.AROMBA_DEPLOY_WAIT }}

  # GitHub pauses a schedule after 60 days without activity. Enabling the workflow again starts that count anew.
  stay-scheduled:
    name: Keep the schedule
    if: github.event_name == 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write # to enable this workflow
    steps:
      - run: gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/release.yml/enable"
        env:
          GH_TOKEN: ${{ github.token }}
