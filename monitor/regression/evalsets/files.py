"""Finds eval sets in files and folders, and tells their formats apart by their content."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from monitor.errors import InputError
from monitor.regression.evalsets import adk, recorded
from monitor.regression.evalsets.fields import Fields, each, snake_case
from monitor.regression.evalsets.model import CriteriaSettings, EvalCase
from scorers.jsontext import loads

TEST_CONFIG = "test_config.json"
SUFFIXES = (".test.json", ".evalset.json", ".test.jsonl")
"""In a folder, these must be eval sets. Other JSON files are read if they look like one."""
MAX_FILE_BYTES = 500_000_000

_SET_KEYS = frozenset({"eval_cases", "eval_set_id", "test_files"})
_ITEM_KEYS = frozenset({"query", "data", "input", "prompt", "eval_id", "conversation"})
_MAX_FILES_NAMED = 5


def load_cases(paths: Iterable[str | os.PathLike[str]]) -> list[EvalCase]:
    """The cases of these files and folders, in order. Raises InputError if any file is bad."""
    loader = _Loader()
    for path in map(Path, paths):
        if path.is_dir():
            for found in _json_files(path):
                loader.add(found, required=found.name.lower().endswith(SUFFIXES))
        elif path.name != TEST_CONFIG:  # `test evals/*.json` brings it along
            loader.add(path, required=True)
    if faults := loader.faults:
        more = len(faults) - _MAX_FILES_NAMED
        tail = [f"and {more} more files"] if more > 0 else []
        raise InputError("; ".join([*faults[:_MAX_FILES_NAMED], *tail]))
    return loader.cases


def read_cases(document: Any, name: str) -> list[EvalCase]:
    """The cases of decoded JSON. `name` makes an id for a case that has none."""
    if not isinstance(document, list):
        top = Fields(document)
        if "test_files" not in top:
            top.require("eval_cases", list)
        return _distinct([adk.read_case(case) for case in top.children("eval_cases")])
    items = each(document)
    if items and "query" in items[0]:
        return [adk.read_flat_case(name, items)]
    return _distinct([_read_item(item, f"{name}:{at}") for at, item in enumerate(items, 1)])


class _Loader:
    def __init__(self) -> None:
        self.cases: list[EvalCase] = []
        self.faults: list[str] = []
        self._seen: set[str] = set()
        self._criteria: dict[Path, CriteriaSettings | None] = {}

    def add(self, path: Path, *, required: bool) -> None:
        try:
            if (real := os.path.realpath(path)) not in self._seen:
                self._add(path, real, required)
        except OSError as error:
            self.faults.append(f"{path}: {error.strerror}")
        except (InputError, ValueError) as error:
            self.faults.append(f"{path}: {error}")

    def _add(self, path: Path, real: str, required: bool) -> None:
        document = _decode(path)
        if not required and not _looks_like_an_eval_set(document):
            return
        self._seen.add(real)
        cases = read_cases(document, path.name)
        criteria = self._criteria_in(path.parent)
        for case in cases:
            case.file, case.criteria = str(path), criteria
        self.cases += cases
        if isinstance(document, dict):
            for included in Fields(document).texts("test_files"):
                self.add(path.parent / included, required=True)

    def _criteria_in(self, folder: Path) -> CriteriaSettings | None:
        if folder not in self._criteria:
            self._criteria[folder], path = None, folder / TEST_CONFIG
            try:
                if path.exists():
                    entries = Fields(_decode(path)).require("criteria", dict)
                    self._criteria[folder] = CriteriaSettings(entries, str(path))
            except InputError as error:
                self.faults.append(f"{path}: {error}")
        return self._criteria[folder]


def _json_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            wanted = name.lower().endswith((".json", ".jsonl")) and name != TEST_CONFIG
            if wanted and not name.startswith("."):
                yield Path(parent, name)


def _decode(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES // 10**6} MB; split it")
    if path.suffix.lower() != ".jsonl":
        return _json(content, "it")
    try:
        lines = enumerate(content.decode("utf-8-sig").split("\n"), 1)
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text") from None
    return [_json(line, f"line {number}") for number, line in lines if line.strip()]


def _json(content: bytes | str, what: str) -> Any:
    try:
        return loads(content)
    except ValueError as error:
        raise InputError(f"{what} is not valid JSON: {error}") from None


def _looks_like_an_eval_set(document: Any) -> bool:
    if isinstance(document, list):
        keys = (key for item in document if isinstance(item, dict) for key in item)
        return not _ITEM_KEYS.isdisjoint(map(snake_case, keys))
    return isinstance(document, dict) and not _SET_KEYS.isdisjoint(map(snake_case, document))


def _read_item(item: Fields, default_id: str) -> EvalCase:
    if recorded.is_record(item):
        return recorded.read_record(item, default_id)
    if "eval_id" in item or "conversation" in item:
        return adk.read_case(item)
    if "data" in item:
        return adk.read_named_case(item)
    raise item.error("is not a test case: it has no `input`, `eval_id`, `query` or `data`")


def _distinct(cases: list[EvalCase]) -> list[EvalCase]:
    for case_id, count in Counter(case.id for case in cases).most_common(1):
        if count > 1:
            raise InputError(f"{count} cases have the id {case_id[:100]!r}")
    return cases
