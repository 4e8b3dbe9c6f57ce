name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/patchpilot-ci/api.github.com-*.json
          key: downloads-${{ hashFiles('.ci/tools.sh') }}
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - name: Build the image, and use it as the command line
        run: .ci/image.sh patchpilot

  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: npm ci --ignore-scripts
      - name: Install the package, and use it
        run: |
          npm pack
          npm install --global ./patchpilot-*.tgz
          patchpilot --help
          node .ci/smoke.mjs node "$(npm root --global)/patchpilot/dist/cli/bin.js"
      - name: Build the single executable, and use it
        run: |
          npm run build:executable
          node .ci/smoke.mjs --all "$PWD"/release/patchpilot-*
      - name: Install it as a release would
        run: .ci/install-scripts.sh release
