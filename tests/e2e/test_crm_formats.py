"""Salesforce, HubSpot, Singer and Airbyte, as their own documentation writes messages."""

import json
import random
from datetime import date, datetime
from decimal import Decimal

import pytest
from harness.feeds import Feed
from harness.tables import column_types, rows_of, warnings_of

on_duckdb = pytest.mark.engines("duckdb")
START = 1_700_000_000_000


def load(feed, name, *messages, options=(), status=0):
    feed.files += 1
    text = "".join(json.dumps(message) + "\n" for message in messages)
    path = feed.drumlin.write(f"{feed.files}.jsonl", text.encode())
    return feed.ingest(path.name, "--format", name, *options, status=status)


def metadata(drumlin, name, content):
    return ["--metadata", drumlin.write(name, json.dumps(content, indent=1)).name]


def codes(feed):
    return [code for _, code, _ in feed.dead_letters()]


# Salesforce

DESCRIBE = {
    "name": "Account",
    "fields": [
        {"name": "Id", "type": "id", "length": 18},
        {"name": "Name", "type": "string", "length": 255},
        {"name": "BillingCity", "type": "string", "length": 40},
        {"name": "BillingPostalCode", "type": "string", "length": 20},
        {"name": "BillingAddress", "type": "address"},
        {"name": "Revenue", "type": "currency", "precision": 18, "scale": 0},
        {"name": "Since__c", "type": "date"},
        {"name": "SystemModstamp", "type": "datetime"},
    ],
}
UNCHANGED = {"Name": None, "BillingAddress": None, "Phone": None, "Description": None}


def event(second, change, ids, body=None, **header):
    return {
        "ChangeEventHeader": {
            "entityName": "Account",
            "recordIds": ids,
            "changeType": change,
            "commitTimestamp": START + 1000 * second,
            "sequenceNumber": 1,
        }
        | header
    } | (body or {})


def avro_update(second, ids, body, changed, nulled=(), diffs=()):
    lists = {"changedFields": changed, "nulledFields": nulled, "diffFields": diffs}
    return event(second, "UPDATE", ids, UNCHANGED | body, **lists)


ACME = {
    "Name": "Acme",
    "BillingAddress": {"City": "Oslo", "PostalCode": "0150"},
    "Phone": "1",
    "Description": "long",
}
SHOWN = ["Id", "Name", "BillingCity", "BillingPostalCode", "Phone"]


def test_salesforce_updates_change_only_what_they_list(feed):
    address = {"BillingAddress": {"City": "Bergen", "PostalCode": None}}
    load(feed, "salesforce", event(0, "CREATE", ["a", "b", "c", "d"], ACME))
    load(
        feed,
        "salesforce",
        avro_update(2, ["a", "b"], {"Name": "Both"}, ["0x0A"], nulled=["0x08"]),
        avro_update(3, ["b"], address, ["2-0x01"]),
        avro_update(3, ["c"], {}, ["BillingAddress.PostalCode"], ["BillingAddress.PostalCode"]),
        event(4, "DELETE", ["d"], UNCHANGED),
        avro_update(1, ["a", "d"], {"Name": "Late"}, ["Name"]),
    )
    assert rows_of(feed, *SHOWN) == [
        {"Id": "a", "Name": "Both", "BillingCity": "Oslo", "BillingPostalCode": "0150"},
        {"Id": "b", "Name": "Both", "BillingCity": "Bergen", "BillingPostalCode": "0150"},
        {"Id": "c", "Name": "Acme", "BillingCity": "Oslo", "Phone": "1"},
    ]


@on_duckdb
def test_a_cometd_null_clears_and_an_undelete_brings_the_row_back(feed):
    def wrapped(payload):
        return {"channel": "/data/x", "data": {"payload": payload, "event": {"replayId": 7}}}

    body = {"Phone": None, "BillingAddress": None, "Site__c": {"Latitude": 1.5}}
    load(feed, "salesforce", wrapped(event(0, "CREATE", ["a", "b"], ACME)))
    load(
        feed, "salesforce", wrapped(event(1, "UPDATE", ["a"], body)), event(1, "GAP_DELETE", ["b"])
    )
    assert rows_of(feed, *SHOWN, "Site__Latitude__s", "replayId") == [
        {"Id": "a", "Name": "Acme", "Site__Latitude__s": Decimal("1.5"), "replayId": 7}
    ]
    load(feed, "salesforce", event(2, "UNDELETE", ["b"], ACME))
    assert len(rows_of(feed, "Id")) == 2


