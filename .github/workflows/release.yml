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
      - name: Test, and leave the tested packages in build/packages
        run: .ci/run
      - name: The tag must name this version
        run: test "$GITHUB_REF_NAME" = "v$(build/slanglens --version | cut -d ' ' -f 2)"
      - run: gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md build/packages/*.{tar.gz,vsix}
        env:
          GH_TOKEN: ${{ github.token }}
