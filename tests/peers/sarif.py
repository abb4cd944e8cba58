"""Validates a SARIF log against the 2.1.0 schema, and against what GitHub code scanning needs.

sarif.py SCHEMA LOG
"""

import json
import re
import sys
from pathlib import Path

from jsonschema import Draft7Validator

RELATIVE_URI = re.compile(r"(?!/)([\w/.~-]|%[0-9A-F]{2})+", re.ASCII)


def main(schema_file: str, log_file: str) -> None:
    log = json.loads(Path(log_file).read_bytes())
    Draft7Validator(json.loads(Path(schema_file).read_bytes())).validate(log)

    assert log["$schema"]
    (run,) = log["runs"]
    assert run["tool"]["driver"]["name"]
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert rule["help"]["text"], rule
        for description in ("shortDescription", "fullDescription"):
            assert 0 < len(rule[description]["text"]) <= 1024, rule
    for result in run["results"]:
        assert sum(rule["id"] == result["ruleId"] for rule in rules) == 1, result
        assert result["message"]["text"], result
        assert list(result["partialFingerprints"]) == ["lmp/v1"], result
        assert "suppressions" not in result, result
        place = result["locations"][0]["physicalLocation"]
        assert RELATIVE_URI.fullmatch(place["artifactLocation"]["uri"]), place
        assert {"startLine", "startColumn", "endLine", "endColumn"} <= place["region"].keys()


if __name__ == "__main__":
    main(*sys.argv[1:])
