name: legs --revert
description: Shows that a pull request's tests fail without its change.

inputs:
  range:
    description: The commit or range to take out. The checkout has to hold it, so give that `fetch-depth` 0.
    default: ${{ github.event.pull_request.base.sha }}...${{ github.event.pull_request.head.sha }}
  root:
    description: The folder of the project.
    default: .
  arguments:
    description: More arguments for `legs`, one on each line.
    default: ""

outputs:
  results:
    description: The folder with the results, diffs and logs.
    value: ${{ runner.temp }}/legs/out

runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root legs
    - shell: bash
      env:
        LEGS_RANGE: ${{ inputs.range }}
        LEGS_ROOT: ${{ inputs.root }}
        LEGS_ARGUMENTS: ${{ inputs.arguments }}
      run: bash "$GITHUB_ACTION_PATH/action.sh"
