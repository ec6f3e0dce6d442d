#!/usr/bin/env python3
"""Time `keylint verify --rdb` on a dump of many keys, beside the time that its server takes to load it."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

KEYLINT = Path(os.environ.get("KEYLINT", "target/release/keylint")).resolve()
BATCH = 100_000
CODE = """
import redis
db = redis.Redis()
def save(uid, token, name):
    db.set(f"session:{token}", uid, ex=86400)
    db.hset(f"user:{uid}", mapping={"name": name, "visits": 1})
    db.rpush(f"inbox:{uid}", name)
"""
# Three families that the code explains, and two that it does not, one of them with a word for an id.
FILL = """
for n = tonumber(ARGV[1]), tonumber(ARGV[2]), 5 do
  local digest = redis.sha1hex(n)
  redis.call('SET', 'session:' .. digest, string.rep(digest, 3), 'EX', 86400)
  redis.call('HSET', 'user:' .. n, 'name', string.sub(digest, 1, 12), 'visits', n)
  redis.call('RPUSH', 'inbox:' .. n, digest, n)
  redis.call('SET', 'tmp:' .. n, n)
  redis.call('SET', 'seen:' .. string.gsub(n, '%d', function(digit) return string.char(103 + digit) end), 1)
end
"""


def ask(folder: Path, *command: str) -> str:
    reply = subprocess.run(["redis-cli", "-s", str(folder / "socket"), *command], capture_output=True, check=False)
    return reply.stdout.decode().strip()


def start(program: str, folder: Path) -> "subprocess.Popen[bytes]":
    options = ["--port", "0", "--unixsocket", "socket", "--save", "", "--logfile", "log"]
    server = subprocess.Popen([program, *options], cwd=folder)
    while ask(folder, "PING") != "PONG":
        time.sleep(0.2)
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=5_000_000)
    parser.add_argument("--server", default="redis-server", help="the program to run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "app.py").write_text(CODE)
        server = start(options.server, folder)
        for first in range(0, options.keys, BATCH):
            ask(folder, "EVAL", FILL, "0", str(first), str(min(first + BATCH, options.keys) - 1))
        ask(folder, "SHUTDOWN", "SAVE")
        server.wait()
        server = start(options.server, folder)
        server.kill()
        server.wait()
        loading = re.findall(r"DB loaded from disk: ([\d.]+) seconds", (folder / "log").read_text())[-1]

        started = time.monotonic()
        with (folder / "report").open("wb") as report:
            command = [str(KEYLINT), "verify", "--rdb", "dump.rdb", "--format", "json"]
            _, _, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=report).pid, 0)
        seconds, keys = time.monotonic() - started, json.loads((folder / "report").read_text())["total_keys"]
        size = (folder / "dump.rdb").stat().st_size
    print(f"{keys:,} keys in {size / 1e6:.0f} MB: the server loads them in {loading} s")
    print(f"keylint takes {seconds:.2f} s and {usage.ru_maxrss * 1024 / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
