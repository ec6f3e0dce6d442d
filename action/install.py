"""Puts a released keylint on PATH, once its archive has matched a checksum."""

from __future__ import annotations

import hashlib
import http.client
import io
import os
import re
import tarfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from workflow import CannotRun, annotate, append, run

TARGETS = {
    ("Linux", "X64"): "x86_64-unknown-linux-gnu",
    ("Linux", "ARM64"): "aarch64-unknown-linux-gnu",
    ("macOS", "X64"): "x86_64-apple-darwin",
    ("macOS", "ARM64"): "aarch64-apple-darwin",
}
RELEASE_TAG = re.compile(r"v\d+\.\d+\.\d+[\w.-]*")
ATTEMPTS = 4
TIMEOUT_SECONDS = 60


class NotReleased(CannotRun):
    pass


def main() -> int:
    """Leaves PATH as it is if no release is asked for, or if the action's own tag has none."""
    asked, checksum = os.environ["INPUT_VERSION"].strip(), os.environ["INPUT_CHECKSUM"].strip().lower()
    tag = asked or os.environ["ACTION_REF"]
    if RELEASE_TAG.fullmatch(tag):
        try:
            install(tag, checksum)
        except NotReleased as absence:
            if asked or checksum:
                raise
            annotate("notice", f"keylint is built from source, as {absence}")
    elif asked or checksum:
        raise CannotRun(f"`{tag}` is not the tag of a release; set the input `version` to one, such as v0.1.0")
    return 0


def install(tag: str, checksum: str) -> None:
    system = os.environ["RUNNER_OS"], os.environ["RUNNER_ARCH"]
    if system not in TARGETS:
        raise NotReleased(f"no binary is released for {' '.join(system)}")
    if not os.environ["ACTION_REPOSITORY"]:
        raise NotReleased("a local copy of the action has no releases")
    release = f"{os.environ['GITHUB_SERVER_URL']}/{os.environ['ACTION_REPOSITORY']}/releases/download/{tag}"
    name = f"keylint-{TARGETS[system]}.tar.gz"
    archive = download(f"{release}/{name}")
    expected, actual = checksum or published_checksum(release, name), hashlib.sha256(archive).hexdigest()
    if actual != expected:
        raise CannotRun(f"{name} of {tag} has the SHA-256 {actual}, and {expected} was expected")
    program = Path(os.environ["RUNNER_TEMP"], "keylint-release", "keylint")
    program.parent.mkdir(exist_ok=True)
    program.write_bytes(binary_in(archive, name))
    program.chmod(0o755)
    append("GITHUB_PATH", f"{program.parent}\n")


def published_checksum(release: str, name: str) -> str:
    lines = download(f"{release}/SHA256SUMS").decode(errors="replace").splitlines()
    for words in map(str.split, lines):
        if words[1:] == [name]:
            return words[0]
    raise CannotRun(f"the release's SHA256SUMS does not list {name}")


def binary_in(archive: bytes, name: str) -> bytes:
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            if program := files.extractfile("keylint"):
                return program.read()
    except (KeyError, tarfile.TarError) as error:
        raise CannotRun(f"{name} holds no keylint: {error}") from error
    raise CannotRun(f"the keylint in {name} is not a file")


def download(url: str) -> bytes:
    for attempt in range(ATTEMPTS):
        time.sleep(2**attempt - 1)
        try:
            with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as reply:
                return bytes(reply.read())
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code == 404:
                raise NotReleased(f"there is no public file at {url}") from error
            cause = str(error)
    raise CannotRun(f"cannot download {url}: {cause}")


if __name__ == "__main__":
    run(main)
