# Add to .pre-commit-config.yaml. It needs lmp on PATH.
repos:
  - repo: local
    hooks:
      - id: lmp
        name: lmp
        entry: lmp hook git
        language: system
        pass_filenames: false
        always_run: true
        stages: [pre-commit, pre-merge-commit]
