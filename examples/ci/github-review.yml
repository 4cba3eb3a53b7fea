name: Review
on: pull_request
permissions:
  contents: read
  pull-requests: write
# A run for an older push must not overwrite the summary of a newer one.
concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/vis@v0.1.0
        with:
          command: review
          post: true
          fail-on: high
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
