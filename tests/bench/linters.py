"""Runs ESLint, Ruff and Clippy for `agreement`, and reads their findings into one form."""

from __future__ import annotations

import hashlib
import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from downloads import Downloads, ensure, install_npm, unpack_crate

ESLINT = {"eslint": "10.17.0", "typescript-eslint": "8.77.0", "typescript": "5.9.3"}
ESLINT_OPTIONS: dict[str, object] = {
    "complexity": 15,
    "max-lines-per-function": 80,
    "max-depth": 4,
    "max-params": 5,
    "preserve-caught-error": {"requireCatchParameter": True},
}
# Clippy must compile what it checks, and these need no other crate: version, edition, features.
CRATES = {
    "arrayvec": ("0.7.9", "2018", ["std"]),
    "bytes": ("1.12.2", "2021", ["std"]),
    "memchr": ("2.8.4", "2021", ["std", "alloc"]),
    "regex-syntax": ("0.8.12", "2021", ["std"]),
    "smallvec": ("1.16.7", "2018", []),
}


@dataclass(frozen=True)
class Finding:
    rule: str
    path: str
    line: int
    end_line: int

    def overlaps(self, other: Finding) -> bool:
        return self.line <= other.end_line and other.line <= self.end_line


@dataclass(frozen=True)
class Peer:
    name: str
    corpus: Path
    findings: list[Finding]
    #: The files that it looked at, if not all of the corpus.
    seen: set[str] | None = None

    def covers(self, finding: Finding) -> bool:
        return self.seen is None or finding.path in self.seen


def eslint(downloads: Downloads, rules: list[str]) -> Peer:
    home, corpus = downloads.root / "eslint", downloads.corpus("js")
    ensure(home, ESLINT, lambda folder: install_npm(folder, ESLINT))
    levels = {
        rule: ["error", ESLINT_OPTIONS[rule]] if rule in ESLINT_OPTIONS else "error"
        for rule in rules
    }
    config = f"""import typescript from "typescript-eslint";
export default [{{
  files: ["**/*.js", "**/*.ts"],
  languageOptions: {{ parser: typescript.parser }},
  linterOptions: {{ noInlineConfig: true }},
  plugins: {{ "@typescript-eslint": typescript.plugin }},
  rules: {json.dumps(levels)},
}}];
"""
    # It takes a minute, so its answer is kept for as long as the question is the same.
    question = config + corpus.with_suffix(".pins").read_text()
    results = home / f"{hashlib.sha256(question.encode()).hexdigest()}.json"
    if not results.is_file():
        (home / "config.mjs").write_text(config)
        command: list[str | Path] = [
            home / "node_modules/.bin/eslint",
            "--config",
            home / "config.mjs",
        ]
        results.write_text(_lint([*command, "--quiet", "--format", "json", "."], corpus).stdout)
    findings = [
        Finding(it["ruleId"], _relative(file["filePath"], corpus), it["line"], _eslint_end(it))
        for file in json.loads(results.read_text())
        for it in file["messages"]
        if _is_comparable(it["ruleId"], it["message"])
    ]
    return Peer(f"ESLint {ESLINT['eslint']}", corpus, findings)


def ruff(downloads: Downloads, rules: list[str]) -> Peer:
    corpus, tool = downloads.corpus("python"), downloads.pypi_tool("ruff")
    command: list[str | Path] = [tool, "check", "--isolated", "--no-cache", "--ignore-noqa"]
    command += ["--no-respect-gitignore", "--select", ",".join(rules), "--output-format", "json"]
    command += ["--config", "lint.mccabe.max-complexity = 15", "."]
    findings = [
        Finding(
            it["code"],
            _relative(it["filename"], corpus),
            it["location"]["row"],
            it["end_location"]["row"],
        )
        for it in json.loads(_lint(command, corpus).stdout)
    ]
    return Peer(_lint([tool, "--version"], corpus).stdout.strip(), corpus, findings)


def clippy(downloads: Downloads, rules: list[str]) -> Peer:
    corpus = downloads.corpus("crates")
    versions = {name: crate[0] for name, crate in CRATES.items()}

    def unpack_all(folder: Path) -> None:
        for name, version in versions.items():
            unpack_crate(name, version, folder / name)

    ensure(corpus, versions, unpack_all)
    findings: set[Finding] = set()
    seen: set[str] = set()
    for name, (_, edition, features) in CRATES.items():
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "clippy.toml").write_text("too-many-arguments-threshold = 5\n")
            command: list[str | Path] = [
                "clippy-driver",
                f"{name}/src/lib.rs",
                "--edition",
                edition,
            ]
            command += ["--crate-type=lib", "--emit=metadata,dep-info", "--error-format=json"]
            command += ["--out-dir", scratch, "--cap-lints=allow"]
            command += [f'--cfg=feature="{feature}"' for feature in features]
            command += [f"--force-warn=clippy::{rule}" for rule in rules]
            diagnostics = _lint(command, corpus, {"CLIPPY_CONF_DIR": scratch}, worst=0).stderr
            seen.update(
                re.findall(r"^(\S+\.rs):$", Path(scratch, "lib.d").read_text(), re.MULTILINE)
            )
        for it in map(json.loads, diagnostics.splitlines()):
            rule = (it.get("code") or {}).get("code", "").removeprefix("clippy::")
            spans = (span for span in it.get("spans", []) if span["is_primary"])
            # A macro's body is reported once for each use.
            findings.update(
                Finding(rule, s["file_name"], s["line_start"], s["line_end"]) for s in spans
            )
    version = _lint(["clippy-driver", "--version"], corpus).stdout.split(" (")[0]
    return Peer(version, corpus, sorted(findings, key=lambda it: (it.path, it.line)), seen)


def _is_comparable(rule: str, message: str) -> bool:
    """Leaves out what an ESLint rule reports besides the subject of ours."""
    if rule == "max-depth":
        # It repeats itself for each statement inside the one that crosses the limit.
        return "(5)" in message
    return True


def _eslint_end(message: dict[str, int]) -> int:
    return message.get("endLine", message["line"])


def _relative(path: str, corpus: Path) -> str:
    return Path(path).relative_to(corpus).as_posix()


def _lint(
    command: list[str | Path], folder: Path, env: dict[str, str] | None = None, worst: int = 1
) -> subprocess.CompletedProcess[str]:
    """Runs a linter. Up to `worst`, its exit status only says that it found something."""
    environment = {**os.environ, **(env or {})}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if not 0 <= run.returncode <= worst:
        raise SystemExit(f"{command[0]} failed:\n{run.stderr}")
    return run
