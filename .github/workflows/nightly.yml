name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two campaigns at once would each save a corpus that lacks the other's inputs.
concurrency:
  group: nightly

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install nightly --profile minimal
      - uses: actions/cache/restore@v4
        with:
          path: target/corpus
          key: corpus-
          restore-keys: corpus-
      - run: >-
          cargo xtask fuzz --long --seconds 600 --jobs 4 --seed ${{ github.run_id }}
          --shard ${{ matrix.shard }}/${{ strategy.job-total }} --corpus target/corpus --out target/fuzz
      # As for the legs, the artifact holds its shard's folder.
      - if: ${{ !cancelled() }}
        run: mkdir target/shards && mv target/corpus target/shards/${{ matrix.shard }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: corpus-${{ matrix.shard }}
          path: target/shards
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings-${{ matrix.shard }}
          path: target/fuzz

  verify:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install nightly --profile minimal && rustup component add llvm-tools
      - run: sudo apt-get update && sudo apt-get install -y libjackson2-databind-java libgoogle-gson-java
      - uses: actions/download-artifact@v5
        with:
          pattern: corpus-*
          merge-multiple: true
          path: target/shards
      - run: cargo xtask fuzz --corpus target/corpus --out target/fuzz --merge target/shards/*
      # A shard's finding fails the merge, and the corpus is still worth keeping.
      - if: ${{ !cancelled() && hashFiles('target/fuzz/fuzz.md') != '' }}
        uses: actions/cache/save@v4
        with:
          path: target/corpus
          key: corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - run: cargo xtask fuzz --coverage --corpus target/corpus --out target/fuzz
      - if: ${{ !cancelled() }}
        run: cargo xtask verify --all --require asan --corpus target/corpus --out target/fuzz/verify
      - if: ${{ !cancelled() && hashFiles('target/fuzz/fuzz.md') != '' }}
        run: cat target/fuzz/*.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: campaign
          path: target/fuzz
