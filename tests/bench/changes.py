#!/usr/bin/env python3
"""Commits each corpus as a repository, edits it, and checks what LMP calls new.

Renaming, spacing, reformatting and moving code must give no new required finding, and one added
`eval` exactly one. Every Python file that Python accepts must be checked. Exits 1 otherwise.
"""

import argparse
import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from downloads import Downloads

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).resolve().parents[2] / "target"))
SUFFIXES = (".js", ".ts", ".py", ".rs")
# As Prettier leaves a function at the top of a file.
FUNCTION = re.compile(r"^export function \w+[^\n]*\{\n(?:(?:  [^\n]*)?\n)+\}\n", re.MULTILINE)


@dataclass
class Repository:
    root: Path
    lmp: Path
    mind: str
    verbose: bool

    def run(self, *command: str | Path) -> None:
        subprocess.run(command, cwd=self.root, check=True, stdout=subprocess.DEVNULL)

    def commit(self) -> None:
        self.run("git", "add", "--all")
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        self.run("git", *identity, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "-m", "x")

    def sources(self) -> list[Path]:
        return sorted(path for path in self.root.rglob("*") if path.suffix in SUFFIXES)

    def evaluate(self, *flags: str) -> Any:
        command: list[str | Path] = [self.lmp, "evaluate", "--json", "--mind", self.mind, *flags]
        command += ["--artifact-dir", self.root.parent / "artifacts"]
        result = subprocess.run(command, cwd=self.root, stdout=subprocess.PIPE, check=False)
        return json.loads(result.stdout)

    def check(self, title: str, edit: Callable[["Repository"], None], expected: int = 0) -> bool:
        """Judges one edit, prints its row, and commits it as the base of the next."""
        edit(self)
        evidence = self.evaluate("--changed-only")
        new = [found for found in evidence["findings"] if found["status"] == "new"]
        required = sum(found["severity"] == "required" for found in new)
        files, old = len(evidence["scope"]["files"]), len(evidence["findings"]) - len(new)
        rules = ", ".join(f"{n} {rule}" for rule, n in Counter(f["ruleId"] for f in new).items())
        print(f"| {title} | {files} | {old} | {required} | {len(new) - required} | {rules} |")
        for found in new:
            if self.verbose or (found["severity"] == "required" and required != expected):
                place = f"{found['path']}:{found['line']}"
                print(f"  {found['ruleId']} {place} {found['observed']}", file=sys.stderr)
        for error in evidence["errors"]:
            print(f"  error: {error['message']}", file=sys.stderr)
        self.commit()
        return files > 0 and required == expected and not evidence["errors"]


def rename(repository: Repository) -> None:
    for path in repository.sources():
        path.rename(path.with_name(f"renamed-{path.name}"))


def add_blank_lines(repository: Repository) -> None:
    for path in repository.sources():
        path.write_bytes(b"\n\n" + path.read_bytes().replace(b"\n}\n", b"\n\n}\n\n"))


def move_functions(repository: Repository) -> None:
    """Moves each file's longest exported function, the likeliest to have findings, elsewhere."""
    for path in repository.sources():
        text = path.read_text(encoding="utf-8")
        if function := max(FUNCTION.findall(text), key=len, default=""):
            path.write_text(text.replace(function, "", 1), encoding="utf-8")
            path.with_name(f"moved-{path.name}").write_text(function, encoding="utf-8")


def add_eval(repository: Repository) -> None:
    path = max(repository.sources(), key=lambda path: path.stat().st_size)
    path.write_bytes(path.read_bytes() + b"\neval(input);\n")


def check_js(repository: Repository, downloads: Downloads) -> bool:
    def prettier(repository: Repository) -> None:
        repository.run(downloads.npm_tool("prettier"), "--no-config", "--write", "**/*.{js,ts}")

    return all(
        [
            repository.check("JS/TS: rename every file", rename),
            repository.check("JS/TS: add blank lines", add_blank_lines),
            repository.check("JS/TS: Prettier", prettier),
            repository.check("JS/TS: move functions to new files", move_functions),
            repository.check("JS/TS: add one `eval`", add_eval, expected=1),
        ]
    )


def check_rust(repository: Repository, _: Downloads) -> bool:
    # Through standard input, as rustfmt would otherwise look for modules that the corpus lacks.
    def rustfmt(repository: Repository) -> None:
        command = ["rustfmt", "--edition=2024", "--config=max_width=70"]
        for path in repository.sources():
            path.write_bytes(subprocess.check_output(command, input=path.read_bytes()))

    return repository.check("Rust: rustfmt at 70 columns", rustfmt)


def check_python(repository: Repository, downloads: Downloads) -> bool:
    def ruff(repository: Repository) -> None:
        style = ("--line-length=60", "--config=format.quote-style='single'")
        repository.run(downloads.pypi_tool("ruff"), "format", "--isolated", "--no-cache", *style)

    listed = repository.evaluate()["scope"]["files"]
    checked = {repository.root / file["path"] for file in listed if file["analysis"] == "tree"}
    valid = {path for path in repository.root.rglob("*.py") if python_accepts(path)}
    print(f"Python files checked: {len(valid & checked)} of {len(valid)}", file=sys.stderr)
    return repository.check("Python: Ruff at 60 columns, single quotes", ruff) and valid <= checked


def python_accepts(path: Path) -> bool:
    try:
        ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return False
    return True


CHECKS = {"js": check_js, "rust": check_rust, "python": check_python}


def main() -> int:
    binaries = Path(os.environ.get("LMP_BIN_DIR", TARGET / "release"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", choices=CHECKS, action="append", help="default: all")
    parser.add_argument("--mind", default="baseline")
    parser.add_argument("--lmp", type=Path, default=binaries / "lmp", help="the binary")
    parser.add_argument("--verbose", action="store_true", help="list new advisory findings too")
    options = parser.parse_args()
    if not options.lmp.is_file():
        parser.error(f"{options.lmp} is missing: run `cargo build --release`, or pass --lmp")
    downloads = Downloads(TARGET.resolve() / "bench")
    downloads.fetch()

    print("| Edit | Files in scope | Old findings | New required | New advisory | New, by rule |")
    print("|---|---|---|---|---|---|")
    passed = True
    for name in options.corpus or CHECKS:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve() / name
            shutil.copytree(downloads.corpus(name), root)
            repository = Repository(root, options.lmp.resolve(), options.mind, options.verbose)
            repository.run("git", "init", "--quiet")
            # Git would otherwise pack its objects in the background, while the folder is listed.
            repository.run("git", "config", "maintenance.auto", "false")
            repository.commit()
            passed &= CHECKS[name](repository, downloads)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
