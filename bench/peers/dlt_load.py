"""Loads a file of JSON Lines with dlt, by the quickest path that it documents for each engine.

usage: python dlt_load.py URL SCHEMA TABLE FILE [KEY]
"""

import os
import sys
import urllib.parse
from collections.abc import Iterator
from itertools import batched
from typing import Any

import dlt
from dlt.common import json


def records(path: str) -> Iterator[list[Any]]:
    with open(path, "rb") as lines:
        for batch in batched(lines, 10_000, strict=False):
            yield [json.loadb(line) for line in batch]


def destination(url: str, schema: str) -> tuple[Any, str]:
    """With the format of its load files."""
    address = urllib.parse.urlsplit(url)
    if address.scheme == "duckdb":
        return dlt.destinations.duckdb(address.path), "parquet"
    if address.scheme == "postgres":
        return dlt.destinations.postgres(url.replace("@", ":unused@")), "csv"
    credentials = {
        "host": address.hostname,
        "http_port": address.port,
        "port": int(os.environ["DRUMLIN_TEST_CLICKHOUSE_TCP_PORT"]),
        "secure": 0,
        "username": address.username,
        "password": "",
        "database": schema,
    }
    return dlt.destinations.clickhouse(credentials), "jsonl"


def main(url: str, schema: str, table: str, path: str, key: str | None = None) -> None:
    target, files = destination(url, schema)
    dataset = None if url.startswith("clickhouse") else schema
    pipeline = dlt.pipeline("bench", destination=target, dataset_name=dataset, pipelines_dir="dlt")
    resource = dlt.resource(
        records(path),
        name=table,
        primary_key=key,
        write_disposition="merge" if key else "append",
        max_table_nesting=0,
    )
    pipeline.run(resource, loader_file_format=files)


if __name__ == "__main__":
    main(*sys.argv[1:])
