# For pull requests from forks. The job that reads the stranger's code has the model's key and a token that can only
# read. The job that can write checks nothing out and asks no model.
name: Review
on: pull_request_target
permissions: {}
concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      # Run nothing from this checkout in any other step, and do not pass --trust.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/vis@v0.1.0
        id: vis
        with:
          command: review
          args: --max-cost 2
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: review
          path: ${{ steps.vis.outputs.record }}

  post:
    needs: review
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: review
      - uses: OWNER/vis@v0.1.0
        with:
          command: review
          from: record.json
          post: true
