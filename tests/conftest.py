"""Fixtures for every area."""

import itertools

import pytest

from monitor.config import load_config
from monitor.store import Store
from tests.support.postgres import fresh_database
from tests.support.service import Service


@pytest.fixture
def serve(tmp_path):
    """`serve(config, **options)` starts a Service; all are ended with the test."""
    numbers, started = itertools.count(), []

    def start(config=None, probe="/readyz", **options):
        started.append(Service(tmp_path / f"service{next(numbers)}", config, **options))
        return started[-1].start(probe)

    yield start
    for service in started:
        service.kill()
        service.http.close()


@pytest.fixture(params=["sqlite", "postgresql"])
def store_config(request):
    """The config of an empty store, on each database in turn."""
    return {"store": {"url": fresh_database()}} if request.param == "postgresql" else {}


@pytest.fixture
def store(store_config, tmp_path):
    opened = Store.open(load_config(None, store_config), tmp_path, create=True)
    yield opened
    opened.close()


def pytest_make_parametrize_id(val, argname):
    """Bytes often hold a time, and parallel workers must all give a test the same name."""
    return argname if isinstance(val, bytes) else None
