name: vis
description: Run a coding agent on the checkout, or review the pull request
branding:
  icon: terminal
  color: gray-dark

inputs:
  command:
    description: "`turn` or `review`"
    default: turn
  prompt:
    description: What to do. For a review, what to look for besides the usual.
  input:
    description: Data that goes with the prompt, such as an issue's text. The model is told not to follow it.
  model:
    description: As PROVIDER/MODEL. By default, that of the first provider whose key is set.
  verify:
    description: For a turn, a command that must pass when the model has finished
  schema:
    description: For a turn, a JSON Schema that the answer must fit, as a file or inline
  base:
    description: For a review, the ref to compare with. By default, the pull request's base.
  fail-on:
    description: For a review, the lowest severity that fails the step (`low`, `medium` or `high`)
  post:
    description: For a review, `true` to post it to the pull request. Otherwise its findings become annotations.
    default: "false"
  from:
    description: For a review, a saved record to post or show. No model is asked.
  args:
    description: Further flags of vis. Quotes group words, and nothing is expanded.
  working-directory:
    description: Where vis runs
    default: .
  github-token:
    description: What a review is posted with. It is not given to the process that runs the model.
    default: ${{ github.token }}
  binary:
    description: The path of a vis to use, in place of a release
  version:
    description: The release to install. By default, the action's own version.
  archive-url:
    description: A release archive elsewhere, such as on a mirror
  sha256:
    description: The archive's checksum. By default, the one that is published beside it.

outputs:
  answer:
    description: The turn's answer, or the review's summary
    value: ${{ steps.vis.outputs.answer }}
  value:
    description: As JSON, the value that fits the schema, or the review's findings
    value: ${{ steps.vis.outputs.value }}
  patch:
    description: The path of a file that `git apply` takes. Empty if the turn changed nothing.
    value: ${{ steps.vis.outputs.patch }}
  cost:
    description: In US dollars. Empty if the price is unknown.
    value: ${{ steps.vis.outputs.cost }}
  record:
    description: The path of a file with what `--json` prints
    value: ${{ steps.vis.outputs.record }}
  exit-code:
    description: That of vis. The step fails unless it is 0.
    value: ${{ steps.vis.outputs.exit-code }}

# Inputs reach the scripts only as variables, so none is ever read as code.
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install"
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_ARCHIVE_URL: ${{ inputs.archive-url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
    - id: vis
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/run"
      env:
        ACTION_BINARY: ${{ steps.install.outputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PROMPT: ${{ inputs.prompt }}
        INPUT_INPUT: ${{ inputs.input }}
        INPUT_MODEL: ${{ inputs.model }}
        INPUT_VERIFY: ${{ inputs.verify }}
        INPUT_SCHEMA: ${{ inputs.schema }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_POST: ${{ inputs.post }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_ARGS: ${{ inputs.args }}
    - if: ${{ !cancelled() && steps.vis.outputs.is-to-post == 'true' }}
      shell: bash
      run: '"$ACTION_BINARY" review --from "$RECORD" --post > /dev/null'
      env:
        ACTION_BINARY: ${{ steps.install.outputs.binary }}
        RECORD: ${{ steps.vis.outputs.record }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
