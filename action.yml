name: Blueprint
description: >-
  Validate Pulumi YAML blueprints, annotate their mistakes, and put what a change
  would create, replace and delete in the job summary. Needs no cloud credentials.
branding:
  icon: map
  color: blue

inputs:
  path:
    description: A blueprint, or a folder that is searched for blueprints.
    default: .
  strict:
    description: Fail on validation warnings too (true or false).
    default: "false"
  plan:
    description: Plan after validating (true or false).
    default: "true"
  stack:
    description: Plan only this stack. By default a folder's stacks are all planned.
    default: ""
  base:
    description: >-
      The commit to compare with. By default the base of the pull request or merge
      queue, or the commit before the push.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  allow-destroy:
    description: Resources that the change may delete or replace, one name on each line.
    default: ""
  consent-text:
    description: >-
      Free text, such as the pull request's description. Each of its lines of the
      form "allow-destroy: NAME" adds a name to allow-destroy.
    default: ""
  executable:
    description: An installed blueprint binary. By default one is built from this action's source.
    default: ""

outputs:
  plan-file:
    description: The path of the Markdown plan, ready to be posted as a comment.
    value: ${{ steps.check.outputs.plan-file }}

runs:
  using: composite
  steps:
    - if: inputs.executable == ''
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: inputs.executable == ''
      name: Build blueprint
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/blueprint" ./cmd/blueprint

    # Inputs travel in the environment, so the shell never parses them.
    - id: check
      name: Validate and plan
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_STACK: ${{ inputs.stack }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ALLOW_DESTROY: ${{ inputs.allow-destroy }}
        INPUT_CONSENT_TEXT: ${{ inputs.consent-text }}
        INPUT_EXECUTABLE: ${{ inputs.executable }}
