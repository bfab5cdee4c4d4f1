"""Renames, removals and nested changes, which a feed proposes and never assumes."""

import json
import random

import pytest
from harness.feeds import Feed, kinds

LOCAL = ("duckdb", "postgres", "clickhouse")


def number(at):
    return f"+44 20 7946 {at:04}"


def people(ids, phone="tel"):
    return [{"id": at, "name": f"P{at}", phone: number(at), "seats": at % 7} for at in ids]


def under_the_old_name(feed):
    view = "" if feed.warehouse.engine == "postgres" else "__with_tel"
    return [tel for (tel,) in feed.warehouse.sql(f"SELECT tel FROM {feed.table}{view} ORDER BY id")]


def column(feed, name):
    return [value for (value,) in feed.select(name, "ORDER BY id")]


def test_an_approved_rename_joins_the_columns_and_a_rollback_parts_them(feed, drumlin):
    feed.load(*people(range(3)))
    (plan,) = feed.load(*people(range(3, 6), "phone"))["waiting"]
    (change,) = plan["changes"]
    assert (change["kind"], change["class"], plan["decision"]) == (
        "rename_column",
        "breaking",
        "review",
    )
    assert (change["from"].lower(), change["to"].lower()) == ("tel", "phone")
    assert "3 of 3 records" in change["reason"]
    assert "7946" not in json.dumps(plan)
    numbers = [number(at) for at in range(7)]
    assert column(feed, "phone") == [None] * 3 + numbers[3:6]

    feed.release(plan)
    assert feed.load(*people([6]))["waiting"] == []
    assert column(feed, "phone") == under_the_old_name(feed) == numbers

    drumlin("rollback", plan["id"])
    assert column(feed, "tel") == numbers[:3] + [None] * 4
    assert column(feed, "phone") == [None] * 3 + numbers[3:]
    assert feed.load(*people(range(7, 30), "phone"))["applied"] == []


@pytest.mark.engines(*LOCAL)
def test_a_join_leaves_a_value_cleared_or_parked_under_the_new_name(feed, drumlin):
    feed.load(*people(range(6)), key="id")
    day2 = people(range(5), "phone")
    day2[0]["phone"], day2[1]["phone"], day2[2]["phone"] = None, 12, "+1 555 0100"
    waiting = feed.load(*day2, key="id")["waiting"]
    plan = next(plan for plan in waiting if kinds([plan]) == [("rename_column", "tel")])
    feed.release(plan)
    expected = [None, None, "+1 555 0100", number(3), number(4), number(5)]
    assert column(feed, "phone") == under_the_old_name(feed) == expected
    assert feed.parked() == {1: {"phone": 12}}

    feed.load({"id": 3, "tel": "a", "phone": "b"}, {"id": 4, "tel": "c", "phone": None}, key="id")
    assert column(feed, "phone")[3:5] == ["b", "c"]
    assert feed.parked()[3] == {"tel": "a"}


@pytest.mark.engines(*LOCAL)
def test_a_join_leaves_a_value_cleared_before_the_rename_was_suspected(feed):
    feed.load(*people(range(8)), key="id")
    feed.load(people([0], "telephone")[0] | {"telephone": None, "fax": None}, key="id")
    assert feed.parked() == {0: {"telephone": None}}
    (plan,) = feed.load(*people(range(1, 7), "telephone"), key="id")["waiting"]
    feed.release(plan)
    assert column(feed, "telephone") == [None, *map(number, range(1, 8))]
    assert feed.parked() == {}


@pytest.mark.engines(*LOCAL)
def test_the_old_column_of_a_join_can_be_retired(feed, drumlin, warehouse):
    feed.load(*people(range(3)))
    (plan,) = feed.load(*people(range(3, 6), "phone"))["waiting"]
    feed.release(plan)
    feed.release(drumlin.json("retire", plan["id"])["plans"][0])
    assert feed.load(*people([6]))["applied"] == []
    assert not any(name.startswith("tel") for name in warehouse.columns(feed.table))
    assert column(feed, "phone") == [number(at) for at in range(7)]


@pytest.mark.engines("duckdb")
def test_a_rejected_rename_leaves_two_columns_and_is_not_asked_again(feed, drumlin):
    feed.load(*people(range(20)))
    (plan,) = feed.load(*people(range(20, 40), "phone"))["waiting"]
    drumlin("reject", plan["id"])
    assert feed.load(*people(range(40, 80), "phone"))["waiting"] == []
    assert feed.select("count(tel), count(phone)") == [(20, 60)]


@pytest.mark.engines("duckdb")
def test_policy_cannot_let_a_suspicion_through(feed, drumlin):
    drumlin.write("drumlin.toml", '[[policy.rule]]\nclass = "breaking"\ndecision = "apply"\n')
    result = feed.load(*people(range(5)), *people(range(5, 10), "phone"))
    assert kinds(result["waiting"]) == [("rename_column", "tel")]