@on_duckdb
def test_what_salesforce_did_not_send_is_a_dead_letter_and_changes_no_value(feed):
    diff = "--- \n+++ 682b\n@@ -1,1 +1,1 @@\n-long\n+longer"
    load(
        feed,
        "salesforce",
        event(0, "CREATE", ["a"], ACME),
        avro_update(1, ["a"], {"Name": "New", "Description": diff}, ["0x12"], diffs=["0x10"]),
        event(2, "UPDATE", ["a"], {"Description": {"diff": diff}}),
        event(3, "GAP_UPDATE", ["a"], UNCHANGED),
        event(4, "GAP_OVERFLOW", ["000000000000000AAA"]),
        event(5, "UPDATE", ["001*"], {"Phone": "2"}),
        event(
            6, "UPDATE", ["a"], {"Phone": "3", "Name": "x"}, changedFields=["0x10"], nulledFields=[]
        ),
        event(7, "UPDATE", [], {"Phone": "4"}),
        status=4,
    )
    assert rows_of(feed, "Id", "Name", "Description", "Phone") == [
        {"Id": "a", "Name": "New", "Description": "long", "Phone": "1"}
    ]
    assert codes(feed) == [
        *["feed.value-not-sent"] * 2,
        *["feed.gap"] * 3,
        "feed.needs-schema",
        "feed.bad-message",
    ]


@on_duckdb
def test_an_export_mends_a_text_that_came_as_a_diff(feed):
    update = event(5, "UPDATE", ["a"], {"Name": "New", "Description": {"diff": "@@"}})
    update["ChangeEventHeader"]["commitTimestamp"] += 700
    load(feed, "salesforce", event(0, "CREATE", ["a"], ACME), update, status=4)
    row = {"Id": "a", "Name": "New", "Description": "longer"}
    load(feed, "salesforce", row | {"SystemModstamp": "2023-11-14T22:13:25.000+0000"})
    assert rows_of(feed, *row) == [row]


@on_duckdb
def test_bitmaps_are_read_with_the_events_avro_schema(feed, drumlin):
    def record(name, *fields):
        kinds = [
            field if isinstance(field, dict) else {"name": field, "type": "string"}
            for field in fields
        ]
        return {"type": "record", "name": name, "fields": kinds}

    address = {"name": "BillingAddress", "type": ["null", record("Address", "City", "PostalCode")]}
    schema = record("AccountChangeEvent", "ChangeEventHeader", "Name", address, "Phone")
    update = event(
        1, "UPDATE", ["a"], {"Phone": "2"}, changedFields=["0x08"], nulledFields=["2-0x02"]
    )
    options = metadata(drumlin, "event.avsc", schema)
    load(feed, "salesforce", event(0, "CREATE", ["a"], ACME), update, options=options)
    assert rows_of(feed, *SHOWN) == [
        {"Id": "a", "Name": "Acme", "BillingCity": "Oslo", "Phone": "2"}
    ]


def test_exports_and_events_meet_in_the_columns_that_describe_declares(feed, drumlin):
    options = metadata(drumlin, "Account.json", DESCRIBE)
    drumlin.write(
        "bulk.csv",
        """\
        "Id","Name","BillingPostalCode","Revenue","Since__c","SystemModstamp"
        "a","","12345","1.25E7","","2023-11-14T22:13:25.000Z"
        """,
    )
    feed.ingest("bulk.csv", "--format", "salesforce", *options)
    row = {"attributes": {"type": "Account"}, "Id": "b", "BillingAddress": {"city": "Oslo"}}
    result = load(
        feed,
        "salesforce",
        {
            "totalSize": 1,
            "done": True,
            "records": [row | {"SystemModstamp": "2023-01-01T00:00:00.000+0000"}],
        },
        event(6, "UPDATE", ["a"], {"Since__c": 86_400_000}),
        event(4, "UPDATE", ["a"], {"Revenue": 1}),
        options=options,
    )
    assert result["values_parked"] == 0
    assert rows_of(
        feed, "Id", "Name", "BillingCity", "BillingPostalCode", "Revenue", "Since__c"
    ) == [
        {
            "Id": "a",
            "BillingPostalCode": "12345",
            "Revenue": 12_500_000,
            "Since__c": date(1970, 1, 2),
        },
        {"Id": "b", "BillingCity": "Oslo"},
    ]


