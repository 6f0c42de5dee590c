# Checks and tests the Slang kernels of a repository. Copy it to .github/workflows/.
# Set the repository variable SLANGLENS_ARCHIVE to the address of a slanglens .tar.gz, as scripts/package makes it.
name: Slang kernels

on: [push, pull_request]

permissions:
  contents: read

jobs:
  slanglens:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install slanglens
        env:
          ARCHIVE: ${{ vars.SLANGLENS_ARCHIVE }}
        run: |
          curl --fail --silent --show-error --location "$ARCHIVE" | tar -xz --strip-components=1 -C "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: slanglens check --warnings-as-errors --format github
      - run: slanglens fmt --check --format github
      - run: slanglens test --device cpu --format github
