name: Nightly triage
on:
  schedule:
    - cron: "0 3 * * *"
permissions:
  contents: read
env:
  VIS_ARCHIVE_URL: ${{ vars.VIS_ARCHIVE_URL }}

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
      - run: curl -fsSL "$VIS_ARCHIVE_URL" | sudo tar -xz -C /usr/local --strip-components=1
      - run: vis batch jobs.jsonl --shard "$SHARD/4" --run-id "$GITHUB_RUN_ID" --schema label.schema.json
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - run: vis sessions export --all > "shard$SHARD.jsonl"
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard${{ matrix.shard }}
          path: shard*.jsonl

  merge:
    needs: shard
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: curl -fsSL "$VIS_ARCHIVE_URL" | sudo tar -xz -C /usr/local --strip-components=1
      - run: vis sessions import shard*.jsonl
      - run: vis sessions export --all --format html > report.html
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
