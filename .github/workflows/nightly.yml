# Each job searches and fuzzes its own shard, and uploads the corpus with what it found.
# To merge the findings, copy the artifacts' folders over corpus/.
name: nightly
on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  night:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    strategy:
      fail-fast: false
      matrix:
        suite: [queue, store, scan]
        shard: [1, 2]
    env:
      SUITE: ${{ matrix.suite }}
      SHARD: ${{ matrix.shard }}
      SHARDS: 2
      # One seed for all shards, and a new one each night.
      SEED: ${{ github.run_id }}
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.suite }}
          workspaces: |
            .
            fuzz
      - run: cargo fuzz --version || cargo install --locked cargo-fuzz
      - run: cargo build --no-default-features --features "twincheck-suites/$SUITE"
      - uses: actions/cache/restore@v4
        with:
          path: fuzz/corpus
          key: fuzz-${{ matrix.suite }}-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: fuzz-${{ matrix.suite }}-${{ matrix.shard }}-
      - name: Search and fuzz
        run: target/debug/twincheck fuzz "$SUITE" --time 4h --seed "$SEED" --shard "$SHARD/$SHARDS"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: fuzz/corpus
          key: fuzz-${{ matrix.suite }}-${{ matrix.shard }}-${{ github.run_id }}
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: findings-${{ matrix.suite }}-${{ matrix.shard }}
          path: |
            corpus
            fuzz/artifacts

  seeds:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: CARGO_TARGET_DIR=$PWD/target .ci/seeds
