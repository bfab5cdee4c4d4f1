import os
import uuid
from pathlib import Path

import pytest
from harness.clients import client_for
from harness.feeds import Feed
from harness.program import Drumlin
from harness.topics import Topics

ENGINES = ["duckdb", "postgres", "clickhouse", "snowflake"]


def pytest_configure(config):
    config.addinivalue_line("markers", "engines(*names): the warehouses to run on, if not all four")


def pytest_generate_tests(metafunc):
    if "warehouse" in metafunc.fixturenames:
        marker = metafunc.definition.get_closest_marker("engines")
        metafunc.parametrize("warehouse", marker.args if marker else ENGINES, indirect=True)


@pytest.fixture
def drumlin(tmp_path):
    """The program, in an empty folder."""
    return Drumlin(tmp_path)


@pytest.fixture
def warehouse(request, drumlin):
    """A client with an empty schema, `warehouse.schema`. `drumlin` then uses it as `dev`."""
    client = client_for(request.param, drumlin.folder)
    client.schema = f"test_{uuid.uuid4().hex[:12]}"
    client.create_schema(client.schema)
    drumlin.options = ["--env", "dev", "--warehouse", client.url]
    yield client
    client.drop_schema(client.schema)


@pytest.fixture
def feed(drumlin, warehouse):
    """A table in the warehouse's schema, which does not exist yet."""
    return Feed(drumlin, warehouse)


@pytest.fixture
def topics(feed):
    """The test broker, for a feed `crm` into that table."""
    return Topics(feed)


@pytest.fixture(scope="session")
def corpus():
    """Public test data, which is not part of this repository."""
    if "DRUMLIN_CORPUS" not in os.environ:
        pytest.skip("DRUMLIN_CORPUS is not set")
    return Path(os.environ["DRUMLIN_CORPUS"])
