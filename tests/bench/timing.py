"""Runs contenders in turn, and checks that every run did the work that it was timed on."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


class WrongWork(Exception):
    """A tool failed, or read or found something other than it should."""


@dataclass(frozen=True)
class Counts:
    files: int
    #: By rule, under LMP's name for the rules that tools must agree on.
    findings: Mapping[str, int]


@dataclass(frozen=True)
class Sample:
    seconds: float
    counts: Counts
    peak_bytes: int | None = None


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], Sample]
    #: What every run must report. Rules not named need only be the same each time.
    expected: Counts
    #: Done before each run, and not timed.
    prepare: Callable[[], object] = lambda: None


@dataclass
class Result:
    name: str
    samples: list[Sample] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return statistics.median(sample.seconds for sample in self.samples)

    @property
    def megabytes(self) -> float | None:
        peaks = [sample.peak_bytes for sample in self.samples if sample.peak_bytes]
        return max(peaks) / 1e6 if peaks else None

    @property
    def counts(self) -> Counts:
        return self.samples[0].counts


def race(contenders: Sequence[Contender], runs: int) -> list[Result]:
    """Gives each one run to warm up, then `runs` timed ones, in rotation."""
    results = [Result(contender.name) for contender in contenders]
    for _ in range(1 + runs):
        for contender, result in zip(contenders, results, strict=True):
            contender.prepare()
            result.samples.append(contender.run())
            _check(contender, result.samples[-1].counts, result.counts)
    return [Result(result.name, result.samples[1:]) for result in results]


def time_process(
    command: Sequence[str | Path],
    folder: Path,
    env: Mapping[str, str],
    count: Callable[[str, str], Counts],
    given: bytes = b"",
) -> Sample:
    """Times a whole process, then has `count` read its standard output and error."""
    with tempfile.TemporaryDirectory() as scratch:
        out, err, report = (Path(scratch, name) for name in ("out", "err", "report"))
        with out.open("w") as stdout, err.open("w") as stderr:
            launch: list[str | Path] = [sys.executable, "-IS", "-c", _LAUNCHER, report, *command]
            subprocess.run(
                launch, cwd=folder, env=env, input=given, stdout=stdout, stderr=stderr, check=False
            )
        try:
            seconds, peak, code = json.loads(report.read_text())
            # For all of these tools, 1 means only that something was found.
            if code not in (0, 1):
                raise ValueError(f"exit code {code}")
            counts = count(out.read_text(), err.read_text())
        except (OSError, ValueError, LookupError) as error:
            said = (err.read_text() + out.read_text())[:2000]
            raise WrongWork(f"{Path(command[0]).name} failed ({error}):\n{said}") from error
    return Sample(seconds, counts, peak * (1 if sys.platform == "darwin" else 1024))


# A child's peak memory starts at its parent's, so the parent must be small and new.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
result = [time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status)]
open(sys.argv[1], "w").write(str(result))
"""


def _check(contender: Contender, counts: Counts, first: Counts) -> None:
    expected = contender.expected
    named = {rule: counts.findings.get(rule, 0) for rule in expected.findings}
    if Counts(counts.files, named) != expected:
        raise WrongWork(f"{contender.name} reported {counts}, not {expected}")
    if counts != first:
        raise WrongWork(f"{contender.name} reported {first}, then {counts}")
