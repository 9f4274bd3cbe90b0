"""What a test does when a program or data that it needs is absent."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"


def missing(reason):
    """Skip for a user, who may not have it; fail in CI, which must."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed; see CONTRIBUTING.md")


def shared(relative):
    """A path in the folder of public data, which is not ours to ship."""
    folder = os.environ.get("SHARED_DIR")
    if not folder or not (Path(folder) / relative).exists():
        missing(f"set SHARED_DIR to a folder that holds {relative}")
    return Path(folder) / relative
