#!/usr/bin/env python3
"""Time `keylint check` on trees of published packages, beside `ruff check` where the tree is Python.

    benches/speed.py        needs `ruff` on PATH and `cargo build --release`; $KEYLINT names another binary

Figures are medians of alternating runs, in CPU seconds and peak MiB. Packages are downloaded once and never run.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from packages import CACHE, KEYLINT, unpack

RUFF = ["ruff", "check", "--no-cache", "--isolated", "--output-format", "concise", "."]
RUNS = 5

BIG = "homeassistant==2026.12.2 litellm==1.114.2 django==5.2.20 celery==5.7.0 kombu==5.7.0 rq==3.1.0 sentry-sdk==3.1.0"
DENSE = (
    "rq==3.1.0 arq==0.28.0 saq==0.26.4 huey==3.5.5 tasktiger==0.10.1 django-cacheops==7.2 channels-redis==4.3.0 "
    "celery-redbeat==2.4.2"
)
RUST = "loco-rs@1.2.0 oxanus@2.0.0 limitador@0.14.0 omniqueue@0.3.0 broccoli_queue@0.4.6 rsmq_async@18.0.0 celery@0.5.5"


def assemble(root: Path, packages: str) -> Path:
    """Python packages share the root, as in site-packages; each crate has a folder."""
    for package in packages.split():
        source = unpack(package)
        base = root / source.name if "@" in package else root
        for file in source.rglob("*"):
            link = base / file.relative_to(source)
            if (file.suffix in (".py", ".rs", ".lua") or file.name == "Cargo.toml") and not link.exists():
                link.parent.mkdir(parents=True, exist_ok=True)
                os.link(file, link)
    return root


def measure(command: list[str], tree: Path) -> tuple[float, float]:
    child = subprocess.Popen(command, cwd=tree, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command[0]} failed in {tree}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    keylint = [str(KEYLINT), "check", "--format", "json"]
    CACHE.mkdir(parents=True, exist_ok=True)
    print("| Tree | Source | keylint | ruff |\n|---|---|---|---|")
    for name, packages in (("big", BIG), ("dense", DENSE), ("Rust", RUST)):
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            tree = assemble(Path(scratch), packages)
            commands = [keylint] if name == "Rust" else [keylint, RUFF]
            runs = [[measure(command, tree) for command in commands] for _ in range(RUNS)]
            cells = [
                f"{statistics.median(cpu for cpu, _ in own):.2f} s, {statistics.median(rss for _, rss in own):.0f} MiB"
                for own in zip(*runs, strict=True)
            ]
            size = sum(file.stat().st_size for file in tree.rglob("*") if file.is_file()) / 1e6
            print(f"| {name} | {size:.1f} MB | {' | '.join([*cells, ''][:2])} |")


if __name__ == "__main__":
    main()
