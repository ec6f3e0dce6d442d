"""Keeps one comment on a pull request, through GitHub's REST API."""

from __future__ import annotations

import http.client
import json
import re
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any

ATTEMPTS = 4
TIMEOUT_SECONDS = 30
MAX_WAIT_SECONDS = 60


class ApiError(Exception):
    def __init__(self, message: str, *, is_transient: bool = False, wait: int = 0) -> None:
        super().__init__(message)
        self.is_transient = is_transient
        self.wait = wait


@dataclass
class StickyComment:
    api: str
    repository: str
    pull_request: int
    token: str
    author: str
    marker: str

    def publish(self, body: str, *, may_create: bool) -> None:
        # The search is repeated too: a POST that was answered with an error may still have made the comment.
        for attempt in range(ATTEMPTS):
            try:
                return self._publish_once(f"{self.marker}\n{body}", may_create)
            except ApiError as error:
                if not error.is_transient or attempt == ATTEMPTS - 1 or error.wait > MAX_WAIT_SECONDS:
                    raise
                time.sleep(max(error.wait, 2**attempt))

    def _publish_once(self, body: str, may_create: bool) -> None:
        issues = f"{self.api}/repos/{self.repository}/issues"
        comments = f"{issues}/{self.pull_request}/comments"
        own = self._find(f"{comments}?per_page=100")
        if own is None and may_create:
            self._request("POST", comments, body)
        elif own is not None and own["body"] != body:
            self._request("PATCH", f"{issues}/comments/{own['id']}", body)

    def _find(self, page: str) -> Any:
        while True:
            comments, links = self._request("GET", page)
            for comment in comments:
                # Other tools post as the same bot, and people can paste the marker. A deleted user is null.
                login = (comment.get("user") or {}).get("login")
                if login == self.author and (comment.get("body") or "").startswith(self.marker):
                    return comment
            following = re.search(r'<([^>]+)>;\s*rel="next"', links)
            if not following:
                return None
            page = following[1]
            if not page.startswith(f"{self.api}/"):
                raise ApiError("the next page of comments is outside the API")

    def _request(self, method: str, url: str, body: str | None = None) -> tuple[Any, str]:
        """Gives the decoded reply and its Link header."""
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "keylint",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        data = None if body is None else json.dumps({"body": body}).encode()
        request = urllib.request.Request(url, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
                return json.load(reply), reply.headers.get("Link", "")
        except urllib.error.HTTPError as error:
            # A rate limit may be a 403 too, but says how long to wait.
            wait = error.headers.get("Retry-After", "")
            is_transient = error.code >= 500 or error.code == 429 or wait.isdigit()
            message = f"GitHub answered {error.code} {error.reason}"
            if error.code in (403, 404) and not is_transient:
                message += "; a fork's token is read-only, and any other needs `pull-requests: write`"
            raise ApiError(message, is_transient=is_transient, wait=int(wait) if wait.isdigit() else 0) from error
        except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
            raise ApiError(f"no usable answer from GitHub: {error}", is_transient=True) from error
