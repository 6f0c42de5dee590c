name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
      - run: scripts/package
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md build/packages/*.{tar.gz,vsix}
        env:
          GH_TOKEN: ${{ github.token }}
