"""Servers, each started at most once for each test process."""

import pytest

from tests.engines import servers


@pytest.fixture(scope="session")
def postgres_url():
    with servers.postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def spark():
    with servers.spark_session() as session:
        yield session
