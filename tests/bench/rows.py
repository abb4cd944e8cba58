"""The comparisons, each with its goals."""

from __future__ import annotations

import itertools
import json
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from contenders import Tools
from timing import Contender, Counts, Result, WrongWork, race, time_process

HERE = Path(__file__).resolve().parent

#: ESLint and oxlint agree on these.
PATTERNS = Counts(1572, {"types.explicit-any": 4429, "types.non-null-assertion": 639})
JS = Counts(1572, {**PATTERNS.findings, "density.function-length": 457})
#: The grammar that ast-grep uses reads some of the corpus otherwise.
TREE_SITTER = Counts(1572, {"types.explicit-any": 4413, "types.non-null-assertion": 852})
RUST = Counts(235, {})
PYTHON = Counts(883, {})
GO = Counts(436, {})
JAVA = Counts(650, {})
#: A file of about the corpus's mean size.
EDITED = "rxjs/internal/Subscriber.ts"
ONE_EVAL = Counts(1, {"security.eval": 1})


@dataclass(frozen=True)
class Goal:
    what: str
    value: float
    limit: float
    is_floor: bool = False

    @property
    def is_met(self) -> bool:
        return self.value >= self.limit if self.is_floor else self.value <= self.limit


Outcome = tuple[list[Result], list[Goal]]


@dataclass
class Bench:
    tools: Tools
    #: Outside any repository, whose ignore rules would hide files from some of the tools.
    scratch: Path
    runs: int

    @cached_property
    def mind(self) -> tuple[str | Path, ...]:
        """The flags for the benchmark Mind, which is built, signed and trusted as a user's is."""
        package, key = self.scratch / "mind", self.scratch / "publisher"
        steps: list[list[str | Path]] = [
            ["mind", "build", HERE / "mind", "--out", package],
            ["key", "generate", "--out", key],
            ["mind", "sign", package, "--key", key],
            ["trust", "add", f"{key}.pub", "--role", "publisher", "--mind", "bench"],
        ]
        for step in steps:
            self.tools.run(self.scratch, self.tools.lmp_binary, *step)
        return ("--mind", package)

    def workspace(self, corpus: str, copies: int = 1) -> Path:
        """A corpus, and further copies of it in which no file has the same bytes."""
        source, folder = (
            self.tools.downloads.corpus(corpus),
            self.scratch / "work" / f"{corpus}-{copies}",
        )
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(source, folder)
        for copy in range(1, copies):
            for file in shutil.copytree(source, folder / f"copy-{copy}").rglob("*.[jt]s"):
                if file.is_file():
                    file.write_bytes(file.read_bytes() + f"\n// Copy {copy}.\n".encode())
        return folder

    def repository(self, copies: int) -> tuple[Path, Callable[[], object]]:
        """The JS corpus committed under `baseline`, and a function that edits one file anew."""
        folder = self.workspace("js", copies)
        author = [
            "-c",
            "user.name=Bench",
            "-c",
            "user.email=bench@example.invalid",
            "-c",
            "gc.auto=0",
        ]
        self.tools.run(folder, "git", "init")
        self.tools.run(folder, self.tools.lmp_binary, "init", "--agent", "claude-desktop")
        # Git reads a file again for as long as it is no older than the index.
        time.sleep(1)
        self.tools.run(folder, "git", "add", "--all")
        self.tools.run(folder, "git", *author, "commit", "--message", "Add the corpus")
        original, numbers = (folder / EDITED).read_text(), itertools.count()
        return folder, lambda: (folder / EDITED).write_text(
            f"{original}\neval(code[{next(numbers)}]);\n"
        )


def js(bench: Bench) -> Outcome:
    """JS/TS corpus, the benchmark Mind, no cache, evidence signed and written"""
    tools, folder = bench.tools, bench.workspace("js")
    contenders = [
        tools.lmp("LMP", folder, JS, *bench.mind, "--no-cache"),
        tools.oxlint(folder, JS),
        tools.ast_grep(folder, TREE_SITTER),
        tools.oxlint(folder, PATTERNS, plugin=True),
    ]
    lmp, oxlint, ast_grep, plugins = results = race(contenders, bench.runs)
    memory = Goal("peak memory, MB", lmp.megabytes or 0, 200)
    return results, [
        _at_most(lmp, oxlint, 1),
        _faster(lmp, ast_grep, 6),
        _faster(lmp, plugins, 6),
        memory,
    ]


