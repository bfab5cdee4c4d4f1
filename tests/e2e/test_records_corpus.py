"""Other people's records load, and each of their values can be read back."""

import csv
import os
import shutil
import subprocess
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest
from harness.feeds import Feed, parse
from harness.tables import rows_of

pytestmark = pytest.mark.engines("duckdb")

READ_AVRO = """
import fastavro, io, json, sys
data = open(sys.argv[1], "rb").read()
# One file has its marker in the header too, where fastavro wants text.
at = data.find(b"avro.sync")
if at >= 0:
    data = data[: at + 10] + bytes(16) + data[at + 26 :]
print(json.dumps(list(fastavro.reader(io.BytesIO(data)))))
"""


def moment(text):
    day, _, clock = text.replace(" UTC", "Z").replace("T", " ", 1).partition(" ")
    clock = clock.replace(" ", "")
    found = datetime.fromisoformat(f"{day} {'0' if clock[1:2] == ':' else ''}{clock}".strip())
    return found.astimezone(UTC).replace(tzinfo=None) if found.tzinfo else found


def same(sent, found, untyped):
    if isinstance(found, datetime):
        return found == moment(sent)
    if isinstance(found, date | time):
        return found == found.fromisoformat(sent)
    if untyped and isinstance(found, bool):
        return str(found).lower() == sent.lower()
    if isinstance(found, float):
        found = Decimal(repr(found))
    if untyped and not isinstance(found, str):
        return found == Decimal(sent)
    return found == sent and isinstance(found, bool) == isinstance(sent, bool)


def assert_holds(feed, records, untyped=False):
    found = [columns | parked for columns, parked in stored(feed)] if records else []
    assert len(found) == len(records), feed.table
    for record, row in zip(records, found, strict=True):
        for field, sent in record.items():
            if sent is None or (untyped and sent == ""):
                assert row.get(field) in (None, sent), (feed.table, field)
            else:
                assert same(sent, row[field], untyped), (feed.table, field, sent, row[field])


def stored(feed):
    """In the order in which they were loaded."""
    parked = [parse(extra or "{}") for (extra,) in feed.select("_extra", "ORDER BY rowid")]
    return zip(rows_of(feed, order=None), parked, strict=True)


def load(drumlin, warehouse, paths, *options):
    """Each file into a table of its own, with one command."""
    names = [f"f{at}{''.join(path.suffixes)}" for at, path in enumerate(paths)]
    for path, name in zip(paths, names, strict=True):
        shutil.copy(path, drumlin.folder / name)
    assert names
    drumlin("ingest", *names, "--table", f"{warehouse.schema}.{{stream}}", *options)
    return [(Feed(drumlin, warehouse, f"f{at}"), path) for at, path in enumerate(paths)]


def lines_of(path):
    return [parse(line) for line in path.read_text().splitlines() if line.strip()]


@pytest.mark.parametrize("source", ["fivetran-hubspot", "fivetran-salesforce"])
def test_csv(drumlin, warehouse, corpus, source):
    for feed, path in load(drumlin, warehouse, sorted((corpus / "crm" / source).glob("*.csv"))):
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [
                {name.strip(): cell for name, cell in row.items()} for row in csv.DictReader(file)
            ]
        assert_holds(feed, [row for row in rows if any(row.values())], untyped=True)


def test_api_responses(drumlin, warehouse, corpus):
    paths = sorted((corpus / "crm/ampersand-api-samples").rglob("*.json"))
    for feed, path in load(drumlin, warehouse, paths):
        document = parse(path.read_text())
        assert_holds(feed, document if isinstance(document, list) else [document])


def test_records_of_connector_tests(drumlin, warehouse, corpus):
    paths = sorted((corpus / "cdc/clickhouse-kafka-connect").rglob("*.json"))
    for feed, path in load(drumlin, warehouse, paths, "--records", "records"):
        assert_holds(feed, parse(path.read_text())["records"])


