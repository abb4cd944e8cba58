"""Verifies a DSSE envelope with securesystemslib, and prints its payload.

Usage: verify_dsse.py ENVELOPE PUBLIC_KEY...; every one of the keys must have signed it.
"""

import json
import sys
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_ssh_public_key
from securesystemslib.dsse import Envelope
from securesystemslib.signer import Key, SSlibKey  # type: ignore[attr-defined]


def load_key(line: str) -> Key:
    public = load_ssh_public_key(line.encode())
    if not isinstance(public, Ed25519PublicKey):
        sys.exit(f"not an Ed25519 key: {line}")
    return SSlibKey.from_crypto(public, keyid=line)


def main(path: str, *lines: str) -> None:
    envelope = Envelope.from_dict(json.loads(Path(path).read_bytes()))
    envelope.verify([load_key(line) for line in lines], threshold=len(lines))
    sys.stdout.buffer.write(envelope.payload)


if __name__ == "__main__":
    main(*sys.argv[1:])