def cached(bench: Bench) -> Outcome:
    """The same again, cached"""
    tools, folder = bench.tools, bench.workspace("js")
    contenders = [tools.lmp("LMP", folder, JS, *bench.mind), tools.oxlint(folder, JS)]
    lmp, oxlint = results = race(contenders, bench.runs)
    return results, [_at_most(lmp, oxlint, 0.5)]


def baseline(bench: Bench) -> Outcome:
    """JS/TS corpus, the whole baseline Mind, no cache"""
    tools, folder = bench.tools, bench.workspace("js")
    contenders = [
        tools.lmp("LMP", folder, Counts(JS.files, {}), "--no-cache"),
        tools.oxlint(folder, JS),
    ]
    lmp, oxlint = results = race(contenders, bench.runs)
    return results, [_at_most(lmp, oxlint, 2)]


def rust(bench: Bench) -> Outcome:
    """Rust corpus, four like rules, no cache"""
    return _against_ast_grep(bench, "rust", RUST, 1.5)


def python(bench: Bench) -> Outcome:
    """Python corpus, like rules, no cache"""
    tools, folder = bench.tools, bench.workspace("python")
    contenders = [
        tools.lmp("LMP", folder, PYTHON, *bench.mind, "--no-cache"),
        tools.ruff(folder, PYTHON),
    ]
    lmp, ruff = results = race(contenders, bench.runs)
    return results, [_at_most(lmp, ruff, 2)]


def go(bench: Bench) -> Outcome:
    """Go corpus, three like rules, no cache"""
    return _against_ast_grep(bench, "go", GO, 1)


def java(bench: Bench) -> Outcome:
    """Java corpus, two like rules, no cache"""
    return _against_ast_grep(bench, "java", JAVA, 1)


def edit(bench: Bench) -> Outcome:
    """One edited file in the JS/TS corpus as a repository, baseline"""
    cli, oxlint, mcp, ast_grep, _, hook = results = _race_one_edit(bench, 1)
    goals = [_at_most(cli, oxlint, 1 / 3), _at_most(mcp, ast_grep, 1), _at_most(hook, cli, 1)]
    return results, goals


def edit_large(bench: Bench) -> Outcome:
    """The same in a repository ten times the size"""
    cli, oxlint, mcp, ast_grep, git, _ = results = _race_one_edit(bench, 10)
    status = 3 * git.seconds
    return results, [
        Goal(
            f"{cli.name} / (3 x git status + oxlint / 3)",
            cli.seconds / (status + oxlint.seconds / 3),
            1,
        ),
        Goal(
            f"{mcp.name} / (3 x git status + ast-grep)",
            mcp.seconds / (status + ast_grep.seconds),
            1,
        ),
    ]


def scale(bench: Bench) -> Outcome:
    """Ten times the JS/TS corpus, the benchmark Mind, no cache"""
    tenfold = Counts(10 * JS.files, {rule: 10 * count for rule, count in JS.findings.items()})
    contenders = [
        bench.tools.lmp(
            "LMP, ten times", bench.workspace("js", 10), tenfold, *bench.mind, "--no-cache"
        ),
        bench.tools.lmp("LMP, once", bench.workspace("js"), JS, *bench.mind, "--no-cache"),
    ]
    large, small = results = race(contenders, bench.runs)
    return results, [_at_most(large, small, 11)]


def first_run(bench: Bench) -> Outcome:
    """First run ever, with empty caches, on the demo"""
    folder = bench.scratch / "work" / "demo"
    shutil.copytree(
        HERE.parents[1] / "fixtures" / "demo",
        folder,
        ignore=shutil.ignore_patterns(".lending-mind"),
    )
    files = [file for file in folder.rglob("*") if file.is_file()]
    readable = Counts(sum(file.suffix != ".rb" for file in files), {})
    scripts = Counts(sum(file.suffix in (".js", ".ts") for file in files), {})
    tools = replace(bench.tools, home=bench.scratch / "new-home")

    def forget() -> None:
        for state in (tools.home, folder / ".lending-mind"):
            shutil.rmtree(state, ignore_errors=True)

    contenders = [
        replace(tools.lmp("LMP", folder, readable), prepare=forget),
        bench.tools.oxlint(folder, scripts),
    ]
    lmp, oxlint = results = race(contenders, bench.runs)
    return results, [_at_most(lmp, oxlint, 5)]


