"""A keyed batch gives the same table whether it is loaded as it is or joined to the stored rows."""

import pytest

LOCAL = ("duckdb", "postgres", "clickhouse")


@pytest.mark.engines(*LOCAL)
@pytest.mark.parametrize("key_of", [int, "k{}".format], ids=["integer", "text"])
def test_large_batches_of_new_whole_and_partial_rows(feed, key_of):
    expected = {}

    def load(numbers, **values):
        records = [{"id": key_of(n), **values} for n in numbers]
        feed.load(*records, key="id")
        for record in records:
            expected[record["id"]] = expected.get(record["id"], {}) | record
        feed.assert_holds(list(expected.values()))

    load(range(0, 5000, 2), plan="free", seats=1)
    load(range(1, 5000, 2), plan="between the others")
    load(range(4999, 7500), plan="one is stored", seats=2)
    load(range(-2500, 1), plan="so is the last")
    load(range(0, 8000, 3), plan="whole", seats=None)


def test_a_whole_row_keeps_what_was_parked_of_a_field_that_it_does_not_send(feed):
    feed.declare('key = "id"\nmax_columns = 3')
    many = {f"f{n}": n for n in range(5)}
    feed.load({"id": 1, **many}, {"id": 2, **many}, status=None)
    parked = feed.parked()[1]
    assert parked
    whole = {name: 9 for name in many if name not in parked}
    feed.load({"id": 1, **whole}, {"id": 3, **whole}, status=None)
    feed.assert_holds([{"id": 1, **many, **whole}, {"id": 2, **many}, {"id": 3, **whole}])


@pytest.mark.engines("duckdb", "postgres")
def test_rows_that_share_a_key_are_all_updated_and_stay(feed, warehouse):
    feed.create("id BIGINT, plan VARCHAR")
    warehouse.sql(f"INSERT INTO {feed.table} VALUES (1, 'a'), (1, 'b'), (2, 'c')")
    feed.load({"id": 1, "plan": "pro"}, {"id": 2, "plan": "team"}, key="id")
    assert feed.select("id, plan", "ORDER BY id") == [(1, "pro"), (1, "pro"), (2, "team")]
