name: corosize
description: Fail if a C++20 coroutine frame grew or is over its budget
inputs:
  archive:
    description: The path of an archive from scripts/package. By default, the one attached to the release that `uses` names.
  build:
    description: The directory of compile_commands.json.
    default: build
  baseline:
    description: A baseline from `corosize check --update-baseline`. Without one, only the budgets apply.
  check:
    description: With `false`, the action only puts corosize on the PATH.
    default: "true"
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action"'
      env:
        ARCHIVE: ${{ inputs.archive }}
        BUILD: ${{ inputs.build }}
        BASELINE: ${{ inputs.baseline }}
        CHECK: ${{ inputs.check }}
        RELEASE: ${{ github.action_ref }}
        GH_REPO: ${{ github.action_repository }}
        GH_TOKEN: ${{ github.token }}
