# The bundled subsystems against the base of a pull request: the same answers, and no more work.
name: base
on: pull_request

permissions:
  contents: read

jobs:
  base:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: Swatinem/rust-cache@v2
      - run: cargo install --debug --locked --path cargo-twincheck --target-dir target/twincheck/tool
      # The checkout is the pull request merged into its base, as that is now.
      - run: cargo twincheck run --no-deps --against HEAD^1 --report report.md
        # Less than the job has, so that the report is kept.
        timeout-minutes: 75
      - if: ${{ always() && hashFiles('report.md') != '' }}
        run: cat report.md >>"$GITHUB_STEP_SUMMARY"
