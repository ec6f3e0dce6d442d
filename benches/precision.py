#!/usr/bin/env python3
"""Run a default `keylint check` over the pinned packages, and compare its warnings and errors with the verdicts.

    benches/precision.py        needs `cargo build --release`; $KEYLINT names another binary

It prints each finding that has no verdict as a line to judge and add, each right one that is not given, and the
precision per rule. It exits with 1 if a finding has no verdict.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from packages import KEYLINT, unpack

DATA = Path(__file__).parent / "precision"
Row = dict[str, Any]


def findings(package: str) -> list[Row]:
    command = [str(KEYLINT), "check", "--exit-zero", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=unpack(package), check=True, capture_output=True).stdout)
    return [
        {"package": package, **{name: finding[name] for name in ("rule", "path", "line", "message", "related")}}
        for finding in report["findings"]
        if finding["severity"] != "info"
    ]


def place(row: Row) -> str:
    return f"{row['package']} {row['path']}:{row['line']} {row['rule']}"


def main() -> None:
    unmatched: list[Row] = [json.loads(line) for line in (DATA / "verdicts.jsonl").read_text().splitlines()]
    found = [row for package in (DATA / "packages.txt").read_text().split() for row in findings(package)]
    # A wrapper's finding stands for those of all its callers.
    also_at = {place({**row, **other}) for row in found for other in row.pop("related")}
    judged: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for row in found:
        # One call can have several findings of a rule, which the message tells apart.
        alike = [verdict for verdict in unmatched if place(verdict) == place(row)]
        verdict = max(alike, key=lambda it: it["message"] == row["message"], default=None)
        if verdict is None:
            print("new ", json.dumps({**row, "right": None, "reason": ""}))
            continue
        unmatched.remove(verdict)
        judged[row["rule"]] += 1
        right[row["rule"]] += verdict["right"]
    for verdict in unmatched:
        if verdict["right"] and place(verdict) not in also_at:
            print("lost", place(verdict))

    print("\n| Rule | Findings | Right |\n|---|---|---|")
    for rule, count in judged.most_common():
        print(f"| `{rule}` | {count} | {right[rule]} |")
    print(f"| All | {judged.total()} | {right.total()} ({right.total() / max(judged.total(), 1):.0%}) |")
    sys.exit(judged.total() != len(found))


if __name__ == "__main__":
    main()
