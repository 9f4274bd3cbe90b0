"""Exports over a file that people may have edited, without ever leaving half of it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from monitor.config import Config
from monitor.errors import InputError
from monitor.regression.export import eval_set, json_lines
from monitor.store.cases import Case


def export_to(path: Path, cases: Sequence[Case], config: Config) -> None:
    descriptions = {each.name: each.description for each in config.active_dimensions}
    name, patterns = path.name.partition(".")[0] or "cases", config.privacy.patterns
    try:
        existing = path.read_bytes().strip() if path.is_file() else None
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            text = json_lines(cases, existing, patterns)
        else:
            text = eval_set(cases, name, descriptions, existing, patterns)
        path.parent.mkdir(parents=True, exist_ok=True)
        if existing is None:
            path.write_bytes(text.encode())
        else:
            draft = path.resolve().with_name(f".{path.name}.draft")
            draft.write_bytes(text.encode())
            shutil.copymode(path, draft)
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
