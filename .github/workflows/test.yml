name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  # The runner is left as it comes: it gives user namespaces no capabilities, so the sandbox must do without.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Test the sandbox of a stock runner
        run: "cargo test --locked --no-default-features --test cli -- doctor:: verify::"
      - name: Allow the user namespaces in which tests make their machines
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo test --locked --no-default-features --no-fail-fast

  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Test the sandbox
        run: "cargo test --locked --no-default-features --no-fail-fast -- sandbox_macos:: sandbox::macos::"
      - name: Test the rest, with the GNU programs that those tests call
        if: ${{ !cancelled() }}
        run: |
          brew install bash coreutils gnu-sed
          brew=$(brew --prefix)
          export PATH=$brew/opt/coreutils/libexec/gnubin:$brew/opt/gnu-sed/libexec/gnubin:$PATH
          cargo test --locked --no-default-features --no-fail-fast -- --skip sandbox_macos:: --skip sandbox::macos::
