"""How each tool is run and its output counted. All of them print JSON."""

from __future__ import annotations

import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from downloads import Downloads
from timing import Contender, Counts, Sample, WrongWork, time_process

PEERS = Path(__file__).resolve().parent / "peers"

#: The peers' names for the rules on whose counts the tools must agree.
SAME_RULE = {
    "no-eval": "security.eval",
    "eval": "security.eval",
    "no-explicit-any": "types.explicit-any",
    "explicit-any": "types.explicit-any",
    "no-non-null-assertion": "types.non-null-assertion",
    "non-null-assertion": "types.non-null-assertion",
    "max-lines-per-function": "density.function-length",
}


@dataclass(frozen=True)
class Tools:
    lmp_binary: Path
    downloads: Downloads
    #: Stands for the user's home, so that no key, cache or setting of theirs is read or written.
    home: Path

    @property
    def env(self) -> dict[str, str]:
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LMP_HOME": str(self.home / "lmp"),
        }

    def run(self, folder: Path, *command: str | Path) -> str:
        """Runs a step that is not timed."""
        done = subprocess.run(
            command, cwd=folder, env=self.env, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise WrongWork(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
        return done.stdout

    def lmp(self, name: str, folder: Path, expected: Counts, *flags: str | Path) -> Contender:
        def count(out: str, _: str) -> Counts:
            evidence = json.loads(out)
            envelope = json.loads((folder / evidence["artifactPath"]).read_text())
            if evidence["errors"] or not envelope["signatures"]:
                raise ValueError(evidence["errors"] or "its evidence is not signed")
            new = (it["ruleId"] for it in evidence["findings"] if it["status"] == "new")
            return _counts(evidence["summary"]["filesChecked"], new)

        command: list[str | Path] = [self.lmp_binary, "evaluate", "--json", *flags]
        return Contender(name, partial(time_process, command, folder, self.env, count), expected)

    def hook(self, folder: Path, expected: Counts, path: str) -> Contender:
        """The feedback after an edit of `path`, in a session that starts now."""

        def count(out: str, _: str) -> Counts:
            advice = json.loads(out)["hookSpecificOutput"]["additionalContext"]
            return _counts(1, re.findall(r": (?:required|advisory) (\S+):", advice))

        def call(name: str, **fields: object) -> Sample:
            event = json.dumps({"session_id": "bench", "hook_event_name": name, **fields})
            command: list[str | Path] = [self.lmp_binary, "hook", "claude-code"]
            return time_process(command, folder, self.env, count, event.encode())

        call("SessionStart")
        edit = partial(call, "PostToolUse", tool_name="Edit", tool_input={"file_path": path})
        return Contender("LMP, hook after the edit", edit, expected)

    def oxlint(
        self, folder: Path, expected: Counts, path: str = ".", plugin: bool = False
    ) -> Contender:
        def count(out: str, _: str) -> Counts:
            report = json.loads(out)
            rules = (it["code"].partition("(")[2].rstrip(")") for it in report["diagnostics"])
            return _counts(report["number_of_files"], rules)

        name, config = (
            ("oxlint JS plugins", "oxlint-plugin.json") if plugin else ("oxlint", "oxlint.json")
        )
        command: list[str | Path] = [self.downloads.npm_tool("oxlint"), "--config", PEERS / config]
        command += ["--disable-nested-config", "--format", "json", path]
        return Contender(name, partial(time_process, command, folder, self.env, count), expected)

    def ast_grep(self, folder: Path, expected: Counts, path: str = ".") -> Contender:
        def count(out: str, err: str) -> Counts:
            files = int(re.findall(r"scannedFileCount=(\d+)", err)[0])
            return _counts(files, (json.loads(line)["ruleId"] for line in out.splitlines()))

        command: list[str | Path] = [self.downloads.pypi_tool("ast-grep"), "scan", "--json=stream"]
        command += ["--config", PEERS / "ast-grep.yml", "--inspect", "summary", path]
        return Contender(
            "ast-grep", partial(time_process, command, folder, self.env, count), expected
        )

    def ruff(self, folder: Path, expected: Counts) -> Contender:
        command: list[str | Path] = [self.downloads.pypi_tool("ruff"), "check", "--no-cache"]
        command += ["--config", PEERS / "ruff.toml", "."]
        # Its report does not say how many files it read.
        files = len(self.run(folder, *command, "--show-files").splitlines())

        def count(out: str, _: str) -> Counts:
            return _counts(files, (it["code"] for it in json.loads(out)))

        command += ["--ignore-noqa", "--output-format", "json"]
        return Contender("Ruff", partial(time_process, command, folder, self.env, count), expected)

    def git_status(self, folder: Path) -> Contender:
        def count(out: str, _: str) -> Counts:
            return Counts(len(out.splitlines()), {})

        run = partial(time_process, ["git", "status", "--porcelain"], folder, self.env, count)
        return Contender("git status", run, Counts(1, {}))

    @contextmanager
    def mcp(self, folder: Path, expected: Counts) -> Iterator[Contender]:
        """A server that stays up, timed from a request being written to its reply being read."""
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [self.lmp_binary, "mcp"], cwd=folder, env=self.env, stdin=pipe, stdout=pipe
        ) as server:

            def ask(method: str, params: dict[str, str]) -> Any:
                assert server.stdin and server.stdout
                request = {
                    "jsonrpc": "2.0",
                    "id": time.time_ns() // 1000,
                    "method": method,
                    "params": params,
                }
                server.stdin.write(json.dumps(request).encode() + b"\n")
                server.stdin.flush()
                return json.loads(server.stdout.readline() or "{}")

            def call() -> Sample:
                start = time.perf_counter()
                reply = ask("tools/call", {"name": "enforce_architectural_axioms"})
                seconds = time.perf_counter() - start
                result = reply.get("result", {}).get("structuredContent", {})
                if "summary" not in result:
                    raise WrongWork(f"the MCP server replied {reply}")
                rules = (it["ruleId"] for it in result["findings"])
                return Sample(seconds, _counts(result["summary"]["filesChecked"], rules))

            ask("initialize", {"protocolVersion": "2025-11-25"})
            yield Contender("LMP, warm MCP call", call, expected)


def _counts(files: int, rules: Iterable[str]) -> Counts:
    return Counts(files, dict(sorted(Counter(SAME_RULE.get(rule, rule) for rule in rules).items())))
