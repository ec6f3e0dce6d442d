"""The GitHub Action: runs `keylint diff`, annotates the lines, and writes the summary and the comment."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
import urllib.parse
from pathlib import Path
from typing import Any

from comments import ApiError, StickyComment

# GitHub's limits are 65,536 characters and 1 MiB. The rest is room for the marker.
MAX_COMMENT_BYTES = 60_000
MAX_SUMMARY_BYTES = 1_000_000
MAX_MARKER_PATHS = 2_000
TABLE_HEAD_LINES = 2
COULD_NOT_RUN = 2


class CannotReview(Exception):
    pass


def main() -> int:
    pull_request = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")
    is_commenting = os.environ["INPUT_COMMENT"].lower()
    if is_commenting not in ("true", "false"):
        raise CannotReview(f"the input `comment` is `{is_commenting}`; write true or false")
    paths = words("paths")
    base = os.environ["INPUT_BASE"] or base_of(pull_request)

    with tempfile.TemporaryDirectory() as folder:
        page, report = Path(folder, "page.md"), Path(folder, "report.json")
        formats = ["--format=github", f"--output=markdown={page}", f"--output=json={report}"]
        command = ["keylint", "diff", *formats, *words("args"), "--", base, *paths]
        ran = subprocess.run(command, check=False, capture_output=True)
        remarks = ran.stderr.decode(errors="replace").strip()
        if ran.returncode not in (0, 1):
            raise CannotReview(remarks or f"keylint ended with status {ran.returncode}")
        markdown, changes = page.read_text(encoding="utf-8"), json.loads(report.read_bytes())

    sys.stdout.buffer.write(ran.stdout)
    if remarks:
        annotate("notice", remarks)
    with open(os.environ["GITHUB_STEP_SUMMARY"], "ab") as summary:
        summary.write(fit(markdown, MAX_SUMMARY_BYTES, "`keylint diff` lists all").encode())
    if pull_request and is_commenting == "true":
        comment(pull_request["number"], paths, markdown, may_create=has_news(changes))
    return ran.returncode


def words(name: str) -> list[str]:
    try:
        return shlex.split(os.environ[f"INPUT_{name.upper()}"])
    except ValueError as error:
        raise CannotReview(f"the input `{name}` cannot be split into words: {error}") from error


def base_of(pull_request: Any) -> str:
    if not pull_request:
        raise CannotReview("this event has no pull request; run on `pull_request`, or set the input `base`")
    # `git log` hides the parents of a shallow clone's commit, but the commit itself names them.
    header = git("cat-file", "commit", "HEAD").split("\n\n")[0]
    parents = [line.split()[1] for line in header.splitlines() if line.startswith("parent ")]
    if git("rev-parse", "HEAD") == pull_request["head"]["sha"]:
        return f"{pull_request['base']['sha']}..."
    if len(parents) != 2 or os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise CannotReview("the checkout is not the pull request; run actions/checkout on the `pull_request` event")
    # This is GitHub's trial merge. Its first parent is the target as it is now, which the event's may not be.
    try:
        git("cat-file", "-e", parents[0])
    except CannotReview:
        git("fetch", "--no-tags", "--depth=1", "origin", parents[0], advice="; set `fetch-depth: 2` on the checkout")
    return parents[0]


def git(*arguments: str, advice: str = "") -> str:
    ran = subprocess.run(["git", *arguments], check=False, capture_output=True, encoding="utf-8", errors="replace")
    if ran.returncode != 0:
        raise CannotReview(f"`git {arguments[0]}` failed: {ran.stderr.strip()}{advice}")
    return ran.stdout.strip()


def has_news(changes: Any) -> bool:
    findings = changes["findings"] + changes["fixed"]
    has_keys = any(changes[kind] for kind in ("added_keys", "removed_keys", "changed_keys"))
    return has_keys or any(finding["severity"] != "info" for finding in findings)


def comment(pull_request: int, paths: list[str], markdown: str, *, may_create: bool) -> None:
    # Jobs that review different paths keep a comment each.
    name = urllib.parse.quote(" ".join(paths))[:MAX_MARKER_PATHS]
    sticky = StickyComment(
        api=os.environ["GITHUB_API_URL"].rstrip("/"),
        repository=os.environ["GITHUB_REPOSITORY"],
        pull_request=pull_request,
        token=os.environ["INPUT_TOKEN"],
        author=os.environ["INPUT_COMMENT_AUTHOR"],
        marker=f"<!-- keylint {name} -->",
    )
    try:
        sticky.publish(fit(markdown, MAX_COMMENT_BYTES, "see the job's summary"), may_create=may_create)
    except ApiError as error:
        annotate("notice", f"The report is in the job's summary, as no comment could be posted: {error}")


def fit(markdown: str, limit: int, advice: str) -> str:
    """Cuts rows from the ends of the longest tables. The rows that matter most come first."""
    blocks = [block.split("\n") for block in markdown.rstrip("\n").split("\n\n")]

    def with_rows(most: int) -> str:
        kept = TABLE_HEAD_LINES + most
        notes = [["", f"And {len(lines) - kept} more; {advice}."] if len(lines) > kept else [] for lines in blocks]
        return "\n\n".join("\n".join(lines[:kept] + note) for lines, note in zip(blocks, notes)) + "\n"

    rows = max(map(len, blocks))
    while rows > 0 and len(with_rows(rows).encode()) > limit:
        rows = rows * 9 // 10
    return with_rows(rows)


def annotate(level: str, message: str) -> None:
    """All other output goes through here: the runner would obey a `##[command]` anywhere in a plain line."""
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    sys.stdout.buffer.write(f"::{level} title=keylint::{escaped}\n".encode())


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (CannotReview, OSError) as failure:
        annotate("error", str(failure))
        sys.exit(COULD_NOT_RUN)
