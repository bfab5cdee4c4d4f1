"""Names, values and tags that look like SQL, markup or a terminal's commands remain text.

Pages, alerts, metrics and pull requests have their own such tests, beside their other ones.
"""

import json
import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

TEXTS = [
    "select",
    'say "hi"',
    "it's`",
    "back\\slash\\",
    "x'); DROP TABLE t; --",
    "$$ $1 %s {0} {table} ?",
    "/* <b>, a.b",
]
LINES = ["two\nlines", "cr\r-- lf"]
#: Sets the title, clears the screen in two ways, returns, and reverses the text.
COMMANDS = "\x1b]0;title\x07\x1b[2J\x9b2J\r\u202e"


def quoted(name, warehouse=None):
    if warehouse and warehouse.engine == "clickhouse":
        name = name.replace("\\", "\\\\")
    return '"' + name.replace('"', '""') + '"'


def literal(text, warehouse):
    if warehouse.engine == "clickhouse":
        text = text.replace("\\", "\\\\")
    return "'" + text.replace("'", "''") + "'"


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_a_keyed_feeds_fields_are_parked_kept_and_converted(feed, drumlin):
    names = TEXTS + LINES
    records = [{"id": "it's \\"} | dict.fromkeys(names, 1)]
    feed.load(*records, key="id")
    records.append({"id": '"\n'} | {name: name for name in names})
    feed.load(records[-1], key="id")
    # An update that leaves out fields has to keep their parked values.
    waiting = feed.load({"id": '"\n', "select": "from"}, key="id")["waiting"]
    records[-1]["select"] = "from"
    feed.assert_holds(records)

    plans = drumlin.json("status")["plans"]
    assert waiting and sum(len(plan["changes"]) for plan in plans) == len(names)
    (plan,) = [plan for plan in plans if "back" in json.dumps(plan["changes"]).lower()]
    feed.release(plan)
    assert "back\\slash\\" not in feed.parked()['"\n']
    found = {values["id"]: values | parked for values, parked in feed.rows()}
    assert found['"\n'] == records[-1]


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
@pytest.mark.parametrize("name", ["order", " ".join(TEXTS[1:4]), " ".join(TEXTS[5:])])
def test_a_models_tags_and_columns_through_loads_and_migrations(drumlin, warehouse, name):
    def named(prefix):
        return quoted(f"{prefix}{name}", warehouse)

    source, target = f"{warehouse.schema}.source", f"{warehouse.schema}.{named('')}"
    key, old, new, active = named(""), named("o"), named("n"), named("a")
    warehouse.ddl(f"CREATE TABLE {source} (k {{text}}, v {{text}}){{storage}}")

    def run(column, value, day, cell="v", tags=""):
        warehouse.sql(f"TRUNCATE TABLE {source}")
        row = f"{literal(name, warehouse)}, {literal(value, warehouse)}"
        warehouse.sql(f"INSERT INTO {source} VALUES ({row})")
        head = f"-- @target {target}\n-- @scd 6\n-- @key {key}\n-- @scd_is_active {active}\n{tags}"
        select = f"SELECT k AS {key}, {cell} AS {column} FROM {source}"
        drumlin.write("models/m.sql", f"{head}{select}".encode())
        plans = [plan for plan in drumlin.json("plan")["plans"] if plan["decision"] == "review"]
        for plan in plans:
            drumlin("approve", plan["id"])
        drumlin("run", "--at", f"2026-01-0{day}T00:00:00Z")
        return len(plans)

    def versions(column):
        return warehouse.sql(f"SELECT {key}, {column} FROM {target} ORDER BY scd_effective_start")

    assert run(old, "1", 1) == run(old, "2", 2) == 0
    assert run(new, "3", 3, tags=f"-- @rename {old} {new}\n") == 1
    assert versions(new) == [(name, "1"), (name, "2"), (name, "3")]
    assert run(new, "4", 4, cell="CAST(v AS BIGINT)") == 1
    assert versions(new) == [(name, 1), (name, 2), (name, 3), (name, 4)]
    drumlin("audit")


def on_a_terminal(drumlin, *arguments):
    """What the command shows, without Drumlin's own colours and its erasing of the progress bar."""
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        drumlin.command(*arguments), cwd=drumlin.folder, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        with suppress(OSError):  # Linux's way to say that the other end is closed.
            while data := os.read(ours, 1 << 16):
                shown += data
    os.close(ours)
    return re.sub(r"\x1b\[\d+m|\r\x1b\[K", "", shown.decode().replace("\r\n", "\n"))


def test_nothing_from_a_file_commands_the_terminal(drumlin):
    text = f"mark{COMMANDS}"
    table = quoted(text)
    drumlin.write(f"{text}1.jsonl", json.dumps({"id": text, text: 1}).encode())
    drumlin.write(f"{text}2.jsonl", f"{json.dumps({'id': 'b', text: text})}\n{text}\n".encode())
    select = f"SELECT id, 1 AS {table} FROM {table}"
    drumlin.write(f"models/{text}.sql", f"-- @target m\n-- @scd 2\n-- @key id\n{select}".encode())
    drumlin.write(f"{text}.sql", f"-- @{text}\nSELECT {table} FROM".encode())
    state = {"type": "STATE", "value": {"mark": COMMANDS}}
    drumlin.write("tap.jsonl", json.dumps(state, ensure_ascii=False).encode())

    commanding = {}
    for command in [
        ["ingest", f"{text}1.jsonl", "--table", table, "--key", "id"],
        ["ingest", f"{text}2.jsonl", "--table", table, "--key", "id"],
        ["ingest", f"{text}3.jsonl", "--table", table],
        ["ingest", "tap.jsonl", "--table", "tap", "--format", "singer"],
        ["dead-letters", "list"],
        ["status"],
        ["plan"],
        ["run"],
        ["history", "--sql"],
        ["query", f"SELECT * FROM {table}"],
        ["snapshot"],
        ["impact", f"{table}.id"],
        ["analyze", f"{text}.sql", "--dialect", "duckdb"],
        ["registry", "list"],
        ["erase", "--table", table, "--key", text, "--dry-run"],
        [text],
    ]:
        shown = on_a_terminal(drumlin, *command)
        assert "mark" in shown, (command, shown)
        if found := [line for line in shown.split("\n") if set(line) & set("\x1b\x07\x9b\r\u202e")]:
            commanding[" ".join(command)] = found
    assert commanding == {}
    document = on_a_terminal(drumlin, "history", "--output", "json")
    assert not set(document) & set("\x1b\x9b") and json.loads(document) == drumlin.json("history")
    assert text.encode() in subprocess.check_output(drumlin.command("snapshot"), cwd=drumlin.folder)