def test_avro(drumlin, warehouse, corpus):
    folder = corpus / "cdc/avro/data"
    for feed, path in load(
        drumlin, warehouse, [*sorted(folder.rglob("*.avro")), folder / "weather.json"]
    ):
        if path.suffix == ".json":
            assert_holds(feed, lines_of(path))
        else:
            command = [
                f"{os.environ['DRUMLIN_DEV_HOME']}/serializers/bin/python",
                "-c",
                READ_AVRO,
                path,
            ]
            assert_holds(feed, parse(subprocess.check_output(command)))


@pytest.mark.parametrize("source", ["airbyte-pipedrive", "airbyte-close-com"])
def test_airbyte_records_under_their_schemas(drumlin, warehouse, corpus, source):
    paths = sorted((corpus / "crm" / source / "records").glob("*.jsonl"))
    streams = [
        f'{{"name": "{path.stem}", "json_schema": {path.read_text()}}}'
        for path in (corpus / "crm" / source / "schemas").glob("*.json")
    ]
    drumlin.write("catalog.json", f'{{"streams": [{",".join(streams)}]}}'.encode())
    table = f"{warehouse.schema}.{{stream}}"
    drumlin("ingest", *paths, "--format", "airbyte", "--metadata", "catalog.json", "--table", table)
    assert paths
    for path in paths:
        assert_holds(Feed(drumlin, warehouse, path.stem), [line["data"] for line in lines_of(path)])


def test_airbyte_records_that_drift(drumlin, warehouse, corpus):
    folder = corpus / "crm/drift-records-airbyte-pipedrive"
    for series in {path.parent for path in folder.glob("*/*.jsonl")}:
        feed, paths = Feed(drumlin, warehouse, series.name), sorted(series.glob("*.jsonl"))
        drumlin("ingest", *paths, "--format", "airbyte", "--table", feed.table)
        assert_holds(feed, [line["data"] for path in paths for line in lines_of(path)])


def test_salesforce_and_hubspot_responses(drumlin, warehouse, corpus):
    samples = corpus / "crm/ampersand-api-samples"
    described = [
        *(corpus / "crm/salesforce-describe").glob("[!G]*.json"),
        *samples.glob("salesforce/metadata/*/*"),
    ]
    options = [word for path in sorted(described) for word in ("--metadata", path)]
    paths = [
        *sorted(samples.glob("salesforce/subscription/*")),
        *samples.glob("salesforce/read-opportunity*"),
    ]
    drumlin(
        "ingest",
        *paths,
        "--format",
        "salesforce",
        *options,
        "--table",
        f"{warehouse.schema}.{{stream}}",
    )
    assert rows_of(Feed(drumlin, warehouse, "Contact"), "Id", "LastName", "MailingStreet") == [
        {"Id": "003ak00000IiFInAAN", "LastName": "Youngest"},
        {"Id": "003bm000016htgPAAQ", "MailingStreet": "1235 wildwood St"},
    ]
    [account] = rows_of(Feed(drumlin, warehouse, "Account"), "Name", "CreatedDate")
    assert account == {"Name": "Acme", "CreatedDate": datetime(2024, 4, 9, 20, 19, 25)}

    # A query that did not select Id gives rows with no key.
    leads, page = Feed(drumlin, warehouse, "leads"), samples / "salesforce/read-list-leads.json"
    leads.ingest(page, "--format", "salesforce", *options)
    records = parse(page.read_text())["records"]
    for record in records:
        address = record.pop("Address", None) or {}
        record.update({part[0].upper() + part[1:]: value for part, value in address.items()})
    assert_holds(leads, records)

    page = samples / "hubspot/read/objects-api/contacts-response.json"
    feed = Feed(drumlin, warehouse, "people")
    definitions = samples / "hubspot/metadata-contacts-properties-sampled.json"
    feed.ingest(page, "--format", "hubspot", "--metadata", definitions)
    results = parse(page.read_text())["results"]
    assert_holds(feed, [result.pop("properties") | result for result in results])
