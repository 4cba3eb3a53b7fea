# If the tests fail, leaves a patch that makes them pass. If they pass, no model is asked.
name: Fix the build
on:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  fix:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # Install the project's dependencies here: the model's commands have no network.
      - uses: OWNER/vis@v0.1.0
        id: vis
        with:
          prompt: Make the tests pass.
          verify: ./run-tests
          args: --verify-first --timeout 20m
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - uses: actions/upload-artifact@v4
        if: steps.vis.outputs.patch != ''
        with:
          name: fix
          path: ${{ steps.vis.outputs.patch }}
