"""The state's stored formats, and who can read its files."""

import os
import re
import sqlite3
import stat
import uuid
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from harness.clients import Postgres
from harness.service import serving
from harness.stored_state import CONFIG, MODEL, use_every_part

ROOT = Path(__file__).parents[2]
FORMATS = sorted((ROOT / "tests/state/formats").glob("*.sql"), key=lambda path: int(path.stem))


class SqliteState:
    def __init__(self, path):
        self.url = str(path)

    def load(self, script):
        with closing(sqlite3.connect(self.url)) as connection:
            connection.executescript(script)

    def rows(self, select):
        with closing(sqlite3.connect(self.url)) as connection:
            return connection.execute(select).fetchall()


class PostgresState:
    def __init__(self, schema):
        self.url = f"{Postgres().url}?options=-csearch_path%3D{schema}"

    def load(self, script):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(script)

    def rows(self, select):
        with psycopg.connect(self.url) as connection:
            return connection.execute(select).fetchall()


@pytest.fixture(params=["sqlite", "postgres"])
def state(request, drumlin):
    schema = f"test_{uuid.uuid4().hex[:12]}"
    if request.param == "postgres":
        Postgres().create_schema(schema)
        request.addfinalizer(lambda: Postgres().drop_schema(schema))
        store = PostgresState(schema)
    else:
        store = SqliteState(drumlin.folder / "state.db")
    drumlin.options = ["--env", "prod", "--state", store.url]
    return store


def versions(state):
    return dict(state.rows("SELECT part, version FROM drumlin_format"))


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.stem)
def test_a_stored_format_opens_whole_and_its_plan_can_be_applied(drumlin, state, fixture):
    state.load(fixture.read_text())
    assert versions(state)["core"] == int(fixture.stem)
    drumlin.write("drumlin.toml", CONFIG)

    plans = {plan["table"]: plan for plan in drumlin.json("status")["plans"]}
    (change,) = plans["raw.customers"]["changes"]
    assert (change["column"], change["from"], change["to"]) == ("Seat_count", "BIGINT", "VARCHAR")
    applied = [each for each in drumlin.json("history")["entries"] if each["event"] == "applied"]
    assert [(each["table"], each["actor"]) for each in applied] == [("raw.customers", "loader")]
    (letter,) = drumlin.json("dead-letters", "list")["dead_letters"]
    assert (letter["file"], letter["line"], letter["raw"]) == ("a.jsonl", 3, '{"id": "é')
    assert '"Lead"' in drumlin.json("registry", "show", "leads")["schema"]
    assert drumlin.json("registry", "show", "raw.customers", 1)["table"] == "raw.customers"
    assert state.rows("SELECT 1 FROM drumlin_fields WHERE field = 'Seat count'") == [(1,)]
    if int(fixture.stem) >= 8:
        assert drumlin.json("feed", "list")["feeds"][0]["paused"]
        assert [token["name"] for token in drumlin.json("token", "list")["tokens"]] == ["finance"]

    drumlin.write("models/numbers.sql", MODEL)
    drumlin("approve", plans["marts.numbers"]["id"])
    drumlin("apply", plans["marts.numbers"]["id"])
    drumlin("run")
    assert drumlin.json("query", "SELECT id FROM marts.numbers")["rows"] == [["7"]]
    with serving(drumlin) as service:
        assert "raw.customers" in service.call("GET", "/api/v1/tables").text
    assert versions(state)["core"] == int(FORMATS[-1].stem)


def test_the_latest_fixture_has_the_format_that_this_build_writes(drumlin):
    """If it fails, follow "Changing the format" in docs/development.md."""
    drumlin.options = ["--env", "prod"]
    use_every_part(drumlin)
    written = SqliteState(drumlin.folder / ".drumlin/state.db")
    stored = SqliteState(drumlin.folder / "stored.db")
    stored.load(FORMATS[-1].read_text())
    assert versions(written) == versions(stored)
    definitions = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert written.rows(definitions) == stored.rows(definitions)
    source = "".join(path.read_text() for path in (ROOT / "src/state").glob("*.cpp"))
    assert set(versions(written)) == set(re.findall(r'upgrade\("(\w+)"', source))


def test_a_newer_format_is_refused_before_any_work(drumlin, state):
    state.load(FORMATS[-1].read_text())
    state.load("UPDATE drumlin_format SET version = version + 1 WHERE part = 'core'")
    before = versions(state)
    drumlin.write("a.jsonl", '{"id": 1}')
    drumlin.write("models/numbers.sql", MODEL)
    for command in (["status"], ["run"], ["ingest", "a.jsonl", "--table", "t"], ["serve"]):
        assert drumlin.error(*command)["code"] == "state.newer-format"
    assert "state.newer-format" in drumlin("doctor", status=1).stderr
    assert versions(state) == before
    assert drumlin.json("query", "SELECT count(*) FROM duckdb_tables()")["rows"] == [["0"]]


def modes(folder, pattern):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.glob(pattern)}


@pytest.fixture
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


@pytest.mark.parametrize("restored", [False, True])
def test_only_the_owner_can_read_the_states_files(drumlin, open_umask, restored):
    if restored:
        SqliteState(drumlin.folder / "state.db").load(FORMATS[-1].read_text())
        assert modes(drumlin.folder, "state.db") == {"state.db": 0o644}
    with serving(drumlin, "--state", "state.db"):
        assert modes(drumlin.folder, "state.db*") == {
            f"state.db{suffix}": 0o600 for suffix in ("", "-wal", "-shm", "-locks")
        }


def test_the_projects_own_folder_is_private_whoever_made_it(drumlin, open_umask):
    (drumlin.folder / ".drumlin").mkdir()
    drumlin("query", "SELECT 1")
    assert modes(drumlin.folder, ".drumlin") == {".drumlin": 0o700}


def test_a_file_that_is_no_state_is_left_as_it_is(drumlin, open_umask):
    path = drumlin.write("customers.csv", "id,name\n" * 100)
    assert drumlin.error("status", "--state", path)["code"] == "state.unavailable"
    assert modes(drumlin.folder, path.name) == {path.name: 0o666}
    assert path.read_text() == "id,name\n" * 100
