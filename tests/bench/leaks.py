#!/usr/bin/env python3
"""Compares `security.secret` with detect-secrets on generated values. Nothing is sent anywhere.

Each value gets a file of its own, and a tool has found it if it reports anything in that file.
"""

import argparse
import base64
import json
import os
import random
import re
import string
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "w": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "p": string.ascii_letters + string.digits + "!#%*+^_-",
    "m": string.ascii_lowercase + string.digits,
    "u": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": string.digits,
}

# In a template, `«a36»` stands for 36 random characters of an alphabet, and `§` for the value.
TOKENS = """
    AKIA«u16» AIza«w35» GOCSPX-«w28» «a3»8Q~«w34» dop_v1_«h64» «a14».atlasv1.«a67» ghp_«a36»
    github_pat_«a22»_«a59» glpat-«w20» glrt-«w20» npm_«a36» pypi-AgEIcHlwaS5vcmc«w120»
    dckr_pat_«w27» AKCp«a69» hvs.«w90» dp.st.prd.«a43» sk-ant-api03-«w93»AA gsk_«a52» hf_«a34»
    sk-«a20»T3BlbkFJ«a20» sk-proj-«w74»T3BlbkFJ«w74» r8_«a37» dapi«h32» sb_secret_«a22»_«a8»
    sk_live_«a24» sq0csp-«w43» shpat_«h32» xoxb-«d12»-«d13»-«a24» «d10»:AA«w33» «h32»-us«d2»
    SG.«w22».«w43» sntryu_«h64» glsa_«a32»_«h8» lin_api_«a40» ntn_«d11»«a35» SK«h32»
    M«a25».«w6».«w38» pat«a14».«h64» EAAA«w60» eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJqbyJ9.«w43»
"""
TOKEN_PLACES = [("a.js", 'connect("§");'), ("run.sh", "deploy -t §"), ("a.yaml", "use: §")]

RANDOM = ["«a32»", "«h32»", "«h64»", "«b43»=", "«m24»", "«p20»", "«h8»-«h4»-«h4»-«h4»-«h12»"]
NAMED_PLACES = [
    ("a.py", 'API_KEY = "§"'),
    ("a.py", 'import os\nKEY = os.getenv("MAIL_TOKEN", "§")'),
    ("a.ts", 'export const secret = process.env.SIGNING ?? "§";'),
    ("a.go", 'package a\n\nvar clientSecret = "§"'),
    ("A.java", 'class A { void f() { source.setPassword("§"); } }'),
    ("a.json", '{ "accessToken": "§" }'),
    ("a.yaml", "db:\n  password: §"),
    ("a.yaml", "env:\n  - name: SESSION_SECRET\n    value: '§'"),
    (".env", "SMTP_PASS=§"),
    ("a.properties", "mail.password=§"),
    ("a.xml", "<server><password>§</password></server>"),
    ("Dockerfile", "ENV BILLING_API_KEY §"),
    ("a.json", '{ "Db": "Server=db;User Id=app;Password=§;Encrypt=True" }'),
    ("a.yaml", "kind: Secret\nstringData:\n  relay: '§'"),
]
OTHER_SECRETS = [
    (".env", "DATABASE_URL=postgres://app:«a24»@db:5432/app"),
    ("a.pem", "-----BEGIN PRIVATE KEY-----\n«b64»\n«b64»\n«b20»\n-----END PRIVATE KEY-----"),
    ("run.sh", "curl -H 'Authorization: Bearer «a40»' https://api.invalid"),
]

