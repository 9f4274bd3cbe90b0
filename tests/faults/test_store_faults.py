"""A store that refuses, for any reason, loses nothing that was acknowledged."""

import random
from contextlib import ExitStack, closing

import psycopg
import pytest

from monitor.config import load_config
from monitor.store import Store
from tests.support.interactions import good, unanswered
from tests.support.postgres import fresh_database, pgbouncer
from tests.support.service import wait_for
from tests.support.stored import entry, put


def set_read_only(admin, value):
    name = admin.info.dbname
    admin.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")


def become_read_only(admin):
    set_read_only(admin, "on")
    admin.execute(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )


FAULTS = {
    "read-only": (become_read_only, lambda admin: set_read_only(admin, "off")),
    "does not exist": (
        lambda admin: admin.execute("ALTER TABLE texts RENAME TO being_restored"),
        lambda admin: admin.execute("ALTER TABLE being_restored RENAME TO texts"),
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_data_waits_while_postgresql_refuses_it(serve, cause):
    url = fresh_database()
    service = serve({"store": {"url": url}})
    begin, end = FAULTS[cause]
    with psycopg.connect(url, autocommit=True) as admin:
        begin(admin)
        service.send(*(good(f"i{n}") for n in range(10)))
        wait_for(lambda: cause in service.http.get("/readyz").text, 20, lambda: service.log)
        end(admin)
    service.wait_scored(10, 20)
    assert service.metric("not_scored_total") == 0


def test_nothing_is_lost_or_delayed_behind_pgbouncer(serve):
    with pgbouncer(fresh_database()) as url:
        service = serve({"store": {"url": url}})
        for number in range(25):
            service.send(unanswered(f"i{number}"))
            service.wait_scored(number + 1, 10)
        assert service.cli("forget", "i0").returncode == 0
        assert service.stop() == 0
    assert "unavailable" not in service.log


def test_the_widest_names_fit_postgresql_indexes(serve):
    rng = random.Random(1)

    def wide(length=256):  # four bytes each, and nothing to compress
        return "".join(chr(rng.randrange(0x20000, 0x2A6D0)) for _ in range(length))

    service = serve({"store": {"url": fresh_database()}})
    names = {name: wide() for name in ("agent", "version", "model", "session_id")}
    service.send(unanswered(wide(), **names, labels={wide(64): wide(64)}), good("next"))
    service.wait_scored(2, 20)


def test_a_repeated_statement_survives_a_change_of_session(tmp_path):
    with pgbouncer(fresh_database()) as url:
        config = load_config(None, {"store": {"url": url}})
        with closing(Store.open(config, tmp_path)) as store, ExitStack() as other_clients:
            for number in range(15):
                assert put(store, [entry({})])
                other_clients.enter_context(psycopg.connect(url)).execute("SELECT %s", [number])
