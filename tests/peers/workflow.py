"""Runs the `run` steps of an Actions workflow, or a GitLab script, in the current folder.

    workflow.py FILE VALUES

VALUES is a JSON object. It gives each `${{ expression }}`.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml


def main(file: str, values: dict[str, str]) -> int:
    def expand(text: str) -> str:
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: values[found[1]], text)

    workflow = yaml.safe_load(Path(file).read_text())
    if "jobs" not in workflow:
        (job,) = workflow.values()
        script = ["bash", "-eo", "pipefail", "-c", "\n".join(job["script"])]
        return subprocess.run(script, env=os.environ | job["variables"], check=False).returncode

    (job,) = workflow["jobs"].values()
    added_paths = Path(values["runner.temp"], "added-paths")
    added_paths.write_text("")
    runner = {"RUNNER_TEMP": values["runner.temp"], "GITHUB_PATH": str(added_paths)}
    shared = os.environ | runner | workflow["env"]

    status = 0
    for step in job["steps"]:
        runs_anyway = step.get("if") == "${{ !cancelled() }}"
        if "run" not in step or (status != 0 and not runs_anyway):
            continue
        env = shared | {name: expand(value) for name, value in step.get("env", {}).items()}
        env["PATH"] = os.pathsep.join([*added_paths.read_text().splitlines(), env["PATH"]])
        ended = subprocess.run(["bash", "-e", "-c", expand(step["run"])], env=env, check=False)
        status = status or ended.returncode
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], json.loads(sys.argv[2])))
