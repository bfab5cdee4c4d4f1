"""What a feed declares of its fields in drumlin.toml."""

from decimal import Decimal

import pytest
from harness.feeds import kinds

LOCAL = ("duckdb", "postgres", "clickhouse")


def unfolded(feed, columns):
    return feed.warehouse.sql(f"SELECT {columns} FROM {feed.table}__unfolded ORDER BY id")


def test_a_declared_rename_keeps_one_column_until_its_plan_is_applied(feed, warehouse):
    feed.declare('key = "id"')
    feed.load({"id": 1, "tel": "a"}, {"id": 2, "tel": "b"})
    feed.declare('key = "id"\nrename = { tel = "phone" }')
    result = feed.load({"id": 2, "phone": "c"}, {"id": 3, "tel": "d"})
    assert kinds(result["waiting"]) == [("rename_column", "tel")]
    assert "phone" not in warehouse.columns(feed.table)
    assert feed.select("tel", "ORDER BY id") == [("a",), ("c",), ("d",)]

    feed.release(result["waiting"][0])
    assert feed.load({"id": 4, "tel": "e"}, {"id": 5}, {"id": 1, "phone": "f"})["waiting"] == []
    assert feed.select("phone", "ORDER BY id") == [("f",), ("c",), ("d",), ("e",), (None,)]


@pytest.mark.engines(*LOCAL)
def test_the_key_can_be_renamed(feed):
    feed.load({"id": 1, "n": 1}, {"id": 2, "n": 2}, key="id")
    feed.declare('key = "lead_id"\nrename = { id = "lead_id" }')
    (plan,) = feed.load({"lead_id": 1, "n": 3})["waiting"]
    feed.release(plan)
    feed.load({"lead_id": 2, "n": 4}, {"id": 3, "n": 5})
    assert feed.select("lead_id, n", "ORDER BY lead_id") == [(1, 3), (2, 4), (3, 5)]


@pytest.mark.engines("duckdb")
def test_a_rename_that_is_declared_late_joins_the_two_columns(feed):
    feed.load({"id": 1, "a": "x"}, {"id": 2, "b": "y", "a": None})
    feed.declare('rename = { a = "b" }')
    (plan,) = feed.load({"id": 3, "a": "z"})["waiting"]
    feed.release(plan)
    assert feed.select("b", "ORDER BY id") == [("x",), ("y",), ("z",)]


@pytest.mark.engines("duckdb")
def test_an_excluded_value_is_stored_nowhere(feed, drumlin):
    feed.declare("""
        key = "id"
        exclude = ["ssn", "card_*", "people.dob"]
        promote = ["people[0].dob"]
        rename = { tax_id = "ssn" }
        [registry]
        samples = "whole"
    """)
    secret = {"SSN": "SECRET", "tax_id": "SECRET", "card_no": "SECRET"}
    secret |= {"people": [{"dob": "SECRET", "name": "Ann"}], "dob": "public"}
    broken = '{"id": 3, "note": "kept", "ssn": "SECRET'
    feed.load({"id": 1} | secret, {"id": None} | secret, broken, "SECRET,4", status=4)
    feed.assert_holds([{"id": 1, "people": [{"name": "Ann"}], "dob": "public"}])
    letters = [raw for _, _, raw in feed.dead_letters()]
    assert b"Ann" in letters[0]
    assert b"kept" in letters[1]
    for path in drumlin.folder.rglob("*"):
        if path.is_file() and not path.name.startswith("day"):
            assert b"SECRET" not in path.read_bytes(), path


def test_values_take_their_declared_types_or_are_parked_as_sent(feed, warehouse):
    feed.declare("""
        [feed.crm.types]
        seats = "integer"
        mrr = "decimal(10,2)"
        zip = "text"
        vip = "boolean"
        born = "date"
        seen = "epoch_milliseconds"
        unsent = "bigint"
    """)
    good = {"seats": " 12", "mrr": "19.90", "zip": 2134, "vip": "Yes"}
    good |= {"born": "1990-05-01T00:00:00Z", "seen": "1700000000123"}
    bad = {"seats": "1.5", "mrr": Decimal("1.005"), "vip": "maybe", "born": "May", "seen": 10**18}
    result = feed.load({"id": 1} | good, {"id": 2} | bad, {"id": 3, "seats": ""})
    assert (result["waiting"], result["values_parked"]) == ([], 5)
    assert feed.parked() == {2: bad}
    assert "unsent" in warehouse.columns(feed.table)
    seats, mrr, zip_code, vip, born, unsent = feed.select(
        "seats, mrr, zip, vip, born, unsent", "WHERE id = 1"
    )[0]
    assert (seats, Decimal(str(mrr)), zip_code, vip) == (12, Decimal("19.9"), "2134", True)
    assert (str(born), unsent) == ("1990-05-01", None)
    assert feed.select("count(seen)", "WHERE seen > '2023-11-14' AND seen < '2023-11-16'") == [(1,)]


