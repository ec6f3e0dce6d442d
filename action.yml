name: keylint
description: Show what a pull request does to Redis and Valkey keys, their memory and their cost.
branding:
  icon: database
  color: red

inputs:
  paths:
    description: Files or folders to report on, split as a shell would.
    default: .
  working-directory:
    description: The folder to run in, such as the `path` of the checkout.
    default: .
  version:
    description: The tag of a release whose binary to use. The default is the action's own tag, if it is used by one.
    default: ""
  checksum:
    description: The SHA-256 that the release's archive must have. The default is the one in its SHA256SUMS.
    default: ""
  base:
    description: The revision to compare with. The default is the target of the pull request or the merge queue.
    default: ""
  args:
    description: More options for `keylint diff`, such as `--max-increase 200MB` or `--exit-zero`.
    default: ""
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  token:
    description: A token that may write to pull requests.
    default: ${{ github.token }}
  comment-author:
    description: The login that the token posts as. Only its comments are updated.
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - name: Download keylint
      shell: bash
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_CHECKSUM: ${{ inputs.checksum }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: |
        if [ -n "$INPUT_VERSION$INPUT_CHECKSUM" ] || ! command -v keylint; then
          python3 "$GITHUB_ACTION_PATH/action/install.py"
        fi

    - name: Look for keylint
      id: installed
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if ! command -v keylint; then
          sources=$(find Cargo.toml Cargo.lock src rules -type f | sort | xargs cat | git hash-object --stdin)
          echo "cache-key=keylint-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-}-$sources" >> "$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/keylint/bin" >> "$GITHUB_PATH"
        fi

    - name: Restore keylint
      id: restored
      if: steps.installed.outputs.cache-key
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/keylint
        key: ${{ steps.installed.outputs.cache-key }}

    # Built in the action's folder, where the pull request's Cargo settings do not apply.
    - name: Build keylint
      if: steps.installed.outputs.cache-key && steps.restored.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path . --root "$RUNNER_TEMP/keylint"

    # Saved now, since a job that fails on findings would skip the usual save at its end.
    - name: Save keylint
      if: steps.installed.outputs.cache-key && steps.restored.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/keylint
        key: ${{ steps.installed.outputs.cache-key }}

    - name: Review
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
      run: python3 "$GITHUB_ACTION_PATH/action/review.py"
