#!/usr/bin/env python3
"""Judges each recent commit of some repositories against its parent, and lists what was stopped.

The clones are only read: each is cloned again into a temporary folder. Exits 1 if any run erred.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Outcome:
    repository: str
    commit: str
    subject: str
    state: str
    # Each is "rule path:line message".
    stops: list[str]
    advice: list[str]
    errors: list[str]


def main() -> int:
    binaries = Path(os.environ.get("LMP_BIN_DIR", ROOT / "target" / "release"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commits", type=int, default=100, help="how many (default: 100)")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the newest")
    parser.add_argument("--mind", default="baseline")
    parser.add_argument("--lmp", type=Path, default=binaries / "lmp", help="the binary")
    parser.add_argument("--out", type=Path, help="write every outcome here, as JSON")
    options = parser.parse_args()
    if not options.lmp.is_file():
        parser.error(f"{options.lmp} is missing: run `cargo build --release`, or pass --lmp")

    outcomes = []
    for clone in options.clones:
        for outcome in replay(clone.resolve(), options):
            outcomes.append(outcome)
            if outcome.state != "pass":
                print(f"{outcome.repository} {outcome.commit[:10]} {outcome.subject}")
                for line in outcome.stops + outcome.errors:
                    print(f"    {line}", flush=True)
    if options.out:
        options.out.write_text(json.dumps([asdict(outcome) for outcome in outcomes], indent=1))
    summarize(outcomes)
    return int(any(outcome.state not in ("pass", "needs_revision") for outcome in outcomes))


def replay(clone: Path, options: argparse.Namespace) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch) / "work"
        git(Path(scratch), "clone", "--quiet", "--shared", "--no-checkout", str(clone), str(work))
        # Along first parents, a merge stands for its whole pull request.
        window = [f"--skip={options.skip}", f"--max-count={options.commits}", "--min-parents=1"]
        for line in git(work, "log", "--first-parent", "--format=%H %s", *window).splitlines():
            commit, _, subject = line.partition(" ")
            git(work, "checkout", "--quiet", "--force", "--detach", commit)
            command = [options.lmp.resolve(), "evaluate", "--json", "--mind", options.mind]
            command += ["--workspace", work, "--base", f"{commit}^"]
            command += ["--artifact-dir", Path(scratch) / "artifacts"]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            yield read_outcome(Outcome(name_of(clone), commit, subject, "", [], [], []), run)


def read_outcome(outcome: Outcome, run: subprocess.CompletedProcess[str]) -> Outcome:
    try:
        evidence = json.loads(run.stdout)
    except ValueError:
        outcome.state, outcome.errors = f"exit {run.returncode}", run.stderr.splitlines()
        return outcome
    outcome.state = evidence["state"]
    outcome.errors = [json.dumps(error) for error in evidence["errors"]]
    for finding in evidence["findings"]:
        if finding["status"] == "new":
            lines = outcome.stops if finding["severity"] == "required" else outcome.advice
            lines.append("{ruleId} {path}:{line} {message}".format_map(finding))
    return outcome


def summarize(outcomes: list[Outcome]) -> None:
    print(f"\n{len(outcomes)} commits")
    for state, count in Counter(outcome.state for outcome in outcomes).most_common():
        print(f"{count:6} {state}")
    for title, findings in (
        ("stopped", [outcome.stops for outcome in outcomes]),
        ("advised", [outcome.advice for outcome in outcomes]),
    ):
        print(f"Commits {title}, by rule")
        rules = Counter(rule for lines in findings for rule in {it.split()[0] for it in lines})
        for rule, count in sorted(rules.items()):
            print(f"{count:6} {rule}")


def name_of(clone: Path) -> str:
    return "/".join(clone.parts[-2:])


def git(folder: Path, *arguments: str) -> str:
    command = ["git", "-c", "core.hooksPath=/dev/null", "-C", str(folder), *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


if __name__ == "__main__":
    sys.exit(main())
