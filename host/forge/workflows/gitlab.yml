# Set GITLAB_TOKEN (scope `api`) and LMP_ATTESTER_KEY as masked CI/CD variables.
lmp:
  # If the policy has checks, the runner needs Docker, Podman or a working bubblewrap.
  image: buildpack-deps:trixie-scm
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the merge base must be there
    # Wherever you keep the release archive, and its line in SHA256SUMS, which pins it.
    LMP_VERSION: ""
    LMP_ARCHIVE_URL: ""
    LMP_ARCHIVE_SHA256: ""
    LMP_PROJECT: ""
  script:
    - |
      tools=$(mktemp -d)
      curl --fail --silent --show-error --location --retry 3 --output "$tools/lmp.tar.gz" \
        --url "${LMP_ARCHIVE_URL:?set it and LMP_ARCHIVE_SHA256 in .gitlab/lmp.yml}"
      echo "$LMP_ARCHIVE_SHA256  $tools/lmp.tar.gz" | sha256sum --check
      tar --extract --file "$tools/lmp.tar.gz" --directory "$tools" --strip-components 1
      "$tools/lmp" --version | grep --fixed-strings --line-regexp "lmp $LMP_VERSION"
      git fetch --quiet origin "+refs/heads/*:refs/remotes/origin/*"
      rm -rf lmp-evidence
      "$tools/lmp" ci --workspace "$LMP_PROJECT" --artifact-dir lmp-evidence
  artifacts:
    when: always
    paths: [lmp-evidence/]
    reports:
      codequality: lmp-evidence/code-quality.json
