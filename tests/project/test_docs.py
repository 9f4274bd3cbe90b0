"""The docs' examples run, their links lead somewhere, and their references match the code."""

import re
import shlex
import subprocess
import sys
from typing import get_args

import pytest
import typer

from monitor.cli.main import app
from monitor.config import load_config
from monitor.formats.outcome import Reason
from tests.support.needs import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@each_page
def test_examples_run(page, tmp_path):
    programs = [code for code in blocks(page, "python") if not code.startswith("# fragment")]
    for code in programs:
        named = re.match(r"# (\w+\.py)\n", code)
        path = tmp_path / (named[1] if named else "example.py")
        path.write_text(code, "utf-8")
        done = subprocess.run([sys.executable, path], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    for config in blocks(page, "yaml"):
        if config.startswith("# monitor.yaml"):
            (tmp_path / "monitor.yaml").write_text(config, "utf-8")
            assert load_config(tmp_path / "monitor.yaml").active_dimensions


@each_page
def test_commands_and_options_exist(page):
    for line in "\n".join(blocks(page, "sh")).replace("\\\n", " ").split("\n"):
        if line.startswith("agent-monitor "):
            command, words = typer.main.get_command(app), shlex.split(line, comments=True)[1:]
            while hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            known = {option for parameter in command.params for option in parameter.opts}
            ours = words[: words.index("|")] if "|" in words else words
            assert {word for word in ours if word.startswith("--")} <= known, line


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], anchor


def test_the_index_lists_every_page():
    index = (ROOT / "docs/README.md").read_text("utf-8")
    unlisted = [page.name for page in ROOT.glob("docs/*.md") if f"({page.name})" not in index]
    assert unlisted == ["README.md"]


def test_a_newcomer_has_under_5000_words_to_read():
    first = ("README.md", "docs/tutorial.md", "docs/concepts.md", "docs/troubleshooting.md")
    assert sum(len((ROOT / name).read_text("utf-8").split()) for name in first) < 5000


def test_troubleshooting_explains_every_reason_for_not_scoring():
    page = (ROOT / "docs/troubleshooting.md").read_text("utf-8")
    assert [reason for reason in get_args(Reason) if f"| `{reason}` |" not in page] == []


def test_the_references_are_up_to_date():
    stale = "from scripts.reference import *; print([p for p, t in pages() if p.read_text() != t])"
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", stale], cwd=ROOT)
    assert printed.strip() == b"[]", "run: python scripts/reference.py"