def patterns(bench: Bench) -> Outcome:
    """JS/TS corpus, ten rules in Semgrep's syntax"""
    tools, folder, rules = bench.tools, bench.workspace("js"), HERE / "peers" / "patterns.yaml"
    semgrep = tools.downloads.pypi_tool("semgrep")
    # Semgrep starts its helpers by name, and would leave out test folders.
    env = {**tools.env, "PATH": f"{semgrep.parent}:{tools.env['PATH']}"}
    (folder / ".semgrepignore").touch()
    offline = ["--metrics=off", "--disable-version-check", "--no-rewrite-rule-ids"]
    found: dict[str, set[tuple[str, str, int]]] = {}

    def ours(out: str, _: str) -> Counts:
        evidence = json.loads(out)
        found["ours"] = {(it["ruleId"], it["path"], it["line"]) for it in evidence["findings"]}
        return Counts(evidence["summary"]["filesChecked"], {})

    def theirs(out: str, _: str) -> Counts:
        report = json.loads(out)
        places = ((it["check_id"], it["path"], it["start"]["line"]) for it in report["results"])
        found["theirs"] = set(places)
        return Counts(len(report["paths"]["scanned"]), {})

    run: list[str | Path] = [tools.lmp_binary, "rule", "run", rules, "--json"]
    scan: list[str | Path] = [semgrep, "scan", *offline, "--max-target-bytes=0", "--json"]
    scan += ["--config", rules]
    files = Counts(JS.files, {})
    contenders = [
        Contender("LMP", partial(time_process, run, folder, env, ours), files),
        Contender("Semgrep", partial(time_process, scan, folder, env, theirs), files),
    ]
    lmp, peer = results = race(contenders, bench.runs)
    both, either = found["ours"] & found["theirs"], found["ours"] | found["theirs"]
    agreement = Goal(
        f"share of {len(either)} findings in common", len(both) / len(either), 0.95, True
    )
    return results, [_faster(lmp, peer, 10), agreement]


def shortcuts(bench: Bench) -> Outcome:
    """Each corpus as one change, under strict, with and without triggers' shortcuts"""
    tools, results = bench.tools, []
    usual = ("--mind", "strict", "--mode", "advisory", "--changed-only", "--no-cache")
    ways = {"with": usual, "without": (*usual, "--no-shortcuts")}
    for corpus in ("js", "rust", "python"):
        folder = bench.workspace(corpus)
        # Rules about a change need a base, which before the first commit is empty.
        tools.run(folder, "git", "init")
        quick, thorough = (
            json.loads(tools.run(folder, tools.lmp_binary, "evaluate", "--json", *flags))
            for flags in ways.values()
        )
        one, other = ({json.dumps(it) for it in run["findings"]} for run in (quick, thorough))
        if differing := sorted(one ^ other):
            raise WrongWork(f"shortcuts change {len(differing)} findings, such as {differing[0]}")
        files = Counts(quick["summary"]["filesChecked"], {})
        contenders = [
            tools.lmp(f"LMP on {corpus}, {way}", folder, files, *flags)
            for way, flags in ways.items()
        ]
        results += race(contenders, bench.runs)
    return results, []


ROWS: dict[str, Callable[[Bench], Outcome]] = {
    row.__name__.replace("_", "-"): row
    for row in (
        js,
        cached,
        baseline,
        rust,
        python,
        go,
        java,
        edit,
        edit_large,
        scale,
        first_run,
        patterns,
        shortcuts,
    )
}


def _against_ast_grep(bench: Bench, corpus: str, expected: Counts, times: float) -> Outcome:
    tools, folder = bench.tools, bench.workspace(corpus)
    contenders = [
        tools.lmp("LMP", folder, expected, *bench.mind, "--no-cache"),
        tools.ast_grep(folder, expected),
    ]
    lmp, ast_grep = results = race(contenders, bench.runs)
    return results, [_faster(lmp, ast_grep, times)]


def _race_one_edit(bench: Bench, copies: int) -> list[Result]:
    tools = bench.tools
    folder, edit_file = bench.repository(copies)
    with tools.mcp(folder, ONE_EVAL) as mcp:
        contenders = [
            tools.lmp("LMP, command line", folder, ONE_EVAL, "--changed-only"),
            tools.oxlint(folder, ONE_EVAL, EDITED),
            mcp,
            tools.ast_grep(folder, ONE_EVAL, EDITED),
            tools.git_status(folder),
            tools.hook(folder, ONE_EVAL, EDITED),
        ]
        # Each run meets an edit that no cache has seen.
        return race([replace(it, prepare=edit_file) for it in contenders], bench.runs)


def _at_most(ours: Result, theirs: Result, limit: float) -> Goal:
    return Goal(f"{ours.name} / {theirs.name}", ours.seconds / theirs.seconds, limit)


def _faster(ours: Result, theirs: Result, limit: float) -> Goal:
    return Goal(f"{theirs.name} / {ours.name}", theirs.seconds / ours.seconds, limit, is_floor=True)
