name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: .ci/run

  arm:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      QLAB_KERNEL: neon
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go test ./sim/... ./qasm/...
      - name: Benchmark
        shell: bash
        run: |
          {
            echo '```'
            go test -p 1 -run '^$' -bench 'Peak|Kinds|Matrices|Small|Width' -benchtime 200ms \
              ./sim ./sim/internal/kernel ./sim/internal/linalg ./sim/internal/mps
            echo '```'
          } | tee -a "$GITHUB_STEP_SUMMARY"

  install:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Cross-compile every target
        run: scripts/release.sh
      - run: scripts/check-install.sh dist
