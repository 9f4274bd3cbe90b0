"""A consistent copy of a SQLite store that is in use."""

from pathlib import Path

from monitor.errors import InputError
from monitor.store.database import FILE_NAME, Store


def back_up(store: Store, folder: Path) -> None:
    if not store.is_sqlite:
        raise InputError("the store is in PostgreSQL: back it up with pg_dump")
    if (folder / FILE_NAME).exists():
        raise InputError(f"{folder} already holds a store: give --out a new folder")
    draft = folder / f"{FILE_NAME}.draft"  # so that half a backup never looks like a whole one
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with store.read() as conn:
            conn.exec_driver_sql("VACUUM INTO ?", (str(draft),))
        draft.rename(folder / FILE_NAME)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
