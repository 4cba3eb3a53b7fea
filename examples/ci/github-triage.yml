name: Triage
on:
  issues:
    types: [opened]
permissions:
  issues: write

jobs:
  label:
    runs-on: ubuntu-latest
    steps:
      # The issue is a stranger's text, so the model gets no tools, and can answer only with one of three labels.
      - uses: OWNER/vis@v0.1.0
        id: vis
        with:
          prompt: Label this report.
          input: |
            ${{ github.event.issue.title }}

            ${{ github.event.issue.body }}
          schema: '{"type": "object", "required": ["label"], "properties": {"label": {"enum": ["bug", "feature", "question"]}}}'
          args: --tools ""
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - run: gh issue edit "$ISSUE" --add-label "$LABEL"
        env:
          ISSUE: ${{ github.event.issue.html_url }}
          LABEL: ${{ fromJSON(steps.vis.outputs.value).label }}
          GH_TOKEN: ${{ github.token }}
