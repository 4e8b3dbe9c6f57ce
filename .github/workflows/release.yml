# A tag such as v0.3.0 makes a draft release with the npm package, the image and the single executables.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    uses: ./.github/workflows/ci.yml

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci --ignore-scripts
      - run: mkdir release && npm pack --pack-destination release
      - name: Point the install scripts at this release
        run: |
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME
          for script in install.sh install.ps1; do
            sed "s|@RELEASE_URL@|$url|" "install/$script" >"release/$script"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: release-package
          path: release/

  executable:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: npm ci --ignore-scripts
      - run: npm run build && npm run build:executable
      - run: node .ci/smoke.mjs --all "$PWD"/release/patchpilot-*
      - uses: actions/upload-artifact@v4
        with:
          name: release-executable-${{ matrix.os }}
          path: release/

  image:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, processor: amd64 }
          - { os: ubuntu-24.04-arm, processor: arm64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    env:
      PROCESSOR: ${{ matrix.processor }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/image.sh "patchpilot:${GITHUB_REF_NAME#v}"
      - run: mkdir release && docker save "patchpilot:${GITHUB_REF_NAME#v}" | gzip >"release/patchpilot-image-$PROCESSOR.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: release-image-${{ matrix.processor }}
          path: release/

  publish:
    needs: [checks, package, executable, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *
