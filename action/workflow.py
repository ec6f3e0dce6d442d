"""How the action's scripts talk to the runner."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import NoReturn

COULD_NOT_RUN = 2


class CannotRun(Exception):
    pass


def run(main: Callable[[], int]) -> NoReturn:
    try:
        sys.exit(main())
    except (CannotRun, OSError) as failure:
        annotate("error", str(failure))
        sys.exit(COULD_NOT_RUN)


def annotate(level: str, message: str) -> None:
    """All other output goes through here: the runner would obey a `##[command]` anywhere in a plain line."""
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    sys.stdout.buffer.write(f"::{level} title=keylint::{escaped}\n".encode())


def append(variable: str, text: str) -> None:
    """Adds to the file that the runner names in this variable."""
    with open(os.environ[variable], "ab") as file:
        file.write(text.encode())
