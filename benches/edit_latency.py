#!/usr/bin/env python3
"""Times edits through `keylint lsp` against a cold `keylint check` of the same tree. Changes nothing on disk.

Each edit adds a comment to the next line that uses a key, which the server treats like any other change to that
function. It is answered when the file's diagnostics for that version arrive. "Cold" means a new process; the tree is in
the page cache for both.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

CHECK_RUNS = 5
MEMORY_SAMPLES = 10
COMMENT_MARKS = {".py": "#", ".rs": "//"}


class Server:
    def __init__(self, binary: Path) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def send(self, method: str, params: object, **members: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **members}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def receive(self) -> Any:
        header = self.output.readline()
        if not header:
            sys.exit("the server has exited")
        self.output.readline()
        return json.loads(self.output.read(int(header.split(b":")[1])))

    def request(self, method: str, params: object) -> Any:
        self.send(method, params, id=0)
        while "method" in (message := self.receive()):
            pass
        return message["result"]

    def await_diagnostics(self, version: int) -> None:
        while self.receive().get("params", {}).get("version") != version:
            pass

    def resident_megabytes(self) -> float:
        kibibytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])
        return int(kibibytes) * 1024 / 1e6

    def stop(self) -> None:
        self.request("shutdown", None)
        self.send("exit", None)
        self.process.wait()


def time_check(binary: Path, tree: Path) -> float:
    started = time.perf_counter()
    ran = subprocess.run(
        [binary, "check", "--exit-zero", "--format", "concise", tree], capture_output=True, check=False
    )
    if ran.returncode:
        sys.exit(ran.stderr.decode())
    return time.perf_counter() - started


def time_edits(binary: Path, tree: Path, file: Path, edits: int) -> tuple[list[float], dict[int, float]]:
    """The seconds that each edit took, and the resident megabytes after some of them."""
    server, uri, text = Server(binary), file.as_uri(), file.read_text()
    server.request("initialize", {"capabilities": {}, "rootUri": tree.as_uri()})
    server.send("initialized", {})
    server.send("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 0, "text": text}})
    everything = {"start": {"line": 0, "character": 0}, "end": {"line": text.count("\n") + 1, "character": 0}}
    hints = server.request("textDocument/inlayHint", {"textDocument": {"uri": uri}, "range": everything})
    lines = text.split("\n")
    places = sorted({hint["position"]["line"] for hint in hints or []})
    places = [place for place in places if "redis.call" not in lines[place] and not lines[place].endswith("\\")]
    if not places:
        server.stop()
        sys.exit(f"keylint sees no key in {file}, so editing it would measure too little")

    seconds, memory = [], {}
    for number in range(1, edits + 1):
        lines[places[number % len(places)]] += f" {COMMENT_MARKS[file.suffix]} {number}"
        change = {"text": "\n".join(lines)}
        params = {"textDocument": {"uri": uri, "version": number}, "contentChanges": [change]}
        started = time.perf_counter()
        server.send("textDocument/didChange", params)
        server.await_diagnostics(number)
        seconds.append(time.perf_counter() - started)
        if number == 1 or number % max(1, edits // MEMORY_SAMPLES) == 0:
            memory[number] = server.resident_megabytes()
    server.stop()
    return seconds, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the keylint binary")
    parser.add_argument("tree", type=Path, help="the project's root")
    parser.add_argument("file", type=Path, help="a .py or .rs file that uses a key: absolute, or from the root")
    parser.add_argument("--edits", type=int, default=1000)
    arguments = parser.parse_args()
    binary, tree = arguments.binary.resolve(), arguments.tree.resolve()
    file = (tree / arguments.file).resolve()
    if file.suffix not in COMMENT_MARKS or not file.is_file() or arguments.edits < 1:
        parser.error("give an existing .py or .rs file, and at least one edit")

    check = statistics.median(time_check(binary, tree) for _ in range(CHECK_RUNS))
    seconds, memory = time_edits(binary, tree, file, arguments.edits)
    p95 = sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1]
    print(f"edit, p95 of {len(seconds)}: {p95 * 1000:.1f} ms (median {statistics.median(seconds) * 1000:.1f} ms)")
    print(f"cold check, median of {CHECK_RUNS}: {check * 1000:.1f} ms")
    print(f"ratio: {p95 / check:.3f}")
    print("RSS in MB, by edit:", ", ".join(f"{number}: {megabytes:.1f}" for number, megabytes in memory.items()))


if __name__ == "__main__":
    main()
