name: Waypost check
description: Fail a pull request that breaks a guardrail, adds a secret or skips a gate. Check out with fetch-depth 0 first.
inputs:
  base:
    description: The commit to compare with
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  sarif:
    description: A file to write the findings to as SARIF, for github/codeql-action/upload-sarif
    default: ""
  trust-validators:
    description: Run the validators of the branch's jobs. That runs its code, so never with pull_request_target.
    default: "false"
runs:
  using: composite
  steps:
    - name: Install Waypost
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/waypost"
        "$RUNNER_TEMP/waypost/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Check the change
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        SARIF: ${{ inputs.sarif }}
        TRUST: ${{ inputs.trust-validators }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        waypost="$RUNNER_TEMP/waypost/bin/waypost"
        : "${BASE:?This event has no base commit, so give the input 'base'.}"
        # What came before a push is only zeros for a new branch, and is gone after a forced one.
        if [ "$BASE" = "$BEFORE" ] && ! git cat-file -e "$BASE^{commit}" 2>/dev/null; then
          if [ "$GITHUB_REF_NAME" != "$DEFAULT_BRANCH" ]; then
            BASE="origin/$DEFAULT_BRANCH"
          elif [[ "$BASE" =~ ^0+$ ]]; then
            BASE=HEAD~1
          fi
        fi
        [ "$TRUST" != true ] || WAYPOST_CALLER=person "$waypost" trust --yes --base="$BASE"
        [ -z "$SARIF" ] || "$waypost" check --base="$BASE" --format sarif > "$SARIF" || [ $? -eq 1 ]
        "$waypost" check --base="$BASE" --format github
