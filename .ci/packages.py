#!/usr/bin/env python3
"""Packs a release's folder as a Python wheel and as npm packages that carry its programs.

.ci/packages.py FOLDER VERSION TARGET OUT
"""

import base64
import gzip
import hashlib
import io
import json
import re
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SUMMARY = "Judges code changes against a team's signed rules"
LICENCE = "MIT OR Apache-2.0"
# By the words of a Rust target: Node's name, and the wheel's.
SYSTEMS = {"linux": "linux", "darwin": "darwin", "windows": "win32"}
PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"]

Files = dict[str, bytes]


def main() -> None:
    folder, version, target, out = Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4])
    programs = {path.name: path.read_bytes() for path in sorted(folder.glob("lmp*"))}
    licences = {path.name: path.read_bytes() for path in sorted(folder.glob("LICENSE-*"))}
    processor = target.split("-")[0]
    system = next((node for word, node in SYSTEMS.items() if word in target), None)
    if system is None or processor not in PROCESSORS:
        sys.exit(f"no wheel or npm package is defined for {target}; the archive is complete")
    tag = platform_tag(system, processor, b"".join(programs.values()))
    write_wheel(out, version, tag, programs, licences)

    cpu = PROCESSORS[processor]
    native = {"name": f"@lending-mind/lmp-{system}-{cpu}", "version": version, "license": LICENCE}
    about = {"description": SUMMARY, "os": [system], "cpu": [cpu], "preferUnplugged": True}
    write_npm(out, {**native, **about}, programs | licences)
    optional = {f"@lending-mind/lmp-{platform}": version for platform in PLATFORMS}
    for source in sorted((ROOT / "host/npm").iterdir()):
        manifest = json.loads((source / "package.json").read_text())
        files = {name: (source / name).read_bytes() for name in [*manifest["files"], "README.md"]}
        write_npm(out, {**manifest, "optionalDependencies": optional}, files)


def platform_tag(system: str, processor: str, programs: bytes) -> str:
    if system == "win32":
        return "win_amd64" if processor == "x86_64" else "win_arm64"
    if system == "darwin":
        return "macosx_10_12_x86_64" if processor == "x86_64" else "macosx_11_0_arm64"
    # The wheel claims no older glibc than its programs ask for. Static ones ask for none.
    needed = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", programs)]
    if needed:
        return f"manylinux_2_{max(17, *needed)}_{processor}"
    return f"manylinux_2_17_{processor}.musllinux_1_1_{processor}"


def write_wheel(out: Path, version: str, tag: str, programs: Files, licences: Files) -> None:
    stem = f"lending_mind-{version}"
    files = {f"{stem}.data/scripts/{name}": data for name, data in programs.items()}
    files |= {f"{stem}.dist-info/licenses/{name}": data for name, data in licences.items()}
    metadata = [
        "Metadata-Version: 2.4",
        "Name: lending-mind",
        f"Version: {version}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENCE}",
        *(f"License-File: {name}" for name in licences),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: lmp", "Root-Is-Purelib: false"]
    wheel += [f"Tag: py3-none-{platform}" for platform in tag.split(".")]
    files[f"{stem}.dist-info/METADATA"] = lines(metadata)
    files[f"{stem}.dist-info/WHEEL"] = lines(wheel)
    record = [f"{name},sha256={digest(data)},{len(data)}" for name, data in files.items()]
    files[f"{stem}.dist-info/RECORD"] = lines([*record, f"{stem}.dist-info/RECORD,,"])
    with zipfile.ZipFile(out / f"{stem}-py3-none-{tag}.whl", "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3
            entry.external_attr = (0o100755 if "/scripts/" in name else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)


def write_npm(out: Path, manifest: dict[str, object], files: Files) -> None:
    stem = f"{manifest['name']}-{manifest['version']}".removeprefix("@").replace("/", "-")
    files = {"package.json": json.dumps(manifest, indent=2).encode(), **files}
    with (
        gzip.GzipFile(out / f"{stem}.tgz", "wb", compresslevel=6, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for name, data in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(data)
            entry.mode = 0o755 if name.startswith("lmp") or name.endswith(".js") else 0o644
            archive.addfile(entry, io.BytesIO(data))


def lines(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


if __name__ == "__main__":
    main()
