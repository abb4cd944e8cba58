# Give `args: [URL, SHA256, evaluate, --staged-only]`, with a release archive's address and checksum.
- id: lmp
  name: LMP
  description: Judges the staged change by the project's policy.
  entry: .ci/with-archive
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
