#!/usr/bin/env python3
"""Replay the real commits of some applications through `keylint diff`, each against its parent.

    benches/replay.py [--commits N] [OWNER/NAME ...]    needs `cargo build --release`; $KEYLINT names another binary

For each application it takes the last commits up to the pinned one that touch source, along the first parents. It
prints each that would be blocked or would get a comment, and then the totals. The code is read and never run.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from applications import DATA, Row
from packages import KEYLINT

APPLICATIONS = [
    "ail-project/ail-framework",
    "alphagov/notifications-api",
    "fastapi-practices/fastapi_best_architecture",
    "Lookyloo/lookyloo",
    "modrinth/labrinth",
]
SOURCES = ["*.py", "*.rs", "*.lua"]
# An address in which {} stands for OWNER/NAME, and {folder} for OWNER+NAME.
REMOTE = os.environ.get("REMOTE", "https://github.com/{}")


def git(tree: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=tree, check=True, capture_output=True, text=True).stdout


def news(report: Row) -> list[str]:
    """What the action would put in a comment."""
    keys = [f"{kind} {key['pattern']}" for kind in ("added", "removed", "changed") for key in report[f"{kind}_keys"]]
    return keys + [f"fixed {it['rule']}" for it in report["fixed"] if it["severity"] != "info"]


def replay(repository: str, pinned: str, commits: int, tally: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        git(tree, "clone", "-q", "--no-checkout", REMOTE.format(repository, folder=repository.replace("/", "+")), ".")
        git(tree, "sparse-checkout", "set", "--no-cone", *SOURCES, "*.toml")
        for commit in git(tree, "rev-list", "--first-parent", f"-{commits}", pinned, "--", *SOURCES).split():
            git(tree, "checkout", "-q", "--force", commit)
            command = [str(KEYLINT), "diff", "HEAD^", "--exit-zero", "--format", "json"]
            report = json.loads(subprocess.run(command, cwd=tree, check=True, capture_output=True).stdout)
            blocking = [it for it in report["findings"] if it["severity"] != "info"]
            outcome = "blocked" if blocking else "comment" if news(report) else "silent"
            tally[outcome] += 1
            if outcome != "silent":
                reasons = [f"{it['path']}:{it['line']} {it['rule']}: {it['message']}" for it in blocking]
                print(f"{outcome} {repository} {commit[:12]}", *(reasons or news(report)), sep="\n    ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="*", default=APPLICATIONS, help="any of benches/verdicts/sources.txt")
    parser.add_argument("--commits", type=int, default=40, help="for each application")
    arguments = parser.parse_args()
    pinned = dict(map(str.split, (DATA / "sources.txt").read_text().splitlines()))
    tally: Counter[str] = Counter()
    for repository in arguments.repositories:
        replay(repository, pinned[repository], arguments.commits, tally)
    print(f"of {tally.total()} commits, {tally['blocked']} are blocked and {tally['comment']} more get a comment")


if __name__ == "__main__":
    main()
