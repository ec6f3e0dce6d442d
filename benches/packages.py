"""Published packages, as `name==version` from PyPI or `name@version` from crates.io. They are read and never run."""

import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "keylint-corpus"
KEYLINT = Path(os.environ.get("KEYLINT", "target/release/keylint")).resolve()


def unpack(package: str) -> Path:
    is_crate = "@" in package
    target = CACHE / ("crate" if is_crate else "pypi") / package.replace("==", "-").replace("@", "-")
    if target.is_dir():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if is_crate:
            subprocess.run(["cargo", "info", package], cwd=scratch, check=True, capture_output=True)
            home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
            with tarfile.open(next(home.glob(f"registry/cache/*/{target.name}.crate"))) as crate:
                crate.extractall(scratch, filter="data")
        else:
            download = ["download", "-q", "--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
            subprocess.run([sys.executable, "-m", "pip", *download, "-d", scratch, package], check=True)
            zipfile.ZipFile(next(Path(scratch).glob("*.whl"))).extractall(Path(scratch, target.name))
        Path(scratch, target.name).rename(target)
    return target
