"""Fixtures for every area."""

import itertools

import pytest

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
