"""Files as they are saved, lines that cannot be read, and loading each line once."""

import json
import random
import subprocess
import time

import pytest
from harness.feeds import parse

LOCAL = ("duckdb", "postgres", "clickhouse")
RECORDS = [{"id": 1, "tags": ["a"]}, {"id": 2, "name": "Zoë"}]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def numbered(numbers):
    return "".join(f'{{"id":{number}}}\n' for number in numbers).encode()


def ids(feed):
    return [number for (number,) in feed.select("id", "ORDER BY id")]


@pytest.mark.engines("duckdb")
def test_a_file_saved_on_windows_and_standard_input_load_alike(feed, drumlin):
    drumlin.write("a.jsonl", ("\ufeff" + LINES.replace("\n", "\r\n\r\n")).rstrip().encode())
    feed.ingest("a.jsonl")
    for _ in range(2):
        drumlin("ingest", "-", "--table", feed.table, stdin=LINES)
    feed.assert_holds(RECORDS * 3)


@pytest.mark.engines("duckdb")
def test_a_wrong_format_or_path_loads_nothing(feed, drumlin, warehouse):
    drumlin.write("a.json", LINES)
    assert (
        feed.ingest("a.json", "--format", "xml", status=2)["error"]["code"]
        == "usage.unknown-format"
    )
    assert (
        feed.ingest(drumlin.write("b.jsonl", LINES), "typo", status=1)["error"]["code"]
        == "file.unreadable"
    )
    assert warehouse.columns(feed.table) == {}


@pytest.mark.engines("duckdb")
def test_an_unreadable_line_is_kept_raw_with_its_place(feed, drumlin):
    huge = b'{"id":"' + b"x" * (33 << 20) + b'"}'
    bad = [
        ("feed.bad-json", b'{"id":3,"a":[1,,2],"b":"100%\x00"}'),
        ("feed.bad-utf8", b'{"id":"\xe5"}'),
        ("feed.not-an-object", b"[1]"),
        ("feed.too-deep", b'{"a":' + b"[" * 300 + b"]" * 300 + b"}"),
    ]
    lines = [b'{"id":1}', *(line for _, line in bad), huge, b"", b"?", b'{"id":2}']
    result = feed.ingest(drumlin.write("a.jsonl", b"\n".join(lines)), status=4)
    assert (result["rows"], ids(feed)) == (2, [1, 2])
    letters = feed.dead_letters()
    assert letters[:4] == [(at + 2, code, line) for at, (code, line) in enumerate(bad)]
    assert b"".join(raw for *place, raw in letters if place == [6, "feed.too-large"]) == huge
    assert letters[-1] == (8, "feed.not-an-object", b"?")


def is_object(line):
    try:
        return isinstance(json.loads(line, parse_constant=int), dict)
    except ValueError:
        return False


@pytest.mark.engines("duckdb")
def test_damaged_lines_are_judged_as_another_parser_judges_them(feed):
    rng = random.Random(1)
    lines = ['{"v":{}}']
    while len(lines) < 5000:
        line = list(r'{"v": {"a":[1.5e3,-0,true,{"b":null},[]],"c":"x\n\u00e9"},"v":false}')
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(line))
            line[at : at + rng.randint(0, 2)] = rng.choice(
                ['{}[]",:\\ 0.e-t'[rng.randrange(14)], ""]
            )
        lines.append("".join(line))
    feed.load(*lines, status=4)
    refused = [raw.decode() for _, _, raw in feed.dead_letters()]
    assert refused == [line for line in lines if not is_object(line)]
    assert feed.select("count(*)") == [(len(lines) - len(refused),)]


def test_a_file_is_loaded_once_however_it_changes(feed, drumlin, warehouse):
    def load(content, *options, status=0):
        return feed.ingest(drumlin.write("a.jsonl", content), *options, status=status)["rows"]

    assert load(numbered([1, 2])) == 2
    assert load(numbered([1, 2])) == 0
    assert load(numbered([1, 2, 3]) + b'{"id":', status=4) == 1
    assert load(numbered([1, 2, 3, 4]).rstrip()) == 1
    assert load(numbered([1, 2, 3, 4, 5])) == 1
    assert ids(feed) == [1, 2, 3, 4, 5]

    assert load(numbered([1, 2, 6, 4, 5])) == 5
    assert load(numbered([7])) == 1
    assert load(numbered([7]), "--again") == 1
    warehouse.sql(f"DROP TABLE {feed.table}")
    assert load(numbered([7])) == 1
    warehouse.sql(f"DROP TABLE {feed.table}")
    feed.create("id {bigint}")
    assert load(numbered([7])) == 1
    assert ids(feed) == [7]


