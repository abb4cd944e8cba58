name: LMP
description: Judges a change by the policy of its base, with the lmp of a release archive.
inputs:
  url:
    description: The address of the release archive for this runner.
    required: true
  sha256:
    description: Its checksum, which pins the version.
    required: true
  args:
    description: The arguments of lmp, separated by spaces.
    default: ci
runs:
  using: composite
  steps:
    - shell: bash
      env:
        LMP_URL: ${{ inputs.url }}
        LMP_SHA256: ${{ inputs.sha256 }}
        LMP_ARGS: ${{ inputs.args }}
      run: |
        read -r -a args <<<"$LMP_ARGS"
        "$GITHUB_ACTION_PATH/../../../.ci/with-archive" "$LMP_URL" "$LMP_SHA256" "${args[@]}"
