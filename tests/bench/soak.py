#!/usr/bin/env python3
"""Sends many evaluations through one MCP server on loopback, and checks every reply and its memory.

Each client has a repository of its own, and edits a file before every call so that the right answer
is that call's alone: a reply that is stale, or was meant for another client, is a wrong one.
It exits with 1 on a wrong or lost reply, or if the server's memory keeps growing.
"""

import argparse
import http.client
import json
import os
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
BIN = Path(os.environ.get("LMP_BIN_DIR", TARGET / "release"))

# The last fifth of the run against the second, the first being warm-up. An allocator's noise is
# well below this, and a leak of 2 KB a call is above it.
ALLOWED_GROWTH_MB = 5.0
SAMPLES = 100


@dataclass
class Soak:
    port: int
    token: str
    pid: int
    evaluations: int
    deadline: float
    lock: threading.Lock = field(default_factory=threading.Lock)
    latencies: list[float] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)

    def client(self, project: Path, numbers: range) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        for number in numbers:
            if time.monotonic() > self.deadline:
                return
            calls = [f"eval(input{number}_{line})" for line in range(number % 5)]
            source = "".join(f"{call};\n" for call in calls) + f"export const n = {number};\n"
            (project / "app.js").write_text(source, encoding="utf-8")
            started = time.monotonic()
            try:
                fault = judge(self.call(connection, project, number), project, number, calls)
            except (OSError, http.client.HTTPException) as error:
                self.lost.append(f"call {number}: {error!r}")
                connection.close()
                continue
            self.record(time.monotonic() - started, fault)

    def call(self, connection: http.client.HTTPConnection, project: Path, number: int) -> bytes:
        params = {"name": "enforce_architectural_axioms", "arguments": {"workspace": project.name}}
        request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        connection.request("POST", "/mcp", json.dumps(request), headers)
        return connection.getresponse().read()

    def record(self, seconds: float, fault: str | None) -> None:
        with self.lock:
            self.latencies.append(seconds)
            if fault:
                self.wrong.append(fault)
            if len(self.latencies) % max(1, self.evaluations // SAMPLES) == 0:
                kilobytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.pid)])
                self.memory.append(int(kilobytes) / 1024)


def judge(body: bytes, project: Path, number: int, calls: list[str]) -> str | None:
    """What is wrong with a reply, if anything."""
    try:
        reply = json.loads(body)
        result = reply["result"]["structuredContent"]
        observed = [found["observed"] for found in result["findings"]]
        folder = result["artifactPath"].split("/")[0]
        got = (reply["id"], result["state"], observed, folder)
    except (ValueError, LookupError, TypeError, AttributeError):
        return f"call {number}: {body[:400]!r}"
    expected = (number, "needs_revision" if calls else "pass", calls, project.name)
    return None if got == expected else f"call {number}: {got}, not {expected}"


def make_projects(root: Path, count: int, env: dict[str, str]) -> list[Path]:
    projects = [root / f"client-{number}" for number in range(count)]
    projects[0].mkdir(parents=True)
    author = ["-c", "user.name=Soak", "-c", "user.email=soak@example.invalid"]
    for command in (
        ["git", "init"],
        [str(BIN / "lmp"), "init", "--agent", "claude-desktop"],
        ["git", "add", "--all"],
        ["git", *author, "commit", "--message", "Adopt LMP"],
    ):
        subprocess.run(command, cwd=projects[0], env=env, check=True, capture_output=True)
    for project in projects[1:]:
        shutil.copytree(projects[0], project)
    return projects


def report(soak: Soak, clients: int, seconds: float) -> bool:
    answered, wrong, lost = len(soak.latencies), len(soak.wrong), len(soak.lost)
    for fault in (soak.wrong + soak.lost)[:10]:
        print(fault)
    print(f"{answered + lost} evaluations, {clients} at a time: {wrong} wrong, {lost} lost")
    if answered + lost < soak.evaluations:
        print(f"time ran out before all {soak.evaluations} were sent; raise --seconds")
    if len(soak.memory) < 5:
        return False
    fifth = len(soak.memory) // 5
    fifths = [statistics.median(soak.memory[n * fifth : (n + 1) * fifth]) for n in range(5)]
    centiles = statistics.quantiles(soak.latencies, n=100)
    print(f"{seconds:.1f} s, {answered / seconds:.0f} a second")
    print(
        f"latency: median {centiles[49] * 1000:.0f} ms, 99th centile {centiles[98] * 1000:.0f} ms"
    )
    print("resident MB, by fifth of the run:", ", ".join(f"{size:.1f}" for size in fifths))
    flat = fifths[4] - fifths[1] <= ALLOWED_GROWTH_MB
    return answered == soak.evaluations and not wrong and flat


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=int, default=600, help="give up after this long")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="lmp-soak-") as scratch:
        root, token = Path(scratch, "root"), secrets.token_hex()
        env = {"PATH": os.environ["PATH"], "LMP_HOME": str(Path(scratch, "home"))}
        projects = make_projects(root, args.clients, env)
        command = [str(BIN / "lmp-mcp"), "--transport", "streamable-http", "--port", "0"]
        env |= {"LMP_WORKSPACE_ROOT": str(root), "LMP_MCP_BEARER_TOKEN": token}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert server.stderr
                port = int(server.stderr.readline().rsplit(":", 1)[1].split("/")[0])
                log = (server.stderr, sys.stderr)
                threading.Thread(target=shutil.copyfileobj, args=log, daemon=True).start()
                started = time.monotonic()
                soak = Soak(port, token, server.pid, args.evaluations, started + args.seconds)
                shares = [range(n, args.evaluations, args.clients) for n in range(args.clients)]
                with ThreadPoolExecutor(args.clients) as pool:
                    list(pool.map(soak.client, projects, shares))
                return 0 if report(soak, args.clients, time.monotonic() - started) else 1
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