def test_a_lost_state_is_refused_with_the_fix(feed, drumlin, warehouse):
    feed.load({"id": 1, "Lead": 1, "lead": 2})
    columns = warehouse.columns(feed.table)
    drumlin.options += ["--state", "sqlite:other.db"]
    error = feed.load({"id": 2}, status=1)["error"]
    assert error["code"] == "feed.other-state"
    assert "--adopt" in error["next_step"]

    feed.ingest(drumlin.write("b.jsonl", '{"id":2,"Lead":3}'), "--adopt")
    feed.load({"id": 3, "lead": 4})
    assert warehouse.columns(feed.table) == columns
    feed.assert_holds([{"id": 1, "Lead": 1, "lead": 2}, {"id": 2, "Lead": 3}, {"id": 3, "lead": 4}])

    feeds = f"{warehouse.schema}._drumlin_feeds"
    warehouse.sql(f"INSERT INTO {feeds} SELECT table_name, state_id, 2 FROM {feeds}")
    assert feed.load({"id": 4}, status=1)["error"]["code"] == "feed.newer-format"


@pytest.mark.engines("postgres")
def test_a_slow_stream_is_loaded_as_it_arrives(feed, drumlin):
    feed.load({"id": 1})
    command = drumlin.command("ingest", "-", "--table", feed.table)
    with subprocess.Popen(
        command, cwd=drumlin.folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as process:
        process.stdin.write(numbered([2]))
        process.stdin.flush()
        deadline = time.monotonic() + 60
        while ids(feed) != [1, 2]:
            assert time.monotonic() < deadline
            time.sleep(0.2)
    assert process.returncode == 0


@pytest.mark.engines(*LOCAL)
@pytest.mark.parametrize("key", [[], ["--key", "id"]])
def test_a_killed_load_resumes_without_losing_or_doubling_a_row(feed, drumlin, key):
    # Blank lines are quick to read, and fill a batch as records do.
    batches, rows = 12, 2000
    drumlin.write(
        "a.jsonl",
        b"".join(
            numbered(range(at * rows, (at + 1) * rows)) + b"\n" * 121_000 for at in range(batches)
        ),
    )
    command = drumlin.command("--output", "json", "ingest", "a.jsonl", "--table", feed.table, *key)
    delay, kills = 0.02, 0
    while True:
        try:
            done = subprocess.run(
                command, cwd=drumlin.folder, capture_output=True, timeout=delay, check=True
            )
            break
        except subprocess.TimeoutExpired:
            delay, kills = delay * 1.2, kills + 1
    assert kills > 0
    assert parse(done.stdout)["diagnostics"] == []
    assert ids(feed) == list(range(batches * rows))


@pytest.mark.engines("clickhouse")
def test_a_batch_that_was_begun_is_settled_by_its_rows(feed, drumlin, warehouse):
    def interrupt_before_the_last_word():
        warehouse.sql(
            f"ALTER TABLE {warehouse.schema}._drumlin_batches DELETE WHERE status = 'stored'"
        )

    drumlin.write("a.jsonl", numbered([1, 2, 3]))
    feed.ingest("a.jsonl")
    interrupt_before_the_last_word()
    assert feed.ingest("a.jsonl")["rows"] == 0

    interrupt_before_the_last_word()
    warehouse.sql(f"ALTER TABLE {feed.table} DELETE WHERE id = 2")
    assert feed.ingest("a.jsonl")["rows"] == 3
    assert ids(feed) == [1, 2, 3]

    interrupt_before_the_last_word()
    warehouse.sql(f"ALTER TABLE {feed.table} DROP COLUMN _drumlin_batch")
    assert [warning["code"] for warning in feed.ingest("a.jsonl")["diagnostics"]] == [
        "feed.batch-in-doubt"
    ]


@pytest.mark.engines("clickhouse")
def test_a_write_that_outlives_its_killed_load_is_waited_for(feed, drumlin, warehouse):
    feed.create("id Int64, _drumlin_batch Nullable(Int64), slow UInt8 MATERIALIZED sleep(2)")
    drumlin.write("a.jsonl", numbered([1, 2]))
    writing = f"SELECT 1 FROM system.processes WHERE startsWith(query, 'INSERT INTO {feed.table} ')"
    command = drumlin.command("ingest", "a.jsonl", "--table", feed.table)
    with subprocess.Popen(command, cwd=drumlin.folder) as process:
        while not warehouse.sql(writing):
            assert process.poll() is None
            time.sleep(0.05)
        time.sleep(0.3)
        process.kill()
    feed.ingest("a.jsonl")
    assert ids(feed) == [1, 2]