@pytest.mark.engines(*LOCAL)
def test_declaring_a_type_for_a_column_that_exists_is_a_plan(feed):
    feed.load({"id": 1, "seats": "5"})
    feed.declare('types = { seats = "bigint" }')
    (plan,) = feed.load({"id": 2, "seats": "6"})["waiting"]
    assert kinds([plan]) == [("convert_column", "seats")]
    feed.release(plan)
    assert feed.select("seats", "ORDER BY id") == [(5,), (6,)]


@pytest.mark.parametrize("key", ["", 'key = "id"'])
def test_a_default_fills_new_rows_alone(feed, key):
    feed.declare(key)
    feed.load({"id": 1, "n": 1})
    feed.declare(key + '\ndefaults = { region = "it\'s", seats = 1 }')
    feed.load({"id": 2, "region": "US"}, {"id": 3, "region": None}, {"id": 4})
    if key:
        feed.load({"id": 1, "n": 2}, {"id": 2, "n": 2})
    assert feed.select("region, seats", "ORDER BY id") == [
        (None, None),
        ("US", 1),
        (None, 1),
        ("it's", 1),
    ]


@pytest.mark.engines("duckdb")
def test_a_default_must_fit_its_column(feed):
    feed.load({"id": 1, "seats": 1})
    feed.declare('defaults = { seats = "many" }')
    assert feed.load({"id": 2}, status=1)["error"]["code"] == "feed.bad-default"


def test_promoted_paths_get_columns_and_a_view_unfolds_the_rest(feed):
    feed.declare("""
        key = "id"
        promote = ["address.geo.lat", "emails[0].value"]
        max_columns = 7
        computed = { label = "concat('in ', coalesce(address__city, '?'))" }
    """)
    address = {"city": "O'Fallon", "geo": {"lat": Decimal("38.8")}, "a/b 'c'": True}
    emails = [{"value": "a\tb"}]
    feed.load({"id": 1, "seats": 1, "address": address, "emails": emails}, {"id": 2, "address": {}})
    assert feed.select("address_geo_lat, emails_0__value", "WHERE id = 1") == [
        (Decimal("38.8"), "a\tb")
    ]
    feed.load({"id": 2, "seats": "n/a", "runaway": 7, "address": {"zip": "63366"}})
    assert feed.parked() == {2: {"seats": "n/a", "runaway": 7}}
    assert unfolded(
        feed, "address__city, address__a_b__c_, address__zip, seats__parked, runaway, label"
    ) == [
        ("O'Fallon", "true", None, None, None, "in O'Fallon"),
        (None, None, "63366", "n/a", "7", "in ?"),
    ]
    feed.load({"id": 1, "address": {"city": "Leeds"}})
    assert feed.select("count(address_geo_lat), count(emails_0__value)") == [(0, 1)]


@pytest.mark.engines(*LOCAL)
def test_the_view_follows_migrations_and_their_rollback(feed, drumlin, warehouse):
    feed.declare("unfold = true")
    feed.load({"id": 1, "n": 1})
    if warehouse.engine == "postgres":
        warehouse.ddl(f"GRANT SELECT ON {feed.table}__unfolded TO PUBLIC")
    (added,) = feed.load({"id": 2, "n": 2, "tier": "gold"})["applied"]
    feed.load({"id": 3, "n": Decimal("2.5")})
    feed.release(feed.load({"id": 4, "n": "n/a"})["waiting"][0])
    assert unfolded(feed, "tier, n__parked")[1::2] == [("gold", None), (None, None)]

    drumlin("rollback", added["id"])
    result = feed.load({"id": 5, "tier": "silver"})
    assert (result["applied"], kinds(result["waiting"])) == ([], [("add_column", "tier")])
    assert unfolded(feed, "tier")[-1] == ("silver",)
    if warehouse.engine == "postgres":
        may_read = f"has_table_privilege('public', '{feed.table}__unfolded', 'SELECT')"
        assert warehouse.sql(f"SELECT {may_read}") == [(True,)]


@pytest.mark.engines("duckdb")
def test_a_computed_column_that_fails_does_not_stop_the_feed(feed):
    feed.declare('computed = { broken = "no_such_column + 1" }')
    result = feed.load({"id": 1})
    assert [warning["code"] for warning in result["diagnostics"]] == ["feed.view-not-made"]
    feed.assert_holds([{"id": 1}])


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ('rename = { a = "b", b = "a" }', "circle"),
        ('types = { a = "intger" }', "not a type"),
        ('promote = ["city"]', "not inside a field"),
        ('key = "id"\nexclude = "i*"', "in the key"),
        ("max_columns = 0", "from 1 to 1500"),
    ],
)
def test_settings_that_cannot_work_are_refused(feed, settings, problem):
    feed.declare(settings)
    assert problem in feed.load({"id": 1}, status=None)["error"]["message"]
