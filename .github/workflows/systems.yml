# The systems that .ci/run doesn't cover. Each runs the Go tests, which drive the real binary, and the self-test.
name: Other systems
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-15, macos-15-intel, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make build && bin/tenon doctor --self-test
      - run: make test-go
