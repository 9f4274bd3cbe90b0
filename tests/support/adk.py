"""The real google-adk, which scripts/adk-env installs apart from our own dependencies."""

from tests.support.needs import TOOLS, missing


def adk_python():
    """The interpreter that can import google.adk."""
    if not (TOOLS / "adk" / "installed").exists():
        missing("google-adk is not installed; run scripts/adk-env")
    return TOOLS / "adk" / "bin" / "python"