@pytest.mark.engines(*LOCAL)
def test_a_rename_opens_no_versions(feed):
    feed.declare('key = "id"\nmode = "history"')
    day1, day2 = people(range(5)), people(range(5), "phone")
    day1[1]["tel"], day2[1]["phone"], day2[0]["phone"] = None, None, "+1 555 0100"
    feed.load(*day1)
    (plan,) = feed.load(*day2)["waiting"]
    assert feed.select("count(*)") == [(6,)]
    feed.release(plan)
    feed.load(*day2)
    assert feed.select("count(*), count(phone)") == [(6, 5)]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(
    ("old", "new", "before", "after", "expected"),
    [
        ("leadScore", "lead_score", 1, 2, "rename_column"),
        ("amt", "amount", 1, 2.5, "rename_column"),
        ("plan", "tier", "gold", "gold", "rename_column"),
        ("fax", "city", "+1 555 0100", "Leeds", "remove_field"),
        ("score", "score_label", 1, "high", "remove_field"),
    ],
)
def test_names_types_and_values_tell_a_rename_from_a_removal(
    feed, old, new, before, after, expected
):
    feed.load(*({"id": at, "a": 1, "b": 2, old: before} for at in range(20)))
    result = feed.load(*({new: after, "id": at, "a": 1, "b": 2} for at in range(20, 40)))
    assert kinds(result["waiting"]) == [(expected, old.lower())]


@pytest.mark.engines("duckdb")
def test_evidence_adds_up_over_runs_and_a_field_that_returns_is_no_longer_suspected(feed):
    feed.load(*people(range(20)))
    without = [{"id": at, "name": "P", "seats": 1} for at in range(20, 32)]
    assert [kinds(feed.load(*without[at : at + 4])["waiting"]) for at in (0, 4, 8)] == [
        [],
        [],
        [("remove_field", "tel")],
    ]
    assert feed.load(*people([40]))["waiting"] == []


@pytest.mark.engines(*LOCAL)
def test_a_confirmed_removal_keeps_the_data_and_leaves_the_schema(feed, drumlin):
    feed.load(*people(range(20)))
    (plan,) = feed.load(*({"id": at, "name": "P", "seats": 1} for at in range(20, 40)))["waiting"]
    feed.release(plan)
    assert feed.load({"id": 40, "name": "P", "seats": 1})["waiting"] == []
    assert feed.select("count(tel)") == [(20,)]
    (subject,) = drumlin.json("registry", "list")["versions"]
    assert [(it["kind"], it["field"]) for it in subject["changes"]] == [("removed", "tel")]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("key", ["", "id"])
def test_sparse_records_and_partial_updates_raise_no_alarm(feed, key):
    rng = random.Random(key)
    names = ["email", "email_2", "phone", "phone_home", "city", "city_code", "note", "notes"]
    whole = [{"id": at} | {name: f"v{at}" for name in names} for at in range(30)]
    assert feed.load(*whole, key=key)["waiting"] == []
    for day in range(8):
        chosen = rng.sample(names, 2) + [f"custom_{day}"]
        updates = [
            {"id": at} | {name: f"v{at}" for name in chosen[: 1 + at % 3]} for at in range(25)
        ]
        assert feed.load(*updates, key=key)["waiting"] == []

    sparse = Feed(feed.drumlin, feed.warehouse, "sparse")
    sparse.files = feed.files
    for day in range(8):
        records = [
            {"id": day * 100 + at} | {name: "x" for name in names if rng.random() < 0.3}
            for at in range(rng.choice([2, 5, 40]))
        ]
        assert sparse.load(*records, key=key)["waiting"] == []


@pytest.mark.engines("duckdb", "postgres")
def test_a_required_field_that_goes_does_not_stop_the_feed(feed, drumlin):
    feed.create("id bigint, name text, tel text NOT NULL, seats bigint")
    feed.load(*people(range(3)))
    result = feed.load(*({"id": at, "name": "P", "seats": 1} for at in range(3, 7)), status=4)
    plan = next(it for it in result["waiting"] if kinds([it]) == [("allow_null", "tel")])
    feed.release(plan)
    drumlin("dead-letters", "replay", "--table", feed.table)
    assert column(feed, "id") == list(range(7))


def test_a_change_inside_a_nested_value_is_recorded_as_complex(feed, drumlin):
    def lead(at, **address):
        return {"id": at, "address": {"city": "Leeds", "by": {"ann@example.com": 1}} | address}

    records = [lead(at, zip=1) for at in range(12)]
    assert feed.load(*records)["waiting"] == []
    records += [lead(12, zip="LS1", geo={"lat": 53}, by={"bob@example.com": 2})]
    assert kinds(feed.load(records[-1])["waiting"]) == [("change_nested", "address")]
    records += [lead(at, geo={"lat": 53}) for at in range(13, 25)]
    (plan,) = feed.load(*records[13:])["waiting"]
    assert (plan["changes"][0]["class"], plan["ddl"]) == ("complex", [])
    assert set(plan["changes"][0]["to"].split(", ")) == {
        "zip: number -> text",
        "geo added",
        "zip removed",
    }
    feed.release(plan)
    assert drumlin.json("status")["plans"] == []
    feed.assert_holds(records)
