#!/usr/bin/env python3
"""Run a default `keylint check` on public projects just before and just after a Redis bug was fixed.

    benches/bugs.py        needs `cargo build --release`; $KEYLINT names another binary

It prints each bug that is missed, and each that is still reported after its fix. The code is read and never run.
"""

import json
from pathlib import Path

from applications import Row, checkout, warnings

BUGS = Path(__file__).parent / "bugs" / "further.jsonl"
# These rules describe the same fault from another side.
KIN = {
    "missing-ttl": {"lock-without-ttl", "recreated-without-ttl"},
    "ttl-dropped": {"recreated-without-ttl"},
    "unbounded-hash": {"sliding-ttl"},
    "unbounded-collection": {"sliding-ttl"},
}


def rules_at(source: Row, path: str, lines: list[int]) -> set[str]:
    return {
        finding["rule"]
        for finding in warnings(checkout(source["github"], source["commit"]))
        for place in [finding, *finding["related"]]
        if place["path"] == path and lines[0] <= place["line"] <= lines[1]
    }


def main() -> None:
    bugs: list[Row] = [json.loads(line) for line in BUGS.read_text().splitlines()]
    caught = checked = quiet = 0
    for bug in bugs:
        own = {bug["rule"], *KIN.get(bug["rule"], ())}
        fired = rules_at(bug["before"], bug["path"], bug["lines"]) & {*own, *bug["also"]}
        caught += bool(fired)
        if not fired:
            print("missed ", bug["id"])
        elif lines := bug.get("after_lines"):
            checked += 1
            if rules_at(bug["after"], bug.get("after_path") or bug["path"], lines) & fired & own:
                print("remains", bug["id"])
            else:
                quiet += 1
    print(f"{caught} of {len(bugs)} caught; {quiet} of {checked} quiet after the fix")


if __name__ == "__main__":
    main()
