name: tests
on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - uses: mamba-org/setup-micromamba@v2
      - name: Let a test mount a small disk
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: CARGO_TARGET_DIR=$PWD/target .ci/run
