name: Sanitizers

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 3 * * 1"

permissions:
  contents: read

jobs:
  sanitize:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        suite: [address, thread]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: ${{ matrix.suite }}-ccache-${{ github.sha }}
          restore-keys: ${{ matrix.suite }}-ccache-
      - run: scripts/sanitize ${{ matrix.suite }}
      # Fuzzing may find an old fault at any time, so it does not judge a change.
      - if: matrix.suite == 'address' && github.event_name == 'schedule'
        run: scripts/fuzz --seconds 300
      - if: failure() && matrix.suite == 'address'
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: |
            build/address/fuzz/*/log
            build/address/fuzz/*/*-*
