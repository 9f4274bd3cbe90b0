"""Migrations, stores from earlier releases, and stores from later ones."""

import json
import sqlite3
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from monitor.config import load_config
from monitor.store import Store
from monitor.store.database import HEAD, all_tables, upgrade
from tests.store.make_released import OPEN_TRACE, RELEASED, UNREAD_TRACE
from tests.support.interactions import agent_span, hex_id, spans
from tests.support.postgres import fresh_database
from tests.support.service import cli, free_port

FOREVER = dict.fromkeys(("text_days", "score_days", "pending_case_days"), 36_500)


def test_the_migrations_give_the_tables_that_the_code_uses(store):
    with store.write() as conn:
        all_tables().drop_all(conn)
        conn.exec_driver_sql("DROP TABLE alembic_version")
        upgrade(conn)
        context = MigrationContext.configure(conn)
        assert context.get_current_revision() == HEAD
        assert compare_metadata(context, all_tables()) == []


def test_replicas_that_start_together_migrate_once(tmp_path):
    config = load_config(None, {"store": {"url": fresh_database()}})

    def secret_of_a_replica(_):
        with closing(Store.open(config, tmp_path)) as store:
            return store.secret

    with ThreadPoolExecutor(6) as replicas:
        assert len(set(replicas.map(secret_of_a_replica, range(6)))) == 1


def within(old, new):
    """A later release may add fields, but loses and changes none."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def test_this_format_has_a_saved_store():
    assert (RELEASED / f"{HEAD}.tar.xz").exists(), "run: python -m tests.store.make_released"


@pytest.mark.parametrize("saved", sorted(RELEASED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_released_store_opens_whole(saved, serve, tmp_path):
    with tarfile.open(saved) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    service = serve({"retention": FOREVER}, data=tmp_path / "data")
    for path, answer in json.loads((tmp_path / "data/answers.json").read_text()).items():
        assert within(answer, service.http.get(f"/api/{path}").json()), path
    assert "answered" in service.cli("alerts", "list").stdout
    assert service.result(hex_id(UNREAD_TRACE))["interaction"]["output"] == "Yes."
    service.send_otlp(spans((OPEN_TRACE, 1, None, agent_span("Fee?", "It is 40 euros."))))
    assert service.result(hex_id(OPEN_TRACE))["interaction"]["tool_calls"][0]["name"] == "fee"
    assert "erased 1 interactions" in service.cli("forget", "ann@example.org").stdout


def test_a_store_from_a_newer_release_is_refused_untouched(tmp_path):
    Store.open(load_config(), tmp_path, create=True).close()
    with closing(sqlite3.connect(tmp_path / "store.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = (tmp_path / "store.db").read_bytes()
    for command in (["serve", "--port", free_port(), "--grpc-port", 0], ["cases", "list"]):
        done = cli(*command, "--data", tmp_path)
        assert (done.returncode, "newer release" in done.stderr) == (2, True)
    assert (tmp_path / "store.db").read_bytes() == before


def test_a_file_that_is_no_store_is_one_line(tmp_path):
    (tmp_path / "store.db").write_text("These are my notes. " * 100)
    done = cli("cases", "list", "--data", tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
