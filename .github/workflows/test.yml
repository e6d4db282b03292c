name: Test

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
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: oven-sh/setup-bun@v2
      - name: Install the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          # Ubuntu's AppArmor policy denies bubblewrap its user namespace.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install a current bash
        if: runner.os == 'macOS'
        # The tests compare the command analysis with bash 4 syntax.
        run: brew install bash
      - run: bun run test
      - name: Check that the sandbox works, since its tests are skipped otherwise
        if: ${{ !cancelled() }}
        run: bun apps/cli/src/main.ts --sandbox require explain true
      - run: bun run check
        if: ${{ !cancelled() }}