@on_duckdb
def test_a_custom_location_that_is_cleared_loses_its_parts(feed, drumlin):
    parts = ["Site__Latitude__s", "Site__Longitude__s"]
    fields = [{"name": name, "type": "double", "precision": 9, "scale": 6} for name in parts]
    options = metadata(drumlin, "Account.json", DESCRIBE | {"fields": DESCRIBE["fields"] + fields})
    site = {"Site__c": {"Latitude": 1, "Longitude": 2}}
    queried = {"Id": "b", "Site__c": None, "SystemModstamp": "2024-01-01T00:00:00.000+0000"}
    load(feed, "salesforce", event(0, "CREATE", ["a", "b", "c"], site), options=options)
    load(feed, "salesforce", event(1, "UPDATE", ["a"], {"Site__c": None}), queried, options=options)
    assert rows_of(feed, "Id", *parts) == [
        {"Id": "a"},
        {"Id": "b"},
        {"Id": "c", "Site__Latitude__s": 1, "Site__Longitude__s": 2},
    ]


@on_duckdb
def test_metadata_that_declares_nothing_is_refused(feed, drumlin):
    for content in [{"a": 1}, "text"]:
        options = metadata(drumlin, "m.json", content)
        assert (
            load(feed, "salesforce", options=options, status=1)["error"]["code"]
            == "feed.bad-metadata"
        )


# HubSpot

PROPERTIES = {
    "results": [
        {"name": name, "type": kind, "fieldType": "x"}
        for name, kind in [
            ("zip", "string"),
            ("score", "number"),
            ("vip", "bool"),
            ("born", "date"),
            ("seen", "datetime"),
        ]
    ]
}


def webhook(second, action, target, **members):
    return {
        "eventId": 1,
        "occurredAt": START + 1000 * second,
        "subscriptionType": action if "." in action else f"contact.{action}",
        "objectId": target,
    } | members


def change(second, target, name, value):
    return webhook(second, "propertyChange", target, propertyName=name, propertyValue=value)


def test_hubspot_strings_become_the_types_of_their_definitions(feed, drumlin):
    def contact(number, **properties):
        return {"id": number, "properties": properties, "updatedAt": "2023-01-01T00:00:00.5Z"}

    first = contact("1", zip="00501", score="1.5", vip="true", born="1990-01-02", seen="", id="x")
    page = {"results": [first, contact("2", score="N/A")], "paging": {"next": {"after": "2"}}}
    options = metadata(drumlin, "contacts.json", PROPERTIES)
    load(feed, "hubspot", page, options=options)
    changes = [change(0, 1, "seen", str(START)), change(0, 2, "born", "86400000")]
    load(feed, "hubspot", changes, options=options)
    assert rows_of(feed, "id", "zip", "score", "vip", "born", "seen", "properties.id") == [
        {
            "id": "1",
            "zip": "00501",
            "score": Decimal("1.5"),
            "vip": True,
            "born": date(1990, 1, 2),
            "seen": datetime(2023, 11, 14, 22, 13, 20),
            "properties.id": "x",
        },
        {"id": "2", "born": date(1970, 1, 2)},
    ]
    assert "N/A" in str(feed.select("_extra"))
    assert "time" in column_types(feed)["updatedAt"]


