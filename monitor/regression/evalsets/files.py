"""Finds eval sets in files and folders, and tells their formats apart by their content."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from monitor.config.sections import RecordsConfig
from monitor.errors import InputError
from monitor.formats.csv_rows import table_records
from monitor.formats.fields import FieldMap
from monitor.formats.files import listed_items
from monitor.regression.evalsets import adk, deepeval, records, rust, schema
from monitor.regression.evalsets.model import CriteriaSettings, EvalCase
from monitor.regression.evalsets.schema import snake_case, validated
from scorers.jsontext import loads

TEST_CONFIG = "test_config.json"
SUFFIXES = (".test.json", ".evalset.json", ".test.jsonl", ".test.csv")
"""In a folder, these must be eval sets. Other JSON files are read if they look like one."""
MAX_FILE_BYTES = 500_000_000

_SET_KEYS = frozenset({"eval_cases", "eval_set_id", "test_files"})
_ITEM_KEYS = frozenset(
    "query data input prompt messages eval_id conversation user_input scenario".split()
)
_MAX_FILES_NAMED = 5


def load_cases(
    paths: Iterable[str | os.PathLike[str]], config: RecordsConfig | None = None
) -> list[EvalCase]:
    """The cases of these files and folders, in order. Raises InputError if any file is bad."""
    loader = _Loader(config)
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


def read_cases(document: Any, name: str, config: RecordsConfig | None = None) -> list[EvalCase]:
    """The cases of decoded JSON. `name` makes an id for a case that has none."""
    if not _SET_KEYS & _keys(document):
        document = listed_items(document) or document
    if not isinstance(document, list):
        top = validated(schema.EvalSet, document)
        if top.eval_cases is None and top.test_files is None:
            keys = ", ".join(key[:30] for key in list(document)[:8]) or "nothing"
            raise InputError(f"the top level has no `eval_cases` (it has {keys})")
        listed = enumerate(top.eval_cases or ())
        return _distinct([adk.read_case(case, f"eval_cases[{at}]") for at, case in listed])
    fields = FieldMap(config or RecordsConfig())
    if document and "query" in _keys(document[0]) and not records.is_record(document[0], fields):
        return [adk.read_flat_case(name, document)]
    return _distinct([_read_item(item, at, fields, name) for at, item in enumerate(document)])


class _Loader:
    def __init__(self, config: RecordsConfig | None) -> None:
        self._config = config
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
        is_table = path.suffix.lower() in (".csv", ".tsv")
        document = _rows(path, self._config or RecordsConfig()) if is_table else decode(path)
        if not required and not _looks_like_an_eval_set(document):
            return
        self._seen.add(real)
        cases = read_cases(document, path.name, self._config)
        criteria = self._criteria_in(path.parent)
        for case in cases:
            case.file, case.criteria = str(path), criteria
        self.cases += cases
        if isinstance(document, dict):
            for included in validated(schema.EvalSet, document).test_files or ():
                self.add(path.parent / included, required=True)

    def _criteria_in(self, folder: Path) -> CriteriaSettings | None:
        if folder not in self._criteria:
            self._criteria[folder], path = None, folder / TEST_CONFIG
            try:
                if path.exists():
                    self._criteria[folder] = CriteriaSettings(_criteria(decode(path)), str(path))
            except InputError as error:
                self.faults.append(f"{path}: {error}")
        return self._criteria[folder]


def _criteria(document: Any) -> dict[str, Any]:
    if rust.is_bare_criteria(document):
        return dict(document)
    written = validated(schema.CriteriaFile, document)
    if written.multi_run_config:
        raise InputError(
            "its `multi_run_config` cannot be checked: remove it, and give --repeat N for a case "
            "to pass only if all of N runs do"
        )
    return written.criteria


def _json_files(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            wanted = name.lower().endswith((".json", ".jsonl", *SUFFIXES)) and name != TEST_CONFIG
            if wanted and not name.startswith("."):
                yield Path(parent, name)


def decode(path: Path) -> Any:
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


def _rows(path: Path, config: RecordsConfig) -> list[Any]:
    with path.open("rb") as file:
        rows = list(table_records(file, config, needs_answer=False))
    for where, row in rows:
        if isinstance(row, InputError):
            raise InputError(f"{where}: {row}")
    return [row for _, row in rows]


def replace_file(path: Path, text: str) -> None:
    """In one step, so that a full disk cannot cut an eval set short."""
    draft = path.resolve().with_name(f".{path.name}.draft")
    draft.write_bytes(text.encode())
    shutil.copymode(path, draft)
    draft.replace(path.resolve())


def _json(content: bytes | str, what: str) -> Any:
    try:
        return loads(content)
    except ValueError as error:
        raise InputError(f"{what} is not valid JSON: {error}") from None


def _looks_like_an_eval_set(document: Any) -> bool:
    if isinstance(document, list):
        return any(_ITEM_KEYS & _keys(item) for item in document)
    return bool(_SET_KEYS & _keys(document))


def _read_item(item: Any, index: int, fields: FieldMap, name: str) -> EvalCase:
    path, keys = f"[{index}]", _keys(item)
    if deepeval.is_conversation(keys):
        return deepeval.read_conversation(item, fields, f"{name}:{index + 1}", path)
    if keys and records.is_record(item, fields):
        case = records.read_record(item, fields, f"{name}:{index + 1}", path)
        case.turns[-1].rubrics += deepeval.rubrics_of(item, path)
        return case
    if keys & {"eval_id", "conversation"}:
        return adk.read_case(item, path)
    if "data" in keys:
        return adk.read_named_case(item, path)
    raise InputError(f"{path} is not a test case: it has no `input`, `eval_id`, `query` or `data`")


def _keys(item: Any) -> set[str]:
    return set(map(snake_case, item)) if isinstance(item, dict) else set()


def _distinct(cases: list[EvalCase]) -> list[EvalCase]:
    for case_id, count in Counter(case.id for case in cases).most_common(1):
        if count > 1:
            raise InputError(f"{count} cases have the id {case_id[:100]!r}")
    return cases
