#!/usr/bin/env python3
"""Time `keylint check` on the pinned applications, beside ruff for Python and one ast-grep pattern for Rust.

    benches/application_speed.py [OWNER/NAME ...]    needs both peers on PATH and `cargo build --release`

Each figure is the least CPU time of three alternating runs. An application counts for the language that most of its
source is in. $KEYLINT names another binary. The code is read and never run.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from applications import DATA, checkout
from packages import KEYLINT
from speed import RUFF, measure

PEERS = {"py": RUFF, "rs": ["ast-grep", "run", "--lang", "rust", "--pattern", "$CLIENT.set($KEY, $VALUE)", "."]}
RUNS = 3


def peer_for(tree: Path) -> list[str]:
    return PEERS[max(PEERS, key=lambda ending: sum(file.stat().st_size for file in tree.rglob(f"*.{ending}")))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="OWNER/NAME")
    pinned = dict(map(str.split, (DATA / "sources.txt").read_text().splitlines()))
    names = parser.parse_args().names or list(pinned)
    if unknown := [name for name in names if name not in pinned]:
        parser.error(f"{', '.join(unknown)}: not in {DATA / 'sources.txt'}")

    times: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    print("| Application | keylint | Peak memory | Peer |\n|---|--:|--:|---|")
    for name in names:
        tree = checkout(name, pinned[name])
        peer = peer_for(tree)
        runs = [(measure([str(KEYLINT), "check", "."], tree), measure(peer, tree)) for _ in range(RUNS)]
        (own, memory), (theirs, _) = map(min, zip(*runs, strict=True))
        times[peer[0]].append((own, theirs))
        print(f"| {name} | {own:.2f} s | {memory:.0f} MiB | {peer[0]} {theirs:.2f} s |", flush=True)
    for peer_name, pairs in times.items():
        own, theirs = map(sum, zip(*pairs, strict=True))
        print(f"{len(pairs)} beside {peer_name}: {own:.1f} s, which is {own / theirs:.2f} times its {theirs:.1f} s")


if __name__ == "__main__":
    main()