@pytest.mark.engines("duckdb", "clickhouse")
def test_webhooks_end_the_same_however_they_are_repeated_and_reordered(feed):
    events = [
        *(webhook(0, "creation", number) for number in range(1, 6)),
        *(change(second, 1, "city", f"c{second}") for second in (1, 2, 5)),
        change(5, 1, "zip", "z5"),
        change(3, 1, "phone", "p3"),
        change(1, 2, "city", "gone"),
        webhook(2, "privacyDeletion", 2),
        webhook(2, "deletion", 3),
        webhook(3, "object.restore", 3, objectTypeId="0-1"),
        webhook(4, "merge", 4, primaryObjectId=4, mergedObjectIds=[5], newObjectId=2**53 + 1),
    ] * 2
    random.Random(3).shuffle(events)
    for at in range(0, len(events), 7):
        load(feed, "hubspot", events[at : at + 7])
    assert rows_of(feed, "id", "city", "zip", "phone") == [
        {"id": "1", "city": "c5", "zip": "z5", "phone": "p3"},
        {"id": "3"},
        {"id": str(2**53 + 1)},
    ]


@on_duckdb
def test_each_type_of_object_and_associations_can_have_a_table(feed, drumlin, warehouse):
    link = {"associationType": "CONTACT_TO_DEAL", "fromObjectId": 1, "toObjectId": 2}
    feed.table = f"{warehouse.schema}.{{stream}}"
    page = {"results": [], "errors": [{"message": "x"}], "more": 1}
    events = [change(0, 1, "city", "Oslo"), webhook(0, "deal.creation", 2)]
    result = load(
        feed, "hubspot", [*events, webhook(1, "associationChange", None, **link)], page, status=4
    )
    assert warnings_of(result) == [
        "feed.not-loaded: a page has the member 'more', which is not loaded"
    ]
    assert [letter["code"] for letter in result["first_dead_letters"]] == ["feed.source-failed"]
    assert rows_of(Feed(drumlin, warehouse, "deal"), "id") == [{"id": "2"}]
    assert rows_of(Feed(drumlin, warehouse, "association"), *link) == [
        {name: str(value) for name, value in link.items()}
    ]
    assert "Oslo" not in str(rows_of(Feed(drumlin, warehouse, "contact"), "id", "webhook"))


@on_duckdb
def test_a_deal_does_not_delete_the_contact_that_has_its_id(feed, drumlin):
    load(feed, "hubspot", [change(0, 1, "city", "Oslo")])
    load(feed, "hubspot", [webhook(1, "deal.deletion", 1), change(1, 1, "zip", "0150")], status=4)
    assert rows_of(feed, "id", "city", "zip") == [{"id": "1", "city": "Oslo", "zip": "0150"}]
    assert codes(feed) == ["feed.other-stream"]

    contacts = Feed(drumlin, feed.warehouse, "contacts")
    load(contacts, "hubspot", {"id": "1", "properties": {"city": "Oslo"}})
    load(contacts, "hubspot", [webhook(1, "deal.deletion", 1)], status=4)
    assert rows_of(contacts, "id", "city") == [{"id": "1", "city": "Oslo"}]

    log = Feed(drumlin, feed.warehouse, "log")
    events = [webhook(0, "creation", 1), webhook(0, "deal.creation", 1)]
    assert load(log, "hubspot", events, options=["--mode", "append"])["rows"] == 2


# Singer and Airbyte

USERS = {
    "properties": {
        "id": {"type": "integer"},
        "seen": {"type": ["null", "string"], "format": "date-time"},
    }
}


def singer_record(stream, **record):
    return {"type": "RECORD", "stream": stream, "record": record}


def test_singer_streams_get_tables_with_their_types_and_keys(drumlin, warehouse):
    messages = [
        {"type": "schema", "stream": "users", "schema": USERS, "key_properties": ["id"]},
        singer_record("users", id=1, seen="2024-01-01T00:00:00Z", other="kept"),
        singer_record("users", id=2),
        singer_record("notes", text="no schema"),
        {"type": "STATE", "value": {"users": 2}},
        singer_record("users", id=1, seen="2024-01-02T00:00:00Z"),
        singer_record("users", id=2, _sdc_deleted_at="2024-01-03T00:00:00Z"),
        {"type": "ACTIVATE_VERSION", "stream": "users", "version": 1},
        {"type": "STATE", "value": {"users": 3}},
    ]
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    table = f"{warehouse.schema}.{{stream}}"
    done = drumlin("ingest", "-", "--format", "singer", "--table", table, stdin=lines)
    assert json.loads(done.stdout.splitlines()[-1]) == {"users": 3}
    assert "ACTIVATE_VERSION" in done.stderr
    assert rows_of(Feed(drumlin, warehouse, "users"), "id", "seen", "other") == [
        {"id": 1, "seen": datetime(2024, 1, 2), "other": "kept"}
    ]
    assert rows_of(Feed(drumlin, warehouse, "notes"), "text") == [{"text": "no schema"}]


