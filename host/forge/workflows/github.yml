name: LMP

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # edited: the base may have changed
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions:
  contents: read
  pull-requests: write # for the comment

concurrency:
  group: lmp-${{ github.event.pull_request.number || github.ref }}

env:
  # Wherever you keep the release archive, and its line in SHA256SUMS, which pins it.
  LMP_VERSION: ""
  LMP_ARCHIVE_URL: ""
  LMP_ARCHIVE_SHA256: ""
  LMP_PROJECT: ""

jobs:
  lmp:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the merge base must be there
          persist-credentials: false

      - name: Install the pinned lmp
        run: |
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --retry 3 --output lmp.tar.gz \
            --url "${LMP_ARCHIVE_URL:?set it and LMP_ARCHIVE_SHA256 in the workflow}"
          echo "$LMP_ARCHIVE_SHA256  lmp.tar.gz" | sha256sum --check
          mkdir lmp
          tar --extract --file lmp.tar.gz --directory lmp --strip-components 1
          lmp/lmp --version | grep --fixed-strings --line-regexp "lmp $LMP_VERSION"
          echo "$RUNNER_TEMP/lmp" >> "$GITHUB_PATH"

      # Ubuntu's AppArmor forbids bubblewrap's namespaces. Leave this out if the policy has no check.
      - name: Provide a sandbox for checks
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Judge the change
        env:
          GITHUB_TOKEN: ${{ github.token }}
          LMP_ATTESTER_KEY: ${{ secrets.LMP_ATTESTER_KEY }}
        run: lmp ci --workspace "$LMP_PROJECT" --artifact-dir "$RUNNER_TEMP/evidence"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: lmp-evidence
          path: ${{ runner.temp }}/evidence
          if-no-files-found: error
