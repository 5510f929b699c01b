name: Pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install -y libjackson2-databind-java libgoogle-gson-java
      # Ubuntu's AppArmor profile denies Chromium the user namespaces that its sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo test --workspace --locked

  legs:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The checkout is a merge commit, and its first parent is the base branch.
          fetch-depth: 2
      - run: cargo xtask legs --check
      - run: cargo xtask legs --since HEAD^1 --annotations --out target/legs
      - if: ${{ !cancelled() && hashFiles('target/legs/summary.md') != '' }}
        run: cat target/legs/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: legs
          path: target/legs

  revert:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # It informs the reviewer. A change that keeps the behaviour has no test to fail.
    continue-on-error: true
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: ./legs
        with:
          arguments: --keep=xtask/legs

  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install nightly --profile minimal
      # Read only: what a pull request grows never reaches the nightly corpus.
      - uses: actions/cache/restore@v4
        with:
          path: target/corpus
          key: corpus-
          restore-keys: corpus-
      - run: cargo xtask fuzz --seconds 30 --jobs 4 --corpus target/corpus --out target/fuzz
      - if: ${{ !cancelled() && hashFiles('target/fuzz/fuzz.md') != '' }}
        run: cat target/fuzz/fuzz.md >> "$GITHUB_STEP_SUMMARY"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: findings
          path: target/fuzz