@on_duckdb
def test_keyed_streams_share_a_table_only_if_the_feed_names_them(feed, drumlin):
    messages = [
        *(
            {"type": "SCHEMA", "stream": s, "schema": USERS, "key_properties": ["id"]}
            for s in "abc"
        ),
        singer_record("a", id=1, of="a"),
        singer_record("b", id=1, of="b"),
        singer_record("c", id=2, of="c"),
    ]
    drumlin.write("tap.jsonl", "".join(json.dumps(message) + "\n" for message in messages))
    drumlin.write(
        "drumlin.toml",
        f"""
        [feed.tap]
        files = "tap.jsonl"
        format = "singer"
        table = "{feed.table}"
        tables = {{ c = "{feed.table}" }}
        """,
    )
    drumlin("ingest", "--feed", "tap", "--until-idle", status=4)
    assert rows_of(feed, "id", "of") == [{"id": 1, "of": "a"}, {"id": 2, "of": "c"}]
    assert codes(feed) == ["feed.other-stream"]


@pytest.mark.engines("postgres")
def test_a_state_is_not_echoed_if_the_records_before_it_were_not_stored(feed, drumlin):
    feed.create("id bigint CHECK (id < 2)")
    messages = [singer_record("a", id=2), {"type": "STATE", "value": {"at": 2}}]
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    done = drumlin(
        "ingest", "-", "--format", "singer", "--table", feed.table, stdin=lines, status=1
    )
    assert done.stdout == ""


@on_duckdb
def test_a_resumed_singer_file_still_has_the_schema_at_its_start(feed, drumlin):
    schema = {"type": "SCHEMA", "stream": "users", "schema": USERS, "key_properties": ["id"]}
    lines = [schema, singer_record("users", id=1)]
    for more in [[], [singer_record("users", id=1, seen="2024-01-02T00:00:00Z")]]:
        drumlin.write("a.jsonl", "".join(json.dumps(line) + "\n" for line in lines + more))
        drumlin("ingest", "a.jsonl", "--format", "singer", "--table", feed.table)
    assert rows_of(feed, "id", "seen") == [{"id": 1, "seen": datetime(2024, 1, 2)}]


@on_duckdb
def test_airbyte_messages_follow_their_catalogue(feed, drumlin):
    def record(data, **members):
        return {
            "type": "RECORD",
            "record": {"stream": "users", "data": data, "emitted_at": START} | members,
        }

    stream = {"stream": {"name": "users", "json_schema": USERS}, "primary_key": [["id"]]}
    meta = {"changes": [{"field": "bio", "change": "NULLED"}]}
    state = {"type": "STATE", "state": {"type": "LEGACY", "data": {"at": 1}}}
    messages = [
        record({"id": 1, "seen": "2024-01-01T00:00:00Z"}, meta=meta),
        record({"id": 2}),
        record({"id": 2, "_ab_cdc_deleted_at": "2024-01-03T00:00:00Z"}),
        {"type": "LOG", "log": {"level": "WARN", "message": "rate limit"}},
        {"type": "TRACE", "trace": {"type": "ERROR", "error": {"message": "timed out"}}},
        record({"id": 3}) | {"type": "RECORD "},
        state,
    ]
    done = drumlin(
        *["ingest", "-", "--format", "airbyte", "--table", feed.table],
        *metadata(drumlin, "catalog.json", {"streams": [stream]}),
        stdin="".join(json.dumps(message) + "\n" for message in messages),
        status=4,
    )
    assert json.loads(done.stdout) == state
    assert "feed.source-said" in done.stderr
    assert codes(feed) == ["feed.source-failed", "feed.bad-message"]
    assert rows_of(feed, "id", "seen", "_airbyte_meta") == [
        {"id": 1, "seen": datetime(2024, 1, 1), "_airbyte_meta": meta}
    ]
