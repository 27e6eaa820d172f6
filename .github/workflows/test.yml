name: Test

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Lint and test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    container:
      # The tests want Debian 12 with its newest updates. They see no secret.
      image: rust:1-bookworm # zizmor: ignore[unpinned-images]
      # They make namespaces, mounts and containers of their own, and overlays need a real file system below them.
      options: --privileged --init --volume /var/tmp
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          init-shell: none
          generate-run-shell: false
      - run: git config --system --add safe.directory '*'
      - run: ci/install-rust
      - run: ci/test

  skills:
    name: Review skills
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: ci/install-rust
      - run: ci/review
        env:
          AROMBA_CATALOG_URL: ${{ vars.AROMBA_CATALOG_URL }}
