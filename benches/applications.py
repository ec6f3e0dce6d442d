#!/usr/bin/env python3
"""Run a default `keylint check` over the pinned applications, and hold its warnings against the verdicts.

    benches/applications.py        needs `cargo build --release`; $KEYLINT names another binary

It prints each warning that has no verdict as a line to judge and add, each right one that is no longer given, and the
share that is right for each rule. It exits with 1 if a warning has no verdict. The code is read and never run.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from packages import CACHE, KEYLINT

DATA = Path(__file__).parent / "verdicts"
Row = dict[str, Any]


def checkout(repository: str, commit: str) -> Path:
    target = CACHE / "github" / f"{repository.replace('/', '+')}-{commit[:12]}"
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            tree = Path(scratch, "tree")
            tree.mkdir()
            git = ["git", "--git-dir", f"{scratch}/git", "--work-tree", str(tree)]
            fetch = ["fetch", "-q", "--depth", "1", f"https://github.com/{repository}", commit]
            for step in (["init", "-q"], fetch, ["checkout", "-q", commit]):
                subprocess.run(git + step, check=True)
            tree.rename(target)
    return target


def warnings(tree: Path) -> list[Row]:
    command = [str(KEYLINT), "check", "--exit-zero", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=tree, check=True, capture_output=True).stdout)
    return [finding for finding in report["findings"] if finding["severity"] != "info"]


def without_names(key: str | None) -> str:
    return re.sub(r"\{[^{}]*\}", "{}", key or "")


def is_about(verdict: Row, finding: Row) -> bool:
    """A finding keeps its verdict when either its pattern or its line changes."""
    places = {(place["path"], place["line"]) for place in [finding, *finding["related"]]}
    is_same_key = bool(finding["key"]) and without_names(finding["key"]) == without_names(verdict["key"])
    return verdict["rule"] == finding["rule"] and (is_same_key or (verdict["path"], verdict["line"]) in places)


def verdicts_on(finding: Row, verdicts: list[Row]) -> list[Row]:
    """Two calls on one key are judged apart, so a verdict on the finding's own line comes first."""
    about = [verdict for verdict in verdicts if is_about(verdict, finding)]
    return [it for it in about if (it["path"], it["line"]) == (finding["path"], finding["line"])] or about


def main() -> None:
    verdicts: list[Row] = [json.loads(line) for line in (DATA / "applications.jsonl").read_text().splitlines()]
    judged: Counter[str] = Counter()
    right: Counter[str] = Counter()
    unjudged = 0
    for repository, commit in map(str.split, (DATA / "sources.txt").read_text().splitlines()):
        source = {"github": repository, "commit": commit}
        found = warnings(checkout(repository, commit))
        own = [verdict for verdict in verdicts if verdict["source"] == source]
        for finding in found:
            if about := verdicts_on(finding, own):
                judged[finding["rule"]] += 1
                right[finding["rule"]] += all(verdict["verdict"] == "right" for verdict in about)
            else:
                unjudged += 1
                fields = {name: finding[name] for name in ("rule", "path", "line", "key")}
                print("new ", json.dumps({"source": source, **fields, "verdict": "", "why": ""}))
        for verdict in own:
            if verdict["verdict"] == "right" and not any(is_about(verdict, finding) for finding in found):
                print("lost", repository, f"{verdict['path']}:{verdict['line']}", verdict["rule"])

    print("\n| Rule | Warnings | Right |\n|---|---|---|")
    for rule, count in judged.most_common():
        print(f"| `{rule}` | {count} | {right[rule]} |")
    print(f"| All | {judged.total()} | {right.total()} ({right.total() / max(judged.total(), 1):.0%}) |")
    sys.exit(unjudged > 0)


if __name__ == "__main__":
    main()
