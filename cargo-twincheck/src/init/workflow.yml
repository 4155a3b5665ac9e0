# On a pull request: the same answers as its base, and no more work. At night: a long search, with a fresh seed.
name: twincheck
on:
  pull_request:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  twincheck:
    runs-on: ubuntu-latest
    timeout-minutes: 360
    defaults:
      run:
        # Named, it has `pipefail`.
        shell: bash
        working-directory: <FOLDER>
    env:
      REPORT: ${{ github.workspace }}/twincheck-report.md
      # With `CI` set, a test would print its findings and not save them.
      CI: ""
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          lfs: true
          submodules: recursive
<FETCH>
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: <FOLDER>
      - name: Install the twincheck that the tests use
        run: |
          manifest=$(cargo metadata --format-version 1 --all-features |
            jq -er 'first(.packages[] | select(.name == "twincheck")).manifest_path')
          cargo install --debug --locked --path "$(dirname "$manifest")/cargo-twincheck" --target-dir target/twincheck/tool
      - name: Against the base
        if: github.event_name == 'pull_request'
        # Less than the job has, so that the report is kept.
        timeout-minutes: 330
        run: |
          # The checkout is the pull request merged into its base, as that is now.
          base=$(git rev-parse --short HEAD^1)
          cargo twincheck test <SUITES> --no-fail-fast --report "$REPORT" --against "$base" --seed 0
      - name: Search
        if: github.event_name != 'pull_request'
        timeout-minutes: 330
        env:
          # For all the tests together.
          SEARCH_SECONDS: 3600
        run: |
          tests=$(cargo twincheck test <SUITES> -- --list | grep -c ': test$')
          cargo twincheck test <SUITES> --no-fail-fast --report "$REPORT" --time "$((SEARCH_SECONDS * 1000 / tests))ms"
      - name: Show the report
        if: ${{ always() && hashFiles('twincheck-report.md') != '' }}
        run: cat "$REPORT" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ always() }}
        with:
          name: twincheck
          path: |
            twincheck-report.md
            **/corpus/**/*.ron
            !**/target/**
