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
          go-version: "1.26.x" # go.mod names the oldest, which lacks later fixes
          check-latest: true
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
          go-version: "1.26.x" # go.mod names the oldest, which lacks later fixes
          check-latest: true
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

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x" # go.mod names the oldest, which lacks later fixes
          check-latest: true
          cache: false
      - name: Cross-compile every target
        run: scripts/release.sh "$VERSION"
        env:
          VERSION: ${{ github.ref_type == 'tag' && github.ref_name || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          retention-days: 1

  # Each archive runs on the system that it is for.
  install:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: linux/amd64, os: ubuntu-latest}
          - {target: linux/arm64, os: ubuntu-24.04-arm}
          - {target: darwin/amd64, os: macos-15-intel}
          - {target: darwin/arm64, os: macos-latest}
          - {target: windows/amd64, os: windows-latest}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26.x" # go.mod names the oldest, which lacks later fixes
          check-latest: true
      - uses: actions/download-artifact@v5
        with:
          name: dist
          path: dist
      - run: test "$(go env GOHOSTOS)/$(go env GOHOSTARCH)" = "${{ matrix.target }}"
      - run: scripts/check-install.sh dist
