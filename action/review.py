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
from workflow import CannotRun, annotate, append, run

# GitHub's limits are 65,536 characters and 1 MiB. The rest is room for the marker.
MAX_COMMENT_BYTES = 60_000
MAX_SUMMARY_BYTES = 1_000_000
MAX_MARKER_PATHS = 2_000
TABLE_HEAD_LINES = 2


def main() -> int:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    pull_request = event.get("pull_request")
    is_commenting = os.environ["INPUT_COMMENT"].lower()
    if is_commenting not in ("true", "false"):
        raise CannotRun(f"the input `comment` is `{is_commenting}`; write true or false")
    paths = words("paths")
    if os.environ.get("GITHUB_EVENT_NAME") == "push" and not os.environ["INPUT_BASE"]:
        annotate("notice", "A push has nothing to be compared with, so keylint was only installed.")
        return 0
    enter(os.environ["INPUT_WORKING_DIRECTORY"])
    base = os.environ["INPUT_BASE"] or base_of(event)

    with tempfile.TemporaryDirectory() as folder:
        page, report = Path(folder, "page.md"), Path(folder, "report.json")
        formats = ["--format=github", f"--output=markdown={page}", f"--output=json={report}"]
        command = ["keylint", "diff", *formats, *words("args"), "--", base, *paths]
        ran = subprocess.run(command, check=False, capture_output=True)
        remarks = ran.stderr.decode(errors="replace").strip()
        if ran.returncode not in (0, 1):
            raise CannotRun(remarks or f"keylint ended with status {ran.returncode}")
        markdown, changes = page.read_text(encoding="utf-8"), json.loads(report.read_bytes())

    sys.stdout.buffer.write(ran.stdout)
    if remarks:
        annotate("notice", remarks)
    append("GITHUB_STEP_SUMMARY", fit(markdown, MAX_SUMMARY_BYTES, "`keylint diff` lists all"))
    if pull_request and is_commenting == "true":
        places = [os.path.normpath(os.path.join(os.environ["INPUT_WORKING_DIRECTORY"], path)) for path in paths]
        comment(pull_request["number"], places, markdown, may_create=has_news(changes))
    return ran.returncode


def words(name: str) -> list[str]:
    try:
        return shlex.split(os.environ[f"INPUT_{name.upper()}"])
    except ValueError as error:
        raise CannotRun(f"the input `{name}` cannot be split into words: {error}") from error


def enter(folder: str) -> None:
    if not Path(folder or ".").is_dir():
        raise CannotRun(f"the input `working-directory` is `{folder}`, which is no folder")
    os.chdir(folder or ".")
    git("rev-parse", "--git-dir", advice="; if the checkout has a `path`, give it as the input `working-directory`")


def base_of(event: Any) -> str:
    if group := event.get("merge_group"):
        return fetched(group["base_sha"])
    pull_request = event.get("pull_request")
    if not pull_request:
        raise CannotRun("this event has no pull request; run on `pull_request` or `merge_group`, or set `base`")
    # `git log` hides the parents of a shallow clone's commit, but the commit itself names them.
    header = git("cat-file", "commit", "HEAD").split("\n\n")[0]
    parents = [line.split()[1] for line in header.splitlines() if line.startswith("parent ")]
    if git("rev-parse", "HEAD") == pull_request["head"]["sha"]:
        return f"{pull_request['base']['sha']}..."
    if len(parents) != 2 or os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise CannotRun("the checkout is not the pull request; run actions/checkout on the `pull_request` event")
    # This is GitHub's trial merge. Its first parent is the target as it is now, which the event's may not be.
    return fetched(parents[0])


def fetched(commit: str) -> str:
    try:
        git("cat-file", "-e", commit)
    except CannotRun:
        git("fetch", "--no-tags", "--depth=1", "origin", commit, advice="; set `fetch-depth: 0` on the checkout")
    return commit


def git(*arguments: str, advice: str = "") -> str:
    ran = subprocess.run(["git", *arguments], check=False, capture_output=True, encoding="utf-8", errors="replace")
    if ran.returncode != 0:
        raise CannotRun(f"`git {arguments[0]}` failed: {ran.stderr.strip()}{advice}")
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


if __name__ == "__main__":
    run(main)
