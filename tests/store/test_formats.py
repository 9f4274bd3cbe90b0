"""Migrations, stores from earlier releases, and stores from later ones."""

import json
import sqlite3
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from monitor.config import load_config
from monitor.errors import InputError
from monitor.store import Store, cases, deferred
from monitor.store.database import HEAD, OWN_VERSIONS, all_tables, upgrade, version_table
from monitor.store.deferred import Job
from tests.store.make_released import OPEN_TRACE, RELEASED, UNREAD_TRACE
from tests.support.interactions import agent_span, good, hex_id, spans
from tests.support.postgres import fresh_database
from tests.support.service import cli, free_port, wait_for
from tests.support.stored import entry, put

FOREVER = dict.fromkeys(("text_days", "score_days", "pending_case_days"), 36_500)


def definitions_of_indexes(conn):
    """Alembic compares neither their expressions nor their conditions."""
    query = {
        "sqlite": "SELECT sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL",
        "postgresql": "SELECT indexdef FROM pg_indexes WHERE starts_with(indexname, 'ix_')",
    }
    return set(conn.exec_driver_sql(query[conn.dialect.name]).scalars())


def test_the_migrations_give_the_tables_that_the_code_uses(store):
    with store.write() as conn:
        indexes = definitions_of_indexes(conn)
        all_tables().drop_all(conn)
        conn.exec_driver_sql(f"DROP TABLE {version_table(conn)}")
        upgrade(conn)
        context = MigrationContext.configure(conn, opts={"version_table": version_table(conn)})
        assert context.get_current_revision() == HEAD
        assert compare_metadata(context, all_tables()) == []
        assert definitions_of_indexes(conn) == indexes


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


def copy_to_postgres(path, revision):
    """The URL of a database in that format, with all the rows of a SQLite store."""
    url = fresh_database()
    source = sa.create_engine(f"sqlite:///{path}")
    target = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"))
    with source.connect() as old, target.begin() as new:
        upgrade(new, revision)
        tables = sa.MetaData()
        tables.reflect(new, only=lambda name, _: name != OWN_VERSIONS)
        for table in tables.tables.values():
            if rows := old.execute(table.select()).mappings().all():
                new.execute(table.insert(), rows)
            if (serial := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                new.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
        if revision == "0001":
            new.exec_driver_sql(f"ALTER TABLE {OWN_VERSIONS} RENAME TO alembic_version")
    source.dispose()
    target.dispose()
    path.unlink()
    return url


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("saved", sorted(RELEASED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_released_store_opens_whole(saved, database, serve, tmp_path):
    with tarfile.open(saved) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    config = {"retention": FOREVER}
    if database == "postgresql":
        config["store"] = {"url": copy_to_postgres(tmp_path / "data/store.db", saved.name[:4])}
    service = serve(config, data=tmp_path / "data")
    for path, answer in json.loads((tmp_path / "data/answers.json").read_text()).items():
        assert within(answer, service.http.get(f"/api/{path}").json()), path
    [cause, *_] = wait_for(lambda: service.http.get("/api/causes").json()["items"])
    assert wait_for(
        lambda: service.http.get(f"/api/interactions?cause={cause['id']}").json().get("items")
    )
    assert "answered" in service.cli("alerts", "list").stdout
    assert "answered" in service.cli("alerts", "backtest").stdout
    assert service.result(hex_id(UNREAD_TRACE))["interaction"]["output"] == "Yes."
    service.send_otlp(spans((OPEN_TRACE, 1, None, agent_span("Fee?", "It is 40 euros."))))
    assert service.result(hex_id(OPEN_TRACE))["interaction"]["tool_calls"][0]["name"] == "fee"
    assert "erased 1 interactions" in service.cli("forget", "ann@example.org").stdout


def test_what_waited_in_the_first_format_still_waits(store):
    result = "('a', 0, 0, 'bot', '', '', true, '|', '{}')"
    with store.write() as conn:
        all_tables().drop_all(conn)
        conn.exec_driver_sql(f"DROP TABLE {version_table(conn)}")
        upgrade(conn, "0001")
        for statement in (
            "INSERT INTO results "
            "(id, time, stored_at, agent, version, model, passed, outcomes, scores) "
            f"VALUES {result}, {result.replace('a', 'b', 1)}, {result.replace('a', 'c', 1)}",
            "DELETE FROM results WHERE id = 'c'",
            "INSERT INTO judge_queue "
            "VALUES ('a', 5, 0.25, -1, 0, false, 2), ('b', 5, NULL, -2, 0, false, 0)",
            "INSERT INTO early_feedback VALUES ('later', 0.25, 'Too \"slow\".', 5)",
        ):
            conn.exec_driver_sql(statement)
        upgrade(conn)
        assert sorted(deferred.with_keys(conn, "judge", ["a", "b"])) == [
            Job("bot", "a", "uniform", 0.25, failures=2),
            Job("bot", "b", "suspect", -2),
        ]
        [early] = deferred.with_keys(conn, "feedback", ["later"])
        assert json.loads(early.payload) == {"feedback": [0.25, 'Too "slow".']}
    assert [stored.seq for stored in put(store, [entry({}, id="a")])] == [4]


def test_a_correction_in_the_first_format_is_still_kept_for_good(store):
    with store.write() as conn:
        all_tables().drop_all(conn)
        conn.exec_driver_sql(f"DROP TABLE {version_table(conn)}")
        upgrade(conn, "0001")
        for key, correction in (("plain", "[null,null]"), ("no calls", "[null,[]]")):
            conn.exec_driver_sql(
                "INSERT INTO cases (id, status, agent, occurrences, recurred, first_seen, "
                "last_seen, updated_at, head_key, tail_key, gist, result_id, correction, failures, "
                f"interaction) VALUES ('{key}', 'pending', 'bot', 1, 0, 0, 0, 0, 0, 0, '', '', "
                f"'{correction}', '{{}}', '{cases.NO_CONVERSATION}')"
            )
        upgrade(conn, "0002")
        cases.expire(conn, 1)
        assert [(case.id, case.edited) for case in cases.listing(conn)] == [("no calls", True)]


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


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"needs 3\.35"):
        Store.open(load_config(), tmp_path, create=True)


@pytest.mark.parametrize("revision", ["ae1027a6acf", "0001"])
def test_a_database_is_shared_with_another_alembic_application(revision, tmp_path):
    url = fresh_database()
    config = load_config(None, {"store": {"url": url}})
    with psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute(f"CREATE TABLE alembic_version AS SELECT '{revision}' AS version_num")
        theirs.execute("CREATE TABLE settings (theme text)")
        with pytest.raises(InputError, match="another application's tables named settings"):
            Store.open(config, tmp_path)
        theirs.execute("ALTER TABLE settings RENAME TO preferences")
        for number in range(2):
            with closing(Store.open(config, tmp_path)) as store:
                assert put(store, [entry({})])[0].seq == number + 1
        assert theirs.execute("SELECT * FROM alembic_version").fetchall() == [(revision,)]


def test_overall_starts_a_new_baseline_after_the_first_release(serve, tmp_path):
    with tarfile.open(RELEASED / "0001.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    service = serve({"retention": FOREVER}, data=tmp_path / "data")
    service.send(good("upgraded", version="v3"))
    service.result("upgraded")
    assert service.stop() == 0
    query = "SELECT fingerprint FROM rollups WHERE dimension = 'overall' AND version = ?"
    with closing(sqlite3.connect(tmp_path / "data/store.db")) as conn:
        before, after = (set(conn.execute(query, [version])) for version in ("v1", "v3"))
    assert before and after and before.isdisjoint(after)
