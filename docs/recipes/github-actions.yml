# Copy to .github/workflows/lmp.yml, and set the two values under `env`.
name: LMP

on: pull_request

permissions:
  contents: read

env:
  # Wherever you keep the release archive, and its line in SHA256SUMS.
  LMP_ARCHIVE_URL: https://example.com/lmp-0.1.0-x86_64-unknown-linux-gnu.tar.gz
  LMP_ARCHIVE_SHA256: replace-me

jobs:
  lmp:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the merge base must be there
          persist-credentials: false

      - name: Install the pinned lmp
        run: |
          cd "$RUNNER_TEMP"
          curl --fail --silent --show-error --location --output lmp.tar.gz "$LMP_ARCHIVE_URL"
          echo "$LMP_ARCHIVE_SHA256  lmp.tar.gz" | sha256sum --check
          mkdir lmp
          tar --extract --file lmp.tar.gz --directory lmp --strip-components 1
          echo "$RUNNER_TEMP/lmp" >> "$GITHUB_PATH"

      # For --run-checks under bubblewrap, whose namespaces Ubuntu's AppArmor forbids:
      # - run: sudo apt-get install --yes bubblewrap && sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - name: Judge the change
        env:
          # The full name, as a tag called origin/main would otherwise win over the branch.
          BASE: refs/remotes/origin/${{ github.base_ref }}
          LMP_ATTESTER_KEY: ${{ secrets.LMP_ATTESTER_KEY }}
        run: lmp evaluate --base "$BASE" --no-cache --format github --artifact-dir "$RUNNER_TEMP/evidence"

      - name: Render the report
        if: ${{ !cancelled() }}
        run: |
          for run in "$RUNNER_TEMP"/evidence/*.json; do
            lmp evidence show "$run" --format html > "$RUNNER_TEMP/evidence/report.html"
          done

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: lmp-evidence
          path: ${{ runner.temp }}/evidence
          if-no-files-found: error