HARMLESS = [
    ("a.py", 'REVISION = "«h40»"'),
    ("a.json", '{ "integrity": "sha512-«b86»==" }'),
    ("a.json", '{ "id": "«h8»-«h4»-«h4»-«h4»-«h12»", "nextPageToken": "«a32»" }'),
    ("a.js", 'export const icon = "data:image/png;base64,«b2000»";'),
    ("a.js", 'export const stripe = { apiKey: "pk_live_«a24»" };'),
    ("a.js", 'export const app = { apiKey: "AIza«w35»", authDomain: "shop.invalid" };'),
    ("a.js", 'export const token = "ghp_' + string.ascii_lowercase + string.digits + '";'),
    ("a.py", 'API_KEY = "your-api-key-«d4»"'),
    ("a.py", 'PASSWORD = "$2b$12$«a53»"'),
    ("a.yaml", 'password: "ENC[AES256_GCM,data:«b32»,iv:«b43»=,type:str]"'),
    ("a.yaml", "kind: SealedSecret\nspec:\n  encryptedData:\n    password: AgB«b400»"),
    (".env", "API_KEY=${API_KEY_«d2»}"),
    ("a.pem", "-----BEGIN PUBLIC KEY-----\n«b64»\n«b64»\n-----END PUBLIC KEY-----"),
    ("keys.txt", "ssh-ed25519 " + base64.b64encode(b"\0\0\0\x0bssh-ed25519").decode() + "«b48»"),
]


def main() -> int:
    binaries = Path(os.environ.get("LMP_BIN_DIR", ROOT / "target" / "release"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lmp", type=Path, default=binaries / "lmp", help="the binary")
    parser.add_argument("--mind", default="baseline")
    parser.add_argument("--detect-secrets", default="detect-secrets", help="its program")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=3, help="values for each template")
    parser.add_argument("--misses", action="store_true", help="list the templates LMP gets wrong")
    options = parser.parse_args()

    draw = random.Random(options.seed)
    samples = [sample for sample in templates() for _ in range(options.each)]
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch) / "work"
        for number, (_, name, template) in enumerate(samples):
            (work / str(number)).mkdir(parents=True)
            (work / str(number) / name).write_text(fill(template, draw) + "\n")
        ours, theirs = run_lmp(work, options), run_detect_secrets(work, options.detect_secrets)

    print(f"{'':16}{'values':>8}{'LMP':>8}{'detect-secrets':>16}")
    for group, count in Counter(group for group, _, _ in samples).items():
        found = [sum(samples[number][0] == group for number in tool) for tool in (ours, theirs)]
        print(f"{group:16}{count:8}{found[0]:8}{found[1]:16}")
    for number, (group, _, template) in enumerate(samples):
        if options.misses and (number in ours) == (group == "harmless"):
            print(f"{group}: {template!r}")
    return 0


def templates() -> Iterator[tuple[str, str, str]]:
    """Each group, file name and template."""
    for group, values, places in (
        ("issued", TOKENS.split(), TOKEN_PLACES),
        ("named", RANDOM, NAMED_PLACES),
    ):
        for value in values:
            yield from ((group, name, place.replace("§", value)) for name, place in places)
    yield from (("other", name, template) for name, template in OTHER_SECRETS)
    yield from (("harmless", name, template) for name, template in HARMLESS)


def fill(template: str, draw: random.Random) -> str:
    def characters(hole: re.Match[str]) -> str:
        return "".join(draw.choices(ALPHABETS[hole[1]], k=int(hole[2])))

    return re.sub(r"«(\w)(\d+)»", characters, template)


def run_lmp(work: Path, options: argparse.Namespace) -> set[int]:
    command = [options.lmp.resolve(), "evaluate", "--json", "--mind", options.mind]
    command += ["--workspace", work, "--artifact-dir", work.parent / "artifacts"]
    evidence = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    if evidence["errors"]:
        sys.exit(f"lmp failed: {evidence['errors']}")
    findings = (it for it in evidence["findings"] if it["ruleId"] == "security.secret")
    return {int(Path(finding["path"]).parts[0]) for finding in findings}


def run_detect_secrets(work: Path, program: str) -> set[int]:
    command = [program, "--cores", "1", "scan", "--all-files", "--no-verify"]
    report = json.loads(
        subprocess.run(command, cwd=work, stdout=subprocess.PIPE, check=True).stdout
    )
    return {int(Path(path).parts[0]) for path in report["results"]}


if __name__ == "__main__":
    sys.exit(main())
