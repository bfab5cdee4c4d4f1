"""The routes that read what the dashboard shows."""

import sqlite3
from contextlib import closing

import pytest
from harness.service import serving


def get(service, path):
    return service.json("GET", f"/api/v1/{path}")


def load(drumlin, table, record):
    return drumlin.json("ingest", "-", "--table", table, stdin=record)


def sides(diff):
    """Each changed column's name before and after, and its class."""
    return [
        (*((pair[side] or {}).get("name", "").lower() for side in ("before", "after")), risk)
        for pair in diff["columns"]
        if (risk := pair["class"])
    ]


def test_a_plan_has_its_columns_record_and_lineage(drumlin, feed, warehouse):
    created = feed.load({"id": 1, "n": 1, "m": 1})["applied"][0]["id"]
    plan = feed.load({"id": 2, "m": 1.5}, {"id": 3, "n": "many"})["waiting"][0]["id"]
    schema = warehouse.schema
    drumlin.write("drumlin.toml", "")
    queries = {"a": f"n AS x FROM {feed.table}", "b": f"x FROM {schema}.a WHERE x > 0"}
    for name, query in queries.items():
        tags = f"-- @target {schema}.{name}\n-- @append\n"
        drumlin.write(f"models/{name}.sql", f"{tags}SELECT {query}")
    with serving(drumlin) as service:
        diff = get(service, f"plans/{plan}/columns")
        assert sides(diff) == [("n", "n", "breaking")]
        untouched = [pair for pair in diff["columns"] if not pair["class"]]
        assert {pair["before"]["name"].lower() for pair in untouched} >= {"id", "m", "_extra"}
        assert all(pair["before"] == pair["after"] for pair in untouched)
        assert ("", "id", "additive") in sides(get(service, f"plans/{created}/columns"))

        review = get(service, f"plans/{plan}/review")
        assert review["actions"] == ["approve", "reject", "rehearse"]
        assert review["trigger"]["source"].endswith("day2.jsonl:2")
        assert '"n":"<text>"' in review["trigger"]["sample"]
        assert review["trigger"]["fields"] == ["n"]

        viewer = service.new_token("watcher", "viewer")
        seen = service.json("GET", f"/api/v1/plans/{plan}/review", token=viewer)
        assert seen["trigger"] == review["trigger"] | {"sample": None}

        lineage = get(service, f"plans/{plan}/lineage")
        nodes = [(node["name"].lower(), node["depth"]) for node in lineage["nodes"]]
        assert nodes == [(feed.table, 0), (f"{schema}.a", 1), (f"{schema}.b", 2)]
        assert lineage["edges"] == [[0, 1], [1, 2]]
        assert [use["usage"] for use in lineage["uses"]] == ["value", "value", "filter"]


def test_a_model_s_rename_and_new_column_are_shown_side_by_side(drumlin):
    load(drumlin, "raw.t", '{"id": 1, "n": 2}')
    drumlin.write("drumlin.toml", "")
    tags = "-- @target out.t\n-- @scd 1\n-- @key id\n"
    drumlin.write("models/t.sql", tags + "SELECT id, n FROM raw.t")
    drumlin("run")
    drumlin.write("models/t.sql", tags + "-- @rename n m\nSELECT id, n AS m, 1 AS k FROM raw.t")
    plan = drumlin.json("plan")["plans"][0]["id"]
    with serving(drumlin) as service:
        diff = get(service, f"plans/{plan}/columns")
    assert sides(diff) == [("n", "m", "breaking"), ("", "k", "additive")]


def test_a_plan_is_shown_while_its_warehouse_is_away(drumlin):
    load(drumlin, "raw.t", '{"id": 1, "n": 1}')
    plan = load(drumlin, "raw.t", '{"id": 2, "n": "x"}')["waiting"][0]["id"]
    drumlin.write(".drumlin/warehouse.duckdb", "not a database")
    with serving(drumlin) as service:
        assert get(service, f"plans/{plan}/review")["plan"]["id"] == plan
        diff = get(service, f"plans/{plan}/columns")
    assert diff["problem"]
    types = [(pair["before"]["type"], pair["after"]["type"]) for pair in diff["columns"]]
    assert types == [("BIGINT", "VARCHAR")]


@pytest.mark.engines("postgres")
@pytest.mark.parametrize("state", ["sqlite", "postgres"])
def test_lists_are_searched_sorted_and_paged_as_the_ledger_grows(drumlin, warehouse, state):
    url = f"{warehouse.url}{'&' if '?' in warehouse.url else '?'}options=-csearch_path%3D"
    drumlin.options = ["--state", url + warehouse.schema] if state == "postgres" else []

    def names(path):
        return [table["table"] for table in get(service, path)["tables"]]

    with serving(drumlin) as service:
        load(drumlin, "raw.b_deals", '{"n": 1}')
        assert names("tables") == ["raw.b_deals"]
        load(drumlin, "raw.c_deals", '{"n": 1}')
        load(drumlin, "raw.c_deals", '{"n": 1.5, "m": 1}')
        load(drumlin, "raw.a_leads", '{"n": 1}')
        load(drumlin, "raw.b_deals", '{"n": "x"}')

        assert names("tables") == ["raw.b_deals", "raw.a_leads", "raw.c_deals"]
        assert names("tables?order=name&offset=1&limit=1") == ["raw.b_deals"]
        assert names("tables?order=changes&limit=1") == ["raw.c_deals"]
        assert names("tables?search=DEALS%20c_") == ["raw.c_deals"]
        assert names("tables?search=%25") == []
        assert get(service, "tables?offset=9") == {"total": 3, "tables": []}
        assert get(service, "tables/raw.b_deals")["subjects"] == ["raw.b_deals"]
        assert get(service, "queue")["sizes"] == {"review": 1, "under_way": 0, "refused": 0}

        page = get(service, "timeline?table=raw.c_deals&limit=1")
        older = get(service, f"timeline?table=raw.c_deals&limit=1&before={page['next']}")
        assert len(page["entries"][0]["changes"]) == 2
        assert (older["entries"][0]["changes"][0]["kind"], older["next"]) == ("create_table", None)

        days = get(service, "drift?days=7")["days"]
        totals = [sum(day["applied"][kind] for day in days) for kind in ("additive", "widening")]
        assert (len(days), totals, sum(day["open"] for day in days)) == (7, [4, 1], 1)

        assert service.call("GET", "/api/v1/tables/x").failure == (404, "state.unknown-table")
        assert service.call("GET", "/api/v1/queue?lane=x").failure == (400, "request.bad-input")


def test_a_ledger_longer_than_one_transaction_is_indexed_whole(drumlin):
    load(drumlin, "raw.t", '{"n": 1}')
    with closing(sqlite3.connect(drumlin.folder / ".drumlin/state.db")) as state, state:
        state.executemany(
            "INSERT INTO drumlin_ledger SELECT environment, ?, table_name, recorded_at, document "
            "FROM drumlin_ledger WHERE number = 1",
            [(number,) for number in range(2, 2502)],
        )
    with serving(drumlin) as service:
        assert get(service, "tables/raw.t")["changes"] == 2501


def test_only_the_login_page_s_files_are_public(drumlin):
    with serving(drumlin) as service:
        script = service.call("GET", "/login/login.js", token=None)
        assert (script.status, script.headers.get_content_type()) == (200, "text/javascript")
        assert service.call("GET", "/app/main.js", token=None).status == 401
        assert service.call("GET", "/login/..%2Fapp%2Fmain.js", token=None).status == 404
